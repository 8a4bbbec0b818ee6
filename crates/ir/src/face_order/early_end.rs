//! Ends a pass over the faces once nothing more is wanted from it.
//!
//! When the highest five dice are known, the others need not be rolled. If a pass's counts only ever fill quotas, then
//! the number of dice left is set to 0 as soon as all those are full. States that differ in that number become one.

use super::{FaceOrder, Pass};
use crate::{BinaryOp, Block, Instr, Kind, Operand, Program, Roll, Slot, SlotInfo};
use std::collections::{HashMap, HashSet};

impl FaceOrder {
    pub(super) fn end_passes_early(&mut self, program: &mut Program) {
        if self.passes.iter().all(|pass| pass.quotas.is_empty()) {
            return;
        }
        let exported = self.exported(program);
        for pass in self.passes.iter_mut().filter(|pass| !pass.quotas.is_empty()) {
            let rolled = pass.rolled_slots();
            let is_rolled = |take: &(Slot, Operand)| take.1.slot().is_some_and(|quota| rolled.contains(&quota));
            if rolled.is_disjoint(&exported) && !pass.quotas.iter().flatten().any(is_rolled) {
                pass.gate_rolls(&rolled, &self.places, program);
            }
        }
    }

    /// The slots that are read outside their own pass. A copy into a variable that is never read again does not count,
    /// so that a hand can end early although it is taken out of its deck.
    fn exported(&self, program: &Program) -> HashSet<Slot> {
        let mut read = HashSet::new();
        for block in &program.blocks {
            let is_from_pass =
                |instr: &Instr| matches!(instr, Instr::Copy { from, .. } if self.pass_of(*from).is_some());
            let mut read_later =
                if block.instrs.iter().any(is_from_pass) { read_after(program, block) } else { HashSet::new() };
            read.extend(read_by_exit(block));
            read_later.extend(read_by_exit(block));
            for instr in block.instrs.iter().rev() {
                let is_variable = |slot: &Slot| program.slots[slot.index()].name.is_some();
                if !is_from_pass(instr) || instr.targets().iter().any(|to| !is_variable(to) || read_later.contains(to))
                {
                    read.extend(read_by(instr));
                }
                read_later.extend(read_by(instr));
            }
        }
        for (number, pass) in self.passes.iter().enumerate() {
            for instr in pass.steps.values().flatten() {
                instr.for_each_operand(|&it| read.extend(it.slot().filter(|_| self.pass_of(it) != Some(number))));
            }
        }
        read
    }
}

fn read_by(instr: &Instr) -> Vec<Slot> {
    let mut read = Vec::new();
    instr.for_each_operand(|operand| read.extend(operand.slot()));
    if let Instr::Choose { view, .. } = instr {
        read.extend(view.iter().flatten().filter_map(|operand| operand.slot()));
    }
    read
}

fn read_by_exit(block: &Block) -> Vec<Slot> {
    block.exit.operands().iter().filter_map(|operand| operand.slot()).collect()
}

/// The slots that are read in any block that can come after this one.
fn read_after(program: &Program, block: &Block) -> HashSet<Slot> {
    let (mut read, mut seen, mut waiting) = (HashSet::new(), HashSet::new(), block.exit.successors().to_vec());
    while let Some(next) = waiting.pop() {
        if seen.insert(next) {
            let next = &program.blocks[next.index()];
            read.extend(next.instrs.iter().flat_map(read_by).chain(read_by_exit(next)));
            waiting.extend(next.exit.successors().iter());
        }
    }
    read
}

impl Pass {
    /// The slots that depend on a count by any other way than a quota.
    fn rolled_slots(&self) -> HashSet<Slot> {
        let takes: HashSet<_> = self.quotas.iter().flatten().map(|take| take.0).collect();
        let mut rolled = HashSet::new();
        for instr in self.steps.values().flatten() {
            let mut is_rolled = matches!(instr, Instr::Roll { .. });
            instr.for_each_operand(|operand| is_rolled |= operand.slot().is_some_and(|slot| rolled.contains(&slot)));
            rolled.extend(instr.targets().iter().filter(|to| is_rolled && !takes.contains(to)).copied());
        }
        rolled
    }

    fn gate_rolls(&mut self, rolled: &HashSet<Slot>, places: &HashMap<Slot, (usize, usize)>, program: &mut Program) {
        for (&step, instrs) in &mut self.steps {
            let left_of = |instr: &Instr| match instr {
                Instr::Roll {
                    roll: Roll::Binomial { count, .. } | Roll::Hypergeometric { count, .. }, span, ..
                } => Some((count.slot().filter(|left| rolled.contains(left))?, *span)),
                _ => None,
            };
            let dice_left: Vec<_> = instrs.iter().filter_map(left_of).collect();
            let next_take =
                |takes: &Vec<(Slot, Operand)>| takes.iter().find(|it| places[&it.0].1 >= step).map(|it| it.1);
            let quotas: Vec<_> = self.quotas.iter().filter_map(next_take).collect();
            let is_known = |quota: &Operand| quota.slot().and_then(|it| places.get(&it)).is_none_or(|it| it.1 < step);
            let Some(&(_, span)) = dice_left.first().filter(|_| quotas.iter().all(is_known)) else { continue };
            let is_wanted = Slot(program.slots.len() as u32);
            program.slots.push(SlotInfo { kind: Kind::Int, name: None });
            let combine = |op, to: Slot, right| Instr::Binary { to, op, kind: Kind::Int, left: to.into(), right, span };
            let gate = [Instr::Copy { to: is_wanted, from: Operand::int(0) }]
                .into_iter()
                .chain(quotas.iter().map(|&quota| combine(BinaryOp::Max, is_wanted, quota)))
                .chain([combine(BinaryOp::Min, is_wanted, Operand::int(1))])
                .chain(dice_left.iter().map(|&(left, _)| combine(BinaryOp::Mul, left, is_wanted.into())));
            instrs.splice(0..0, gate);
        }
    }
}
