//! Builds a program's MDP, and reads decisions out of it.

use super::replay::{decision_at, run_to_choice, tallied};
use super::summary::Summary;
use super::tiles;
use super::turns::solve_by_turns;
use super::types::{Decision, Objective, Policy};
use crate::budget::Budget;
use crate::chain::{Explorer, Graph, Tiling, choose_axis};
use crate::code::{OFFERS, Op, Pc, Plan};
use crate::fault::Fault;
use crate::prepared::Purpose;
use crate::step::{Context, Engine, Stepper};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use theorycraft_ir::{Control, Diagnostic, Instr, Limits, Num, Offer, Operand, Oracle, Program, Turn};

pub const COACH_INSTEAD: &str = "`coach` finds a near-best play, and `improve` a short strategy, at any size of fight";

/// Holds every state that any play can reach, in a program with open choices. Decisions are numbered from 0.
pub struct Mdp {
    pub(super) graph: Graph<f64>,
    pub(super) plan: Arc<Plan>,
    pub(super) objective: Objective,
    /// These tally cells count towards the measure. For a running total, that is one after the rules' own.
    pub(super) counted: Range<usize>,
    /// Holds the node of each decision.
    pub(super) decisions: Vec<u32>,
    /// Each action of each pattern adds this to the measure, with the sign that makes more better.
    pub(super) rewards: Vec<Vec<f64>>,
    oracle: Arc<dyn Oracle>,
    limits: Limits,
    /// Holds the lists of offers, and what the start of the program has worked out.
    stepper: Mutex<Stepper>,
}

impl std::fmt::Debug for Mdp {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Mdp").field("states", &self.states()).field("objective", &self.objective).finish()
    }
}

pub(super) fn without_advice(mut program: Program) -> Program {
    for instr in program.blocks.iter_mut().flat_map(|block| &mut block.instrs) {
        if let Instr::Choose { advised, .. } = instr {
            *advised = Operand::int(0);
        }
    }
    program
}

/// A game is large from this size on.
#[derive(Clone, Copy, Debug)]
pub struct Large {
    /// It is solved turn by turn, if its turns are alike and hold this many states in all.
    pub states: u64,
    /// It is solved in tiles, if it has this many decisions and a counter along which they lie densely.
    pub decisions: u64,
}

#[derive(Debug)]
pub enum Explored {
    Whole(Box<Mdp>),
    Solved(Box<Summary>),
}

impl Mdp {
    /// Takes a program as lowered, or a [`theorycraft_ir::Machine::continuation`].
    pub fn new(
        program: &Program,
        args: &[Num],
        objective: &Objective,
        oracle: Arc<dyn Oracle>,
        control: &Control,
    ) -> Result<Mdp, Diagnostic> {
        match Mdp::explore(&program.bind(args), objective, Purpose::PolicyTable, None, oracle, control)? {
            Explored::Whole(mdp) => Ok(*mdp),
            Explored::Solved(_) => unreachable!("no size was given for a summary"),
        }
    }

    /// Works as [`Mdp::new`] does, but clears the fields of creatures that are out, so a running program could not look
    /// its states up. A `large` game for one side is solved at once, if that takes less time and memory.
    pub fn for_optimum(
        program: &Program,
        args: &[Num],
        objective: &Objective,
        large: Option<Large>,
        oracle: Arc<dyn Oracle>,
        control: &Control,
    ) -> Result<Explored, Diagnostic> {
        let bound = program.bind(args);
        let Some(large) = large.filter(|_| bound.has_choice() && !bound.has_opponent()) else {
            return Mdp::explore(&bound, objective, Purpose::Mdp, None, oracle, control);
        };
        match solve_by_turns(&bound, objective, large.states, &*oracle, control)? {
            Some(summary) => Ok(Explored::Solved(Box::new(summary))),
            None => Mdp::explore(&bound, objective, Purpose::Mdp, Some(large.decisions), oracle, control),
        }
    }

    fn explore(
        program: &Program,
        objective: &Objective,
        purpose: Purpose,
        least_decisions_in_tiles: Option<u64>,
        oracle: Arc<dyn Oracle>,
        control: &Control,
    ) -> Result<Explored, Diagnostic> {
        // Advice that rolls would put chance between the parts of a simultaneous choice.
        let unadvised = program.has_opponent().then(|| without_advice(program.clone()));
        let (prepared, counted) = objective.prepare(unadvised.as_ref().unwrap_or(program), purpose);
        prepared.run(|plan| {
            let mut engine = Engine::<f64>::new(plan, &[], &*oracle, control);
            let (mut explorer, mut least_decisions) = (Explorer::of_program(&engine), least_decisions_in_tiles);
            let chooses = |site: Pc| matches!(plan.op(site), Op::Choose { .. });
            let mut explore = || -> Result<Option<Summary>, Fault> {
                while !explorer.explore_portion(&mut engine, &chooses)? {
                    if let Some(axis) = least_decisions.and_then(|_| choose_axis(plan, &explorer.graph))
                        && let Some(least) = least_decisions.take()
                        && let Some(tiling) = Tiling::new(&mut engine, axis, &chooses)?
                        && tiles::decisions(&tiling) >= least
                    {
                        return tiles::solve(&tiling, objective, &counted, &mut engine).map(Some);
                    }
                }
                Ok(None)
            };
            if let Some(summary) = explore().map_err(|fault| engine.context.budget.explain(fault, COACH_INSTEAD))? {
                return Ok(Explored::Solved(Box::new(summary)));
            }
            let graph = explorer.graph;
            Ok(Explored::Whole(Box::new(Mdp {
                rewards: objective.rewards(&counted, &graph.patterns),
                decisions: (0..graph.len() as u32).filter(|&node| graph.node(node).0.advised.is_some()).collect(),
                graph,
                plan: plan.clone(),
                objective: objective.clone(),
                counted: counted.clone(),
                oracle: oracle.clone(),
                limits: control.limits,
                stepper: Mutex::new(engine.stepper),
            })))
        })
    }

    /// Returns what a leaf is worth, with the sign that makes more better.
    pub(super) fn terminal_value(&self, leaf: u32) -> f64 {
        self.objective.terminal_value(&self.plan, &self.graph.states.state(leaf).collect::<Vec<i64>>())
    }

    pub fn states(&self) -> u64 {
        self.graph.len() as u64
    }

    pub fn decisions(&self) -> usize {
        self.decisions.len()
    }

    /// Says whether the measure is added up as a run goes, so that an option's worth counts from its decision on.
    pub fn is_cumulative(&self) -> bool {
        !self.counted.is_empty()
    }

    /// Returns the decision that every run meets before any roll, if there is one.
    pub fn first_decision(&self) -> Option<usize> {
        let only_next = |node: &u32| if let [next] = self.graph.node(*node).1 { Some(*next) } else { None };
        let mut path = std::iter::successors(Some(0), only_next).take(self.graph.len());
        path.find_map(|node| self.decisions.binary_search(&node).ok())
    }

    /// Works the decision out anew on each call, in about a microsecond.
    pub fn decision(&self, index: usize) -> Decision {
        let advised = self.graph.node(self.decisions[index]).0.advised.unwrap_or(0);
        self.replay(index, |stepper, pc| decision_at(&self.plan, stepper, pc, advised as usize))
    }

    /// Returns a decision's site, and the offer that `policy` takes there. It is quicker than the whole
    /// [`Mdp::decision`].
    pub fn taken(&self, index: usize, policy: &Policy) -> (usize, Offer) {
        self.replay(index, |stepper, pc| {
            let Op::Choose { site, .. } = self.plan.op(pc) else { unreachable!("a decision comes to a choice") };
            (*site as usize, stepper.offers.nth(stepper.get(OFFERS).value, policy.0[index] as usize))
        })
    }

    pub(super) fn turn(&self, index: usize) -> Turn {
        self.replay(index, |_, pc| {
            let Op::Choose { site, .. } = self.plan.op(pc) else { unreachable!("a decision comes to a choice") };
            self.plan.program.sites[*site as usize].turn
        })
    }

    /// Returns what a decision's node adds to the measure on the way to its choice.
    pub(super) fn tallied_before(&self, index: usize) -> f64 {
        self.replay(index, |stepper, _| tallied(stepper, &self.counted))
    }

    fn replay<T>(&self, index: usize, read: impl FnOnce(&Stepper, Pc) -> T) -> T {
        let stepper = &mut self.stepper.lock().unwrap_or_else(PoisonError::into_inner);
        let (node, budget) = (self.decisions[index], Budget::new(&Control::new(self.limits)));
        let (site, state) = (self.graph.states.location(node).site, self.graph.states.state(node).collect::<Vec<_>>());
        let pc = run_to_choice(&mut Context { plan: &self.plan, oracle: &*self.oracle, budget }, stepper, site, &state);
        read(stepper, pc)
    }
}
