//! The answer over a grid of builds.

mod csv;
#[cfg(feature = "disk")]
mod journal;
mod layout;
mod rows;

pub use rows::{PackedRows, Rows};

use crate::measure::TALLY;
use crate::study::{Columns, Prepared, Subject};
use crate::{Builds, Caveats, Goal, Query, Result, Row, Rules};
use rows::Figures;
use serde::Serialize;
use std::borrow::Cow;
use std::path::Path;
use theorycraft_exact::Measure;
use theorycraft_trials::{OnRow, Plan, Scored};

const DEFAULT_RUNS: u64 = 10_000;
const MOST_COLUMNS: usize = 12;

/// The answer of `sweep`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sweep<R = Vec<Row>> {
    /// What each row's `mean` is the mean of: `result`, a field or a tally.
    pub measure: String,
    /// In order, the last name varying fastest.
    pub rows: R,
    /// How many builds have no row, because the work was stopped.
    pub unfinished: usize,
    /// The seed of the sampled rows.
    pub seed: u64,
    /// What shaped it without being asked for.
    #[serde(flatten)]
    pub caveats: Caveats,
    #[serde(skip)]
    columns: Columns,
    /// The row to mark as the best, if there was a goal.
    #[serde(skip)]
    best: Option<usize>,
}

/// The answer of `sweep` to a [`Request`](crate::Request), which may have a million rows.
pub type PackedSweep = Sweep<PackedRows>;

impl From<PackedSweep> for Sweep {
    fn from(Sweep { measure, rows, unfinished, seed, caveats, columns, best }: PackedSweep) -> Sweep {
        Sweep { measure, rows: rows.each().map(Cow::into_owned).collect(), unfinished, seed, caveats, columns, best }
    }
}

/// The rows that a journal has, each with its index, and what adds further rows to that journal.
type Resumed = (Vec<(usize, Scored)>, Box<OnRow<'static>>);

impl Rules {
    /// Every build's mean: exact where that is cheap, and otherwise from 10,000 runs unless `builds` says otherwise.
    /// Without a goal, a struct's first number or `Bool` is the measure.
    ///
    /// If it is stopped, it gives the rows that have finished.
    pub fn sweep(&self, query: impl Into<Query>, builds: &Builds) -> Result<Sweep> {
        self.sweep_with(&query.into(), builds, None).map(Sweep::from)
    }

    pub(crate) fn sweep_with(&self, query: &Query, builds: &Builds, journal: Option<&Path>) -> Result<PackedSweep> {
        let plan: Plan = builds.plan(DEFAULT_RUNS)?;
        let prepared: Prepared = self.prepare_with(Subject::over(query, builds)?, &query.control, |names, known| {
            add_columns(names, known, builds.goal.as_ref());
        })?;
        let columns = Columns::new(&prepared.subject.measures, &prepared.study);
        let (listed, done, figures) = self.work(&prepared, &builds.sampling, &query.control, |work| {
            let listed = work.builds()?;
            let (mut done, mut figures) = (vec![false; listed.len()], Figures::new(listed.len(), columns.0.len()));
            let (recalled, mut record): Resumed = match journal {
                None => (Vec::new(), Box::new(|_, _| Ok(()))),
                Some(path) => self.resume(path, query, builds, &plan, &prepared, &listed)?,
            };
            for (build, scored) in recalled {
                done[build] = true;
                figures.set(build, &scored);
            }
            work.sweep(&plan, &listed, &mut done, &mut |build, scored| {
                figures.set(build, scored);
                record(build, scored)
            })?;
            Ok((listed, done, figures))
        })?;
        let finished: Vec<u32> = (0..).zip(&done).filter(|(_, is_done)| **is_done).map(|(build, _)| build).collect();
        let merit = |row: usize| -> f64 { plan.merit(figures.mean(finished[row] as usize)) };
        let best =
            (0..finished.len()).rev().max_by(|&a, &b| merit(a).total_cmp(&merit(b))).filter(|_| builds.goal.is_some());
        let (measure, unfinished) = (columns.0[0].0.clone(), listed.len() - finished.len());
        let rows =
            PackedRows { columns: columns.clone(), axes: prepared.study.space.axes, builds: listed, figures, finished };
        Ok(Sweep { measure, rows, unfinished, seed: plan.seed, caveats: prepared.caveats, columns, best })
    }

    #[cfg(not(feature = "disk"))]
    fn resume(
        &self,
        _: &Path,
        _: &Query,
        _: &Builds,
        _: &Plan,
        _: &Prepared,
        _: &[theorycraft_trials::Build],
    ) -> std::result::Result<Resumed, theorycraft_ir::Diagnostic> {
        Err(theorycraft_ir::Diagnostic::new(
            theorycraft_ir::Severity::Error,
            "there is no disk here to keep a journal on",
        ))
    }
}

/// After the goal come the result's other fields and the whole tallies.
fn add_columns(names: &mut Vec<String>, known: Vec<(String, Measure)>, goal: Option<&Goal>) {
    if goal.is_none() && !known.is_empty() {
        names.clear();
    }
    for (name, _) in known {
        let is_listed: bool = names
            .iter()
            .any(|listed| listed.trim_start_matches("result.") == name || listed.strip_prefix(TALLY) == Some(&name));
        // A journal holds a figure for each column, so a tally that a field hides gets none.
        if !is_listed && !name.starts_with(TALLY) && names.len() < MOST_COLUMNS {
            names.push(name);
        }
    }
}
