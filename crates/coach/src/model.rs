//! A generative model of a fight: compiled code that takes any state and option to a sample of the next state.
//!
//! The step is an ordinary program, so every back end runs it. Its parameters are a point, a key and the variables.
//! It jumps to just after that point's `Choose`, and returns at the next `Choose` or at the end of the run.

use crate::layout::{Layout, shape_of};
use crate::slice::Slice;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use theorycraft_exact::{Measure, Objective};
use theorycraft_ir::{
    BinaryOp, Block, BlockId, Control, Diagnostic, Exit, Instr, Kind, Num, Operand, Oracle, Program, Severity, Shape,
    Slot, SlotInfo, Span,
};
use theorycraft_sampler::{Backend, Runner, Sampler};

/// Arguments and results start with the point, counted from 1. Point 0 is the start as an argument and the end as a
/// result. The next scalar is the key that is taken, or the measure at the end. The third counts the step's rolls.
const HEADER: usize = 3;

/// A program with open choices, made ready to be played from any position.
pub struct Model {
    pub(crate) layout: Layout,
    pub(crate) objective: Objective,
    /// Whether a play may read each variable. One that only the teacher reads is not there when the play is used.
    pub(crate) is_readable: Vec<bool>,
    /// Whether each site's choices are made against the goal. If any are, the play is learnt by self-play.
    pub(crate) is_opposing: Vec<bool>,
    pub(crate) has_opponent: bool,
    step: Sampler,
    oracle: Arc<dyn Oracle>,
}

/// A model before its step is compiled. That of a model which asks questions cannot be serialised.
#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    step: Program,
    layout: Layout,
    objective: Objective,
    is_readable: Vec<bool>,
    has_opponent: bool,
}

/// A position in which the player chooses, or the start or the end of a run.
#[derive(Debug, Default)]
pub(crate) struct State {
    scalars: Vec<Num>,
    /// The legal options.
    pub keys: Vec<i64>,
    /// The teacher's option.
    pub advised: i64,
    /// How much the step to here added to the measure, turned so that more is better.
    pub reward: f64,
}

/// One thread's means to take steps.
pub(crate) struct Stepper<'a> {
    pub model: &'a Model,
    runner: Runner<'a>,
}

impl Model {
    /// Takes a program as lowered, without parameters. `teacher` is the same program, with a known way to play as its
    /// advice.
    pub fn new(
        program: &Program,
        teacher: Option<&Program>,
        objective: &Objective,
        oracle: Arc<dyn Oracle>,
        backend: &'static dyn Backend,
    ) -> Model {
        let plain = Slice::new(program, &objective.measure);
        let readable = Layout::new(program, &plain).variables;
        let program = teacher.unwrap_or(program);
        let slice = if teacher.is_some() { Slice::with_advice(program, &objective.measure) } else { plain };
        let layout = Layout::new(program, &slice).without_constants(program, &slice);
        let is_readable = layout.variables.iter().map(|it| readable.iter().any(|own| own.name == it.name)).collect();
        let step = step_program(program, slice.blocks, &layout);
        let (objective, has_opponent) = (objective.clone(), program.has_opponent());
        Model::described(Description { step, layout, objective, is_readable, has_opponent }, oracle, backend)
    }

    /// Another process can make the same model from this.
    pub(crate) fn description(&self) -> Description {
        Description {
            step: self.step.program().clone(),
            layout: self.layout.clone(),
            objective: self.objective.clone(),
            is_readable: self.is_readable.clone(),
            has_opponent: self.has_opponent,
        }
    }

    pub(crate) fn described(description: Description, oracle: Arc<dyn Oracle>, backend: &'static dyn Backend) -> Model {
        let Description { step, layout, objective, is_readable, has_opponent } = description;
        let is_opposing = step.sites.iter().map(|site| site.turn.is_opposing).collect();
        Model { layout, objective, is_readable, is_opposing, has_opponent, step: Sampler::new(&step, backend), oracle }
    }

    pub(crate) fn stepper<'a>(&'a self, control: &'a Control) -> Stepper<'a> {
        Stepper { model: self, runner: Runner::new(&self.step, &*self.oracle, control) }
    }

    pub(crate) fn is_chance(&self) -> bool {
        matches!(self.objective.measure, Measure::Chance(_))
    }

    /// A value of the measure, turned so that more is better. A chance stays between 0 and 1.
    /// Doing this twice gives the value back.
    pub(crate) fn merit(&self, value: f64) -> f64 {
        if self.objective.maximise { value } else { f64::from(self.is_chance()) - value }
    }

    /// The figure of a play that is still being learnt.
    pub(crate) fn in_words(&self, merit: f64) -> String {
        let value = self.merit(merit);
        if self.is_chance() {
            format!("about {:.0}% so far", 100.0 * value)
        } else {
            format!("about {value:.2} so far")
        }
    }

    pub(crate) fn site(&self, state: &State) -> usize {
        self.layout.points[state.point()].site
    }
}

impl State {
    pub fn is_over(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn point(&self) -> usize {
        self.scalars[0].as_int() as usize - 1
    }

    /// How many rolls the step to here made.
    pub fn rolls(&self) -> u64 {
        self.scalars[2].as_int() as u64
    }

    pub fn variables(&self) -> &[Num] {
        &self.scalars[HEADER..]
    }

    pub fn variables_mut(&mut self) -> &mut [Num] {
        &mut self.scalars[HEADER..]
    }
}

/// This is written out so that `clone_from` keeps its memory.
impl Clone for State {
    fn clone(&self) -> State {
        State { scalars: self.scalars.clone(), keys: self.keys.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &State) {
        self.scalars.clone_from(&other.scalars);
        self.keys.clone_from(&other.keys);
        (self.advised, self.reward) = (other.advised, other.reward);
    }
}

impl Stepper<'_> {
    /// Runs to the first choice, and says whether the rules got there, or to the end, without a fault.
    pub fn start(&mut self, rolls: u64, next: &mut State) -> Result<bool, Diagnostic> {
        let scalars = vec![Num::ZERO; HEADER + self.model.layout.variables.len()];
        self.step(&mut State { scalars, ..State::default() }, 0, rolls, next)
    }

    /// As [`Stepper::start`], but from a choice. Steps with the same `rolls` draw the same random numbers.
    pub fn step(&mut self, from: &mut State, key: i64, rolls: u64, next: &mut State) -> Result<bool, Diagnostic> {
        from.scalars[1] = Num::int(key);
        next.keys.clear();
        let outcome = self.runner.run_with(&from.scalars, 0, rolls, &mut |choice| {
            next.keys.extend_from_slice(choice.keys);
            next.advised = choice.advised;
            choice.keys[0]
        });
        let (result, tallies) = match outcome {
            Err(error) if error.severity == Severity::Cancelled => return Err(error),
            Err(_) => return Ok(false),
            Ok(output) => output,
        };
        next.scalars.clear();
        next.scalars.extend_from_slice(result);
        next.reward = match &self.model.objective.measure {
            Measure::Tally(cells) => self.model.merit(tallies.sum(cells.clone())),
            _ if next.is_over() => self.model.merit(result[1].to_f64()),
            _ => 0.0,
        };
        Ok(true)
    }
}

fn step_program(program: &Program, blocks: Vec<Block>, layout: &Layout) -> Program {
    let (slots, tallies, sites) = (program.slots.clone(), program.tallies.clone(), program.sites.clone());
    let mut step = Program { blocks, slots, tallies, sites, ..Program::default() };
    step.sites.iter_mut().for_each(|site| site.scope.clear());
    for kind in [Kind::Int; HEADER].into_iter().chain(layout.variables.iter().map(|variable| variable.kind)) {
        step.params.push(Slot(step.slots.len() as u32));
        step.slots.push(SlotInfo { kind, name: None });
    }
    let shape = |kind: Kind| ("".into(), shape_of(kind));
    let kinds = [Kind::Int, Kind::Num, Kind::Int].into_iter().chain(layout.variables.iter().map(|it| it.kind));
    step.result = Shape::Struct(kinds.map(shape).collect());
    let params = step.params.clone();
    let (&[point, key, rolls], variables) = params.split_first_chunk::<HEADER>().expect("the header comes first");
    let zero = Operand::int(0);

    let mut entries = Vec::new();
    for mut current in 0..step.blocks.len() {
        if let Exit::Return(result) = &mut step.blocks[current].exit {
            *result = [zero, result[0], rolls.into()].into_iter().chain(variables.iter().map(|_| zero)).collect();
        }
        let old = Block { instrs: Vec::new(), exit: step.blocks[current].exit.clone() };
        let old = std::mem::replace(&mut step.blocks[current], old);
        for instr in old.instrs {
            let resumed = if let Instr::Choose { to, .. } = instr { Some(to) } else { None };
            push_checked(&mut step.blocks[current].instrs, instr, rolls, program.tallies.len());
            let Some(to) = resumed else { continue };
            let operands = &layout.points[entries.len()].operands;
            let header = [Operand::int(entries.len() as i64 + 1), zero, rolls.into()];
            let stop = Exit::Return(header.iter().chain(operands).copied().collect());
            let exit = std::mem::replace(&mut step.blocks[current].exit, stop);
            let loads = operands.iter().zip(variables).filter_map(|(operand, &from)| Some((operand.slot()?, from)));
            let loads = loads.chain([(to, key)]).map(|(to, from)| (to, from.into()));
            let constants = layout.points[entries.len()].constants.iter().copied();
            let instrs = loads.chain(constants).map(|(to, from)| Instr::Copy { to, from }).collect();
            current = step.blocks.len();
            entries.push(BlockId(current as u32));
            step.blocks.push(Block { instrs, exit });
        }
        let Block { instrs, exit } = &mut step.blocks[current];
        if let Exit::Switch { index, targets } = exit {
            instrs.push(Instr::CheckIndex { index: *index, len: targets.len(), span: Span::default() });
        }
    }
    entries.insert(0, BlockId(step.blocks.len() as u32));
    let exit = Exit::Switch { index: point.into(), targets: entries };
    let mut start =
        std::mem::replace(&mut step.blocks[0], Block { instrs: vec![Instr::Copy { to: rolls, from: zero }], exit });
    start.instrs.splice(0..0, layout.clear_slots(&[]));
    step.blocks.push(start);
    step
}

/// Learning starts from states that no run reaches, so no index may be trusted there.
fn push_checked(instrs: &mut Vec<Instr>, instr: Instr, rolls: Slot, tally_cells: usize) {
    let check = |index: &Operand, len: usize| Instr::CheckIndex { index: *index, len, span: Span::default() };
    instrs.extend(match &instr {
        Instr::Select { index, options, .. } => Some(check(index, options.len())),
        Instr::Lookup { index, column, .. } => Some(check(index, column.len())),
        Instr::Store { index, slots, .. } => Some(check(index, slots.len())),
        Instr::Tally { first, key, .. } => Some(check(key, tally_cells - first)),
        &Instr::Roll { span, .. } => {
            let (left, right) = (rolls.into(), Operand::int(1));
            Some(Instr::Binary { to: rolls, op: BinaryOp::Add, kind: Kind::Int, left, right, span })
        }
        _ => None,
    });
    instrs.push(instr);
}
