//! Changes which choices of a lowered program are open, and what they offer.

use std::collections::BTreeSet;
use theorycraft_ir::{BinaryOp, Block, BlockId, Exit, Instr, Kind, Operand, Program, Slot, SlotInfo};

/// The program in which one camp always takes what is advised. Whoever is left plays for the goal, and alone.
pub fn closed(program: &Program, is_opposing: bool) -> Program {
    let (mut changed, is_closed) = (program.clone(), |site: usize| program.sites[site].turn.is_opposing == is_opposing);
    for (index, block) in program.blocks.iter().enumerate() {
        let close = |(at, instr): (usize, &Instr)| match *instr {
            Instr::Offer { .. } if next_site(program, index, at).is_some_and(is_closed) => None,
            Instr::Choose { to, site, advised, .. } if is_closed(site) => Some(Instr::Copy { to, from: advised }),
            _ => Some(instr.clone()),
        };
        changed.blocks[index].instrs = block.instrs.iter().enumerate().filter_map(close).collect();
    }
    changed.sites.iter_mut().for_each(|site| site.turn.is_opposing = site.turn.is_opposing == is_opposing);
    changed
}

/// Takes one camp's advice back from a play, and gives it the advice of the program that the play was put into.
pub fn with_advice_of(mut advised: Program, original: &Program, is_opposing: bool) -> Program {
    let mut earlier = original.instrs().filter(|instr| matches!(instr, Instr::Choose { .. }));
    for instr in advised.blocks.iter_mut().flat_map(|block| &mut block.instrs) {
        if let Instr::Choose { site, .. } = *instr
            && let Some(own) = earlier.next().filter(|_| original.sites[site].turn.is_opposing == is_opposing)
        {
            *instr = own.clone();
        }
    }
    advised
}

/// The program in which a site never offers a key.
pub fn without_option(program: &Program, site: usize, key: i64) -> Program {
    let mut changed = program.clone();
    let is_other = Slot(changed.slots.len() as u32);
    changed.slots.push(SlotInfo { kind: Kind::Int, name: None });
    for (index, block) in program.blocks.iter().enumerate() {
        // Going backwards leaves the earlier instructions where they are.
        for (at, instr) in block.instrs.iter().enumerate().rev() {
            let &Instr::Offer { key: left, .. } = instr else { continue };
            if next_site(program, index, at) != Some(site) {
                continue;
            }
            let [then, otherwise] = [0, 1].map(|offset| BlockId(changed.blocks.len() as u32 + offset));
            let Block { instrs, exit } = &mut changed.blocks[index];
            let exit = std::mem::replace(exit, Exit::Branch { condition: is_other.into(), then, otherwise });
            let rest = Block { instrs: instrs.split_off(at + 1), exit };
            let (op, right, span) = (BinaryOp::NotEqual, Operand::int(key), program.sites[site].span);
            instrs[at] = Instr::Binary { to: is_other, op, kind: Kind::Int, left, right, span };
            changed.blocks.extend([Block { instrs: vec![instr.clone()], exit: Exit::Jump(otherwise) }, rest]);
        }
    }
    changed
}

/// The site of the `Choose` that an offer belongs to, which is the first on every path from it.
fn next_site(program: &Program, block: usize, at: usize) -> Option<usize> {
    let (mut pending, mut seen) = (vec![(block, at)], BTreeSet::new());
    while let Some((block, at)) = pending.pop() {
        let Block { instrs, exit } = &program.blocks[block];
        if let Some(&Instr::Choose { site, .. }) = instrs[at..].iter().find(|it| matches!(it, Instr::Choose { .. })) {
            return Some(site);
        }
        pending.extend(exit.successors().into_iter().filter(|&next| seen.insert(next)).map(|next| (next.index(), 0)));
    }
    None
}
