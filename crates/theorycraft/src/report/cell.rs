//! A value with its text. Every number that a person reads is formatted here.

use super::Format;
use super::digits::{duration, fixed, significant, supported, telling, whole};
use crate::Value;
use serde::Serialize;
use theorycraft_ir::{self as ir, Num};

const DIGITS: i32 = 6;
const PERCENT_DIGITS: i32 = 4;
/// More nines than this allows are not worth reading.
const NEAREST_TO_CERTAIN: f64 = 1e-6;
/// Below this a double has lost its digits.
const NEAREST_TO_NEVER: f64 = 1e-302;

/// A value as it is shown, with the number behind it for charts and sorting.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// What to show, with its error if it has one.
    pub text: String,
    /// The number in full. For a percentage it is the share, so 1 for 100%.
    pub number: Option<f64>,
    /// The standard error of a sampled number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<f64>,
    /// It is shown as a percentage.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub percent: bool,
    /// How it should stand out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tone: Option<Tone>,
    /// Lines of explanation, to show under the text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub detail: Vec<String>,
    /// An explanation to show on request, where the medium allows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tooltip: Option<String>,
    /// What a request to `explain` calls this figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub figure: Option<String>,
}

/// Why a [`Cell`] stands out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tone {
    /// It is right, or the best.
    Good,
    /// It deserves a look.
    Notable,
    /// It is a failure.
    Bad,
}

impl Cell {
    pub(crate) fn text(text: impl Into<String>) -> Cell {
        Cell { text: text.into(), ..Cell::default() }
    }

    fn showing(text: String, number: f64, format: Format) -> Cell {
        Cell { number: Some(number), percent: format == Format::Percent, ..Cell::text(text) }
    }

    pub(crate) fn toned(self, tone: Tone) -> Cell {
        Cell { tone: Some(tone), ..self }
    }

    pub(crate) fn explained_as(self, figure: impl Into<String>) -> Cell {
        Cell { figure: Some(figure.into()).filter(|_| !self.text.is_empty()), ..self }
    }

    /// A figure that was worked out, not sampled.
    pub(crate) fn number(number: f64, format: Format) -> Cell {
        let text: String = match format {
            _ if number.is_nan() => return Cell::text("undefined"),
            Format::Percent => percentage(number),
            Format::Whole if number.is_finite() => fixed(number, 0),
            Format::Duration if number.is_finite() => duration(number),
            _ => significant(number, DIGITS),
        };
        Cell::showing(text, number, format)
    }

    /// A figure that is only known to lie in a range, which may lack either end. It has a number if its digits are sure.
    pub(crate) fn within(range: [f64; 2], format: Format) -> Cell {
        let [low, high] = range.map(|end| Cell::number(end, format));
        if low.text == high.text {
            return low;
        }
        Cell::text(match range.map(f64::is_finite) {
            [true, true] => format!("{} to {}", low.text, high.text),
            [true, false] => format!("at least {}", low.text),
            [false, true] => format!("at most {}", high.text),
            [false, false] => "not known".into(),
        })
    }

    /// Two bounds, with just enough digits to tell them apart.
    pub(crate) fn bounds(range: [f64; 2], format: Format) -> String {
        let (scale, unit) = if format == Format::Percent { (100.0, "%") } else { (1.0, "") };
        let texts = |digits: i32| range.map(|end| significant(end * scale, digits));
        let [low, high] = (DIGITS..17).map(texts).find(|[low, high]| low != high).unwrap_or_else(|| texts(17));
        format!("between {low}{unit} and {high}{unit}")
    }

    /// A mean, with no more digits than its standard error supports, if it has one.
    pub(crate) fn estimate(mean: f64, stderr: Option<f64>, format: Format) -> Cell {
        // An error this small is the rounding of a sum of equal values.
        let Some(error) = stderr.filter(|error| error.is_finite() && *error > mean.abs() * 1e-13) else {
            return Cell { error: stderr, ..Cell::number(mean, format) };
        };
        let (scale, unit) = if format == Format::Percent { (100.0, "%") } else { (1.0, "") };
        let decimals: i32 = match format {
            Format::Percent => supported(error * scale).max(telling(mean * scale)),
            Format::Whole => supported(error).min(0),
            Format::Plain => supported(error),
            Format::Duration => {
                let text = format!("{} ± {}", duration(mean), duration(error));
                return Cell { error: stderr, ..Cell::showing(text, mean, format) };
            }
        };
        let margin: String = fixed(error * scale, decimals.max(supported(error * scale)));
        let text: String = format!("{}{unit} ± {margin}{unit}", fixed(mean * scale, decimals));
        Cell { error: stderr, ..Cell::showing(text, mean, format) }
    }

    /// A standard deviation, to the digits that the error of the mean beside it supports.
    pub(crate) fn spread(stddev: f64, stderr: Option<f64>, format: Format) -> Cell {
        match stderr {
            Some(_) => Cell { error: None, ..Cell::estimate(stddev, stderr, format).without_margin() },
            None => Cell::brief(stddev, format),
        }
    }

    /// A figure of secondary interest, in few digits.
    pub(crate) fn brief(number: f64, format: Format) -> Cell {
        match format {
            Format::Plain if !number.is_nan() => Cell::showing(significant(number, PERCENT_DIGITS), number, format),
            _ => Cell::number(number, format),
        }
    }

    /// A number of the rules, to so many significant digits.
    pub(crate) fn to_digits(value: &Value, digits: i32, format: Format) -> Cell {
        let (cell, number) = (Cell::value(value, format), value.as_f64().unwrap_or_default());
        let about: &str = if value.as_fraction().is_none() { "≈" } else { "" };
        match (format, value.as_fraction()) {
            (Format::Percent, _) if !(0.99..=1.0).contains(&number) => {
                Cell { text: format!("{about}{}%", significant(number * 100.0, digits)), ..cell }
            }
            (Format::Percent | Format::Duration, _) | (_, Some((_, 1))) => cell,
            _ => Cell { text: format!("{about}{}", significant(number, digits)), ..cell },
        }
    }

    /// The probability of something that can happen. `rest` is that of everything else, which tells a certainty from what only rounds to one.
    pub(crate) fn chance(p: f64, rest: f64) -> Cell {
        match rest == 0.0 {
            true => Cell::number(1.0, Format::Percent),
            false => Cell {
                number: Some(p),
                ..Cell::number(p.clamp(f64::MIN_POSITIVE, 1.0 - f64::EPSILON), Format::Percent)
            },
        }
    }

    /// For a chance that may be as high as `most`: the range, if that would change a digit.
    pub(crate) fn or_up_to(self, most: f64) -> Cell {
        let Some(least) = self.number.filter(|least| most > *least) else { return self };
        let [low, high] = [least, most].map(|p| Cell::chance(p, 1.0).text);
        if low == high { self } else { Cell { text: format!("{} to {high}", self.text), ..self } }
    }

    /// A share of sampled runs. What was always or never seen gets its 95% bound, by the rule of three.
    pub(crate) fn sampled_chance(p: f64, runs: u64) -> Cell {
        let unseen: f64 = 0.5 / runs as f64;
        if p > unseen && p < 1.0 - unseen {
            return Cell::estimate(p, Some((p * (1.0 - p) / (runs as f64 - 1.0)).sqrt()), Format::Percent);
        }
        let bound: f64 = (300.0 / runs as f64).min(95.0);
        let unit: f64 = 10f64.powi(-supported(bound).max(0));
        let bound: f64 = (bound / unit - 1e-9).ceil() * unit;
        let (sign, percent) = if p > 0.5 { ('>', 100.0 - bound) } else { ('<', bound) };
        let text: String = format!("{sign} {}%", significant(percent, 12));
        Cell { error: Some(0.0), ..Cell::showing(text, p, Format::Percent) }
    }

    /// A value of the rules, with long decimals rounded.
    pub(crate) fn value(value: &Value, format: Format) -> Cell {
        match &value.0 {
            ir::Value::Number(number) => Cell::scalar(*number, format),
            ir::Value::List(items) => {
                let items: Vec<String> =
                    items.iter().map(|item| Cell::value(&Value(item.clone()), format).text).collect();
                Cell::text(format!("[{}]", items.join(", ")))
            }
            other => Cell::text(other.words()),
        }
    }

    pub(crate) fn scalar(number: Num, format: Format) -> Cell {
        let cell: Cell = Cell::number(number.to_f64(), format);
        match number.fraction() {
            // A certainty would have been the exact number 1.
            None if format == Format::Percent && cell.text == "100%" => Cell::chance(number.to_f64(), 1.0),
            None if matches!(format, Format::Plain | Format::Percent) && !cell.text.starts_with(['<', '>']) => {
                Cell { text: format!("≈{}", cell.text), ..cell }
            }
            Some((integer, 1)) if matches!(format, Format::Plain | Format::Whole) => {
                Cell { text: whole(integer), ..cell }
            }
            _ => cell,
        }
    }

    /// A value for a player's eye: a short decimal as it is, and a long one in few digits.
    pub(crate) fn short(value: &Value, format: Format) -> Cell {
        let is_short: bool = value.as_fraction().is_some_and(|(_, bottom)| 1000 % bottom == 0);
        match value.0 {
            ir::Value::Number(_) if format == Format::Plain && !is_short => {
                Cell::to_digits(value, PERCENT_DIGITS, format)
            }
            _ => Cell::value(value, format),
        }
    }

    /// A value of the rules with all its digits.
    pub(crate) fn in_full(value: &Value, format: Format) -> Cell {
        let (cell, full) = (Cell::value(value, format), value.to_string());
        match value.0 {
            ir::Value::Number(number) if format == Format::Plain && !number.is_int() => match full.contains('/') {
                true => cell.with_fraction(Some(&full)),
                false => Cell { text: full, ..cell },
            },
            _ => cell,
        }
    }

    /// Adds the exact fraction, where it says more than the text does.
    pub(crate) fn with_fraction(self, fraction: Option<&str>) -> Cell {
        match fraction.filter(|fraction| fraction.contains('/')) {
            Some(fraction) => Cell { text: format!("{} = {fraction}", self.text), ..self },
            None => self,
        }
    }

    /// A player has no use for the digits of a chance below one in a million.
    pub(crate) fn without_tiny_chance(self) -> Cell {
        match self.number {
            Some(p) if self.percent && self.error.is_none() && p > 0.0 && p < NEAREST_TO_CERTAIN => {
                Cell { text: format!("< {}", percentage(NEAREST_TO_CERTAIN)), ..self }
            }
            _ => self,
        }
    }

    /// The same digits, for places where the error would be clutter.
    pub(crate) fn without_margin(mut self) -> Cell {
        self.text.truncate(self.text.find(" ±").unwrap_or(self.text.len()));
        self
    }
}

fn percentage(share: f64) -> String {
    if share < 1.0 && 1.0 - share < NEAREST_TO_CERTAIN {
        return format!("> {}%", significant(100.0 * (1.0 - NEAREST_TO_CERTAIN), 9));
    }
    if share > 0.0 && share < NEAREST_TO_NEVER {
        return format!("< {}%", significant(100.0 * NEAREST_TO_NEVER, 1));
    }
    let percent: f64 = share * 100.0;
    let digits: i32 =
        if (99.0..101.0).contains(&percent) && (share - 1.0).abs() > 1e-12 { 3 + telling(percent) } else { 0 };
    format!("{}%", significant(percent, digits.clamp(PERCENT_DIGITS, 9)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sampled_figure_ends_where_its_error_begins() {
        for (mean, error, format, text) in [
            (10.49731, 0.0093, Format::Plain, "10.497 ± 0.009"),
            (10.49731, 0.0134, Format::Plain, "10.497 ± 0.013"),
            (1_234_567.8, 4_321.0, Format::Plain, "1,235,000 ± 4,000"),
            (-0.0004, 0.03, Format::Plain, "0.00 ± 0.03"),
            (0.56789, 0.005, Format::Percent, "56.8% ± 0.5%"),
            (0.9996, 0.004, Format::Percent, "99.96% ± 0.40%"),
            (41.7, 0.02, Format::Whole, "42 ± 0.02"),
        ] {
            assert_eq!(Cell::estimate(mean, Some(error), format).text, text);
        }
    }

    #[test]
    fn a_worked_out_figure_keeps_its_leading_digits() {
        for (number, format, text) in [
            (1_234_567.891, Format::Plain, "1,234,568"),
            (-2.0 / 3.0, Format::Plain, "-0.666667"),
            (1.5e-9, Format::Plain, "1.5e-9"),
            (f64::INFINITY, Format::Plain, "∞"),
            (-0.4, Format::Whole, "0"),
            (0.999_949, Format::Percent, "99.9949%"),
            (1.000_01, Format::Percent, "100.001%"),
            (0.000_001_2, Format::Percent, "0.00012%"),
            (0.81, Format::Duration, "0.81 s"),
            (16.32, Format::Duration, "16 s"),
            (59.7, Format::Duration, "1 min"),
            (250.0, Format::Duration, "4 min 10 s"),
            (3_599.8, Format::Duration, "1 h"),
            (12_010.0, Format::Duration, "3 h 20 min"),
            (4_500_000.0, Format::Duration, "1,250 h"),
            (-90.0, Format::Duration, "-1 min 30 s"),
        ] {
            assert_eq!(Cell::number(number, format).text, text);
        }
    }
}
