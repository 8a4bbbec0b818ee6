//! A calculator whose body has run, and whose jobs are still to be done.

use super::jobs::{self, Worked};
use super::{Calculation, Estimates, cells_of, refusal, unguided_choices};
use crate::{Caveats, Control, Error, Result, Rules, Setting, Value};
use indexmap::IndexSet;
use theorycraft_compiler::{Cell, Job, Part};
use theorycraft_ir::Diagnostic;

/// The parts so far are shown before each of this many commands that the body reads.
const MOST_SHOWINGS: usize = 100;

pub(crate) struct Draft {
    pub parts: Vec<Part>,
    pub estimates: Estimates,
    /// The answer without its parts.
    empty: Calculation,
}

impl Rules {
    pub(crate) fn draft(
        &self,
        calculator: &str,
        given: &[(String, String)],
        mut estimates: Estimates,
        control: &Control,
    ) -> Result<Draft> {
        let (calculator, mut showings) = (self.find_calculator(calculator)?.name, 0..MOST_SHOWINGS);
        let mut estimator = |job: &Job, fields: &[String], shown: &[Part]| {
            if !shown.is_empty() && showings.next().is_some() {
                let known = jobs::known(&Vec::from_iter(shown.iter().flat_map(cells_of)), &estimates);
                filled(&Calculation::default(), shown, known).into_iter().for_each(|it| control.report_parts(it));
            }
            estimates.read(self, job, fields, control)
        };
        let opponent = self.opposition.strategy.as_deref();
        let body =
            self.with_compiler(|compiler| compiler.calculate(&calculator, given, opponent, &mut estimator, control));
        let body = body.map_err(|error| estimates.failure.take().unwrap_or(error))?;
        if let Some(refusal) = body.faults.iter().map(refusal).reduce(Error::and) {
            return Err(refusal);
        }
        let unguided = unguided_choices(body.parts.iter().flat_map(cells_of)).into_iter();
        let unguided: IndexSet<_> = unguided.chain(estimates.unguided_choices.clone()).collect();
        let empty = Calculation {
            calculator,
            inputs: body.inputs.into_iter().map(|(name, value)| (name, Value(value))).collect(),
            caveats: Caveats {
                assumptions: Setting::list(&body.assumptions),
                unguided_choices: unguided.into_iter().collect(),
                changes: self.changes().to_vec(),
            },
            main_inputs: body.main_inputs,
            runs: estimates.fewest_runs(),
            ..Calculation::default()
        };
        Ok(Draft { parts: body.parts, estimates, empty })
    }
}

impl Draft {
    pub fn cells(&self) -> Vec<&Cell> {
        self.parts.iter().flat_map(cells_of).collect()
    }

    pub fn finish(&self, rules: &Rules, control: &Control) -> Result<Calculation> {
        let show = |worked: &[Option<Worked>]| {
            filled(&self.empty, &self.parts, worked.to_vec()).into_iter().for_each(|it| control.report_parts(it));
        };
        let worked = jobs::work_out(rules, &self.cells(), &self.estimates, control, &show)?;
        filled(&self.empty, &self.parts, worked).map_err(|found| rules.error(found))
    }

    /// The answer with its jobs left undone.
    pub fn without_jobs(&self, rules: &Rules) -> Result<Calculation> {
        filled(&self.empty, &self.parts, jobs::known(&self.cells(), &self.estimates))
            .map_err(|found| rules.error(found))
    }
}

fn filled(
    empty: &Calculation,
    parts: &[Part],
    worked: Vec<Option<Worked>>,
) -> std::result::Result<Calculation, Diagnostic> {
    let (mut answer, mut worked) = (empty.clone(), worked.into_iter());
    parts.iter().try_for_each(|part| answer.add(part, &mut worked)).map(|()| answer)
}
