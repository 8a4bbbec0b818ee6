//! Orders the work on dice pools face by face, as in Liu's algorithm (Icepool, 2022).
//!
//! A pool is rolled as one count for each face, from the highest down. An instruction that reads those counts is not
//! written where the rules have it, but just after the last count that it needs. So each count is used up before the
//! next is rolled, and the exact engine's state holds only the running results. Pools that are rolled together form
//! one pass over the faces. Only instructions without effects are moved, and no roll is moved past a choice.

mod early_end;

use crate::{BlockId, Instr, Operand, Program, Slot};
use std::collections::{BTreeMap, HashMap};

/// A pass, and a step of it. Step 0 comes before any face, and then each face has a step for each pool.
type Place = (usize, usize);

const MOST_POOLS_OF_A_PASS: usize = 1 << 10;

#[derive(Debug, Default)]
pub struct FaceOrder {
    passes: Vec<Pass>,
    places: HashMap<Slot, Place>,
    /// While this is set, work that needs no count goes to the start of that pass.
    pub invited: Option<usize>,
}

#[derive(Debug)]
struct Pass {
    /// It goes before this instruction of this block.
    position: (BlockId, usize),
    /// Slots from here on were made after it began.
    first_slot: Slot,
    pools: usize,
    steps: BTreeMap<usize, Vec<Instr>>,
    /// For each quota, the slots that take the least of it and a count, each with what is left of it by then.
    quotas: Vec<Vec<(Slot, Operand)>>,
}

impl FaceOrder {
    /// The pass in which to roll a pool from these operands, at the end of `block`.
    pub(crate) fn pass_for(&mut self, program: &Program, block: BlockId, operands: &[Operand]) -> usize {
        let instrs = &program.blocks[block.index()].instrs;
        let can_join = |&last: &usize| {
            let (own, start) = self.passes[last].position;
            own == block
                && self.passes[last].pools < MOST_POOLS_OF_A_PASS
                && instrs[start..]
                    .iter()
                    .all(|it| !matches!(it, Instr::Choose { .. } | Instr::Offer { .. } | Instr::Emit { .. }))
                && operands.iter().all(|&operand| self.step_of(program, operand, last) == Some(0))
        };
        let pass = self.passes.len().checked_sub(1).filter(can_join).unwrap_or_else(|| {
            let first_slot = Slot(program.slots.len() as u32);
            self.passes.push(Pass {
                position: (block, instrs.len()),
                first_slot,
                pools: 0,
                steps: BTreeMap::new(),
                quotas: Vec::new(),
            });
            self.passes.len() - 1
        });
        self.passes[pass].pools += 1;
        pass
    }

    /// Where the newest pool of a pass rolls the face with this number.
    pub(crate) fn place_of_roll(&self, pass: usize, face: usize) -> Place {
        (pass, face * MOST_POOLS_OF_A_PASS + self.passes[pass].pools)
    }

    /// The pass that an operand is worked out in.
    pub fn pass_of(&self, operand: Operand) -> Option<usize> {
        Some(self.place_of(operand)?.0)
    }

    /// Places that come later compare as greater.
    pub fn place_of(&self, operand: Operand) -> Option<Place> {
        self.places.get(&operand.slot()?).copied()
    }

    /// Each of `takes` is the least of a count and of the operand beside it, which once it is 0 stays so.
    pub fn note_quota(&mut self, takes: &[(Operand, Operand)]) {
        let Some(pass) = takes.first().and_then(|take| self.pass_of(take.0)) else { return };
        let in_pass =
            |&(taken, quota): &(Operand, Operand)| (self.pass_of(taken)? == pass).then_some((taken.slot()?, quota));
        let quota: Option<Vec<_>> = takes.iter().map(in_pass).collect();
        self.passes[pass].quotas.extend(quota);
    }

    /// The earliest place at which all the operands are known, if there is one in a pass.
    pub(crate) fn place_for(&self, program: &Program, operands: &[Operand]) -> Option<Place> {
        let pass = operands.iter().filter_map(|&operand| self.pass_of(operand)).chain(self.invited).max()?;
        operands.iter().try_fold((pass, 0), |(_, step), &it| Some((pass, step.max(self.step_of(program, it, pass)?))))
    }

    /// A variable may have changed since the pass, so only its copies from before then will do.
    fn step_of(&self, program: &Program, operand: Operand, pass: usize) -> Option<usize> {
        let Some(slot) = operand.slot() else { return Some(0) };
        match self.places.get(&slot) {
            Some(&(own, step)) => (own <= pass).then_some(if own == pass { step } else { 0 }),
            None => (slot < self.passes[pass].first_slot && program.slots[slot.index()].name.is_none()).then_some(0),
        }
    }

    pub(crate) fn put(&mut self, place: Place, to: Slot, instr: Instr) {
        self.places.insert(to, place);
        self.passes[place.0].steps.entry(place.1).or_default().push(instr);
    }

    /// Writes each pass into its block. The later go first, so that the positions of the earlier still hold.
    pub(crate) fn finish(mut self, program: &mut Program) {
        self.end_passes_early(program);
        for Pass { position: (block, at), steps, .. } in self.passes.into_iter().rev() {
            program.blocks[block.index()].instrs.splice(at..at, steps.into_values().flatten());
        }
    }
}
