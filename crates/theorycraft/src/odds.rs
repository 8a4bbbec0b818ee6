//! Exact distributions.

use crate::budget::within_states;
use crate::distribution::parts;
use crate::{Caveats, Control, Distribution, Query, Result, Rules, Summary, Tallies};
use theorycraft_compiler::Compiled;
use theorycraft_exact::{self as exact, Exact, Figure, Odds};
use theorycraft_ir::{BigRatio, Diagnostic, Num, Program};

/// A mean this much smaller than the spread around it has lost digits to cancellation.
const CANCELLATION: f64 = 1e-5;
/// The most states for which fractions are worked out to restore those digits.
const CHEAP_IN_FRACTIONS: u64 = 200_000;

/// The arithmetic of exact probabilities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// Doubles, good to 1e-9 of each probability.
    #[default]
    Doubles,
    /// Big fractions as well, wherever they are exact.
    Fractions,
}

impl Rules {
    /// The exact distribution of an expression.
    pub fn odds(&self, query: impl Into<Query>, precision: Precision) -> Result<Distribution> {
        let query: Query = query.into();
        let compiled: Compiled = self.compile(&query.request(), &query.control)?;
        let answer = self.odds_of(&Exact::new(&compiled.program), &compiled.program, &[], precision, &query.control);
        let answer: Distribution = answer.map_err(|found| self.error(found))?;
        Ok(Distribution { caveats: Caveats::of(&compiled), ..answer })
    }

    /// `engine` was made from `program`.
    pub(crate) fn odds_of(
        &self,
        engine: &Exact,
        program: &Program,
        args: &[Num],
        precision: Precision,
        control: &Control,
    ) -> std::result::Result<Distribution, Diagnostic> {
        let run = |precision, control: &Control| engine.odds(args, precision, &**self.oracle(), control);
        if precision == Precision::Fractions {
            let odds: Odds = run(exact::Precision::Fractions, control)?;
            return Ok(with_fractions(distribution(&odds, program), &odds, program));
        }
        let odds: Odds = run(exact::Precision::Doubles, control)?;
        let mut answer: Distribution = distribution(&odds, program);
        let cancels = |summary: &Summary| -> bool {
            let signed: bool = summary.points().first().is_some_and(|least| least.0.signum() < 0);
            signed && summary.mean.zip(summary.stddev).is_some_and(|(mean, spread)| mean.abs() < CANCELLATION * spread)
        };
        if odds.states <= CHEAP_IN_FRACTIONS && answer.fields.values().chain([&answer.result]).any(cancels) {
            let small: Control = within_states(control, CHEAP_IN_FRACTIONS);
            for (summary, mean) in
                exact_means(&mut answer, &run(exact::Precision::Fractions, &small).unwrap_or(odds), program)
            {
                summary.mean = Some(mean.to_f64().value());
            }
        }
        Ok(answer)
    }
}

fn distribution(odds: &Odds, program: &Program) -> Distribution {
    let outcomes: Vec<(&[Num], f64)> = odds.outcomes.iter().map(|each| (&each.scalars[..], each.p.value)).collect();
    let tallies = Tallies::new(&program.tallies, odds.tallies.iter().map(|tally| tally.value));
    Distribution { tallies, ..Distribution::exact(&program.result, &outcomes, odds.never_ends.value, odds.cut) }
}

/// Each summary that has a mean, with that mean as a fraction, if it is known as one.
fn exact_means<'a>(
    answer: &'a mut Distribution,
    odds: &'a Odds,
    program: &Program,
) -> impl Iterator<Item = (&'a mut Summary, &'a BigRatio)> + use<'a> {
    let starts = parts(&program.result).into_iter().map(|part| part.start);
    let summaries = answer.fields.values_mut().zip(starts).chain([(&mut answer.result, 0)]);
    summaries.filter_map(|(summary, start)| {
        summary.mean.filter(|_| summary.none.is_none())?;
        Some((summary, odds.means.get(start)?.fraction.as_ref()?))
    })
}

fn with_fractions(mut answer: Distribution, odds: &Odds, program: &Program) -> Distribution {
    let text = |figure: &Figure| -> Option<String> { figure.fraction.as_ref().map(BigRatio::to_string) };
    for (summary, mean) in exact_means(&mut answer, odds, program) {
        (summary.mean, summary.mean_fraction) = (Some(mean.to_f64().value()), Some(mean.to_string()));
    }
    for (outcome, found) in answer.result.outcomes.iter_mut().zip(&odds.outcomes) {
        outcome.fraction = text(&found.p);
    }
    for (tally, found) in answer.tallies.0.iter_mut().zip(&odds.tallies) {
        tally.fraction = text(found);
    }
    if answer.outcomes.iter().any(|outcome| outcome.fraction.is_none()) {
        let cause: &str = if odds.cut > 0.0 { "a tail was cut" } else { "a probability in the rules is a double" };
        answer.notes.push(format!("Some figures have no exact fraction, because {cause}."));
    }
    answer
}
