//! Computes every build's figures: exactly where that is cheap, and by sampling for the rest.

use crate::plan::{exact_units, sampled_units};
use crate::score::{Score, Sums};
use crate::{Build, Plan, Scored, Work};
use rustc_hash::FxHashMap;
use theorycraft_ir::{Diagnostic, Severity};

const BUILDS_IN_A_BATCH: usize = 1 << 14;

/// Hears of each row when it is finished, with its index.
pub type OnRow<'a> = dyn FnMut(usize, &Scored) -> Result<(), Diagnostic> + Send + 'a;

impl Work<'_> {
    /// Lists the builds of a sweep, in order.
    pub fn builds(&self) -> Result<Vec<Build>, Diagnostic> {
        const MOST_ROWS: usize = 1_000_000;
        self.study.space.list(MOST_ROWS, self.control)?.ok_or_else(|| {
            Diagnostic::limit(format!("this sweep has too many builds to list: the most is {MOST_ROWS}"))
                .hint("take larger steps, as in `0..200 by 10`, or let `optimize` search for the best build")
        })
    }

    /// Scores the builds that are not `done`, and marks them. If the work is stopped, some are left. No row depends on
    /// which were done already.
    pub fn sweep(
        &self,
        plan: &Plan,
        builds: &[Build],
        done: &mut [bool],
        on_row: &mut OnRow<'_>,
    ) -> Result<(), Diagnostic> {
        let filled =
            self.fill_exact(plan, builds, done, on_row).and_then(|()| self.fill_sampled(plan, builds, done, on_row));
        match filled {
            Err(error) if error.severity == Severity::Cancelled && done.contains(&true) => Ok(()),
            other => other,
        }
    }

    /// Scores a study without axes.
    pub fn only_row(&self, plan: &Plan) -> Result<Scored, Diagnostic> {
        let mut found = None;
        self.sweep(plan, &[Build::new()], &mut [false], &mut |_, row| {
            found = Some(row.clone());
            Ok(())
        })?;
        Ok(found.expect("a sweep that succeeds has a row"))
    }

    /// Workers get all the builds at once, so that none waits for the end of a batch.
    fn batch_size(&self) -> usize {
        if self.workers.is_some() { usize::MAX } else { BUILDS_IN_A_BATCH }
    }

    fn fill_exact(
        &self,
        plan: &Plan,
        builds: &[Build],
        done: &mut [bool],
        on_row: &mut OnRow<'_>,
    ) -> Result<(), Diagnostic> {
        let missing = missing(done);
        let Some(states) = plan.states_for(builds.len()).filter(|_| !missing.is_empty()) else { return Ok(()) };
        if !self.probe(plan, builds, states, true)? {
            return Ok(());
        }
        for (number, batch) in missing.chunks(self.batch_size()).enumerate() {
            let units = exact_units(batch.iter().map(|&row| &builds[row]), states);
            self.score(plan.seed, &units, [number * self.batch_size(), missing.len()], |index, score| {
                let row = batch[index];
                let Some(scored) = score.exact(&builds[row]) else { return Ok(()) };
                done[row] = true;
                on_row(row, &scored)
            })?;
        }
        Ok(())
    }

    fn fill_sampled(
        &self,
        plan: &Plan,
        builds: &[Build],
        done: &mut [bool],
        on_row: &mut OnRow<'_>,
    ) -> Result<(), Diagnostic> {
        let (missing, mut unfinished) = (missing(done), FxHashMap::<usize, Sums>::default());
        for (number, batch) in missing.chunks(self.batch_size()).enumerate() {
            let (units, pieces) = sampled_units(batch.iter().map(|&row| &builds[row]), 0..plan.runs);
            let progress = [number * self.batch_size(), missing.len()].map(|builds| builds.saturating_mul(pieces));
            self.score(plan.seed, &units, progress, |index, score| {
                let (row, Score::Sampled(piece)) = (batch[index / pieces], score) else { return Ok(()) };
                let mut sums = unfinished.remove(&row).unwrap_or_default();
                sums.merge(piece);
                if sums.runs < plan.runs {
                    unfinished.insert(row, sums);
                    return Ok(());
                }
                done[row] = true;
                on_row(row, &sums.scored(builds[row].clone()))
            })?;
        }
        Ok(())
    }
}

fn missing(done: &[bool]) -> Vec<usize> {
    (0..done.len()).filter(|&row| !done[row]).collect()
}
