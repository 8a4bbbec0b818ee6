//! Tells early that there are far too many states, from how seldom random runs meet the same one.

use crate::budget::Fault;
use crate::code::{OFFERS, Op, Pc, Plan};
use crate::numbers::Weight;
use crate::step::{Course, Engine};
use rustc_hash::FxHashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use theorycraft_ir::{Diagnostic, Luck};

/// Two runs that meet once tend to meet again, so each counts only a few states, some way apart.
const SAMPLES_OF_A_RUN: usize = 4;
const STATES_BETWEEN_SAMPLES: usize = 4;
const MOST_STEPS_OF_A_RUN: usize = 2_000;
/// Added to the repeats, so that a lucky sample cannot make the states look more than they are.
const CAUTION: f64 = 50.0;
/// After this many repeats the estimate will hardly change.
const ENOUGH_REPEATS: f64 = 200.0;
const WORK_BEFORE_THE_FIRST: u64 = 600_000_000;
/// How many states the runs should start from.
pub const STARTS: usize = 20_000;

impl<W: Weight> Engine<'_, W> {
    /// A census takes a share of the work, and is taken each time that the work has grown fourfold.
    pub fn is_census_due(&self) -> bool {
        self.context.budget.work >= WORK_BEFORE_THE_FIRST.max(self.last_census.saturating_mul(4))
    }

    /// Fails if `starts` surely lead to more than `most` states at the sites that `count`.
    ///
    /// This is Chao's lower bound, seen once squared over twice seen twice, which holds however unevenly runs spread.
    pub fn census(&mut self, starts: &[(Pc, Vec<i64>)], counts: &dyn Fn(Pc) -> bool, most: u64) -> Result<(), Fault> {
        self.last_census = self.context.budget.work;
        let until: u64 = self.last_census + self.last_census.min(4 * WORK_BEFORE_THE_FIRST) / 2;
        let mut luck: Luck = Luck::for_run(0, 0);
        let mut seen: FxHashMap<u64, u32> = FxHashMap::default();
        let (mut once, mut twice) = (0.0, 0.0);
        while !starts.is_empty() && self.context.budget.work < until && twice < ENOUGH_REPEATS {
            let (site, state) = &starts[luck.word() as usize % starts.len()];
            for sample in self.sample(*site, state, counts, &mut luck)? {
                match *seen.entry(sample).and_modify(|times| *times += 1).or_insert(1) {
                    1 => once += 1.0,
                    2 => (once, twice) = (once - 1.0, twice + 1.0),
                    3 => twice -= 1.0,
                    _ => {}
                }
            }
            if once * once / (2.0 * (twice + CAUTION)) > most as f64 {
                return Err(Diagnostic::limit(format!("a sample of runs shows more than {most} states")).into());
            }
        }
        Ok(())
    }

    /// The hashes of some states of a run in which every outcome and every offer is equally likely.
    fn sample(
        &mut self,
        mut site: Pc,
        state: &[i64],
        counts: &dyn Fn(Pc) -> bool,
        luck: &mut Luck,
    ) -> Result<Vec<u64>, Fault> {
        let plan: &Plan = self.context.plan;
        let (mut course, mut row, mut samples, mut met) = (Course::default(), Vec::new(), Vec::new(), 0);
        self.stepper.load(&plan.site(site).live, state);
        for _ in 0..MOST_STEPS_OF_A_RUN {
            met += usize::from(counts(site));
            if met == (samples.len() + 1) * STATES_BETWEEN_SAMPLES {
                self.stepper.save(&plan.site(site).live, false, &mut row);
                samples.push(BuildHasherDefault::<DefaultHasher>::new().hash_one((site, &row)));
            }
            let reply: i64 = match plan.op(site) {
                _ if samples.len() == SAMPLES_OF_A_RUN => break,
                Op::End => break,
                Op::Roll { roll, .. } => {
                    let table = self.table(site, roll, &mut course.slack)?;
                    table.outcomes[luck.word() as usize % table.outcomes.len()].0
                }
                Op::Choose { .. } if plan.open => {
                    let keys: Vec<i64> = self.stepper.offers.keys(self.stepper.get(OFFERS).value);
                    keys[luck.word() as usize % keys.len()]
                }
                _ => 0,
            };
            site = self.stepper.resume(&mut self.context, &mut course, site, reply)?;
            self.context.budget.spend(50)?;
        }
        Ok(samples)
    }
}
