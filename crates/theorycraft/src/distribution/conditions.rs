//! How likely a program's `given` is. The program itself gives the conditional distribution.

use super::Distribution;
use crate::report::{Cell, count, whole};
use crate::{Control, Rules};
use theorycraft_exact::{Exact, Precision};
use theorycraft_ir::{Diagnostic, Instr, Num, Program, Severity};
use theorycraft_trials::{Trial, Until};

/// Fewer runs than this give figures that are too rough to go by.
const FEW_RUNS: u64 = 100;

impl Rules {
    pub(crate) fn chance_given(
        &self,
        program: &Program,
        args: &[Num],
        control: &Control,
    ) -> Result<Option<f64>, Diagnostic> {
        let Some(acceptance) = &program.acceptance else { return Ok(None) };
        let odds = Exact::new(acceptance).odds(args, Precision::Doubles, &**self.oracle(), control)?;
        let met = odds.outcomes.iter().find(|outcome| outcome.scalars[0] == Num::ONE);
        met.map(|met| Some(met.p.value)).ok_or_else(|| Diagnostic::new(Severity::Error, Instr::NEVER_MET))
    }
}

/// How many of the attempts meet the conditions, if there are any.
pub(crate) fn kept_runs(
    trial: &Trial,
    args: &[Num],
    attempts: u64,
    seed: u64,
    control: &Control,
) -> Result<Option<u64>, Diagnostic> {
    let Some(acceptance) = trial.acceptance() else { return Ok(None) };
    // With the runs' own seed, this count would be tied to the figures.
    let sample = acceptance.sample(args, !seed, &Until::Runs(attempts), control).map_err(|failed| *failed.error)?;
    match (sample.means[0].mean * sample.runs as f64).round() as u64 {
        0 => {
            let message = format!("the condition after `given` was never met in {}", count(sample.runs, "run"));
            Err(Diagnostic::new(Severity::Error, message).hint("if it is only rare, use `odds` or more --runs"))
        }
        kept => Ok(Some(kept)),
    }
}

impl Distribution {
    pub(crate) fn given(mut self, chance: Option<f64>) -> Distribution {
        let note = |chance| format!("This supposes the `given`, whose chance is {}.", Cell::chance(chance, 1.0).text);
        self.notes.extend(chance.map(note));
        Distribution { given: chance, ..self }
    }

    /// The distribution is of the kept runs.
    pub(crate) fn kept_of(mut self, kept: Option<u64>, attempts: u64) -> Distribution {
        let Some(kept) = kept else { return self };
        let few = if kept < FEW_RUNS { " That is too few to go by: use `odds` or more --runs." } else { "" };
        self.notes.push(format!(
            "The `given` was met in {} of {}, which were kept.{few}",
            whole(kept),
            count(attempts, "run")
        ));
        Distribution { given: Some(kept as f64 / attempts as f64), kept: self.runs, runs: Some(attempts), ..self }
    }
}
