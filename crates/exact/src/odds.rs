//! The exact distribution of a program's result.

use crate::distribution::Distribution;
use crate::prepared::Prepared;
use crate::{Odds, Precision};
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
