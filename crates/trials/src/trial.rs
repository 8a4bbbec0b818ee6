//! A program made ready once, for any arguments and any thread.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use theorycraft_exact::{Exact, Measure, Odds, Precision};
use theorycraft_ir::{Control, Diagnostic, Instr, Num, Oracle, Program};
use theorycraft_jit::{Native, Runner};

/// Each back end is prepared when it is first needed.
pub struct Trial {
    pub(crate) program: Arc<Program>,
    pub(crate) oracle: Arc<dyn Oracle>,
    /// Without rolls, one run is the exact answer.
    pub(crate) rolls: bool,
    native: OnceLock<Native>,
    /// For each scalar of the result, and last for the tallies alone.
    exact: Vec<OnceLock<Exact>>,
}

impl Trial {
    /// Takes a program as lowered.
    pub fn new(program: impl Into<Arc<Program>>, oracle: Arc<dyn Oracle>) -> Trial {
        let program: Arc<Program> = program.into();
        let rolls: bool = program.instrs().any(|instr| matches!(instr, Instr::Roll { .. }));
        let exact: Vec<OnceLock<Exact>> = (0..=program.result.width()).map(|_| OnceLock::new()).collect();
        Trial { program, oracle, rolls, native: OnceLock::new(), exact }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub(crate) fn native(&self) -> &Native {
        self.native.get_or_init(|| Native::compile(&self.program))
    }

    pub(crate) fn runner<'a>(&'a self, control: &'a Control) -> Runner<'a> {
        self.native().runner(&*self.oracle, control)
    }

    /// Each measure's mean (NaN for a number of a run that may never end), and whether a tail was cut.
    pub(crate) fn exact_means(
        &self,
        measures: &[Measure],
        args: &[Num],
        control: &Control,
    ) -> Result<(Vec<f64>, bool), Diagnostic> {
        let odds_of = |engine: usize, scalars: Range<usize>| -> Result<Odds, Diagnostic> {
            let engine: &Exact = self.exact[engine].get_or_init(|| Exact::of_scalars(&self.program, scalars));
            engine.odds(args, Precision::Doubles, &*self.oracle, control)
        };
        let (mut means, mut cut, mut latest) = (Vec::new(), false, None);
        for measure in measures {
            let odds: Odds = match (measure, latest) {
                (Measure::Chance(scalar) | Measure::Number(scalar), _) => odds_of(*scalar, *scalar..scalar + 1)?,
                (Measure::Tally(_), Some(odds)) => odds,
                (Measure::Tally(_), None) => odds_of(self.exact.len() - 1, 0..0)?,
            };
            means.push(match measure {
                Measure::Number(_) if odds.never_ends.value > 0.0 => f64::NAN,
                Measure::Chance(_) | Measure::Number(_) => odds.means[0].value,
                Measure::Tally(cells) => odds.tallies[cells.clone()].iter().map(|cell| cell.value).sum(),
            });
            cut |= odds.cut > 0.0;
            latest = Some(odds);
        }
        Ok((means, cut))
    }
}
