//! Arithmetic, defined once for every back end.

use crate::{BigRatio, Diagnostic, Num, Span};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// Says what a slot holds, or which arithmetic an operation uses. An `Int` operand may stand wherever a `Num` is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Int,
    Num,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    Negate,
    Abs,
    /// The operand is 0 or 1.
    Not,
    Floor,
    Ceil,
    /// Halves go away from zero.
    Round,
    Trunc,
    Sqrt,
    Ln,
    Exp,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// The kind is always `Num`.
    Div,
    FloorDiv,
    Mod,
    Pow,
    /// A tie gives the left operand, and the winner is not converted.
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    /// The operands of `And` and `Or` are 0 or 1, and both are already worked out.
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArithmeticError {
    Overflow,
    DivisionByZero,
    NegativeExponent,
    NotANumber,
    Infinite,
}

type NumResult = Result<Num, ArithmeticError>;

impl ArithmeticError {
    pub fn at(self, span: Span) -> Diagnostic {
        let (message, hint) = match self {
            Self::Overflow => (
                "overflow: the result does not fit a 64-bit Int",
                "for huge values work in Num, as in `1.0 * x`, which goes on as a double",
            ),
            Self::DivisionByZero => ("division by zero", "test the divisor first, or use `max(1, …)`"),
            Self::NegativeExponent => ("an Int cannot take a negative exponent", "write `1 / x ^ n`"),
            Self::NotANumber => {
                ("the result is not a number", "roots, logarithms and fractional powers need a positive value")
            }
            Self::Infinite => ("the result is infinite", "a double holds up to about 1e308, and `ln(0)` has no value"),
        };
        Diagnostic::error(span, message).hint(hint)
    }
}

impl UnaryOp {
    pub fn result_kind(self, kind: Kind) -> Kind {
        match self {
            Self::Negate | Self::Abs => kind,
            Self::Not | Self::Floor | Self::Ceil | Self::Round | Self::Trunc => Kind::Int,
            Self::Sqrt | Self::Ln | Self::Exp | Self::Float => Kind::Num,
        }
    }

    pub fn apply(self, kind: Kind, x: Num) -> NumResult {
        match self {
            Self::Abs if x.signum() >= 0 => Ok(x),
            Self::Negate | Self::Abs => BinaryOp::Sub.apply(kind, Num::ZERO, x),
            Self::Not => Ok(Num::from(x.as_int() == 0)),
            Self::Floor => whole(x, f64::floor, |top, bottom| top.div_euclid(bottom)),
            Self::Ceil => whole(x, f64::ceil, |top, bottom| -(-top).div_euclid(bottom)),
            Self::Round => whole(x, f64::round, |top, bottom| (2 * top + top.signum() * bottom) / (2 * bottom)),
            Self::Trunc => whole(x, f64::trunc, |top, bottom| top / bottom),
            Self::Sqrt => Num::double(x.to_f64().sqrt()),
            Self::Ln => Num::double(libm::log(x.to_f64())),
            Self::Exp => Num::double(libm::exp(x.to_f64())),
            Self::Float => Num::double(x.to_f64()),
        }
    }
}

impl BinaryOp {
    pub fn result_kind(self, kind: Kind) -> Kind {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Div | Self::Mod | Self::Pow | Self::Min | Self::Max => kind,
            _ => Kind::Int,
        }
    }

    #[inline]
    pub fn apply(self, kind: Kind, a: Num, b: Num) -> NumResult {
        match kind {
            Kind::Int => self.on_ints(a.as_int(), b.as_int()).map(Num::int),
            Kind::Num => self.on_nums(a, b),
        }
    }

    #[inline]
    pub fn on_ints(self, a: i64, b: i64) -> Result<i64, ArithmeticError> {
        let result: Option<i64> = match self {
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::Div | Self::FloorDiv | Self::Mod if b == 0 => return Err(ArithmeticError::DivisionByZero),
            Self::Div | Self::FloorDiv => a.checked_div(b).map(|q| q - i64::from(a % b != 0 && (a < 0) != (b < 0))),
            Self::Mod => Some(a.wrapping_rem(b)).map(|r| if r != 0 && (r < 0) != (b < 0) { r + b } else { r }),
            Self::Pow if b < 0 => return Err(ArithmeticError::NegativeExponent),
            // Past 64 only 0, 1 and -1 survive, and they need just the exponent's parity.
            Self::Pow => a.checked_pow(b.min(64 + b % 2) as u32),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Equal => Some((a == b).into()),
            Self::NotEqual => Some((a != b).into()),
            Self::Less => Some((a < b).into()),
            Self::LessOrEqual => Some((a <= b).into()),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
        };
        result.ok_or(ArithmeticError::Overflow)
    }

    fn on_nums(self, a: Num, b: Num) -> NumResult {
        match self {
            Self::Min => Ok(if b.compare(a) == Ordering::Less { b } else { a }),
            Self::Max => Ok(if b.compare(a) == Ordering::Greater { b } else { a }),
            Self::Equal => Ok(a.compare(b).is_eq().into()),
            Self::NotEqual => Ok(a.compare(b).is_ne().into()),
            Self::Less => Ok(a.compare(b).is_lt().into()),
            Self::LessOrEqual => Ok(a.compare(b).is_le().into()),
            Self::And | Self::Or => self.apply(Kind::Int, a, b),
            Self::Pow => power(a, b),
            Self::Div | Self::FloorDiv | Self::Mod if b.signum() == 0 => Err(ArithmeticError::DivisionByZero),
            _ => match (a.fraction(), b.fraction()) {
                (Some(a), Some(b)) => self.on_fractions(a, b),
                _ => self.on_doubles(a.to_f64(), b.to_f64()),
            },
        }
    }

    fn on_fractions(self, (a, over_a): (i64, i64), (b, over_b): (i64, i64)) -> NumResult {
        let wide = |x: i64, y: i64| -> i128 { i128::from(x) * i128::from(y) };
        let (left, right, bottom) = (wide(a, over_b), wide(b, over_a), wide(over_a, over_b));
        let floor_quotient = || -> i128 { (left * right.signum()).div_euclid(right.abs()) };
        Ok(match self {
            Self::Add => Num::ratio(left + right, bottom),
            Self::Sub => Num::ratio(left - right, bottom),
            Self::Mul => Num::ratio(wide(a, b), bottom),
            Self::Div => Num::ratio(left, right),
            Self::FloorDiv => Num::int(floor_quotient().try_into().map_err(|_| ArithmeticError::Overflow)?),
            _ => Num::ratio(left - floor_quotient() * right, bottom),
        })
    }

    fn on_doubles(self, a: f64, b: f64) -> NumResult {
        match self {
            Self::Add => Num::double(a + b),
            Self::Sub => Num::double(a - b),
            Self::Mul => Num::double(a * b),
            Self::Div => Num::double(a / b),
            Self::FloorDiv => UnaryOp::Floor.apply(Kind::Num, Num::double(a / b)?),
            _ => {
                let rest = libm::fmod(a, b);
                Num::double(if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest })
            }
        }
    }
}

fn whole(x: Num, of_double: fn(f64) -> f64, of_fraction: fn(i128, i128) -> i128) -> NumResult {
    let rounded: i128 = match x.fraction() {
        Some((_, 1)) => return Ok(x),
        Some((top, bottom)) => of_fraction(top.into(), bottom.into()),
        None => of_double(x.to_f64()) as i128,
    };
    rounded.try_into().map(Num::int).map_err(|_| ArithmeticError::Overflow)
}

fn power(base: Num, exponent: Num) -> NumResult {
    if base.signum() == 0 && exponent.signum() < 0 {
        return Err(ArithmeticError::DivisionByZero);
    }
    let Some((top, bottom)) = base.fraction().filter(|_| exponent.is_int()) else {
        return Num::double(libm::pow(base.to_f64(), exponent.to_f64()));
    };
    let (top, bottom) = if exponent.signum() < 0 { (bottom, top) } else { (top, bottom) };
    let times = exponent.as_int().saturating_abs();
    match (BinaryOp::Pow.on_ints(top, times), BinaryOp::Pow.on_ints(bottom, times)) {
        (Ok(top), Ok(bottom)) => Ok(Num::ratio(top.into(), bottom.into())),
        _ => huge_power(top, bottom, times as u64),
    }
}

/// Returns the nearest double to `(top / bottom) ^ times`, by squaring with far more bits than a double has.
fn huge_power(top: i64, bottom: i64, times: u64) -> NumResult {
    use dashu_base::BitTest;
    use dashu_int::IBig;
    const BITS: usize = 256;
    const BEYOND_DOUBLES: i128 = 1_200;
    let shorten = |digits: IBig, shift: i128| -> (IBig, i128) {
        let excess = digits.bit_len().saturating_sub(BITS);
        (digits >> excess, shift + excess as i128)
    };
    let raise = |base: i64| -> (IBig, i128) {
        (0..u64::BITS - times.leading_zeros()).rev().fold((IBig::ONE, 0), |(digits, shift), bit| {
            shorten(&digits * &digits * if times >> bit & 1 == 1 { base } else { 1 }, 2 * shift)
        })
    };
    let ((top, top_shift), (bottom, bottom_shift)) = (raise(top), raise(bottom));
    let reach = BEYOND_DOUBLES + BITS as i128;
    let shift = (top_shift - bottom_shift).clamp(-reach, reach);
    let ratio = BigRatio::from_parts_signed(top << shift.max(0) as usize, bottom << (-shift).max(0) as usize);
    Num::double(ratio.to_f64().value())
}
