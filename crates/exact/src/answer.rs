//! What `odds` gives.

use theorycraft_ir::{BigRatio, Num, Roll, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    #[default]
    Doubles,
    /// Big fractions as well. They are left out if a probability in the rules is itself a double.
    Fractions,
}

/// A probability or a mean.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figure {
    /// A tally's mean may be infinite, or NaN where it diverges both ways.
    pub value: f64,
    /// Given if fractions were asked for and the figure is exact.
    pub fraction: Option<BigRatio>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub scalars: Vec<Num>,
    pub p: Figure,
}

/// The distribution of a program's result. Outcomes are not rescaled: with `never_ends` and `cut` they add up to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Odds {
    /// In order of value, scalar by scalar. Each can happen, though its double may have underflowed to 0.
    pub outcomes: Vec<Outcome>,
    /// For each scalar of the result, the sum of value times probability over the outcomes.
    /// It is the caller who makes a number's mean null where `never_ends` is above 0.
    pub means: Vec<Figure>,
    pub never_ends: Figure,
    /// The part of an unbounded tail that was left. Above 0, it makes the answer `bounded`.
    pub cut: f64,
    /// The mean of each of the program's tally cells.
    pub tallies: Vec<Figure>,
    pub states: u64,
}

/// One roll of a run, and how it fell.
#[derive(Clone, Debug, PartialEq)]
pub struct Rolled {
    pub span: Span,
    pub roll: Roll<Num>,
    pub outcome: i64,
}

/// Whether a `Bool` program is true on every run.
#[derive(Clone, Debug, PartialEq)]
pub enum Witness {
    Holds,
    /// The rolls of one run that gives false.
    Fails(Vec<Rolled>),
    /// No run gives false, but some never end.
    NeverEnds,
    /// No explored run gives false, but a tail was cut.
    Unknown,
}
