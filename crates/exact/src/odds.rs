//! The exact distribution of a program's result.

use crate::distribution::{Distribution, by_value};
use crate::prepared::Prepared;
use crate::{Figure, Odds, Outcome, Precision};
use dashu::integer::UBig;
use std::ops::Range;
use std::sync::Arc;
use theorycraft_ir::{Control, Diagnostic, Exit, Num, Oracle, Program, Shape};

pub const SAMPLE_INSTEAD: &str = "`sim` gives the same answer sampled, at any size";

/// A program made ready once, to be run for many argument lists, from any thread. A `Choose` takes `advised`.
#[derive(Debug)]
pub struct Exact(pub(crate) Prepared);

/// The program with just these scalars of its result.
pub fn keeping(program: &Program, scalars: Range<usize>) -> Program {
    let mut program: Program = program.clone();
    for block in &mut program.blocks {
        if let Exit::Return(result) = &mut block.exit {
            *result = result.get(scalars.clone()).unwrap_or_default().to_vec();
        }
    }
    let leaves: Vec<(String, Shape)> = program.result.leaves("");
    program.result = Shape::Struct(Arc::from(leaves.get(scalars).unwrap_or_default()));
    program
}

impl Exact {
    /// Takes a program as lowered.
    pub fn new(program: &Program) -> Exact {
        Exact(Prepared::new(program.clone(), false))
    }

    /// As [`Exact::new`], for a result cut down to the given scalars (none, for the tallies alone).
    /// States that differ only in the other scalars merge, so this can be far cheaper.
    pub fn of_scalars(program: &Program, scalars: Range<usize>) -> Exact {
        Exact(Prepared::new(keeping(program, scalars), false))
    }

    /// An unbounded tail that shrinks too slowly for the limits gives a `cut` above 1e-18, and not an error.
    pub fn odds(
        &self,
        args: &[Num],
        precision: Precision,
        oracle: &dyn Oracle,
        control: &Control,
    ) -> Result<Odds, Diagnostic> {
        self.0.run(|plan| match precision {
            Precision::Doubles => {
                Ok(Distribution::<f64>::new(plan, args, oracle, control, SAMPLE_INSTEAD)?.into_odds())
            }
            Precision::Fractions => {
                let remedy: &str =
                    "without --fractions this takes less, and `sim` gives the answer sampled, at any size";
                Ok(Distribution::<UBig>::new(plan, args, oracle, control, remedy)?.into_odds())
            }
        })
    }
}

impl Odds {
    /// The distribution of some of the result's scalars, such as one field.
    pub fn of_scalars(&self, scalars: Range<usize>) -> Odds {
        let part =
            |outcome: &Outcome| Outcome { scalars: outcome.scalars[scalars.clone()].to_vec(), p: outcome.p.clone() };
        let mut outcomes: Vec<Outcome> = self.outcomes.iter().map(part).collect();
        outcomes.sort_by(|a, b| by_value(&a.scalars, &b.scalars));
        outcomes.dedup_by(|later, first| {
            let same: bool = later.scalars == first.scalars;
            if same {
                let fraction = first.p.fraction.take().zip(later.p.fraction.take()).map(|(a, b)| a + b);
                first.p = Figure { value: (first.p.value + later.p.value).min(1.0), fraction };
            }
            same
        });
        let (never_ends, tallies) = (self.never_ends.clone(), self.tallies.clone());
        Odds { outcomes, means: self.means[scalars].to_vec(), never_ends, tallies, ..*self }
    }

    /// The standard deviation of one scalar, over the outcomes.
    pub fn stddev(&self, scalar: usize) -> f64 {
        // Measuring from the likeliest value keeps a small spread around a large mean from being lost in rounding.
        let Some(likeliest) = self.outcomes.iter().max_by(|a, b| a.p.value.total_cmp(&b.p.value)) else { return 0.0 };
        let origin: f64 = likeliest.scalars[scalar].to_f64();
        let offsets = self.outcomes.iter().map(|outcome| (outcome.scalars[scalar].to_f64() - origin, outcome.p.value));
        let mean: f64 = offsets.clone().map(|(offset, p)| offset * p).sum::<f64>() - origin * self.never_ends.value;
        // An endless run counts as 0, as it does in a `Bool`'s mean.
        let all = offsets.chain([(-origin, self.never_ends.value)]);
        all.map(|(offset, p)| (offset - mean) * p * (offset - mean)).sum::<f64>().sqrt()
    }
}
