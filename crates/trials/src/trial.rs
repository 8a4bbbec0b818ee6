//! A program made ready once, for any arguments and any thread.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use theorycraft_exact::{Expectation, Figure, Means, Measure};
use theorycraft_ir::{Control, Diagnostic, Instr, Num, Oracle, Program};
use theorycraft_sampler::{Backend, Runner, Sampler};

/// This is the back end that this build samples with.
#[cfg(feature = "jit")]
pub const BACKEND: &dyn Backend = &theorycraft_jit::Jit;
#[cfg(not(feature = "jit"))]
pub const BACKEND: &dyn Backend = &theorycraft_sampler::Interpreter;

/// Each back end is prepared when it is first needed.
pub struct Trial {
    pub(crate) program: Arc<Program>,
    pub(crate) oracle: Arc<dyn Oracle>,
    /// Without rolls, one run is the exact answer.
    pub(crate) rolls: bool,
    sampler: OnceLock<Sampler>,
    /// Each scalar of the result has one, and the last is for the tallies alone.
    exact: Vec<OnceLock<Expectation>>,
}

impl Trial {
    /// Takes a program as lowered.
    pub fn new(program: impl Into<Arc<Program>>, oracle: Arc<dyn Oracle>) -> Trial {
        let program: Arc<Program> = program.into();
        let rolls = program.instrs().any(|instr| matches!(instr, Instr::Roll { .. }));
        let exact: Vec<OnceLock<Expectation>> = (0..=program.result.width()).map(|_| OnceLock::new()).collect();
        Trial { program, oracle, rolls, sampler: OnceLock::new(), exact }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The trial of [`Program::acceptance`].
    pub fn acceptance(&self) -> Option<Trial> {
        Some(Trial::new(self.program.acceptance.clone()?, self.oracle.clone()))
    }

    pub(crate) fn sampler(&self) -> &Sampler {
        self.sampler.get_or_init(|| Sampler::new(&self.program, BACKEND))
    }

    pub(crate) fn runner<'a>(&'a self, control: &'a Control) -> Runner<'a> {
        Runner::new(self.sampler(), &*self.oracle, control)
    }

    /// Returns each measure's mean (NaN for a number of a run that may never end), and the probability of any tail that
    /// was cut. A mean that such a tail could change is refused as a limit, so that nothing is ranked on it.
    pub(crate) fn exact_means(
        &self,
        measures: &[Measure],
        args: &[Num],
        control: &Control,
    ) -> Result<(Vec<f64>, f64), Diagnostic> {
        let means_of = |engine: usize, scalars: Range<usize>| {
            let engine = self.exact[engine].get_or_init(|| Expectation::new(&self.program, scalars));
            engine.means(args, &*self.oracle, control)
        };
        let (mut means, mut cut, mut latest) = (Vec::new(), 0.0f64, None::<Means>);
        for measure in measures {
            let found = match (measure, latest) {
                (Measure::Chance(scalar) | Measure::Number(scalar), _) => means_of(*scalar, *scalar..scalar + 1)?,
                (Measure::Tally(_), Some(found)) if found.cut == 0.0 => found,
                (Measure::Tally(_), _) => means_of(self.exact.len() - 1, 0..0)?,
            };
            let sure = |figure: &Figure| figure.bounds.map_or(Ok(figure.value), |_| Err(cut_too_large(found.cut)));
            means.push(match measure {
                Measure::Number(_) if found.may_never_end => f64::NAN,
                Measure::Chance(_) | Measure::Number(_) => sure(&found.scalar)?,
                Measure::Tally(cells) => found.tallies[cells.clone()].iter().map(sure).sum::<Result<_, _>>()?,
            });
            cut = cut.max(found.cut);
            latest = Some(found);
        }
        Ok((means, cut))
    }
}

fn cut_too_large(cut: f64) -> Diagnostic {
    let share = if cut >= 1e-4 { format!("{:.2}%", 100.0 * cut) } else { format!("{:.0e}%", 100.0 * cut) };
    Diagnostic::limit(format!(
        "there is no exact figure: a tail of {share} of runs was cut before their end, and could change it"
    ))
    .hint("`--method auto` or `--method sampled` estimates it, and a higher --max-states follows runs further")
}
