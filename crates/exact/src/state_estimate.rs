//! Estimates the number of reachable states from random runs, so that a hopeless exploration fails early.
//!
//! The fewer states the runs meet twice, the more states there are. The estimate is Chao's lower bound on the number of
//! classes in a population (Chao, 1984), biased further downwards. It only ever refuses a program, and never changes a
//! figure. Its seed is fixed, so it refuses the same programs on every machine.
//!
//! Runs at the true odds stay near the mean, and would show few of the states. So most runs lean high at some rolls and
//! low at others. They go no deeper than runs at the true odds have gone, so a tail that would be cut is not counted.

use crate::budget::Budget;
use crate::code::{OFFERS, Op, Pc};
use crate::fault::{Fault, Limit};
use crate::numbers::Weight;
use crate::step::{Bucket, Engine, StepConstraints};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use theorycraft_ir::{Limits, Rng, Roll};

/// A run's first state is in the first stratum, its next two in the second, its next four in the third. They are
/// counted apart, as runs that often meet at their start may never meet later.
const STRATA: usize = 5;
const MOST_STEPS_OF_A_RUN: usize = 5_000;
/// One run may go back from its end to its last decision this often, so that short runs reach the later strata.
const MOST_RETRIES: usize = 8;
/// This many collisions are added to those seen, so that a lucky sample cannot inflate the estimate.
const EXTRA_COLLISIONS: f64 = 5.0;
const LEAST_RUNS: u64 = 8;
/// One run in this many has the true odds.
const FAIR_RUN_EVERY: u64 = 8;
/// A roll that leans takes the highest or the lowest of up to this many more draws.
const MOST_EXTRA_DRAWS: i64 = 4;
const WORK_BEFORE_THE_FIRST: u64 = 20_000_000;
/// One estimate may take the limit on work divided by this.
const SHARE_OF_WORK: u64 = 8;
const MOST_STATES_TO_BLAME: usize = 20_000;
/// The runs should start from up to this many states.
pub const STARTS: usize = 20_000;

/// Says which states to count, and how many are too many.
#[derive(Clone, Copy)]
pub struct Threshold<'a> {
    pub counts: &'a dyn Fn(Pc) -> bool,
    pub most: u64,
    pub limit: Limit,
    /// A state seldom comes again in a later round, so the strata add up.
    pub is_by_rounds: bool,
}

/// What each counted state brings with it.
#[derive(Clone, Copy)]
pub struct StateCost {
    pub states: f64,
    pub bytes: f64,
    pub work: f64,
}

impl StateCost {
    /// The state counts for itself, and costs nothing else.
    pub const ITSELF: StateCost = StateCost { states: 1.0, bytes: 0.0, work: 0.0 };
}

impl<'a> Threshold<'a> {
    /// Takes the tightest limit.
    pub fn new(counts: &'a dyn Fn(Pc) -> bool, budget: &Budget, cost: StateCost) -> Threshold<'a> {
        let Limits { max_states, max_memory, .. } = budget.control.limits;
        let limits = [
            (Limit::States, max_states, cost.states),
            (Limit::Memory, max_memory, cost.bytes),
            (Limit::Work, budget.most_work, cost.work),
        ];
        let room = limits.into_iter().map(|(limit, most, cost)| (limit, (most as f64 / cost) as u64));
        let (limit, most) = room.min_by_key(|(_, most)| *most).unwrap_or((Limit::States, max_states));
        Threshold { counts, most, limit, is_by_rounds: false }
    }
}

/// What makes one run differ from the others.
#[derive(Clone, Copy)]
struct Run {
    /// Decides which way each roll leans. It is `None` at the true odds.
    leaning: Option<u64>,
    /// The run ends when it has met this many states.
    depth: usize,
}

/// A stratum counts the states that runs have met at about the same depth.
struct Stratum {
    /// One run meets this many of them. Two runs that meet once may go on to share them all.
    width: f64,
    seen: FxHashMap<u64, u32>,
    once: f64,
    twice: f64,
}

impl Stratum {
    fn new(index: usize) -> Stratum {
        Stratum { width: f64::from(1 << index), seen: FxHashMap::default(), once: 0.0, twice: 0.0 }
    }

    fn add(&mut self, state: u64) {
        match *self.seen.entry(state).and_modify(|times| *times += 1).or_insert(1) {
            1 => self.once += 1.0,
            2 => (self.once, self.twice) = (self.once - 1.0, self.twice + 1.0),
            3 => self.twice -= 1.0,
            _ => {}
        }
    }

    /// Returns Chao's lower bound, which holds however unevenly runs spread.
    fn least_states(&self) -> f64 {
        self.once * self.once / (2.0 * (self.twice + EXTRA_COLLISIONS * self.width))
    }

    /// Says whether runs still bring new states, and meet seldom enough for there to be `most` of them.
    fn may_hold(&self, most: f64, runs: u64) -> bool {
        4.0 * self.once >= runs as f64 && self.twice <= 2.0 * self.width + self.once * self.once / most
    }
}

impl<W: Weight> Engine<'_, W> {
    /// An estimate is due each time that the work has grown fourfold. With open choices one is also due at the start,
    /// as one step may be huge.
    pub fn is_estimate_due(&self) -> bool {
        let first: u64 = if self.context.plan.open { 0 } else { WORK_BEFORE_THE_FIRST };
        let next = |last: u64| last.saturating_mul(4).max(WORK_BEFORE_THE_FIRST);
        self.context.budget.work >= self.work_at_last_estimate.map_or(first, next)
    }

    /// Fails if random runs from `starts` show too many states.
    ///
    /// It ends once runs meet too often for that, so its cost grows as the square root of the states.
    pub fn check_state_estimate(&mut self, starts: &[(Pc, Vec<i64>)], threshold: Threshold<'_>) -> Result<(), Fault> {
        let Threshold { counts, most, limit, is_by_rounds } = threshold;
        let until = self.context.budget.work.saturating_add(self.context.budget.most_work / SHARE_OF_WORK);
        let mut rng = Rng::for_run(0, 0);
        let mut strata: [Stratum; STRATA] = std::array::from_fn(Stratum::new);
        let mut sampled: BTreeMap<Pc, Bucket<W>> = BTreeMap::new();
        let (mut runs, mut deepest, telling) = (0, 0, most as f64 / if is_by_rounds { 3.0 } else { 1.0 });
        while !starts.is_empty()
            && self.context.budget.work < until
            && (runs < LEAST_RUNS || strata.iter().any(|stratum| stratum.may_hold(telling, runs)))
        {
            let (site, state) = &starts[(rng.word() % starts.len() as u64) as usize];
            let (mut met, is_fair) = (Vec::new(), runs % FAIR_RUN_EVERY == 0);
            let depth = if is_fair || self.context.plan.open { (1 << STRATA) - 1 } else { deepest };
            let run = Run { leaning: (!is_fair).then(|| rng.word()), depth };
            self.sample(*site, state, counts, run, &mut rng, &mut |site, row| {
                let hash = hash((site, row));
                if !met.contains(&hash) {
                    met.push(hash);
                    strata[met.len().ilog2() as usize].add(hash);
                }
                let rows = &mut sampled.entry(site).or_insert_with(|| Bucket::new(site)).rows;
                if rows.len() < MOST_STATES_TO_BLAME {
                    rows.insert(row);
                }
            })?;
            (runs, deepest) = (runs + 1, deepest.max(met.len()));
            let estimates = strata.iter().map(Stratum::least_states);
            if (if is_by_rounds { estimates.sum() } else { estimates.fold(0.0, f64::max) }) > most as f64 {
                sampled.values().for_each(|bucket| self.blame(bucket));
                return Err(too_many(limit, self.context.budget.control.limits));
            }
        }
        self.work_at_last_estimate = Some(self.context.budget.work);
        Ok(())
    }

    /// Shows `meet` the first states of one run, in which every offer is equally likely.
    fn sample(
        &mut self,
        mut site: Pc,
        state: &[i64],
        counts: &dyn Fn(Pc) -> bool,
        run: Run,
        rng: &mut Rng,
        meet: &mut dyn FnMut(Pc, &[i64]),
    ) -> Result<(), Fault> {
        let plan = self.context.plan;
        let (mut constraints, mut row, mut met) = (StepConstraints::default(), Vec::new(), 0);
        let (mut last, mut retries) = (None, if plan.open { MOST_RETRIES } else { 0 });
        self.stepper.load(&plan.site(site).live, state);
        for _ in 0..MOST_STEPS_OF_A_RUN {
            if counts(site) {
                self.stepper.save(&plan.site(site).live, false, &mut row);
                self.context.budget.spend(100 + 4 * row.len() as u64)?;
                meet(site, &row);
                (last, met) = (Some(site), met + 1);
                if met >= run.depth {
                    break;
                }
            } else if matches!(plan.op(site), Op::End) {
                let Some(back) = last.filter(|_| retries > 0) else { break };
                (site, retries) = (back, retries - 1);
                self.stepper.load(&plan.site(site).live, &row);
            }
            let reply = self.random_reply(site, &mut constraints, run, rng)?;
            site = self.stepper.resume(&mut self.context, &mut constraints, site, reply)?;
        }
        Ok(())
    }

    /// Draws a roll's outcome or an offer's key. The site's state must be loaded.
    fn random_reply(
        &mut self,
        site: Pc,
        constraints: &mut StepConstraints,
        run: Run,
        rng: &mut Rng,
    ) -> Result<i64, Fault> {
        let plan = self.context.plan;
        self.context.budget.spend(50)?;
        Ok(match plan.op(site) {
            Op::Roll { roll, .. } => {
                let roll = roll.map(|pair| self.stepper.num(pair, &mut constraints.input_box));
                roll.validate(plan.span(site))?;
                let lean =
                    |seed: u64| (hash((seed, site)) % (2 * MOST_EXTRA_DRAWS as u64 + 1)) as i64 - MOST_EXTRA_DRAWS;
                let extra = run.leaning.map_or(0, lean);
                if let Roll::Dice { count, .. } | Roll::Keep { count, .. } = roll {
                    self.context.budget.spend(5 * count.as_int() as u64 * (1 + extra.unsigned_abs()))?;
                }
                let first = rng.roll(&roll);
                (0..extra.abs()).map(|_| rng.roll(&roll)).fold(first, if extra > 0 { i64::max } else { i64::min })
            }
            Op::Choose { .. } if plan.open => {
                let keys = self.stepper.offers.keys(self.stepper.get(OFFERS).value);
                keys[(rng.word() % keys.len() as u64) as usize]
            }
            _ => 0,
        })
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

fn too_many(limit: Limit, limits: Limits) -> Fault {
    let excess = match limit {
        Limit::States => format!("more than {} states", limits.max_states),
        Limit::Work => format!("more work than a limit of {} states allows", limits.max_states),
        Limit::Memory | Limit::SystemMemory => {
            format!("more states than fit in {} MiB of memory", limits.max_memory.div_ceil(1 << 20))
        }
    };
    Fault::limit(limit, format!("a sample of runs shows {excess}"))
}
