//! Picks the slots whose values are worth keeping paths apart for.

use theorycraft_ir::{Instr, Operand, Program, Slot};

/// Marks the slots that index an array of a loop's `state`, and the passing values that those are worked out from.
pub fn index_slots(program: &Program, state: &[Slot]) -> Vec<bool> {
    let is_state = |operand: &Operand| operand.slot().is_some_and(|slot| state.binary_search(&slot).is_ok());
    let (mut is_index, mut has_changed, mut found) = (vec![false; program.slots.len()], true, Vec::new());
    while std::mem::take(&mut has_changed) {
        for instr in program.blocks.iter().rev().flat_map(|block| block.instrs.iter().rev()) {
            match instr {
                Instr::Store { index, .. } => found.push(*index),
                Instr::Select { index, options, .. } if options.iter().all(is_state) => found.push(*index),
                _ if instr.targets().iter().any(|slot| is_index[slot.index()]) => {
                    instr.for_each_operand(|operand| found.extend(Some(*operand).filter(|it| !is_state(it))));
                }
                _ => {}
            }
            for slot in found.drain(..).filter_map(Operand::slot) {
                has_changed |= !std::mem::replace(&mut is_index[slot.index()], true);
            }
        }
    }
    is_index
}
