//! Sampled distributions.

use crate::distribution::{Part, kept_runs, parts};
use crate::report::{Report, whole};
use crate::study::{Prepared, Subject};
use crate::{Control, Distribution, Error, Query, Result, Rules, Sampling, Summary, Tallies};
use std::str::FromStr;
use theorycraft_exact::Measure;
use theorycraft_ir::{Diagnostic, Instr, Num, Program, Severity, Shape};
use theorycraft_trials::{Ending, Estimate, FailedRun, Histogram, Sample, Trial, Until};

const DEFAULT_RUNS: u64 = 100_000;

/// The standard error at which sampling ends. It is that of the result; for a struct, of its first number or `Bool`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Tolerance {
    /// As a share of the mean. It is written with `%`.
    Relative(f64),
    /// In the result's own units.
    Absolute(f64),
}

impl FromStr for Tolerance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Tolerance> {
        let number: f64 = text.trim().trim_end_matches('%').parse().unwrap_or(f64::NAN);
        let tolerance =
            if text.contains('%') { Tolerance::Relative(number / 100.0) } else { Tolerance::Absolute(number) };
        tolerance.parts().map(|_| tolerance)
    }
}

impl Tolerance {
    /// The absolute part and the relative part.
    fn parts(self) -> Result<(f64, f64)> {
        match self {
            Tolerance::Absolute(error) if error > 0.0 && error.is_finite() => Ok((error, 0.0)),
            Tolerance::Relative(share) if share > 0.0 && share.is_finite() => Ok((0.0, share)),
            _ => Err(Error::fault("an error is a number above 0, such as 0.5 or 0.1%", None)),
        }
    }
}

impl Rules {
    /// The distribution of an expression, from 100,000 runs unless `sampling` says otherwise.
    ///
    /// If it is stopped, it gives the runs that have finished, with a note that says so.
    pub fn sim(&self, query: impl Into<Query>, sampling: &Sampling) -> Result<Distribution> {
        let query: Query = query.into();
        let (runs, prepared) = (sampling.runs_or(DEFAULT_RUNS)?, self.prepare(Subject::of(&query), &query.control)?);
        let kept =
            kept_runs(&prepared.study.trial, &[], runs, sampling.seed, &query.control).map_err(|it| self.error(it))?;
        Ok(self.simulate(prepared, &Until::Runs(kept.unwrap_or(runs)), sampling, &query.control)?.kept_of(kept, runs))
    }

    /// As [`Rules::sim`], with as many runs as it takes to bring the error down to `tolerance`.
    pub fn sim_until(
        &self,
        query: impl Into<Query>,
        tolerance: Tolerance,
        sampling: &Sampling,
    ) -> Result<Distribution> {
        let (query, (absolute, relative)): (Query, _) = (query.into(), tolerance.parts()?);
        let mut first: Option<Measure> = None;
        let prepared: Prepared = self.prepare_with(Subject::of(&query), &query.control, |_, known| {
            first = known.into_iter().next().map(|(_, measure)| measure);
        })?;
        let refusal = || Error::fault("the result has no mean, so it has no error", Some("use --runs".into()));
        let until = Until::Error { of: first.ok_or_else(refusal)?, absolute, relative };
        let kept = kept_runs(&prepared.study.trial, &[], DEFAULT_RUNS, sampling.seed, &query.control)
            .map_err(|it| self.error(it))?;
        let chance = kept.map(|kept| kept as f64 / DEFAULT_RUNS as f64);
        Ok(self.simulate(prepared, &until, sampling, &query.control)?.given(chance))
    }

    fn simulate(
        &self,
        prepared: Prepared,
        until: &Until,
        sampling: &Sampling,
        control: &Control,
    ) -> Result<Distribution> {
        let seed: u64 = sampling.seed;
        let with_run = |FailedRun { run, error }: FailedRun| -> Diagnostic {
            error.maybe_hint(
                run.map(|run| format!("run {run} is the first to fail; replay it with --seed {seed} --trace {run}")),
            )
        };
        let sample: Sample =
            self.work(&prepared, sampling, control, |work| work.sample(seed, until).map_err(with_run))?;
        Ok(Distribution { caveats: prepared.caveats, ..distribution(&sample, prepared.study.trial.program(), seed) })
    }
}

/// A calculator's sampled distribution, on the current threads. Being stopped is an error.
pub(crate) fn sample(
    trial: &Trial,
    args: &[Num],
    runs: u64,
    seed: u64,
    control: &Control,
) -> std::result::Result<Distribution, Diagnostic> {
    if !(1..=Sampling::MOST_RUNS).contains(&runs) {
        return Err(Diagnostic::new(Severity::Error, format!("cannot sample {runs} runs")).hint("ask for 1 to 10^15"));
    }
    let kept = kept_runs(trial, args, runs, seed, control)?;
    let sample: Sample =
        trial.sample(args, seed, &Until::Runs(kept.unwrap_or(runs)), control).map_err(|failed| *failed.error)?;
    control.check().map(|()| distribution(&sample, trial.program(), seed).kept_of(kept, runs))
}

fn distribution(sample: &Sample, program: &Program, seed: u64) -> Distribution {
    let of = |shape: &Shape, counts: &[(Vec<Num>, u64)]| -> Distribution {
        let shares: Vec<(&[Num], f64)> =
            counts.iter().map(|(scalars, count)| (&scalars[..], *count as f64 / sample.runs as f64)).collect();
        Distribution::sampled(shape, &shares, sample.runs, seed)
    };
    let mut answer: Distribution = of(&program.result, sample.outcomes.as_deref().unwrap_or_default());
    for part in parts(&program.result) {
        let summary: Option<&mut Summary> =
            if part.path.is_empty() { Some(&mut answer.result) } else { answer.fields.get_mut(&*part.path) };
        let Some(summary) = summary else { continue };
        if sample.outcomes.is_none() {
            *summary = of(&part.shape, &counts_of(&part, &sample.histograms)).result;
        }
        if part.shape.is_numeric() {
            let Estimate { mean, stddev, stderr } = sample.means[part.start];
            (summary.mean, summary.stddev, summary.stderr) = (Some(mean), Some(stddev), Some(stderr));
        }
    }
    answer.tallies = Tallies::new(&program.tallies, sample.tallies.iter().map(|tally| tally.mean))
        .with_stderrs(|cell| sample.tallies[cell].stderr);
    answer.stopped = sample.ending == Ending::Stopped;
    answer.notes = notes(sample, program);
    if program.instrs().any(|instr| matches!(instr, Instr::Roll { .. })) {
        answer.notes.extend(never_varied(&answer, sample.runs));
    }
    answer
}

/// A part's own outcomes, from those of its scalars. An optional struct has none.
fn counts_of(part: &Part, histograms: &[Histogram]) -> Vec<(Vec<Num>, u64)> {
    match &histograms[part.start..part.start + part.shape.width()] {
        [only] => only.counts.iter().map(|&(value, count)| (vec![value], count)).collect(),
        [flags, values] => {
            // An absent value is stored as 0.
            let absent: u64 = flags.counts.iter().filter(|flag| flag.0 == Num::ZERO).map(|flag| flag.1).sum();
            let present = |&(value, count): &(Num, u64)| {
                (vec![Num::ONE, value], if value == Num::ZERO { count.saturating_sub(absent) } else { count })
            };
            let all = [(vec![Num::ZERO; 2], absent)].into_iter().chain(values.counts.iter().map(present));
            all.filter(|(_, count)| *count > 0).collect()
        }
        _ => Vec::new(),
    }
}

fn never_varied(answer: &Distribution, runs: u64) -> Option<String> {
    let numbers = answer.quantities().filter(|(_, summary)| !summary.is_chance && summary.stderr == Some(0.0));
    let tallies = answer.tallies.all().iter().filter(|tally| tally.key.is_none() && tally.stderr == Some(0.0));
    match numbers.map(|(name, _)| name).chain(tallies.map(|tally| tally.name.as_str())).collect::<Vec<_>>()[..] {
        [] => None,
        [name] => Some(Report::never_varied(name, runs)),
        ref names => Some(Report::never_varied(&format!("Each of {}", names.join(", ")), runs)),
    }
}

fn notes(sample: &Sample, program: &Program) -> Vec<String> {
    let runs: String = whole(sample.runs);
    let ending: Option<String> = match sample.ending {
        Ending::Finished => None,
        Ending::Stopped => Some(format!("Stopped early: this is from the {runs} runs that had finished.")),
        Ending::ErrorOutOfReach => Some(format!(
            "The error asked for was not reached in {runs} runs, and looks out of reach: the mean is near 0, or what \
             changes it is too rare. Try `odds`, or an error without `%`."
        )),
    };
    let binned: Option<&str> = sample.histograms.iter().any(|histogram| histogram.binned).then_some(
        "There were too many values to count one by one, so neighbours are counted under the least of them. \
         Means and standard deviations are not affected.",
    );
    let apart: Option<&str> = (sample.outcomes.is_none() && parts(&program.result).len() > 1)
        .then_some("There were too many different results to list whole, so each field is counted by itself.");
    ending.into_iter().chain([binned, apart].into_iter().flatten().map(str::to_owned)).collect()
}
