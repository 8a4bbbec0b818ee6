//! Does a study's work here or on workers. Tasks are ranges of runs or lists of builds, and however they are shared
//! out, their results merge to the answer of one machine.

use crate::score::{Effort, Score, Unit};
use crate::totals::{BATCH, Totals};
use crate::{FailedRun, Sample, Study, Until};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use theorycraft_ir::{Control, Diagnostic, Severity};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task(TaskKind);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum TaskKind {
    Runs { seed: u64, runs: Range<u64> },
    Builds { seed: u64, units: Vec<Unit> },
}

/// Holds what a [`Task`] gives.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Partial(PartialKind);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum PartialKind {
    Totals(Totals),
    Scores(Vec<Score>),
    /// Holds the number of a run or the index of a unit. Whoever asked repeats it, to get the error with its place.
    Failed(u64),
}

/// Takes a task's index and its result.
pub type Deliver<'a> = dyn FnMut(usize, Partial) -> Result<(), Diagnostic> + 'a;

/// Workers have the same study, and call [`Study::run_task`].
pub trait Workers: Sync {
    /// Delivers each task's result once, in any order, unless it fails or `control` is stopped.
    fn run(&self, tasks: Vec<Task>, control: &Control, deliver: &mut Deliver<'_>) -> Result<(), Diagnostic>;

    /// Returns the fewest runs that are worth sending.
    fn least_runs(&self) -> u64;
}

impl Study {
    pub fn run_task(&self, task: &Task, control: &Control) -> Result<Partial, Diagnostic> {
        let kind = match &task.0 {
            TaskKind::Runs { seed, runs } => {
                match self.trial.totals(&self.args, *seed, runs.clone(), runs.end, control) {
                    Ok(totals) => PartialKind::Totals(totals),
                    Err(FailedRun { run, error }) => PartialKind::Failed(run.ok_or(*error)?),
                }
            }
            TaskKind::Builds { seed, units } => {
                let scores = Mutex::new(vec![Score::TooLarge; units.len()]);
                let keep = |index: usize, score: Score| -> Result<(), Diagnostic> {
                    scores.lock().unwrap_or_else(PoisonError::into_inner)[index] = score;
                    Ok(())
                };
                match self.score(*seed, units, control, &keep) {
                    Ok(()) => PartialKind::Scores(scores.into_inner().unwrap_or_else(PoisonError::into_inner)),
                    Err((index, _)) => PartialKind::Failed(index as u64),
                }
            }
        };
        control.check().map(|()| Partial(kind))
    }
}

/// Holds a study, and where its work is done.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub study: &'a Study,
    /// Without them, the work is done in this process.
    pub workers: Option<&'a dyn Workers>,
    pub control: &'a Control,
}

/// Returns how many runs make a task, out of `total`: few enough to keep many workers busy, and enough to be worth
/// sending.
fn runs_in_a_task(total: u64, workers: &dyn Workers) -> u64 {
    (total / 400).clamp(workers.least_runs(), 5_000_000).max(total / 100_000).next_multiple_of(BATCH)
}

/// Cuts a range into pieces of `size`, which may not fit a `usize`.
pub(crate) fn starts(runs: Range<u64>, size: u64) -> impl Iterator<Item = u64> + Clone {
    (0..(runs.end - runs.start).div_ceil(size)).map(move |piece| runs.start + piece * size)
}

fn disagreement() -> Diagnostic {
    Diagnostic::new(Severity::Error, "a worker's result does not fit its task")
        .hint("run the same version on every worker")
}

impl Work<'_> {
    /// Works as [`crate::Trial::sample`] does, for a study without axes.
    pub fn sample(&self, seed: u64, until: &Until) -> Result<Sample, FailedRun> {
        let Study { trial, args, .. } = self.study;
        match self.workers {
            None => trial.sample(args, seed, until, self.control),
            Some(workers) => {
                trial.sample_by(until, self.control, |runs, goal| self.totals_from(workers, seed, runs, goal))
            }
        }
    }

    fn totals_from(&self, workers: &dyn Workers, seed: u64, runs: Range<u64>, goal: u64) -> Result<Totals, FailedRun> {
        let size = runs_in_a_task(runs.end - runs.start, workers);
        let task = |start: u64| Task(TaskKind::Runs { seed, runs: start..runs.end.min(start + size) });
        let (mut totals, mut failed) = (Totals::default(), u64::MAX);
        let mut deliver = |_: usize, partial: Partial| -> Result<(), Diagnostic> {
            match partial.0 {
                PartialKind::Totals(part) => totals.merge(part),
                PartialKind::Failed(run) => failed = failed.min(run),
                PartialKind::Scores(_) => return Err(disagreement()),
            }
            self.control.report(runs.start + totals.runs, goal);
            Ok(())
        };
        match workers.run(starts(runs.clone(), size).map(task).collect(), self.control, &mut deliver) {
            Err(error) if error.severity == Severity::Cancelled => Ok(totals),
            Err(error) => Err(error.into()),
            Ok(()) if failed == u64::MAX => Ok(totals),
            Ok(()) => {
                let repeated = self.study.trial.totals(&self.study.args, seed, failed..failed + 1, goal, self.control);
                Err(repeated.err().unwrap_or_else(|| disagreement().into()))
            }
        }
    }

    /// Hands each unit's index and score to `done`, in any order. Gives the error of the first unit that fails.
    ///
    /// Progress counts on from the units that came `before`, out of a `total`.
    pub(crate) fn score(
        &self,
        seed: u64,
        units: &[Unit],
        [before, total]: [usize; 2],
        mut done: impl FnMut(usize, Score) -> Result<(), Diagnostic> + Send,
    ) -> Result<(), Diagnostic> {
        let mut count = before as u64;
        self.control.report(count, total as u64);
        let mut done = |index: usize, score: Score| -> Result<(), Diagnostic> {
            count += 1;
            self.control.report(count, total as u64);
            done(index, score)
        };
        let tasks: Vec<Range<usize>> = self.workers.map_or(Vec::new(), |workers| self.share_out(units, workers));
        if let Some(workers) = self.workers.filter(|_| tasks.len() > 1) {
            return self.scores_from(workers, seed, units, &tasks, &mut done);
        }
        let done = Mutex::new(done);
        let done = |index: usize, score: Score| done.lock().unwrap_or_else(PoisonError::into_inner)(index, score);
        self.study.score(seed, units, self.control, &done).map_err(|(_, error)| error)
    }

    /// Returns each unit's score, in order.
    pub(crate) fn scores(&self, seed: u64, units: &[Unit]) -> Result<Vec<Score>, Diagnostic> {
        let mut scores = vec![Score::TooLarge; units.len()];
        self.score(seed, units, [0, units.len()], |index, score| {
            scores[index] = score;
            Ok(())
        })?;
        Ok(scores)
    }

    /// Returns the units of each task.
    fn share_out(&self, units: &[Unit], workers: &dyn Workers) -> Vec<Range<usize>> {
        let cost = |unit: &Unit| -> u64 {
            match &unit.effort {
                Effort::Runs(runs) => runs.end - runs.start,
                Effort::States(_) if !self.study.trial.rolls => 10,
                Effort::States(states) => (*states).min(50_000_000) / 10,
            }
        };
        let size: u64 = runs_in_a_task(units.iter().map(cost).sum(), workers);
        let (mut tasks, mut start, mut load) = (Vec::new(), 0, 0);
        for (end, unit) in (1..).zip(units) {
            load += cost(unit);
            if load >= size || end == units.len() {
                tasks.push(start..end);
                (start, load) = (end, 0);
            }
        }
        tasks
    }

    fn scores_from(
        &self,
        workers: &dyn Workers,
        seed: u64,
        units: &[Unit],
        shares: &[Range<usize>],
        done: &mut dyn FnMut(usize, Score) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let task = |share: &Range<usize>| Task(TaskKind::Builds { seed, units: units[share.clone()].to_vec() });
        let mut failed = usize::MAX;
        let mut deliver = |task: usize, partial: Partial| -> Result<(), Diagnostic> {
            match partial.0 {
                PartialKind::Scores(scores) if scores.len() == shares[task].len() => {
                    shares[task].clone().zip(scores).try_for_each(|(index, score)| done(index, score))
                }
                PartialKind::Failed(index) => {
                    failed = failed.min(shares[task].start + index as usize);
                    Ok(())
                }
                _ => Err(disagreement()),
            }
        };
        workers.run(shares.iter().map(task).collect(), self.control, &mut deliver)?;
        let Some(unit) = units.get(failed..failed.saturating_add(1)) else { return Ok(()) };
        let repeated = self.study.score(seed, unit, self.control, &|_, _| Ok(()));
        Err(repeated.map_or_else(|(_, error)| error, |()| disagreement()))
    }
}
