//! The kinds of roll, and what makes one valid.

use crate::{ArithmeticError, Diagnostic, Num, Span};
use serde::{Deserialize, Serialize};

/// One roll may have this many dice at most.
pub const MAX_DICE: i64 = 1_000_000;

/// A roll is over operands in a program, or over numbers once they are known. Every roll gives an `Int`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Roll<T> {
    Uniform {
        low: T,
        high: T,
    },
    Dice {
        count: T,
        sides: T,
    },
    /// Gives the sum of the highest or lowest `keep` of `count` dice.
    Keep {
        highest: bool,
        keep: T,
        count: T,
        sides: T,
    },
    /// Gives 1 with probability `odds / out_of`, clamped to 0..1, and else 0. `out_of` is positive, and is 1 unless
    /// `odds` is an `Int`.
    Chance {
        odds: T,
        out_of: i64,
    },
    /// Gives how many of `count` tries succeed, each with probability `odds`, which is clamped to 0..1.
    Binomial {
        count: T,
        odds: T,
    },
    /// Gives how many of the `copies` of a card are among `count` cards that are dealt from a deck of `size`.
    Hypergeometric {
        count: T,
        copies: T,
        size: T,
    },
    /// Gives the index of one weight.
    Weighted(Vec<T>),
}

impl<T> Roll<T> {
    /// Whether it gives how many of a pool's dice show one face.
    pub fn is_count(&self) -> bool {
        self.count_among().is_some()
    }

    /// For such a count, how many dice or cards it is taken among.
    pub fn count_among(&self) -> Option<&T> {
        if let Roll::Binomial { count, .. } | Roll::Hypergeometric { count, .. } = self { Some(count) } else { None }
    }

    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Roll<U> {
        match self {
            Roll::Uniform { low, high } => Roll::Uniform { low: convert(low), high: convert(high) },
            Roll::Dice { count, sides } => Roll::Dice { count: convert(count), sides: convert(sides) },
            Roll::Keep { highest, keep, count, sides } => {
                Roll::Keep { highest: *highest, keep: convert(keep), count: convert(count), sides: convert(sides) }
            }
            Roll::Chance { odds, out_of } => Roll::Chance { odds: convert(odds), out_of: *out_of },
            Roll::Binomial { count, odds } => Roll::Binomial { count: convert(count), odds: convert(odds) },
            Roll::Hypergeometric { count, copies, size } => {
                Roll::Hypergeometric { count: convert(count), copies: convert(copies), size: convert(size) }
            }
            Roll::Weighted(weights) => Roll::Weighted(weights.iter().map(convert).collect()),
        }
    }
}

impl Roll<Num> {
    /// Every back end calls this before it samples or enumerates a roll. No outcome of a valid roll overflows.
    pub fn validate(&self, span: Span) -> Result<(), Diagnostic> {
        let fail = |message: String| Err(Diagnostic::error(span, message));
        match self {
            Roll::Uniform { low, high } if high.as_int() < low.as_int() => {
                Err(Diagnostic::error(span, format!("uniform({low}, {high}) is empty"))
                    .hint("the high end must be at least the low end"))
            }
            Roll::Uniform { .. } | Roll::Chance { .. } => Ok(()),
            Roll::Dice { count, sides } => validate_dice(count.as_int(), sides.as_int(), span),
            Roll::Keep { keep, count, sides, .. } => {
                validate_dice(count.as_int(), sides.as_int(), span)?;
                if (0..=count.as_int()).contains(&keep.as_int()) {
                    return Ok(());
                }
                Err(Diagnostic::error(span, format!("cannot keep {keep} of {count} dice"))
                    .hint("the arguments are: how many to keep, how many to roll, and their sides"))
            }
            Roll::Binomial { count, .. } => validate_dice(count.as_int(), 1, span),
            Roll::Hypergeometric { count, copies, size } => match [count, copies, size].map(|it| it.as_int()) {
                [_, copies, size] if !(0..=size).contains(&copies) => {
                    fail("a deck cannot hold fewer than 0 of a card".into())
                }
                [count, _, size] if !(0..=size.min(MAX_DICE)).contains(&count) => {
                    fail(format!("cannot deal {count} cards from a deck of {size}"))
                }
                _ => Ok(()),
            },
            Roll::Weighted(weights) => match weights.iter().find(|weight| weight.signum() < 0) {
                Some(weight) => fail(format!("a weight is negative: {weight}")),
                None if weights.iter().all(|weight| weight.signum() == 0) => fail("every weight is zero".into()),
                None => Ok(()),
            },
        }
    }
}

fn validate_dice(count: i64, sides: i64, span: Span) -> Result<(), Diagnostic> {
    if count < 0 {
        Err(Diagnostic::error(span, format!("cannot roll {count} dice")).hint("the count must be at least 0"))
    } else if sides < 1 && count > 0 {
        Err(Diagnostic::error(span, format!("a die cannot have {sides} sides")).hint("it needs at least 1"))
    } else if count > MAX_DICE {
        Err(Diagnostic::error(span, format!("too many dice: {count}")).hint(format!("the limit is {MAX_DICE} a roll")))
    } else {
        count.checked_mul(sides).map(drop).ok_or_else(|| ArithmeticError::Overflow.at(span))
    }
}
