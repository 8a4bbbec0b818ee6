//! Finds the slots on which the rest of a run may depend, along some [`Paths`].
//!
//! This is strong liveness: a slot that only goes into slots that do not matter does not matter either.

use super::paths::{Effect, Paths};

/// Says for each slot whether it matters at the head of the loop.
pub fn at_head(paths: &Paths<'_>, slots: usize) -> Vec<bool> {
    let (mut live, mut has_changed) = (vec![vec![false; slots]; paths.nodes.len()], true);
    while std::mem::take(&mut has_changed) {
        for (number, node) in paths.nodes.iter().enumerate().rev() {
            let mut own = vec![false; slots];
            for &next in &node.successors {
                own.iter_mut().zip(&live[next]).for_each(|(own, later)| *own |= later);
            }
            for Effect { reads, writes, overwrites, is_essential } in node.effects.iter().rev() {
                if *is_essential || writes.iter().any(|slot| own[slot.index()]) {
                    writes.iter().for_each(|slot| own[slot.index()] &= !overwrites);
                    reads.iter().for_each(|slot| own[slot.index()] = true);
                }
            }
            has_changed |= own != live[number];
            live[number] = own;
        }
    }
    live.swap_remove(0)
}
