//! Exact distributions.

use crate::distribution::{parts, summarise};
use crate::{Control, Distribution, Query, Result, Rules, Summary, Tallies};
use theorycraft_compiler::Compiled;
use theorycraft_exact::{self as exact, Exact, Figure, MOST_CUT, Odds};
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
        let compiled: Compiled = self.compile(&query.request(), query.goal.as_ref(), &query.control)?;
        let work = |control: &Control| {
            self.odds_of(&Exact::new(&compiled.program), &compiled.program, &[], precision, control)
        };
        let (answer, state_sources) = self.counting_states(&query, &work)?;
        Ok(Distribution { state_sources, caveats: self.caveats(&compiled), ..answer })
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
        let asked =
            if precision == Precision::Fractions { exact::Precision::Fractions } else { exact::Precision::Doubles };
        let given = self.chance_given(program, args, control)?;
        let odds = run(asked, control)?;
        let mut answer = distribution(&odds, program).given(given);
        if precision == Precision::Fractions {
            answer = with_fractions(answer, &odds, program);
        }
        if odds.cut > MOST_CUT || odds.is_in_doubt() {
            // A field by itself has a shorter tail than all of them together, or none.
            for (field, part) in answer.fields.values_mut().zip(parts(&program.result)) {
                let engine = Exact::of_scalars(program, part.start..part.start + part.shape.width());
                let own = engine.odds(args, exact::Precision::Doubles, &**self.oracle(), control)?;
                *field = summarise(&part.shape, &outcomes(&own), own.never_ends.value);
                field.allow_for_cut(&part.shape, &own, 0);
            }
            answer.notes.extend(answer.cut_notes());
        }
        if precision == Precision::Fractions || odds.is_from_chain {
            return Ok(answer);
        }
        let cancels = |summary: &Summary| -> bool {
            let signed: bool = summary.points().first().is_some_and(|least| least.0.signum() < 0);
            signed && summary.mean.zip(summary.stddev).is_some_and(|(mean, spread)| mean.abs() < CANCELLATION * spread)
        };
        if odds.cut <= MOST_CUT
            && odds.states <= CHEAP_IN_FRACTIONS
            && answer.fields.values().chain([&answer.result]).any(cancels)
        {
            let small: Control = control.within_states(CHEAP_IN_FRACTIONS);
            for (summary, mean) in
                exact_means(&mut answer, &run(exact::Precision::Fractions, &small).unwrap_or(odds), program)
            {
                summary.mean = Some(mean.to_f64().value());
            }
        }
        Ok(answer)
    }
}

fn outcomes(odds: &Odds) -> Vec<(&[Num], f64)> {
    odds.outcomes.iter().map(|each| (&each.scalars[..], each.p.value)).collect()
}

fn distribution(odds: &Odds, program: &Program) -> Distribution {
    let mut answer = Distribution::exact(&program.result, &outcomes(odds), odds.never_ends.value, odds.cut);
    answer.tallies = Tallies::exact(&program.tallies, &odds.tallies);
    answer.result.allow_for_cut(&program.result, odds, 0);
    for (field, part) in answer.fields.values_mut().zip(parts(&program.result)) {
        field.allow_for_cut(&part.shape, odds, part.start);
    }
    answer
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
    for tally in &mut answer.tallies.0 {
        tally.fraction = text(&odds.tallies[tally.cell]);
    }
    if answer.outcomes.iter().any(|outcome| outcome.fraction.is_none()) {
        let cause: &str = if odds.cut > 0.0 { "a tail was cut" } else { "a probability in the rules is a double" };
        answer.notes.push(format!("Some figures have no exact fraction, because {cause}."));
    }
    answer
}
