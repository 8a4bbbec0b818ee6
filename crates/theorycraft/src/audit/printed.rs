//! Compares a printed figure with the true one.

use super::Verdict;
use theorycraft_ir::{BigRatio, Num};

/// A figure with more digits than a double holds was printed by a program, rounding errors and all.
const DIGITS_OF_A_DOUBLE: usize = 15;
const NOISE: f64 = 1e-12;

pub(super) struct Printed {
    value: BigRatio,
    /// The worth of a 1 in the last printed digit. A fraction has none, as it claims to be exact.
    unit: Option<BigRatio>,
    digits: usize,
}

impl Printed {
    pub fn parse(text: &str) -> Option<Printed> {
        let text: String = text.replace('−', "-").replace(|c: char| c == '_' || c == '+' || c.is_whitespace(), "");
        if let Some((top, bottom)) = text.split_once('/') {
            let bottom = Num::parse_decimal(bottom).filter(|bottom| *bottom != BigRatio::ZERO)?;
            return Some(Printed { value: Num::parse_decimal(top)? / bottom, unit: None, digits: 2 });
        }
        let (front, suffix) = text.split_at(text.find(['e', 'E', '%']).unwrap_or(text.len()));
        let decimals: usize = front.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let unit: String =
            if decimals == 0 { format!("1{suffix}") } else { format!("0.{}1{suffix}", "0".repeat(decimals - 1)) };
        let digits: usize = front.chars().filter(char::is_ascii_digit).skip_while(|&digit| digit == '0').count();
        Some(Printed { value: Num::parse_decimal(&text)?, unit: Some(Num::parse_decimal(&unit)?), digits })
    }

    pub fn verdict(&self, actual: Num) -> Verdict {
        let Some(unit) = &self.unit else {
            return if actual.to_big() == self.value { Verdict::Exact } else { Verdict::Wrong };
        };
        let (actual, printed) = (actual.to_big() / unit, &self.value / unit);
        if actual == printed {
            Verdict::Exact
        } else if actual.round() == printed.trunc() {
            Verdict::Rounded
        } else if actual.trunc() == printed.trunc() {
            Verdict::Truncated
        } else if self.digits > DIGITS_OF_A_DOUBLE && ((actual - &printed) / printed).to_f64().value().abs() <= NOISE {
            Verdict::Noise
        } else {
            Verdict::Wrong
        }
    }

    /// The verdict if the true figure may be up to `margin` away from `actual`.
    pub fn verdict_within(&self, actual: Num, margin: f64) -> Verdict {
        let nearest = self.to_f64().clamp(actual.to_f64() - margin, actual.to_f64() + margin);
        let fits = nearest == self.to_f64() || Num::double(nearest).is_ok_and(|it| self.verdict(it) != Verdict::Wrong);
        if fits { Verdict::Consistent } else { Verdict::Wrong }
    }

    pub fn to_f64(&self) -> f64 {
        self.value.to_f64().value()
    }

    /// How many significant digits show where the true figure differs.
    pub fn telling_digits(&self) -> i32 {
        (self.digits + 2).clamp(4, DIGITS_OF_A_DOUBLE) as i32
    }
}
