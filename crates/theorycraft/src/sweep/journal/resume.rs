//! Ties a sweep to its journal.

use super::Journal;
use super::key::{Flags, Key};
use crate::study::{Prepared, source};
use crate::sweep::Resumed;
use crate::{Builds, Query, Rules, Sweep};
use indexmap::IndexSet;
use std::path::Path;
use theorycraft_ir::Diagnostic;
use theorycraft_trials::{Build, Plan};

impl Rules {
    /// As [`Rules::sweep`], writing each row to the file `journal` as it finishes, and skipping those that are there
    /// already. It refuses a file that is not a journal of this same sweep.
    pub fn resume_sweep(
        &self,
        query: impl Into<Query>,
        builds: &Builds,
        journal: impl AsRef<Path>,
    ) -> crate::Result<Sweep> {
        self.sweep_with(&query.into(), builds, Some(journal.as_ref())).map(Sweep::from)
    }

    pub(in crate::sweep) fn resume(
        &self,
        path: &Path,
        query: &Query,
        builds: &Builds,
        plan: &Plan,
        prepared: &Prepared,
        listed: &[Build],
    ) -> Result<Resumed, Diagnostic> {
        let flags = Flags {
            expression: &query.expression,
            strategy: prepared.subject.strategy.as_deref(),
            vary: &builds.vary,
            filter: builds.filter.as_deref(),
            goal: builds.goal.as_ref().map(|goal| goal.name.as_str()),
            method: plan.approach,
            runs: plan.runs,
            seed: plan.seed,
            limits: query.control.limits,
        };
        let reloads = || reload_settings(prepared, listed);
        let key = Key::new(self, &flags, &prepared.subject.measures, reloads, &query.control)?;
        let (mut journal, rows) = Journal::open(path, &key, listed)?;
        Ok((rows, Box::new(move |index, row| journal.add(index, row))))
    }
}

/// Each different list of settings with which one of `builds` loads the rules again.
fn reload_settings(prepared: &Prepared, builds: &[Build]) -> Result<Vec<Vec<(String, String)>>, Diagnostic> {
    let constants = |build: &Build| prepared.reloaded_axes.iter().map(|&axis| (axis, build[axis])).collect();
    let distinct: IndexSet<Vec<_>> = builds.iter().map(constants).collect();
    let setting = |&(axis, value): &(usize, u32)| {
        let axis = &prepared.study.space.axes[axis];
        Ok((axis.name.to_string(), source(&axis.shape, &axis.values[value as usize])?))
    };
    distinct.iter().filter(|values| !values.is_empty()).map(|values| values.iter().map(setting).collect()).collect()
}
