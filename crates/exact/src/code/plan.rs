//! A decoded program, and what makes up a state at each of its operations.

use super::op::{Loop, OFFERS, Op, Pair, Pc, Reg};
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use theorycraft_ir::{BlockId, Num, Program, Slot, Span};
use theorycraft_optimizer::{Liveness, countdown};

/// Lists the words that make up a state at one operation.
#[derive(Debug)]
pub struct Site {
    /// Those of `Int`s come first.
    pub live: Vec<Reg>,
    pub ints: usize,
    /// The words belong to these slots, in the same order.
    pub slots: Vec<Slot>,
    /// This is the innermost loop around it that may not end, or else all the code.
    pub code_range: Range<Pc>,
}

impl Site {
    /// Yields the value of each of its slots in a state.
    pub fn values(&self, state: &[i64]) -> impl Iterator<Item = Num> {
        let nums = state[self.ints..].chunks(2).map(|words| Num::from_words([words[0], words[1]]));
        // The list of offers comes last among the `Int`s, and is no slot.
        state[..self.slots.len() - nums.len()].iter().map(|&value| Num::int(value)).chain(nums)
    }
}

#[derive(Debug)]
pub(super) struct Origin {
    pub(super) block: BlockId,
    pub(super) instr: usize,
    pub(super) span: Option<Span>,
}

#[derive(Debug)]
pub struct Plan {
    pub program: Program,
    pub ops: Vec<Op>,
    /// Outer loops come before those inside them.
    pub loops: Vec<Loop>,
    /// The registers hold these before a run.
    pub initial: Vec<i64>,
    pub slots: Vec<Pair>,
    /// The player decides. Otherwise each `Choose` takes what is advised.
    pub open: bool,
    /// The result has two registers for each scalar, or one where it is sure to be an `Int`.
    pub(super) result: Vec<Pair>,
    pub(super) one: Reg,
    /// Marks the slots that have their last value before the first roll, so that states need not carry them.
    pub(super) settled: Vec<bool>,
    pub(super) liveness: Liveness,
    pub(super) origins: Vec<Origin>,
    pub(super) sites: Vec<OnceLock<Box<Site>>>,
}

impl Plan {
    pub fn end(&self) -> Pc {
        self.never() - 1
    }

    pub fn never(&self) -> Pc {
        self.ops.len() as Pc - 1
    }

    pub fn op(&self, pc: Pc) -> &Op {
        &self.ops[pc as usize]
    }

    pub fn span(&self, pc: Pc) -> Span {
        self.origins[pc as usize].span.unwrap_or_default()
    }

    /// Returns the place of the first operation from this one on that has any.
    pub fn nearest_span(&self, pc: Pc) -> Span {
        let span = |(origin, op): (&Origin, &Op)| match op {
            Op::Choose { site, .. } => Some(self.program.sites[*site as usize].span),
            _ => origin.span.filter(|span| *span != Span::default()),
        };
        self.origins.iter().zip(&self.ops).skip(pc as usize).find_map(span).unwrap_or_default()
    }

    /// Returns the loop whose head this is.
    pub fn loop_at(&self, pc: Pc) -> Option<&Loop> {
        if let Op::Head(index) = self.op(pc) { Some(&self.loops[*index as usize]) } else { None }
    }

    /// Returns the word of a state with which the loop that starts here counts down.
    pub fn countdown_at(&self, pc: Pc) -> Option<usize> {
        self.loop_at(pc)?;
        let slot = countdown(&self.program.blocks[self.block_of(pc).index()])?;
        self.site(pc).slots.iter().take(self.site(pc).ints).position(|&live| live == slot)
    }

    /// Gives the order in which waiting states go on, so that as many as possible meet: a head ranks after its loop's
    /// body.
    pub fn rank(&self, pc: Pc) -> u64 {
        self.loop_at(pc).map_or(u64::from(pc) << 32, |around| (u64::from(around.range.end) << 32) - 1 - u64::from(pc))
    }

    #[inline]
    pub fn site(&self, pc: Pc) -> &Site {
        self.sites[pc as usize].get_or_init(|| Box::new(self.describe(pc)))
    }

    fn describe(&self, pc: Pc) -> Site {
        let mut slots = if matches!(self.op(pc), Op::End) { Vec::new() } else { self.live_slots(pc) };
        slots.sort_by_key(|slot| self.slots[slot.index()][1] != self.one);
        let pairs: Vec<Pair> = match self.op(pc) {
            Op::End if pc == self.end() => self.result.clone(),
            Op::End => Vec::new(),
            _ => {
                let offers = (!self.program.sites.is_empty()).then_some([OFFERS, self.one]);
                slots.iter().map(|slot| self.slots[slot.index()]).chain(offers).collect()
            }
        };
        let (ints, nums): (Vec<Pair>, Vec<Pair>) = pairs.into_iter().partition(|pair| pair[1] == self.one);
        let code_range = self.loops.iter().rfind(|around| !around.finite && around.range.contains(&pc));
        Site {
            live: ints.iter().map(|pair| pair[0]).chain(nums.into_iter().flatten()).collect(),
            ints: ints.len(),
            slots,
            code_range: code_range.map_or(0..Pc::MAX, |around| around.range.clone()),
        }
    }

    fn live_slots(&self, pc: Pc) -> Vec<Slot> {
        let Origin { block, instr, .. } = self.origins[pc as usize];
        let mut live: Vec<Slot> = match instr.checked_sub(1) {
            Some(before) => self.liveness.live_after(&self.program, block, before),
            None => self.liveness.live_in(block).to_vec(),
        };
        live.retain(|slot| !self.settled[slot.index()]);
        live
    }

    /// Yields the slots that states do not carry, with their registers.
    pub fn settled_slots(&self) -> impl Iterator<Item = (Slot, Pair)> {
        (0..).map(Slot).zip(self.slots.iter().copied()).filter(|(slot, _)| self.settled[slot.index()])
    }

    pub fn block_of(&self, pc: Pc) -> BlockId {
        self.origins[pc as usize].block
    }

    /// Returns the result that a state at the end holds.
    pub fn result(&self, state: &[i64]) -> Vec<Num> {
        let (mut ints, mut nums) = (state.iter(), state[self.site(self.end()).ints..].chunks(2));
        let scalar = |pair: &Pair| -> Option<Num> {
            if pair[1] == self.one {
                ints.next().map(|&value| Num::int(value))
            } else {
                nums.next().map(|words| Num::from_words([words[0], words[1]]))
            }
        };
        self.result.iter().filter_map(scalar).collect()
    }

    /// Returns the variable behind each word of a state, and the span of the loop or else the operation, for a message.
    pub fn variables_at(&self, pc: Pc) -> (Vec<Option<Arc<str>>>, Option<Span>) {
        let name = |reg: &Reg| self.program.slots[self.slots.iter().position(|pair| pair[0] == *reg)?].name.clone();
        let around = self.loops.iter().find(|around| around.range.contains(&pc));
        let spans = self.origins[around.map_or(pc, |around| around.range.start) as usize..].iter();
        let mut rolls = spans.zip(&self.ops[around.map_or(pc, |around| around.range.start) as usize..]);
        let span =
            rolls.find(|(_, op)| matches!(op, Op::Head(_) | Op::Roll { .. })).and_then(|(origin, _)| origin.span);
        (self.site(pc).live.iter().map(name).collect(), span)
    }
}
