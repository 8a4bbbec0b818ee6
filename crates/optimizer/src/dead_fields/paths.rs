//! Follows a program from the head of a loop, at which one slot is known to lie in a range and nothing else is known.
//!
//! This is abstract interpretation over intervals with trace partitioning (Mauborgne and Rival, 2005). Paths are kept
//! apart by the indexes that they hold, which shows that a target who must be alive is never the creature that is out.

use super::indexes::index_slots;
use crate::fact::{self, DeadSums, Fact};
use crate::graph::Dominators;
use crate::{Liveness, Range};
use rustc_hash::FxHashMap;
use theorycraft_ir::{BinaryOp, BlockId, Exit, Instr, Kind, Operand, Program, Slot};

const MOST_CASES: usize = 64;
const INDEXES: Range = Range::below(MOST_CASES);
const CHANGES_BEFORE_WIDENING: u32 = 3;

type KnownIndexes = Vec<(Slot, i64)>;

/// What one instruction does on some paths.
#[derive(Default)]
pub struct Effect {
    pub reads: Vec<Slot>,
    pub writes: Vec<Slot>,
    /// What it writes loses its old value.
    pub overwrites: bool,
    /// Its reads matter even if nothing reads what it writes.
    pub is_essential: bool,
}

/// Stands for the paths that come to one instruction with the same indexes. The first is the head.
pub struct Node {
    pub effects: Vec<Effect>,
    pub successors: Vec<usize>,
    block: BlockId,
    start: usize,
    facts: Vec<(Slot, Fact)>,
    /// Has a bit for each key that may have been offered. The last bit stands for any key.
    offers: u64,
    changes: u32,
}

pub struct Paths<'a> {
    pub nodes: Vec<Node>,
    program: &'a Program,
    liveness: &'a Liveness,
    tree: &'a Dominators,
    assumed: (Slot, Range),
    is_index: Vec<bool>,
    numbers: FxHashMap<(BlockId, usize, KnownIndexes), usize>,
    pending: Vec<usize>,
    work: &'a mut usize,
    goes_round: bool,
    /// These two belong to the path that is being followed.
    facts: Vec<Fact>,
    offers: u64,
}

impl<'a> Paths<'a> {
    /// Gives nothing unless the loop can go round and the assumption then still holds, or if the work runs out.
    /// The loop must roll, so that nothing has been offered at its head.
    pub fn new(
        program: &'a Program,
        liveness: &'a Liveness,
        tree: &'a Dominators,
        head: BlockId,
        assumed: (Slot, Range),
        work: &'a mut usize,
    ) -> Option<Paths<'a>> {
        *work = work.checked_sub(4 * program.instrs().count())?;
        let mut facts: Vec<Fact> = program.slots.iter().map(|slot| Fact::any(slot.kind)).collect();
        facts[assumed.0.index()] = Fact::Int(assumed.1);
        let known = liveness.live_in(head).iter().map(|&slot| (slot, facts[slot.index()])).collect();
        let first =
            Node { effects: vec![], successors: vec![], block: head, start: 0, facts: known, offers: 0, changes: 0 };
        let mut paths = Paths {
            nodes: vec![first],
            program,
            liveness,
            tree,
            assumed,
            is_index: index_slots(program, liveness.live_in(head)),
            numbers: FxHashMap::default(),
            pending: vec![0],
            work,
            goes_round: false,
            facts,
            offers: 0,
        };
        while let Some(node) = paths.take_pending() {
            paths.follow(node)?;
        }
        paths.goes_round.then_some(paths)
    }

    /// Takes the earliest in the code, so that paths have met before they go on.
    fn take_pending(&mut self) -> Option<usize> {
        let rank =
            |&at: &usize| (self.tree.rank(self.nodes[self.pending[at]].block), self.nodes[self.pending[at]].start);
        (0..self.pending.len()).min_by_key(rank).map(|at| self.pending.swap_remove(at))
    }

    fn fact(&self, operand: Operand) -> Fact {
        Fact::of(operand, &self.facts)
    }

    /// Returns the values below `count` that an operand may have.
    fn cases(&self, operand: Operand, count: usize) -> impl Iterator<Item = usize> + use<> {
        let range = self.fact(operand).range();
        (0..count).filter(move |&case| range.contains(case as i64))
    }

    /// An index is trusted, so one that clearing could take out of range counts as read.
    fn is_in_range(&self, index: Operand, len: usize) -> bool {
        self.fact(index).range().is_within(Range::below(len))
    }

    /// A constant is the same whatever the other slots hold, so it counts as no read.
    fn unknown(&self, operands: impl IntoIterator<Item = Operand>) -> Vec<Slot> {
        operands.into_iter().filter(|&it| self.fact(it).constant().is_none()).filter_map(Operand::slot).collect()
    }

    fn follow(&mut self, node: usize) -> Option<()> {
        let Node { block: id, start, offers, ref facts, .. } = self.nodes[node];
        facts.iter().for_each(|&(slot, fact)| self.facts[slot.index()] = fact);
        self.offers = offers;
        let (block, mut effects, mut successors) = (&self.program.blocks[id.index()], Vec::new(), Vec::new());
        *self.work = self.work.checked_sub(4 * block.instrs.len() + self.pending.len())?;
        let mut split = None;
        for (at, instr) in block.instrs.iter().enumerate().skip(start) {
            split = self.cases_before(instr).map(|cases| (at, cases));
            if split.is_none() {
                let offers = self.offers;
                effects.push(self.apply(instr));
                split = self.cases_after(instr, offers).map(|cases| (at + 1, cases));
            }
            if split.is_some() {
                break;
            }
        }
        let mut reads = self.unknown(block.exit.operands().iter().copied());
        if let Some((at, (slot, cases))) = split {
            reads = vec![slot];
            for case in cases {
                self.facts[slot.index()] = Fact::Int(Range::only(case as i64));
                successors.push(self.arrive(id, at)?);
            }
        } else {
            for target in self.targets(&block.exit) {
                successors.push(self.jump(id, target)?);
            }
        }
        effects.push(Effect { reads, is_essential: true, ..Effect::default() });
        (self.nodes[node].effects, self.nodes[node].successors) = (effects, successors);
        Some(())
    }

    /// Paths part by the index of a selection that may give the assumed slot, or that gives another index.
    fn cases_before(&self, instr: &Instr) -> Option<(Slot, Vec<usize>)> {
        let Instr::Select { to, index, options } = instr else { return None };
        let matters = self.is_index[to.index()] || options.contains(&self.assumed.0.into());
        let slot = self.unknown([*index]).pop().filter(|slot| self.is_index[slot.index()])?;
        (matters && options.len() <= MOST_CASES).then(|| (slot, self.cases(*index, options.len()).collect()))
    }

    /// They also part by the option that is chosen.
    fn cases_after(&self, instr: &Instr, offers: u64) -> Option<(Slot, Vec<usize>)> {
        let Instr::Choose { to, .. } = instr else { return None };
        let keys = (0..MOST_CASES).filter(|key| offers >> key & 1 == 1);
        (self.is_index[to.index()] && offers.leading_zeros() > 0).then(|| (*to, keys.collect()))
    }

    fn targets(&self, exit: &Exit) -> Vec<BlockId> {
        match exit {
            Exit::Branch { condition, then, otherwise } => {
                self.cases(*condition, 2).map(|it| [*otherwise, *then][it]).collect()
            }
            Exit::Switch { index, targets } => self.cases(*index, targets.len()).map(|case| targets[case]).collect(),
            other => other.successors(),
        }
    }

    fn apply(&mut self, instr: &Instr) -> Effect {
        let (mut operands, mut writes, mut overwrites) = (Vec::new(), instr.targets().to_vec(), true);
        instr.for_each_operand(|&operand| operands.push(operand));
        let (result, is_essential) = match instr {
            Instr::Copy { from, .. } => (self.fact(*from), false),
            Instr::Select { index, options, .. } => {
                operands = self.cases(*index, options.len()).map(|case| options[case]).collect();
                let result = operands.iter().map(|&option| self.fact(option)).reduce(Fact::join);
                operands.push(*index);
                (result.unwrap_or(Fact::Any), !self.is_in_range(*index, options.len()))
            }
            Instr::Store { slots, index, from } => {
                writes = self.cases(*index, slots.len()).map(|case| slots[case]).collect();
                overwrites = self.fact(*index).constant().is_some();
                (self.fact(*from), !self.is_in_range(*index, slots.len()))
            }
            Instr::Lookup { index, column, .. } => {
                *self.work = self.work.saturating_sub(column.len());
                let result = column.iter().map(|&value| Fact::from(value)).reduce(Fact::join);
                (result.unwrap_or(Fact::Any), !self.is_in_range(*index, column.len()))
            }
            Instr::Roll { roll, .. } => (fact::roll(&roll.map(|&operand| self.fact(operand))).result, true),
            Instr::Offer { key, .. } => {
                let key = self.fact(*key).range();
                self.offers |= key.constant().filter(|&key| INDEXES.contains(key)).map_or(!0, |key| 1 << key);
                (Fact::Any, true)
            }
            Instr::Choose { .. } => {
                self.offers = 0;
                (Fact::Any, true)
            }
            // As elsewhere, a sum that nothing needs may not overflow.
            _ => fact::arithmetic(instr, &self.facts, DeadSums::Keep).map_or((Fact::Any, true), |inference| {
                (
                    inference.result,
                    !inference.safe && !matches!(instr, Instr::Binary { op: BinaryOp::Add | BinaryOp::Sub, .. }),
                )
            }),
        };
        let is_constant = result.constant().is_some() && !is_essential && !matches!(instr, Instr::Store { .. });
        let reads = if is_constant { Vec::new() } else { self.unknown(operands) };
        for slot in &writes {
            let result =
                if self.program.slots[slot.index()].kind == Kind::Int { Fact::Int(result.range()) } else { result };
            self.facts[slot.index()] = if overwrites { result } else { result.join(self.facts[slot.index()]) };
        }
        Effect { reads, writes, overwrites, is_essential }
    }

    fn jump(&mut self, from: BlockId, to: BlockId) -> Option<usize> {
        if to != self.nodes[0].block {
            return self.arrive(to, 0);
        }
        let holds = self.facts[self.assumed.0.index()].range().is_within(self.assumed.1);
        let goes_round = self.tree.dominates(to, from);
        self.goes_round |= goes_round;
        if holds {
            Some(0)
        } else if goes_round {
            None
        } else {
            self.arrive(to, 0)
        }
    }

    /// Returns the node of the present path, whose facts it joins.
    fn arrive(&mut self, block: BlockId, start: usize) -> Option<usize> {
        let live = match start.checked_sub(1) {
            Some(before) => self.liveness.live_after(self.program, block, before),
            None => self.liveness.live_in(block).to_vec(),
        };
        *self.work = self.work.checked_sub(8 + live.len())?;
        let index =
            |&slot: &Slot| Some((slot, self.facts[slot.index()].int()?.constant().filter(|&it| INDEXES.contains(it))?));
        let indexes = live.iter().filter(|slot| self.is_index[slot.index()]).filter_map(index).collect();
        let number = *self.numbers.entry((block, start, indexes)).or_insert(self.nodes.len());
        let mut has_changed = number == self.nodes.len();
        if has_changed {
            let facts = live.into_iter().map(|slot| (slot, self.facts[slot.index()])).collect();
            self.nodes.push(Node { effects: vec![], successors: vec![], block, start, facts, offers: 0, changes: 0 });
        }
        let node = &mut self.nodes[number];
        for (slot, known) in &mut node.facts {
            let joined = match (*known, known.join(self.facts[slot.index()])) {
                (Fact::Int(before), Fact::Int(after)) if node.changes > CHANGES_BEFORE_WIDENING => {
                    Fact::Int(after.widen(before))
                }
                (_, joined) => joined,
            };
            has_changed |= std::mem::replace(known, joined) != joined;
        }
        has_changed |= self.offers & !node.offers != 0;
        node.offers |= self.offers;
        if has_changed && !self.pending.contains(&number) {
            node.changes += 1;
            self.pending.push(number);
        }
        Some(number)
    }
}
