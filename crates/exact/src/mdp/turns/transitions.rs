//! Works out the steps inside a turn, in a form that holds for many of the states that a turn can start from.
//!
//! The words of the state at the start of the turn are the *inputs*. Each word of a symbolic state is a constant, or an
//! input plus a constant. A transition between two such states is kept with the guards under which it holds.

use super::turn::unsuited;
use crate::code::{OFFERS, Op, Pc};
use crate::fault::Fault;
use crate::mdp::replay::decision_at;
use crate::mdp::{Decision, Objective};
use crate::numbers::Channel;
use crate::step::{Bound, Engine, InputBox, StepConstraints, Word, is_cacheable};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::ops::Range;
use theorycraft_ir::Num;

/// This many transitions are kept for one reply in one state, the last used first.
const MOST_KEPT: usize = 16;
const WORK_TO_FIND: u64 = 15;
const WORK_TO_MAKE: u64 = 400;

/// A symbolic state. The offers of a choice are kept apart, as what an option does is the same whatever else is legal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub state: u32,
    pub offers: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Successor {
    pub position: Position,
    /// It is 1 for an option.
    pub chance: f64,
    /// The number of what is tallied on the way.
    pub payment: u32,
}

/// Lists inputs, each with the values that it may have.
type Guards = Box<[(usize, Bound)]>;

#[inline]
fn holds(guards: &Guards, inputs: &[i64]) -> bool {
    guards.iter().all(|(input, bound)| bound.holds(inputs[*input]))
}

struct Transition {
    guards: Guards,
    position: Position,
    payment: u32,
}

/// What has been worked out for one symbolic state.
#[derive(Default)]
struct Known {
    /// The replies ascend.
    transitions: Vec<(i64, SmallVec<[Transition; 1]>)>,
    /// Holds the last step's target in terms of this state's words, and then in terms of the inputs.
    after_test: Option<(u32, u32)>,
}

pub struct Transitions<'a> {
    pub engine: Engine<'a, f64>,
    pub objective: &'a Objective,
    pub counted: &'a Range<usize>,
    /// Holds the cells and amounts of each payment. The first is empty.
    pub payments: IndexSet<Vec<(u32, Num)>, FxBuildHasher>,
    /// Each payment adds this to the measure, with the sign that makes more better.
    pub rewards: Vec<f64>,
    states: IndexSet<(Pc, Vec<Word>), FxBuildHasher>,
    known: Vec<Known>,
    last_tests: FxHashMap<Pc, Transition>,
    row: Vec<i64>,
    replies: Vec<(i64, f64)>,
}

impl<'a> Transitions<'a> {
    pub fn new(
        mut engine: Engine<'a, f64>,
        objective: &'a Objective,
        counted: &'a Range<usize>,
    ) -> Result<Self, Fault> {
        // The first step sets the registers that no state carries.
        engine.stepper.resume(&mut engine.context, &mut StepConstraints::default(), 0, 0)?;
        Ok(Transitions {
            engine,
            objective,
            counted,
            payments: IndexSet::from_iter([Vec::new()]),
            rewards: vec![0.0],
            states: IndexSet::default(),
            known: Vec::new(),
            last_tests: FxHashMap::default(),
            row: Vec::new(),
            replies: Vec::new(),
        })
    }

    pub fn states(&self) -> usize {
        self.states.len()
    }

    /// Makes every position invalid.
    pub fn forget(&mut self) {
        self.states.clear();
        self.known.clear();
        self.last_tests.clear();
    }

    #[inline]
    pub fn site(&self, position: Position) -> Pc {
        self.states[position.state as usize].0
    }

    /// Says whether a step has stopped here, before it tested an input.
    pub fn is_test(&self, position: Position) -> bool {
        let site = self.site(position);
        site != 0 && !matches!(self.engine.context.plan.op(site), Op::Roll { .. } | Op::Choose { .. } | Op::Head(_))
    }

    /// Writes the state that a position stands for, but for the offers of a choice.
    pub fn concrete(&self, position: Position, inputs: &[i64], row: &mut Vec<i64>) {
        row.clear();
        row.extend(self.states[position.state as usize].1.iter().map(|word| word.at(inputs)));
    }

    /// Returns the position whose words are the inputs.
    pub fn start(&mut self, site: Pc) -> Position {
        let live = self.engine.context.plan.site(site).live.iter().enumerate();
        let words = live.map(|(input, &reg)| if reg == OFFERS { Word::free(0) } else { Word::following(input, 0) });
        Position { state: self.number(site, words.collect()), offers: 0 }
    }

    pub fn decision(&mut self, position: Position, inputs: &[i64]) -> Decision {
        let (plan, site) = (self.engine.context.plan, self.load(position, inputs));
        self.engine.stepper.registers.iter_mut().for_each(|word| word.tag = Word::FREE);
        decision_at(plan, &self.engine.stepper, site, 0)
    }

    /// Appends a successor for each outcome or option, and says whether they are the same for all inputs. With
    /// `stops`, new transitions end before the first test of an input.
    pub fn successors(
        &mut self,
        from: Position,
        inputs: &[i64],
        stops: bool,
        all: &mut Vec<Successor>,
    ) -> Result<bool, Fault> {
        if self.is_test(from) {
            all.push(self.after_test(from, inputs)?);
            return Ok(false);
        }
        let (site, mut replies, mut is_fixed) = (self.site(from), std::mem::take(&mut self.replies), true);
        replies.clear();
        match self.engine.context.plan.op(site) {
            Op::Roll { roll, .. } => {
                self.load(from, inputs);
                let mut input_box = InputBox(vec![Bound::OPEN; inputs.len()]);
                let table = self.engine.table(site, roll, &mut input_box)?;
                replies.extend(table.outcomes.iter().map(|(outcome, weight)| (*outcome, weight / table.total)));
                is_fixed = input_box.0.iter().all(|bound| *bound == Bound::OPEN);
            }
            Op::Choose { .. } => {
                replies.extend(self.engine.stepper.offers.keys_backwards(from.offers.into()).map(|key| (key, 1.0)));
                replies.reverse();
            }
            _ => replies.push((0, 1.0)),
        }
        self.engine.context.budget.spend(WORK_TO_FIND * replies.len() as u64)?;
        let (mut known, mut at) = (std::mem::take(&mut self.known[from.state as usize].transitions), 0);
        for &(reply, chance) in &replies {
            // Replies mostly ascend.
            at = if known.get(at).is_some_and(|it| it.0 == reply) {
                at
            } else {
                known.partition_point(|it| it.0 < reply)
            };
            if known.get(at).is_none_or(|it| it.0 != reply) {
                known.insert(at, (reply, SmallVec::new()));
            }
            let kept = &mut known[at].1;
            match kept.iter().position(|transition| holds(&transition.guards, inputs)) {
                Some(index) => kept.swap(0, index),
                None => {
                    kept.truncate(MOST_KEPT - 1);
                    kept.insert(0, self.make(from, reply, inputs, stops)?);
                }
            }
            let Transition { guards, position, payment } = &kept[0];
            (is_fixed, at) = (is_fixed && guards.is_empty(), at + 1);
            all.push(Successor { position: *position, chance, payment: *payment });
        }
        self.known[from.state as usize].transitions = known;
        self.replies = replies;
        Ok(is_fixed)
    }

    fn load(&mut self, position: Position, inputs: &[i64]) -> Pc {
        let ((site, words), registers) = (&self.states[position.state as usize], &mut self.engine.stepper.registers);
        registers[OFFERS as usize] = Word::free(position.offers.into());
        for (&reg, word) in self.engine.context.plan.site(*site).live.iter().zip(words) {
            if reg != OFFERS || position.offers == 0 {
                registers[reg as usize] = Word { value: word.at(inputs), ..*word };
            }
        }
        *site
    }

    fn number(&mut self, site: Pc, words: Vec<Word>) -> u32 {
        let state = self.states.insert_full((site, words)).0;
        self.known.resize_with(self.states.len(), Known::default);
        state as u32
    }

    #[cold]
    fn make(&mut self, from: Position, reply: i64, inputs: &[i64], stops: bool) -> Result<Transition, Fault> {
        let site = self.load(from, inputs);
        self.run(site, reply, inputs, stops)
    }

    /// Many states stop before one test, and most differ only in words that the next step does not read, such as a hand
    /// of dice before a list of offers. So that step is made with every word as an input, and kept for the next state.
    fn after_test(&mut self, from: Position, inputs: &[i64]) -> Result<Successor, Fault> {
        let (plan, site, mut row) = (self.engine.context.plan, self.site(from), std::mem::take(&mut self.row));
        self.concrete(from, inputs, &mut row);
        if !is_cacheable(plan, site, &row) {
            return Err(unsuited());
        }
        if !self.last_tests.get(&site).is_some_and(|step| holds(&step.guards, &row)) {
            for (input, &reg) in plan.site(site).live.iter().enumerate() {
                self.engine.stepper.registers[reg as usize] = Word::following(input, row[input]);
            }
            let step = self.run(site, 0, &row, false)?;
            self.last_tests.insert(site, step);
        }
        self.row = row;
        self.engine.context.budget.spend(4 * WORK_TO_FIND)?;
        let Transition { position: Position { state: general, offers }, payment, .. } = self.last_tests[&site];
        let state = match self.known[from.state as usize].after_test {
            Some((last, state)) if last == general => state,
            _ => {
                let ((next, words), own) = (&self.states[general as usize], &self.states[from.state as usize].1);
                let word = |word: &Word| {
                    word.input().map_or(*word, |at| Word { value: own[at].value.wrapping_add(word.value), ..own[at] })
                };
                self.number(*next, words.iter().map(word).collect())
            }
        };
        self.known[from.state as usize].after_test = Some((general, state));
        Ok(Successor { position: Position { state, offers }, chance: 1.0, payment })
    }

    /// Takes a step from the state that is loaded. With `stops`, it ends before the first test of an input.
    fn run(&mut self, from: Pc, reply: i64, inputs: &[i64], stops: bool) -> Result<Transition, Fault> {
        let Engine { context, stepper, .. } = &mut self.engine;
        let mut constraints = StepConstraints {
            input_box: InputBox(vec![Bound::OPEN; inputs.len()]),
            stop_before_narrowing: stops,
            stop_before_branching: stops,
            ..StepConstraints::default()
        };
        let site = stepper.resume(context, &mut constraints, from, reply)?;
        context.budget.spend(WORK_TO_MAKE)?;
        let mut offers = 0;
        if matches!(context.plan.op(site), Op::Choose { .. }) {
            offers =
                constraints.input_box.pin(std::mem::replace(&mut stepper.registers[OFFERS as usize], Word::free(0)));
        }
        let symbolic = |word: Word| match word.input() {
            Some(input) => Word::following(input, word.value.wrapping_sub(inputs[input])),
            None => Word::free(word.value),
        };
        let words = context.plan.site(site).live.iter().map(|&reg| symbolic(stepper.get(reg))).collect();
        let (payment, is_new) = self.payments.insert_full(stepper.tallied.clone());
        if is_new {
            self.rewards.push(self.objective.reward(self.counted, &channels(&stepper.tallied).collect::<Vec<_>>()));
        }
        let narrowed = constraints.input_box.0.into_iter().enumerate().filter(|(_, bound)| *bound != Bound::OPEN);
        let guards = narrowed.map(|(input, bound)| (input, bound.moved(0, inputs[input]))).collect();
        let position = Position { state: self.number(site, words), offers: offers as u32 };
        Ok(Transition { guards, position, payment: payment as u32 })
    }
}

/// Yields the size of each amount, under the channel for its sign.
pub fn channels(payment: &[(u32, Num)]) -> impl Iterator<Item = (Channel, f64)> {
    payment.iter().map(|&(cell, amount)| (Channel::for_amount(cell, amount), amount.to_f64().abs()))
}
