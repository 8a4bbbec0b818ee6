//! The answers of the commands that a calculator or a claim uses as values.

use super::{Finding, work_out_alone};
use crate::report::{Cell, Format};
use crate::{Control, Distribution, Error, Rules};
use theorycraft_compiler::Job;
use theorycraft_ir::{Diagnostic, Span};

/// Says how many standard errors to add to a mean, which it is given by its place among all that were read.
pub(crate) type Shift = Box<dyn Fn(usize) -> f64 + Send + Sync>;

enum Estimate {
    Distribution(Box<Distribution>),
    /// The value of a `solve` or a `coach`.
    Goal {
        value: f64,
        stderr: f64,
        runs: Option<u64>,
        format: Format,
    },
}

/// They are in the order of reading. A second run of the same body gets the same answers without the work.
#[derive(Default)]
pub(crate) struct Estimates {
    answers: Vec<(Span, Estimate)>,
    next: usize,
    /// How many sampled means have been read in this run of the body.
    pub sampled_means: usize,
    shift: Option<Shift>,
    pub unguided_choices: Vec<String>,
    /// The error of a command that failed, with its places.
    pub failure: Option<Error>,
}

impl Estimates {
    /// Prepares for another run of the body.
    pub fn rewind(&mut self, shift: Option<Shift>) {
        (self.next, self.sampled_means, self.shift) = (0, 0, shift);
    }

    pub fn read(
        &mut self,
        rules: &Rules,
        job: &Job,
        fields: &[String],
        control: &Control,
    ) -> Result<Vec<Option<f64>>, Diagnostic> {
        if self.answers.get(self.next).is_none_or(|known| known.0 != job.span) {
            let worked = work_out_alone(rules, job, control);
            let estimate = match worked.map_err(|error| crate::study::without_places(self.failure.insert(error)))? {
                (_, Some(advice)) => Estimate::Goal {
                    value: advice.value,
                    stderr: advice.stderr,
                    runs: advice.runs,
                    format: advice.format,
                },
                (Finding::Solution(best), _) => {
                    Estimate::Goal { value: best.value, stderr: 0.0, runs: None, format: best.format }
                }
                (Finding::Distribution(answer), _) => Estimate::Distribution(answer),
                _ => unreachable!("a search is not a value"),
            };
            self.answers.insert(self.next, (job.span, estimate));
            self.unguided_choices.extend(job.unguided_choices.iter().cloned());
        }
        let (estimate, mut means) = (&self.answers[self.next].1, Vec::new());
        for field in fields {
            let (mean, stderr) = match estimate {
                Estimate::Goal { value, stderr, .. } => (Some(*value), *stderr),
                Estimate::Distribution(answer) => {
                    let summary = answer.fields.get(field).unwrap_or(&answer.result);
                    (summary.mean, summary.stderr.unwrap_or(0.0))
                }
            };
            means.push(
                mean.map(|mean| mean + stderr * self.shift.as_ref().map_or(0.0, |shift| shift(self.sampled_means))),
            );
            self.sampled_means += usize::from(stderr > 0.0);
        }
        self.next += 1;
        Ok(means)
    }

    pub fn fewest_runs(&self) -> Option<u64> {
        let runs = |(_, estimate): &(Span, Estimate)| match estimate {
            Estimate::Distribution(answer) => answer.runs,
            Estimate::Goal { runs, .. } => *runs,
        };
        self.answers.iter().filter_map(runs).min()
    }

    /// A mean that is shown as it stands.
    pub fn cell(&self, estimate: usize, field: &str, asked: Format) -> Cell {
        let cell = match self.answers[estimate].1 {
            Estimate::Distribution(ref answer) => {
                answer.mean_cell(answer.fields.get(field).unwrap_or(&answer.result), asked)
            }
            Estimate::Goal { value, runs: Some(runs), format: Format::Percent, .. } => {
                Some(Cell::sampled_chance(value, runs))
            }
            Estimate::Goal { value, stderr, runs, format } => {
                Some(Cell::estimate(value, runs.map(|_| stderr), if asked == Format::Plain { format } else { asked }))
            }
        };
        cell.unwrap_or_default().without_tiny_chance()
    }
}
