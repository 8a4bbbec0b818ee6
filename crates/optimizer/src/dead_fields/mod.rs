//! Clears the fields of a creature that is out of a fight, so that states which differ only in those are one.
//!
//! A slot such as `party[1].hp` is assumed to be at most 0 at the head of a loop. `paths` follows the program under that
//! assumption. If the loop goes round and the slot stays so, `reads` finds what no such run ever depends on. The end of
//! each round then tests the slot, and clears those.

mod indexes;
mod paths;
mod reads;

use crate::graph::Dominators;
use crate::{Liveness, Range};
use paths::Paths;
use theorycraft_ir::{BinaryOp, Block, BlockId, Exit, Instr, Kind, Operand, Program, Slot, Span};

/// A creature is out when it has no hit points, or when a flag says so.
const OUT: [Range; 2] = [Range::new(i64::MIN, 0), Range::new(1, i64::MAX)];
/// All the analyses of one program may take this many steps, which is some tens of milliseconds.
const MOST_WORK: usize = 3_000_000;

/// Gives nothing if no field is ever dead. Runs have the same rolls, choices, tallies and result.
pub fn clear_dead_fields(program: &Program) -> Option<Program> {
    let fields: Vec<Option<&str>> = program.slots.iter().map(|slot| slot.name.as_deref().and_then(field_of)).collect();
    if fields.iter().all(Option::is_none) || !program.instrs().any(|instr| matches!(instr, Instr::Step { .. })) {
        return None;
    }
    let (tree, liveness) = (Dominators::new(program), Liveness::if_affordable(program)?);
    let mut writes = vec![0; program.slots.len()];
    program.instrs().flat_map(Instr::targets).for_each(|slot| writes[slot.index()] += 1);
    let (mut cleared, mut work) = (None, MOST_WORK);
    for &head in &tree.order {
        let mut instrs = tree.loop_blocks(head).into_iter().flat_map(|block| &program.blocks[block.index()].instrs);
        if !instrs.any(|instr| matches!(instr, Instr::Roll { .. })) {
            continue;
        }
        let varying: Vec<Slot> =
            liveness.live_in(head).iter().copied().filter(|slot| writes[slot.index()] > 1).collect();
        let is_like_another = |slot: &&Slot| {
            let is_like = |other: &Slot| other != *slot && fields[other.index()] == fields[slot.index()];
            fields[slot.index()].is_some()
                && program.slots[slot.index()].kind == Kind::Int
                && varying.iter().any(is_like)
        };
        let mut found = Vec::new();
        for (&slot, out) in varying.iter().filter(is_like_another).flat_map(|slot| OUT.map(|out| (slot, out))) {
            let Some(paths) = Paths::new(program, &liveness, &tree, head, (slot, out), &mut work) else { continue };
            let is_read = reads::at_head(&paths, program.slots.len());
            let dead: Vec<Slot> = varying.iter().copied().filter(|slot| !is_read[slot.index()]).collect();
            // `saturate` already stops a counter that only rises.
            found.extend((!dead.is_empty() && (out.high == 0 || dead != [slot])).then_some((slot, out, dead)));
        }
        if !found.is_empty() {
            let cleared = cleared.get_or_insert_with(|| program.clone());
            let instrs = found.iter().flat_map(|(slot, out, dead)| clearing(cleared, *slot, *out, dead)).collect();
            let block = cleared.add_block(Block { instrs, exit: Exit::Jump(head) });
            tree.latches(head).into_iter().for_each(|latch| redirect(cleared, latch, head, block));
        }
    }
    cleared
}

/// Returns `hp` for `party[1].hp` and for `hp[1]`, and nothing for a plain name.
fn field_of(name: &str) -> Option<&str> {
    name.rsplit_once('.').map(|(_, field)| field).or_else(|| name.split_once('[').map(|(array, _)| array))
}

fn clearing(program: &mut Program, slot: Slot, out: Range, dead: &[Slot]) -> Vec<Instr> {
    let (is_out, span) = (program.add_slot(Kind::Int), Span::default());
    let edge = Operand::int(if out.high == 0 { out.high } else { out.low });
    let [left, right] = if out.high == 0 { [slot.into(), edge] } else { [edge, slot.into()] };
    let test = Instr::Binary { to: is_out, op: BinaryOp::LessOrEqual, kind: Kind::Int, left, right, span };
    let clear = |&to: &Slot| {
        let options = vec![to.into(), if to == slot { edge } else { Operand::int(0) }];
        Instr::Select { to, index: is_out.into(), options }
    };
    [test].into_iter().chain(dead.iter().map(clear)).collect()
}

fn redirect(program: &mut Program, block: BlockId, from: BlockId, to: BlockId) {
    let targets = program.blocks[block.index()].exit.successors_mut();
    targets.into_iter().filter(|target| **target == from).for_each(|target| *target = to);
}
