//! Joins many positions of a fight into one program, so that they are compiled or solved once.

use std::sync::Arc;
use theorycraft_ir::{ChoiceSite, Instr, Kind, Machine, Num, Operand, Program, Shape, Slot, SlotInfo};

/// An option to take in a position.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    /// An index into the machines.
    pub position: usize,
    pub key: i64,
}

/// A program that starts with a choice, at its last site, whose key `n` goes on as the `n`th fork does.
///
/// The machines all wait at the same instruction. Tallies start from zero.
pub(super) fn joined(program: &Program, machines: &[&Machine], forks: &[Fork]) -> Program {
    let (block, next) = machines[0].place();
    let block = &program.blocks[block.index()];
    let Instr::Choose { to: reply, site, .. } = block.instrs[next - 1] else { unreachable!("it waits at a choice") };
    let mut joined = Program { acceptance: None, ..program.clone() };
    let (scope, domain) = Default::default();
    joined.sites.push(ChoiceSite {
        option: Shape::Int,
        scope,
        domain,
        turn: Default::default(),
        ..program.sites[site].clone()
    });

    let mut new_slot = |kind: Kind| {
        joined.slots.push(SlotInfo { kind, name: None });
        Slot(joined.slots.len() as u32 - 1)
    };
    let (fork, position) = (new_slot(Kind::Int), new_slot(Kind::Int));
    let offer = |key: i64| Instr::Offer { key: Operand::int(key), value: vec![Operand::int(key)] };
    let mut instrs: Vec<_> = (0..forks.len() as i64).map(offer).collect();
    instrs.push(Instr::Choose { to: fork, site: program.sites.len(), advised: Operand::int(0), view: Vec::new() });
    let column = forks.iter().map(|fork| Num::int(fork.position as i64)).collect();
    instrs.push(Instr::Lookup { to: position, index: fork.into(), column });
    for slot in 0..program.slots.len() {
        let column: Arc<[Num]> = machines.iter().map(|machine| machine.slots()[slot]).collect();
        let from = if column.iter().all(|value| *value == column[0]) {
            column[0].into()
        } else {
            let to = new_slot(if column.iter().all(|value| value.is_int()) { Kind::Int } else { Kind::Num });
            instrs.push(Instr::Lookup { to, index: position.into(), column });
            to.into()
        };
        instrs.push(Instr::Copy { to: Slot(slot as u32), from });
    }
    let column = forks.iter().map(|fork| Num::int(fork.key)).collect();
    instrs.push(Instr::Lookup { to: reply, index: fork.into(), column });
    instrs.extend_from_slice(&block.instrs[next..]);
    (joined.blocks[0].instrs, joined.blocks[0].exit) = (instrs, block.exit.clone());
    joined
}
