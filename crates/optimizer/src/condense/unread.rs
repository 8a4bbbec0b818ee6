//! Takes out of the state the elements of an array that are only ever added to, as in `counts[roll] += 1`.

use crate::dead::hide_from_view;
use theorycraft_ir::{BinaryOp, Instr, Operand, Program, Slot};

/// Says whether there were any. Their updates then start from 0, so nothing reads them.
pub(super) fn forget_unread_elements(program: &mut Program) -> bool {
    let mut reads: Vec<usize> = vec![0; program.slots.len()];
    let mut note = |operand: &Operand| operand.slot().into_iter().for_each(|slot| reads[slot.index()] += 1);
    for block in &program.blocks {
        block.instrs.iter().for_each(|instr| instr.for_each_operand(&mut note));
        block.exit.operands().iter().for_each(&mut note);
    }
    let mut updates: Vec<(usize, usize)> = Vec::new();
    let mut own_reads: Vec<usize> = vec![0; reads.len()];
    for (block, at) in program.blocks.iter().enumerate().flat_map(|(at, it)| (0..it.instrs.len()).map(move |i| (at, i)))
    {
        if let Some(elements) = updated(&program.blocks[block].instrs[at..], &reads) {
            elements.iter().for_each(|slot| own_reads[slot.index()] += 1);
            updates.push((block, at));
        }
    }
    let is_unread = |slot: Slot| own_reads[slot.index()] > 0 && own_reads[slot.index()] == reads[slot.index()];
    for (block, at) in updates {
        let Instr::Select { options, .. } = &mut program.blocks[block].instrs[at] else { continue };
        options.iter_mut().filter(|it| it.slot().is_some_and(is_unread)).for_each(|it| *it = Operand::int(0));
    }
    let instrs = program.blocks.iter_mut().flat_map(|block| &mut block.instrs);
    instrs.for_each(|instr| hide_from_view(instr, is_unread));
    (0..reads.len() as u32).map(Slot).any(is_unread)
}

/// Returns the array, if the first instruction takes an element whose value goes nowhere but back into that element.
fn updated<'a>(instrs: &'a [Instr], reads: &[usize]) -> Option<&'a [Slot]> {
    const FURTHEST: usize = 64;
    let Instr::Select { to, index, options } = &instrs[0] else { return None };
    let mut carried = *to;
    for instr in instrs[1..].iter().take(FURTHEST) {
        if reads[carried.index()] != 1 || index.slot() == Some(carried) {
            return None;
        }
        match instr {
            Instr::Store { slots, index: own, from } if *from == carried.into() => {
                return (own == index && slots.iter().copied().map(Operand::Slot).eq(options.iter().copied()))
                    .then_some(slots);
            }
            Instr::Binary {
                to,
                op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Min | BinaryOp::Max,
                left,
                right,
                ..
            } if [*left, *right].contains(&carried.into()) => {
                carried = *to;
            }
            _ if instr.targets().iter().any(|&slot| slot == carried || index.slot() == Some(slot)) => return None,
            _ => {}
        }
    }
    None
}
