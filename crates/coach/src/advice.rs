//! Puts a play into a program, as the advised option of each `Choose`.
//!
//! Before a choice, the program asks a question that the play answers. Every back end already knows how to ask one, so
//! a play works wherever a strategy does. The question's arguments are the option that was advised before, a place in
//! the play's mix, the set of legal keys as bits, and the variables that the play reads. A play that mixes is first asked
//! for the weight of each place, and the program rolls among those.

use crate::layout::Layout;
use std::collections::BTreeSet;
use std::sync::Arc;
use theorycraft_ir::{
    Advisor, BinaryOp, Diagnostic, Instr, Kind, Num, Operand, Program, Question, QuestionKind, Roll, Slot, SlotInfo,
    Span,
};

/// An `Int` holds this many keys' bits.
const BITS: usize = 62;
/// A table with an entry for every number between the least key and the greatest finds a key's bit.
const MOST_SPAN: u64 = 1 << 18;

/// What decides at one point.
pub(crate) trait Decider: Send + Sync + 'static {
    /// The most keys that it mixes at one choice.
    fn widest_mix(&self) -> usize {
        1
    }

    /// Gives the `nth` key of the mix, from 0. `legal` has those of the keys that are offered, in order.
    fn decide(&self, legal: &mut dyn Iterator<Item = i64>, variables: &[Num], nth: usize) -> Decided;
}

/// A key and its weight. Nothing stands for the option advised before.
pub(crate) type Decided = Result<Option<(i64, f64)>, &'static str>;

struct Adapter<D> {
    keys: Arc<[i64]>,
    decider: Arc<D>,
    gives_weight: bool,
}

impl<D: Decider> Advisor for Adapter<D> {
    fn advise(&self, args: &[Num]) -> Result<Num, &'static str> {
        let (words, variables) = args[2..].split_at(self.keys.len().div_ceil(BITS));
        let is_offered = |(at, _): &(usize, &i64)| words[at / BITS].as_int() >> (at % BITS) & 1 == 1;
        let mut legal = self.keys.iter().enumerate().filter(is_offered).map(|(_, &key)| key);
        let nth = args[1].as_int() as usize;
        Ok(match (self.decider.decide(&mut legal, variables, nth)?, self.gives_weight) {
            (Some((key, _)), false) => Num::int(key),
            (None, false) => args[0],
            (Some((_, weight)), true) => Num::double(weight).unwrap_or(Num::ZERO),
            (None, true) => (nth == 0).into(),
        })
    }
}

/// `keys` are all that the play may take. `at_point` gives a point's decider, and the variables that it reads.
pub(crate) fn advised<D: Decider>(
    program: &Program,
    layout: &Layout,
    keys: BTreeSet<i64>,
    mut at_point: impl FnMut(usize) -> (D, Vec<Operand>),
) -> Result<Program, Diagnostic> {
    let keys: Arc<[i64]> = keys.into_iter().collect();
    let mut changed = program.clone();
    let mut new_slot = || add_slot(&mut changed.slots, Kind::Int);
    let key_set = KeySet::new(&keys, &mut new_slot)?;
    let (answer, mut points) = (new_slot(), 0..);
    for block in &mut changed.blocks {
        for mut instr in std::mem::take(&mut block.instrs) {
            match &mut instr {
                Instr::Offer { key, .. } => block.instrs.extend(key_set.insert(*key)),
                Instr::Choose { site, advised, .. } => {
                    let (decider, variables) = at_point(points.next().unwrap_or_default());
                    let (decider, span) = (Arc::new(decider), program.sites[*site].span);
                    let before = std::mem::replace(advised, answer.into());
                    let ask = |to: Slot, nth: Operand, gives_weight: bool| {
                        let advisor = Box::new(Adapter { keys: keys.clone(), decider: decider.clone(), gives_weight });
                        let (kind, program) = (QuestionKind::Advice, Program::default());
                        let question = Arc::new(Question { kind, advisor: Some(advisor), program, span });
                        let words = key_set.words.iter().map(|&(word, _)| word.into());
                        let args = [before, nth].into_iter().chain(words).chain(variables.iter().copied());
                        Instr::Ask { to, question, args: args.collect() }
                    };
                    let (mut nth, widest) = (Operand::int(0), decider.widest_mix());
                    if widest > 1 {
                        let weights: Vec<_> = (0..widest).map(|_| add_slot(&mut changed.slots, Kind::Num)).collect();
                        block.instrs.extend((0..).zip(&weights).map(|(nth, &to)| ask(to, Operand::int(nth), true)));
                        let roll = Roll::Weighted(weights.into_iter().map(Operand::from).collect());
                        block.instrs.push(Instr::Roll { to: answer, roll, span });
                        nth = answer.into();
                    }
                    block.instrs.push(ask(answer, nth, false));
                    block.instrs.extend(key_set.clear());
                }
                _ => {}
            }
            block.instrs.push(instr);
        }
    }
    changed.blocks[0].instrs.splice(0..0, layout.clear_slots(&program.params).into_iter().chain(key_set.clear()));
    Ok(changed)
}

fn add_slot(slots: &mut Vec<SlotInfo>, kind: Kind) -> Slot {
    slots.push(SlotInfo { kind, name: None });
    Slot(slots.len() as u32 - 1)
}

/// The keys that have been offered, as bits in slots.
struct KeySet {
    /// Each word's slot, and its bit for each number from `below` to `above`.
    words: Vec<(Slot, Arc<[Num]>)>,
    below: i64,
    above: i64,
    scratch: [Slot; 2],
}

impl KeySet {
    fn new(keys: &[i64], mut new_slot: impl FnMut() -> Slot) -> Result<KeySet, Diagnostic> {
        let (least, most) = (keys.first().copied().unwrap_or(0), keys.last().copied().unwrap_or(0));
        let (below, above) = (least.saturating_sub(1), most.saturating_add(1));
        if above.abs_diff(below) > MOST_SPAN {
            let message = format!("a play cannot choose among numbers as far apart as {least} and {most}");
            return Err(Diagnostic::limit(message).hint("choose a smaller number, and multiply it afterwards"));
        }
        let word = |keys: &[i64]| {
            let mut column = vec![Num::ZERO; above.abs_diff(below) as usize + 1];
            keys.iter().enumerate().for_each(|(bit, key)| column[key.abs_diff(below) as usize] = Num::int(1 << bit));
            (new_slot(), column.into())
        };
        let words = keys.chunks(BITS).map(word).collect();
        Ok(KeySet { words, below, above, scratch: [new_slot(), new_slot()] })
    }

    fn clear(&self) -> impl Iterator<Item = Instr> {
        self.words.iter().map(|&(to, _)| Instr::Copy { to, from: Operand::int(0) })
    }

    /// No key is offered twice, so adding its bit sets it.
    fn insert(&self, key: Operand) -> Vec<Instr> {
        let binary =
            |to, op, left, right| Instr::Binary { to, op, kind: Kind::Int, left, right, span: Span::default() };
        let [index, bit] = self.scratch;
        let mut instrs = vec![
            binary(index, BinaryOp::Max, key, Operand::int(self.below)),
            binary(index, BinaryOp::Min, index.into(), Operand::int(self.above)),
            binary(index, BinaryOp::Sub, index.into(), Operand::int(self.below)),
        ];
        for (word, column) in &self.words {
            instrs.push(Instr::Lookup { to: bit, index: index.into(), column: column.clone() });
            instrs.push(binary(*word, BinaryOp::Add, (*word).into(), bit.into()));
        }
        instrs
    }
}
