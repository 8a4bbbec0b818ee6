//! Gives `given` its meaning by rejection: a run that does not meet a condition starts again.
//!
//! The result then has the conditional distribution, on every back end and in every command.

use crate::{BinaryOp, Block, BlockId, Exit, Instr, Kind, Operand, Program, Shape, Slot, SlotInfo, Span};
use std::sync::Arc;

impl Program {
    /// `rejections` are the blocks that an unmet condition leads to, and `span` is the first condition.
    pub fn conditioned(mut self, rejections: &[BlockId], span: Span) -> Program {
        self.acceptance = Some(Arc::new(self.acceptance(rejections)));
        let mut start = self.defer_tallies(rejections, span);
        let head = BlockId(self.blocks.len() as u32);
        rejections.iter().for_each(|block| self.blocks[block.index()].exit = Exit::Jump(head));
        let mut first = std::mem::replace(&mut self.blocks[0], Block { instrs: Vec::new(), exit: Exit::Jump(head) });
        start.insert(0, Instr::Step { bounded: false, span });
        first.instrs.splice(0..0, start);
        self.blocks.push(first);
        self
    }

    fn acceptance(&self, rejections: &[BlockId]) -> Program {
        let mut test = Program { result: Shape::Bool, tallies: Vec::new(), ..self.clone() };
        let may_be_rejected = self.may_reach(rejections);
        for (index, block) in test.blocks.iter_mut().enumerate() {
            block.instrs.retain(|instr| !matches!(instr, Instr::Tally { .. }));
            // What follows the last condition has no bearing on it.
            let is_rejection = rejections.contains(&BlockId(index as u32));
            if is_rejection || !may_be_rejected[index] {
                *block = Block { instrs: Vec::new(), exit: Exit::Return(vec![Operand::int((!is_rejection).into())]) };
            }
        }
        test
    }

    /// A tally cannot be taken back, so one that comes before a condition is held in a slot until the run ends.
    /// It gives the instructions that clear those slots.
    fn defer_tallies(&mut self, rejections: &[BlockId], span: Span) -> Vec<Instr> {
        let (may_be_rejected, Program { blocks, slots, tallies, .. }) = (self.may_reach(rejections), self);
        let mut new_slot = || {
            slots.push(SlotInfo { kind: Kind::Num, name: None });
            Slot(slots.len() as u32 - 1)
        };
        let held: Vec<_> = tallies.iter().map(|_| new_slot()).collect();
        let mut is_held = vec![false; held.len()];
        for (block, _) in blocks.iter_mut().zip(may_be_rejected).filter(|it| it.1) {
            for instr in std::mem::take(&mut block.instrs) {
                let Instr::Tally { first, key: index, amount } = instr else {
                    block.instrs.push(instr);
                    continue;
                };
                let count = tallies[first..].iter().take_while(|cell| cell.name == tallies[first].name).count();
                let (cells, [old, new]) = (&held[first..][..count], [new_slot(), new_slot()]);
                is_held[first..][..count].fill(true);
                block.instrs.extend([
                    Instr::Select { to: old, index, options: cells.iter().map(|&cell| cell.into()).collect() },
                    Instr::Binary {
                        to: new,
                        op: BinaryOp::Add,
                        kind: Kind::Num,
                        left: old.into(),
                        right: amount,
                        span,
                    },
                    Instr::Store { slots: cells.to_vec(), index, from: new.into() },
                ]);
            }
        }
        let (cells, zero) = (|| held.iter().enumerate().filter(|(cell, _)| is_held[*cell]), Operand::int(0));
        for block in blocks.iter_mut().filter(|block| matches!(block.exit, Exit::Return(_))) {
            block.instrs.extend(cells().map(|(first, &slot)| Instr::Tally { first, key: zero, amount: slot.into() }));
        }
        cells().map(|(_, &to)| Instr::Copy { to, from: zero }).collect()
    }

    /// Whether each block is one of `targets`, or has a path to one.
    fn may_reach(&self, targets: &[BlockId]) -> Vec<bool> {
        let mut sources = vec![Vec::new(); self.blocks.len()];
        for (source, block) in self.blocks.iter().enumerate() {
            block.exit.successors().iter().for_each(|target| sources[target.index()].push(source));
        }
        let (mut reaches, mut pending) =
            (vec![false; sources.len()], Vec::from_iter(targets.iter().map(|it| it.index())));
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reaches[block], true) {
                pending.extend(&sources[block]);
            }
        }
        reaches
    }
}
