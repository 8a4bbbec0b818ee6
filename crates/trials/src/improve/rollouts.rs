//! Evaluates decision lists by rollouts with common random numbers.
//!
//! An option's worth is sampled by making the same run again with that one choice changed. Candidates are compared by
//! successive halving (Karnin, Koren and Somekh, 2013), here in thirds. Each comparison takes fresh runs.

use super::climb::Evaluator;
use super::decision_list::{Case, DecisionList, Situation};
use super::vocabulary::Vocabulary;
use super::{Budget, SearchOptions, SearchRng};
use crate::Trial;
use crate::score::{difference, read};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use theorycraft_exact::Measure;
use theorycraft_ir::{Control, Diagnostic, Severity};
use theorycraft_sampler::{Choice, Runner};

/// A line must earn this share of the standard deviation of one run's worth.
const COMPLEXITY_PENALTY: f64 = 2e-3;

/// A quick look at a list takes this many runs.
pub(super) const PROBE_RUNS: usize = 600;

/// A statistic is a number that every run gives.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Statistic {
    Measure(Measure),
    /// Counts how many choices it made.
    Length,
    /// Reads a scalar of the view, the last time that it was at a place.
    Last {
        place: usize,
        scalar: usize,
    },
}

impl SearchOptions {
    pub(super) fn goal(&self) -> (Statistic, f64) {
        (Statistic::Measure(self.objective.measure.clone()), self.merit(1.0))
    }
}

pub(super) struct Rollouts<'a> {
    pub trial: &'a Trial,
    pub vocabulary: &'a Vocabulary,
    pub options: &'a SearchOptions,
    /// A run is worth the sum of these statistics, each times its weight.
    pub terms: Vec<(Statistic, f64)>,
    pub budget: Budget,
    /// The present stage ends at this share of the budget.
    pub until: f64,
    /// Its limit on steps is low, so that endless runs cost little.
    pub control: Control,
    /// Runs are never used twice, and are numbered far beyond those that score the winner.
    pub next_run: u64,
    /// Counts the choices made since the budget was last charged.
    pub choices: AtomicU64,
    /// Counts the runs that made them.
    pub runs: AtomicU64,
    /// A recent run made about this many choices.
    pub run_cost: f64,
}

/// Makes rollouts on one thread.
pub(super) struct RolloutRunner<'a> {
    evaluator: &'a Rollouts<'a>,
    runner: Runner<'a>,
    choices: u64,
    runs: u64,
}

impl RolloutRunner<'_> {
    /// Writes the run's statistics to `values`, and returns its length, or `None` if it fails or does not end.
    /// `chooser` takes the number of choices so far, and a choice whose site is its place.
    pub fn play(
        &mut self,
        run: u64,
        statistics: &[(Statistic, f64)],
        values: &mut [f64],
        mut chooser: impl FnMut(u64, Choice<'_>) -> i64,
    ) -> Result<Option<u64>, Diagnostic> {
        let Rollouts { vocabulary, options, budget, .. } = self.evaluator;
        budget.check()?;
        let mut length: u64 = 0;
        values.fill(0.0);
        let outcome = self.runner.run_with(&[], options.seed, run, &mut |choice: Choice<'_>| {
            let choice = Choice { site: vocabulary.place_of[choice.site], ..choice };
            for (value, (statistic, _)) in values.iter_mut().zip(statistics) {
                if let Statistic::Last { place, scalar } = *statistic
                    && place == choice.site
                {
                    *value = choice.view[scalar] as f64;
                }
            }
            length += 1;
            chooser(length - 1, choice)
        });
        (self.choices, self.runs) = (self.choices + length + 2, self.runs + 1);
        let (result, tallies) = match outcome {
            Err(error) if error.severity == Severity::Cancelled => return Err(error),
            Err(_) => return Ok(None),
            Ok(outcome) => outcome,
        };
        for (value, (statistic, _)) in values.iter_mut().zip(statistics) {
            match statistic {
                Statistic::Measure(measure) => *value = read(measure, result, tallies),
                Statistic::Length => *value = length as f64,
                Statistic::Last { .. } => {}
            }
        }
        Ok(Some(length))
    }

    /// Returns a run's worth and length.
    fn worth(
        &mut self,
        run: u64,
        chooser: impl FnMut(u64, Choice<'_>) -> i64,
    ) -> Result<Option<(f64, u64)>, Diagnostic> {
        let (terms, mut values) = (&self.evaluator.terms, [0.0; 2]);
        let length = self.play(run, terms, &mut values, chooser)?;
        Ok(length.map(|length| (terms.iter().zip(values).map(|((_, weight), value)| weight * value).sum(), length)))
    }

    /// Returns one choice of a run, picked at random, with the run's worth after each option there.
    fn case(&mut self, list: &DecisionList, run: u64) -> Result<Option<Case>, Diagnostic> {
        const MOST_TRIED: usize = 24;
        let mut rng = SearchRng::new(self.evaluator.options.seed, !run);
        let mut met: Option<(u64, Situation)> = None;
        let played = self.worth(run, |turn, choice| {
            if rng.below(turn as usize + 1) == 0 {
                met = Some((turn, Situation::of(choice)));
            }
            list.decide(choice).1
        })?;
        let (Some((plain, length)), Some((at, situation))) = (played, met) else { return Ok(None) };
        let taken = list.decide(situation.choice()).1;
        let mut worths: Vec<f64> = Vec::new();
        for &key in &situation.keys {
            let chooser = |turn: u64, choice: Choice<'_>| if turn == at { key } else { list.decide(choice).1 };
            worths.push(match key == taken {
                true => plain,
                false if rng.below(situation.keys.len()) >= MOST_TRIED => f64::NAN,
                false => self.worth(run, chooser)?.map_or(f64::NAN, |(worth, _)| worth),
            });
        }
        Ok(Some(Case { situation, weight: length as f64, worths }))
    }
}

impl Drop for RolloutRunner<'_> {
    fn drop(&mut self) {
        self.evaluator.choices.fetch_add(self.choices, Relaxed);
        self.evaluator.runs.fetch_add(self.runs, Relaxed);
    }
}

impl Rollouts<'_> {
    /// Returns `runs` times `effort`, or fewer where runs are so long that a step would take much of the budget.
    fn afford(&self, runs: usize, effort: usize) -> usize {
        const RUNS_IN_A_STEP: f64 = 18_000.0;
        const STEP_SHARE: f64 = 0.03;
        let most = STEP_SHARE * self.budget.whole() / (RUNS_IN_A_STEP * self.run_cost);
        ((runs as f64 * (effort as f64).min(most)) as usize).max(runs / 12)
    }

    pub fn scoring_runs(&self) -> u64 {
        const SCORING_SHARE: f64 = 0.05;
        let runs = (SCORING_SHARE * self.budget.whole() / self.run_cost) as u64;
        runs.clamp(1_000, 100_000).next_multiple_of(1_000)
    }

    pub fn fresh_runs(&mut self, count: usize) -> Range<u64> {
        self.next_run += count as u64;
        self.next_run - count as u64..self.next_run
    }

    /// Does the work on all cores, and charges it to the budget.
    pub fn with_runners<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        work: impl Fn(&mut RolloutRunner<'_>, &T) -> Result<R, Diagnostic> + Sync,
    ) -> Result<Vec<R>, Diagnostic> {
        let evaluator: &Rollouts<'_> = self;
        let results = evaluator.control.threads().try_map_with(
            items,
            || RolloutRunner { evaluator, runner: evaluator.trial.runner(&evaluator.control), choices: 0, runs: 0 },
            work,
        );
        let (choices, runs) = (self.choices.swap(0, Relaxed), self.runs.swap(0, Relaxed));
        self.budget.spend(choices);
        self.run_cost = (choices as f64 / runs.max(1) as f64).max(1.0);
        results
    }

    /// Returns each list's worth in each of `count` fresh runs, or nothing for a list that fails in one.
    pub fn worths(&mut self, lists: &[&DecisionList], count: usize) -> Result<Vec<Option<Vec<f64>>>, Diagnostic> {
        const PIECE: usize = 50;
        let runs: Vec<u64> = self.fresh_runs(count).collect();
        let pieces: Vec<(&DecisionList, &[u64])> =
            lists.iter().flat_map(|&list| runs.chunks(PIECE).map(move |runs| (list, runs))).collect();
        let pieces: Vec<Option<Vec<f64>>> = self.with_runners(&pieces, |runner, &(list, runs)| {
            let worth = |&run: &u64| Ok(runner.worth(run, |_, choice| list.decide(choice).1)?.map(|(worth, _)| worth));
            runs.iter().map(worth).collect()
        })?;
        let whole =
            |pieces: &[Option<Vec<f64>>]| Some(pieces.iter().cloned().collect::<Option<Vec<Vec<f64>>>>()?.concat());
        Ok(pieces.chunks(count.div_ceil(PIECE)).map(whole).collect())
    }
}

impl Evaluator for Rollouts<'_> {
    fn is_noisy(&self) -> bool {
        true
    }

    fn is_spent(&self) -> bool {
        self.budget.used() >= self.until
    }

    fn cases(&mut self, list: &DecisionList, effort: usize) -> Result<Vec<Case>, Diagnostic> {
        let runs: Vec<u64> = self.fresh_runs(self.afford(400, effort)).collect();
        Ok(self.with_runners(&runs, |runner, &run| runner.case(list, run))?.into_iter().flatten().collect())
    }

    /// Each round gives three times the runs to the best third.
    fn better(
        &mut self,
        list: &DecisionList,
        candidates: Vec<DecisionList>,
        effort: usize,
    ) -> Result<Option<DecisionList>, Diagnostic> {
        let mut survivors: Vec<(DecisionList, Vec<f64>)> =
            candidates.into_iter().map(|candidate| (candidate, Vec::new())).collect();
        let (mut own, mut count): (Vec<f64>, usize) = (Vec::new(), self.afford(24, effort));
        let most = self.afford(1_200, effort);
        while !survivors.is_empty() {
            let lists: Vec<&DecisionList> = survivors.iter().map(|(candidate, _)| candidate).chain([list]).collect();
            let mut worths = self.worths(&lists, count)?;
            let own_failed = worths.pop().flatten().map(|worths| own.extend(worths)).is_none();
            let mut worths = worths.into_iter();
            survivors.retain_mut(|(_, all)| worths.next().flatten().map(|more| all.extend(more)).is_some());
            if own_failed {
                return Ok(survivors
                    .into_iter()
                    .min_by(|a, b| b.1.iter().sum::<f64>().total_cmp(&a.1.iter().sum()))
                    .map(|best| best.0));
            }
            let penalty = COMPLEXITY_PENALTY * stddev(&own).max(f64::MIN_POSITIVE * 1e20);
            let net = |(candidate, worths): &(DecisionList, Vec<f64>)| -> (f64, f64) {
                let (gain, error) = difference(worths, &own);
                (gain - penalty * (self.options.complexity(candidate) - self.options.complexity(list)), error)
            };
            survivors.sort_by(|a, b| net(b).0.total_cmp(&net(a).0));
            let Some((gain, error)) = survivors.first().map(net) else { break };
            if survivors.len() == 1 && 2 * count >= most || survivors.len() <= 10 && gain > 5.0 * error && error > 0.0 {
                // The winner of many is flattered, so a change that is not a simplification must stand clear.
                let is_simpler = self.options.complexity(&survivors[0].0) < self.options.complexity(list);
                return Ok((gain > if is_simpler { 0.0 } else { 1.5 * error }).then(|| survivors.swap_remove(0).0));
            }
            survivors.truncate(survivors.len().div_ceil(3));
            count = (3 * count).min(most);
        }
        Ok(None)
    }
}

/// Returns the standard deviation of at least two values.
pub(super) fn stddev(values: &[f64]) -> f64 {
    difference(values, &vec![0.0; values.len()]).1 * (values.len() as f64).sqrt()
}
