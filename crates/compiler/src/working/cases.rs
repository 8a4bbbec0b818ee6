//! Splits the runs of a program into cases. The runs of one case take the same branches.

use super::{Chance, Enumerator};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use std::sync::Arc;
use theorycraft_ir::{
    BinaryOp, Control, Exit, Instr, Kind, Machine, Num, Operand, Oracle, Program, Rng, Shape, Slot, SlotInfo, Span,
};

/// A program with more paths than this has too many to tell one by one.
const MOST_PATHS: usize = 64;
/// This many runs look for an example of each path. They also give the chances, if those cannot be worked out.
const RUNS: u64 = 20_000;
pub const SEED: u64 = 1;

pub struct Path {
    pub chance: Chance,
    /// The result's mean along it times its chance, if the result is a number or a `Bool`.
    pub share_of_mean: Option<f64>,
    pub range: Option<[Num; 2]>,
    /// A run that takes it, if one was found.
    pub example: Option<u64>,
}

/// There is nothing if the paths are too many.
pub fn paths(
    program: &Program,
    enumerate: Enumerator<'_>,
    oracle: &dyn Oracle,
    control: &Control,
) -> Option<Vec<Path>> {
    if program.acceptance.is_some() {
        return None;
    }
    let numbered = with_path_number(program);
    let run = |run| Machine::new(&numbered, &[]).finish(&numbered, &mut Rng::for_run(SEED, run), oracle, control).ok();
    let (mut examples, mut sampled) = (IndexMap::new(), Vec::new());
    let mut sample = |runs: std::ops::Range<u64>, enough: usize| {
        for index in runs.into_iter() {
            let outcome = run(index).filter(|_| examples.len() <= MOST_PATHS)?;
            examples.entry(outcome[0]).or_insert(index);
            sampled.push((outcome, 1.0 / RUNS as f64));
            if examples.len() >= enough {
                break;
            }
        }
        Some(())
    };
    let first = 2 * MOST_PATHS as u64;
    sample(0..first, usize::MAX)?;
    let exact = enumerate(&numbered);
    let count = exact.as_ref().map(|all| all.chunk_by(|a, b| a.0[0] == b.0[0]).count());
    sample(first..RUNS, count.map_or(Some(usize::MAX), |count| (count <= MOST_PATHS).then_some(count))?)?;
    let (runs, mut found) = (exact.is_none().then_some(RUNS), IndexMap::new());
    for (outcome, p) in exact.unwrap_or(sampled) {
        let (example, chance) = (examples.get(&outcome[0]).copied(), Chance { p: 0.0, runs });
        let path = found.entry(outcome[0]).or_insert(Path { chance, share_of_mean: None, range: None, example });
        let value = outcome.get(1).copied();
        path.join(&Path {
            chance: Chance { p, runs },
            share_of_mean: value.map(|value| p * value.to_f64()),
            range: value.map(|value| [value; 2]),
            example,
        });
    }
    Some(found.into_values().collect())
}

impl Path {
    pub fn join(&mut self, other: &Path) {
        self.chance.p += other.chance.p;
        self.share_of_mean = other.share_of_mean.map(|share| share + self.share_of_mean.unwrap_or(0.0));
        self.range = other.range.map(|[low, high]| {
            let [own_low, own_high] = self.range.unwrap_or([low, high]);
            let order = |a: &Num, b: &Num| a.compare(*b);
            [std::cmp::min_by(own_low, low, order), std::cmp::max_by(own_high, high, order)]
        });
    }
}

/// The program gives the number of its path, and then its result if that has a mean.
///
/// Each branch on a rolled value adds one digit. A run with too many of them overflows, and so fails.
fn with_path_number(program: &Program) -> Program {
    let (is_rolled, mut numbered, span) = (rolled_slots(program), program.clone(), Span::default());
    let [number, unit, digit] = [0, 1, 2].map(|at| Slot((program.slots.len() + at) as u32));
    numbered.slots.extend([0; 3].map(|_| SlotInfo { kind: Kind::Int, name: None }));
    let has_mean = program.result.is_numeric();
    let fields =
        [("path".into(), Shape::Int)].into_iter().chain(has_mean.then(|| ("result".into(), program.result.clone())));
    (numbered.result, numbered.tallies) = (Shape::Struct(fields.collect()), Vec::new());
    let binary = |to: Slot, op, right: Operand| Instr::Binary { to, op, kind: Kind::Int, left: to.into(), right, span };
    for block in &mut numbered.blocks {
        block.instrs.retain(|instr| !matches!(instr, Instr::Emit { .. } | Instr::Tally { .. }));
        let (index, targets) = match &mut block.exit {
            Exit::Branch { condition, then, otherwise } => (*condition, vec![*otherwise, *then]),
            Exit::Switch { index, targets } => (*index, targets.clone()),
            Exit::Return(result) => {
                result.truncate(usize::from(has_mean));
                result.insert(0, number.into());
                continue;
            }
            _ => continue,
        };
        if index.slot().is_some_and(|slot| is_rolled[slot.index()]) {
            let mut arms = indexmap::IndexSet::new();
            let column: Arc<[Num]> = targets.iter().map(|it| Num::int(arms.insert_full(it).0 as i64)).collect();
            block.instrs.extend([
                Instr::Lookup { to: digit, index, column },
                binary(digit, BinaryOp::Mul, unit.into()),
                binary(number, BinaryOp::Add, digit.into()),
                binary(unit, BinaryOp::Mul, Operand::int(arms.len() as i64)),
            ]);
        }
    }
    let start = [(number, 0), (unit, 1)].map(|(to, value)| Instr::Copy { to, from: Operand::int(value) });
    numbered.blocks[0].instrs.splice(0..0, start);
    numbered
}

/// The events whose values a roll may flow into.
pub fn rolled_events(program: &Program) -> FxHashSet<usize> {
    let is_rolled = rolled_slots(program);
    let event = |instr: &Instr| match instr {
        Instr::Emit { event, args } if args.iter().filter_map(|it| it.slot()).any(|it| is_rolled[it.index()]) => {
            Some(*event)
        }
        _ => None,
    };
    program.instrs().filter_map(event).collect()
}

/// Whether a roll may flow into each slot.
fn rolled_slots(program: &Program) -> Vec<bool> {
    let (mut readers, mut pending) = (vec![Vec::new(); program.slots.len()], Vec::new());
    for instr in program.instrs() {
        instr.for_each_operand(|it| it.slot().iter().for_each(|slot| readers[slot.index()].push(instr.targets())));
        pending.extend(matches!(instr, Instr::Roll { .. }).then(|| instr.targets()[0]));
    }
    let mut is_rolled = vec![false; program.slots.len()];
    while let Some(slot) = pending.pop() {
        if !std::mem::replace(&mut is_rolled[slot.index()], true) {
            pending.extend(readers[slot.index()].concat());
        }
    }
    is_rolled
}
