//! Chooses between exact and sampled figures for builds, and samples them with common random numbers.

use crate::score::{Effort, GROUPS, Score, Sums, Unit};
use crate::{Build, Scored, Work};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use theorycraft_ir::Diagnostic;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Approach {
    /// Figures are exact where that takes few states. The choice does not depend on time or on the number of threads.
    #[default]
    Auto,
    Exact,
    Sampled,
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// This applies to the study's first measure.
    pub maximise: bool,
    pub approach: Approach,
    /// Each sampled build gets this many runs, or in a search at most this many.
    pub runs: u64,
    pub seed: u64,
}

impl Plan {
    /// Returns the goal's *merit*, which is its value with the sign that makes more better.
    pub fn merit(&self, value: f64) -> f64 {
        merit(value, self.maximise)
    }

    /// Returns the runs, rounded up to fill every group.
    pub(crate) fn grouped_runs(&self) -> u64 {
        self.runs.max(1).next_multiple_of(GROUPS as u64)
    }

    /// Returns the states that each of `builds` may take, unless all are to be sampled.
    pub(crate) fn states_for(&self, builds: usize) -> Option<u64> {
        match self.approach {
            Approach::Auto => Some((50_000_000 / builds.max(1) as u64).clamp(10_000, 500_000)),
            Approach::Exact => Some(u64::MAX),
            Approach::Sampled => None,
        }
    }
}

/// A mean that does not exist is the worst of all.
pub(crate) fn merit(value: f64, maximise: bool) -> f64 {
    match (value.is_nan(), maximise) {
        (true, _) => f64::NEG_INFINITY,
        (false, true) => value,
        (false, false) => -value,
    }
}

pub(crate) fn exact_units<'a>(builds: impl IntoIterator<Item = &'a Build>, states: u64) -> Vec<Unit> {
    builds.into_iter().map(|build| Unit { build: build.clone(), effort: Effort::States(states) }).collect()
}

/// Returns the same number of units for each build, one after another. A long range is split, so that few builds still
/// keep every core busy.
pub(crate) fn sampled_units<'a>(builds: impl IntoIterator<Item = &'a Build>, runs: Range<u64>) -> (Vec<Unit>, usize) {
    let size = ((runs.end - runs.start) / 16).next_multiple_of(25_000).max(25_000);
    let pieces = crate::work::starts(runs.clone(), size).map(|start| start..runs.end.min(start + size));
    let units = |build: &'a Build| pieces.clone().map(|runs| Unit { build: build.clone(), effort: Effort::Runs(runs) });
    (builds.into_iter().flat_map(units).collect(), pieces.clone().count())
}

impl Work<'_> {
    /// Returns every build's exact figures, or `None` if one of them needs more than `states`.
    pub(crate) fn all_exact(
        &self,
        plan: &Plan,
        builds: &[Build],
        states: u64,
    ) -> Result<Option<Vec<Scored>>, Diagnostic> {
        if self.probe(plan, builds, states, false)? {
            return Ok(None);
        }
        let scores = self.scores(plan.seed, &exact_units(builds, states))?;
        Ok(scores.iter().zip(builds).map(|(score, build)| score.exact(build)).collect())
    }

    /// Says whether the first, the middle or the last build fits in `states`; or, unless `fits`, whether one does not.
    pub(crate) fn probe(&self, plan: &Plan, builds: &[Build], states: u64, fits: bool) -> Result<bool, Diagnostic> {
        if !self.study.trial.rolls || plan.approach == Approach::Exact || builds.len() == 1 {
            return Ok(fits);
        }
        // A probe is no share of the work, so its progress is not shown.
        let control = &self.control.part(self.control.limits);
        for index in [0, builds.len() / 2, builds.len() - 1] {
            let scores = Work { control, ..*self }.scores(plan.seed, &exact_units([&builds[index]], states))?;
            if matches!(scores[0], Score::TooLarge) != fits {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Samples each build on the same runs.
    pub(crate) fn all_sampled<'b>(
        &self,
        plan: &Plan,
        builds: impl IntoIterator<Item = &'b Build>,
        runs: Range<u64>,
    ) -> Result<Vec<Sums>, Diagnostic> {
        let (units, pieces) = sampled_units(builds, runs);
        let mut all = vec![Sums::default(); units.len() / pieces];
        for (index, score) in self.scores(plan.seed, &units)?.into_iter().enumerate() {
            if let Score::Sampled(sums) = score {
                all[index / pieces].merge(sums);
            }
        }
        Ok(all)
    }
}
