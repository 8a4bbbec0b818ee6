//! Passes over the graph alone: they need no single assignment.

use crate::graph::{predecessors, reverse_post_order};
use rustc_hash::FxHashMap;
use theorycraft_ir::{Block, BlockId, Exit, Instr, Num, Operand, Program, Slot};

/// Skips empty blocks, joins straight runs of blocks, drops those that nothing reaches, and puts the rest in order.
pub(crate) fn tidy(program: &mut Program) {
    skip_empty_blocks(program);
    let order: Vec<BlockId> = reverse_post_order(program);
    let sources: Vec<Vec<BlockId>> = predecessors(program, &order);
    let mut old: Vec<Option<Block>> = program.blocks.drain(..).map(Some).collect();
    let mut renumbered: Vec<BlockId> = vec![BlockId::ENTRY; old.len()];
    for id in order {
        let Some(mut block) = old[id.index()].take() else { continue };
        while let Exit::Jump(next) = block.exit
            && let Some(next) = old[next.index()].take_if(|_| sources[next.index()].len() == 1)
        {
            block.instrs.extend(next.instrs);
            block.exit = next.exit;
        }
        renumbered[id.index()] = BlockId(program.blocks.len() as u32);
        program.blocks.push(block);
    }
    for target in program.blocks.iter_mut().flat_map(|block| block.exit.successors_mut()) {
        *target = renumbered[target.index()];
    }
}

fn skip_empty_blocks(program: &mut Program) {
    let mut landing: Vec<BlockId> = (0..program.blocks.len() as u32).map(BlockId).collect();
    for id in reverse_post_order(program).into_iter().rev() {
        let block: &mut Block = &mut program.blocks[id.index()];
        block.exit.successors_mut().into_iter().for_each(|target| *target = landing[target.index()]);
        if let Some(target) = sole_target(&block.exit) {
            block.exit = Exit::Jump(target);
            if block.instrs.is_empty() {
                landing[id.index()] = target;
            }
        }
    }
}

pub(crate) fn sole_target(exit: &Exit) -> Option<BlockId> {
    match exit {
        Exit::Jump(target) => Some(*target),
        Exit::Branch { then, otherwise, .. } => (then == otherwise).then_some(*then),
        Exit::Switch { targets, .. } => targets.first().copied().filter(|first| targets.iter().all(|to| to == first)),
        _ => None,
    }
}

/// Adds empty blocks so that only a `Jump` leads to a join.
pub(crate) fn split_edges(program: &mut Program) {
    let order: Vec<BlockId> = reverse_post_order(program);
    let sources: Vec<Vec<BlockId>> = predecessors(program, &order);
    let mut added: Vec<Block> = Vec::new();
    let mut detours: Vec<Option<(BlockId, BlockId)>> = vec![None; sources.len()];
    for id in order {
        let exit: &mut Exit = &mut program.blocks[id.index()].exit;
        if matches!(exit, Exit::Jump(_)) {
            continue;
        }
        for target in exit.successors_mut().into_iter().filter(|target| sources[target.index()].len() > 1) {
            let detour: &mut Option<(BlockId, BlockId)> = &mut detours[target.index()];
            detour.take_if(|(source, _)| *source != id);
            let add = || -> (BlockId, BlockId) {
                added.push(Block { instrs: Vec::new(), exit: Exit::Jump(*target) });
                (id, BlockId((sources.len() + added.len() - 1) as u32))
            };
            *target = detour.get_or_insert_with(add).1;
        }
    }
    program.blocks.extend(added);
}

/// Where a block settles a branch that follows a join, it takes a copy of the way there and goes straight on.
pub(crate) fn thread_jumps(program: &mut Program) {
    split_edges(program);
    let order: Vec<BlockId> = reverse_post_order(program);
    let sources: Vec<Vec<BlockId>> = predecessors(program, &order);
    // Going through the head of a loop would give the loop a second way in.
    let mut heads_loop: Vec<bool> = vec![false; sources.len()];
    let mut passed: Vec<bool> = heads_loop.clone();
    for id in &order {
        heads_loop[id.index()] = sources[id.index()].iter().any(|source| !passed[source.index()]);
        passed[id.index()] = true;
    }
    let conditions: Vec<Option<(Slot, Num)>> =
        (0..).zip(&sources).map(|(id, sources)| condition_for(program, BlockId(id), sources)).collect();
    for id in order {
        let Exit::Jump(next) = program.blocks[id.index()].exit else { continue };
        let mut known = Constants(conditions[id.index()].into_iter().collect());
        program.blocks[id.index()].instrs.iter().for_each(|instr| known.execute(instr));
        if let Some((path, target)) = known.shortcut(program, next, &heads_loop) {
            let copied: Vec<Instr> = path.iter().flat_map(|on| &program.blocks[on.index()].instrs).cloned().collect();
            program.blocks[id.index()].instrs.extend(copied);
            program.blocks[id.index()].exit = Exit::Jump(target);
        }
    }
}

/// The value of the condition on which a branch comes to `block`, if nothing else does.
fn condition_for(program: &Program, block: BlockId, sources: &[BlockId]) -> Option<(Slot, Num)> {
    let [source] = sources else { return None };
    match program.blocks[source.index()].exit {
        Exit::Branch { condition: Operand::Slot(slot), then, otherwise } if then != otherwise => {
            Some((slot, (block == then).into()))
        }
        _ => None,
    }
}

/// The slots whose values are known along one path.
struct Constants(FxHashMap<Slot, Num>);

impl Constants {
    const MOST_COPIES: usize = 64;
    const MOST_OPERATIONS: usize = 6;
    const MOST_BLOCKS: usize = 16;

    fn value(&self, operand: Operand) -> Option<Num> {
        operand.constant().or_else(|| self.0.get(&operand.slot()?).copied())
    }

    fn result(&self, instr: &Instr) -> Option<Num> {
        match *instr {
            Instr::Copy { from, .. } => self.value(from),
            Instr::Unary { op, kind, arg, .. } => op.apply(kind, self.value(arg)?).ok(),
            Instr::Binary { op, kind, left, right, .. } => op.apply(kind, self.value(left)?, self.value(right)?).ok(),
            Instr::Lookup { index, ref column, .. } => column.get(self.value(index)?.as_int() as usize).copied(),
            _ => None,
        }
    }

    fn execute(&mut self, instr: &Instr) {
        let result: Option<Num> = self.result(instr);
        for &slot in instr.targets() {
            match result {
                Some(value) => self.0.insert(slot, value),
                None => self.0.remove(&slot),
            };
        }
    }

    fn successor(&self, exit: &Exit) -> Option<BlockId> {
        match exit {
            Exit::Jump(target) => Some(*target),
            Exit::Branch { condition, then, otherwise } => {
                Some(*if self.value(*condition)?.as_int() != 0 { then } else { otherwise })
            }
            Exit::Switch { index, targets } => targets.get(self.value(*index)?.as_int() as usize).copied(),
            _ => None,
        }
    }

    /// The small blocks from `next` up to the last branch that is settled, and where that leads.
    fn shortcut(
        mut self,
        program: &Program,
        mut next: BlockId,
        heads_loop: &[bool],
    ) -> Option<(Vec<BlockId>, BlockId)> {
        let (mut path, mut settled): (Vec<BlockId>, Option<(usize, BlockId)>) = (Vec::new(), None);
        let (mut copies, mut operations): (usize, usize) = (0, 0);
        'path: while !self.0.is_empty() && !heads_loop[next.index()] && path.len() < Self::MOST_BLOCKS {
            let block: &Block = &program.blocks[next.index()];
            for instr in &block.instrs {
                match instr {
                    _ if matches!(instr, Instr::Copy { .. }) || self.result(instr).is_some() => copies += 1,
                    Instr::Unary { .. } | Instr::Binary { .. } | Instr::Select { .. } => operations += 1,
                    Instr::CheckIndex { .. } | Instr::Lookup { .. } | Instr::Tally { .. } => operations += 1,
                    _ => break 'path,
                }
                if copies > Self::MOST_COPIES || operations > Self::MOST_OPERATIONS {
                    break 'path;
                }
                self.execute(instr);
            }
            path.push(next);
            let Some(successor) = self.successor(&block.exit) else { break };
            next = successor;
            if !matches!(block.exit, Exit::Jump(_)) {
                settled = Some((path.len(), next));
            }
        }
        let (length, target) = settled?;
        path.truncate(length);
        Some((path, target))
    }
}
