//! Follows every path through one round of a loop, to see whether it only adds rolled constants to variables.

use super::counted::CountedLoop;
use crate::Liveness;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use theorycraft_ir::{BigRatio, BinaryOp, BlockId, Exit, Instr, Kind, Num, Operand, Program, Roll, Slot};

/// A round that takes more instructions than this, over all its paths, is left as it is.
const MOST_INSTRS: usize = 20_000;
const MOST_FACES: i64 = 200;

/// What one round adds to each slot that it changes.
pub(super) type Increment = Vec<(Slot, i64)>;

#[derive(Clone, Copy)]
enum Value {
    Known(Num),
    /// What an `Int` slot held before the round, plus a constant.
    Offset(Slot, i64),
}

#[derive(Clone)]
struct Path {
    block: BlockId,
    next: usize,
    written: BTreeMap<Slot, Value>,
    p: BigRatio,
}

/// Returns the probability of each increment, if no round depends on the state or does anything else.
pub(super) fn of_round(
    program: &Program,
    counted: &CountedLoop,
    liveness: &Liveness,
) -> Option<BTreeMap<Increment, BigRatio>> {
    let mut increments: BTreeMap<Increment, BigRatio> = BTreeMap::new();
    let mut paths = vec![Path { block: counted.body, next: 0, written: BTreeMap::new(), p: BigRatio::ONE }];
    for _ in 0..MOST_INSTRS {
        let Some(mut path) = paths.pop() else { return Some(increments) };
        let block = &program.blocks[path.block.index()];
        if path.block == counted.head {
            path.written.retain(|slot, _| *slot != counted.counter && liveness.live_in(counted.head).contains(slot));
            *increments.entry(path.increment()?).or_default() += path.p;
            continue;
        } else if !counted.members.contains(&path.block) {
            return None;
        }
        path.next += 1;
        match block.instrs.get(path.next - 1) {
            Some(Instr::Roll { to, roll, .. }) => {
                for (value, p) in path.outcomes(roll)?.into_iter().filter(|(_, p)| !p.is_zero()) {
                    let mut fork = Path { p: p * &path.p, ..path.clone() };
                    fork.written.insert(*to, Value::Known(Num::int(value)));
                    paths.push(fork);
                }
                continue;
            }
            Some(instr) => path.execute(program, instr)?,
            None => (path.block, path.next) = (path.successor(&block.exit)?, 0),
        }
        paths.push(path);
    }
    None
}

impl Path {
    fn value(&self, operand: Operand) -> Value {
        match operand {
            Operand::Const(value) => Value::Known(value),
            Operand::Slot(slot) => self.written.get(&slot).copied().unwrap_or(Value::Offset(slot, 0)),
        }
    }

    fn known(&self, operand: Operand) -> Option<Num> {
        if let Value::Known(value) = self.value(operand) { Some(value) } else { None }
    }

    fn index(&self, operand: Operand) -> Option<usize> {
        usize::try_from(self.known(operand)?.as_int()).ok()
    }

    fn increment(&self) -> Option<Increment> {
        let mut increment = Increment::new();
        for (&slot, &value) in &self.written {
            match value {
                Value::Offset(base, by) if base == slot => increment.extend((by != 0).then_some((slot, by))),
                _ => return None,
            }
        }
        Some(increment)
    }

    fn outcomes(&self, roll: &Roll<Operand>) -> Option<Vec<(i64, BigRatio)>> {
        let even = |faces: RangeInclusive<i64>| -> Option<Vec<(i64, BigRatio)>> {
            let count = faces.end().checked_sub(*faces.start()).filter(|more| (0..MOST_FACES).contains(more))? + 1;
            Some(faces.map(|face| (face, BigRatio::ONE / BigRatio::from(count))).collect())
        };
        match roll.map(|&operand| self.known(operand)) {
            Roll::Uniform { low, high } => even(low?.as_int()..=high?.as_int()),
            Roll::Dice { count, sides } if count? == Num::ONE => even(1..=sides?.as_int()),
            Roll::Chance { odds, out_of } if !odds?.is_double() => {
                let p = (odds?.to_big() / BigRatio::from(out_of)).clamp(BigRatio::ZERO, BigRatio::ONE);
                Some(vec![(0, BigRatio::ONE - &p), (1, p)])
            }
            _ => None,
        }
    }

    fn execute(&mut self, program: &Program, instr: &Instr) -> Option<()> {
        let (to, value) = match *instr {
            Instr::Copy { to, from } => (to, self.value(from)),
            Instr::Unary { to, op, kind, arg, .. } => (to, Value::Known(op.apply(kind, self.known(arg)?).ok()?)),
            Instr::Binary { to, op, kind, left, right, .. } => match (op, kind, self.value(left), self.value(right)) {
                (_, _, Value::Known(left), Value::Known(right)) => {
                    (to, Value::Known(op.apply(kind, left, right).ok()?))
                }
                (BinaryOp::Add | BinaryOp::Sub, Kind::Int, Value::Offset(base, by), Value::Known(more))
                | (BinaryOp::Add, Kind::Int, Value::Known(more), Value::Offset(base, by))
                    if program.slots[base.index()].kind == Kind::Int =>
                {
                    (to, Value::Offset(base, op.on_ints(by, more.as_int()).ok()?))
                }
                _ => return None,
            },
            Instr::CheckIndex { index, len, .. } => return (self.index(index)? < len).then_some(()),
            Instr::Select { to, index, ref options } => (to, self.value(*options.get(self.index(index)?)?)),
            Instr::Lookup { to, index, ref column } => (to, Value::Known(*column.get(self.index(index)?)?)),
            Instr::Store { ref slots, index, from } => (*slots.get(self.index(index)?)?, self.value(from)),
            _ => return None,
        };
        self.written.insert(to, value);
        Some(())
    }

    fn successor(&self, exit: &Exit) -> Option<BlockId> {
        match *exit {
            Exit::Jump(next) => Some(next),
            Exit::Branch { condition, then, otherwise } => {
                Some(if self.index(condition)? == 0 { otherwise } else { then })
            }
            Exit::Switch { index, ref targets } => targets.get(self.index(index)?).copied(),
            Exit::Return(_) | Exit::Fail { .. } => None,
        }
    }
}
