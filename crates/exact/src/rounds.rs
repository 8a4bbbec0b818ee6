//! Watches a loop that is taken round by round: whether some word counts its rounds, and how fast its states grow.

use crate::code::{Op, Pc};
use crate::fault::Fault;
use crate::forward::ForwardPass;
use crate::numbers::Weight;
use crate::state_estimate::{STARTS, StateCost, Threshold};
use crate::step::{Bound, Bucket, Engine};
use crate::tail::Tail;

/// Tracks one pass through a loop that is being taken round by round.
pub struct Rounds<W: Weight> {
    pub head: Pc,
    pub count: u64,
    /// Each word that may be counting the rounds has its values in the last round, and the way that they have moved.
    counters: Vec<Option<(Bound, i64)>>,
    /// The budget's states and work when the last round began, and the states that it began with.
    last_round: (u64, u64, usize),
    pub tail: Tail,
    /// Saves how things stood when the tail became negligible.
    pub fallback: Option<ForwardPass<W>>,
}

impl<W: Weight> Rounds<W> {
    pub fn new(head: Pc) -> Rounds<W> {
        Rounds { head, count: 0, counters: Vec::new(), last_round: (0, 0, 0), tail: Tail::default(), fallback: None }
    }

    /// Fails if a sample of runs shows too many states at the head, each of which costs what those of the last round did.
    pub fn check_growth(&mut self, engine: &mut Engine<W>, bucket: &Bucket<W>) -> Result<(), Fault> {
        const WORK_WORTH_AN_ESTIMATE: u64 = 20_000_000;
        let budget = &engine.context.budget;
        let (states, work, rows) =
            std::mem::replace(&mut self.last_round, (budget.states, budget.work, bucket.rows.len()));
        let (states, work) = if self.count > 1 { (budget.states - states, budget.work - work) } else { (0, 0) };
        // A round that has doubled the work is a sign of growth, whenever the last estimate was made.
        if !engine.is_estimate_due() && work < WORK_WORTH_AN_ESTIMATE.max(budget.work / 2) {
            return Ok(());
        }
        // While the states grow, a round costs more for each state that it starts with than it will later.
        let (rows, counts) = (rows.max(bucket.rows.len()) as f64, |site| site == bucket.site);
        let cost = StateCost { states: (states as f64 / rows).max(1.0), bytes: 0.0, work: work as f64 / rows };
        let threshold = Threshold { is_by_rounds: true, ..Threshold::new(&counts, budget, cost) };
        engine.check_state_estimate(&bucket.some(STARTS), threshold)
    }

    /// Says whether some word has moved the same way in every round so far, without spreading out.
    pub fn is_counted(&mut self, bucket: &Bucket<W>) -> bool {
        let range = |word: usize| Bound::around(bucket.rows.iter().map(|row| row[word]));
        if self.count == 0 {
            self.counters = (0..bucket.rows.get(0).len()).map(|word| Some((range(word), 0))).collect();
            return true;
        }
        for (word, counter) in self.counters.iter_mut().enumerate() {
            *counter = counter.and_then(|(before, direction)| {
                let now = range(word);
                let moved = i64::from(now.low > before.low) - i64::from(now.high < before.high);
                let is_steady = moved != 0 && direction != -moved && now.width() <= before.width();
                is_steady.then_some((now, moved))
            });
        }
        self.counters.iter().any(Option::is_some)
    }
}

/// A loop that has been unrolled has no head, so the copies of one of its rolls stand in for that.
pub fn check_unrolled_growth<W: Weight>(engine: &mut Engine<W>, bucket: &Bucket<W>) -> Result<(), Fault> {
    let plan = engine.context.plan;
    let is_copy = |site: Pc| {
        matches!(plan.op(site), Op::Roll { roll, .. } if !roll.is_count()) && plan.span(site) == plan.span(bucket.site)
    };
    if !is_copy(bucket.site) {
        return Ok(());
    }
    let threshold =
        Threshold { is_by_rounds: true, ..Threshold::new(&is_copy, &engine.context.budget, StateCost::ITSELF) };
    engine.check_state_estimate(&bucket.some(STARTS), threshold)
}
