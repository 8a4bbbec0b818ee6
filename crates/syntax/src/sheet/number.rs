//! Reads numbers as they are written in different countries.

use crate::pasted::{half_width, is_minus};
use crate::token::is_digits;

const MAX_EXPONENT: i32 = 400;

/// The decimal mark. The other of the two may separate thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

/// What some cells show of the decimal mark.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub point: bool,
    pub comma: bool,
    pub has_words: bool,
}

impl Evidence {
    pub fn of(cell: &str) -> Evidence {
        if is_digits(cell) {
            return Evidence::default();
        }
        let (point, comma): (bool, bool) = (read(cell, Mark::Point).is_some(), read(cell, Mark::Comma).is_some());
        Evidence { point: point && !comma, comma: comma && !point, has_words: !point && !comma }
    }

    pub fn and(self, other: Evidence) -> Evidence {
        Evidence {
            point: self.point || other.point,
            comma: self.comma || other.comma,
            has_words: self.has_words || other.has_words,
        }
    }

    pub fn mark(self) -> Option<Mark> {
        (self.point != self.comma).then_some(if self.point { Mark::Point } else { Mark::Comma })
    }
}

/// Returns the number in plain form. `mark` decides only where the text can be read both ways.
pub fn plain(text: &str, mark: Option<Mark>) -> Result<String, String> {
    // Most cells are like this, and a game may have tens of thousands.
    if is_digits(text) && !text.starts_with('0') {
        return Ok(text.into());
    }
    match (read(text, Mark::Point), read(text, Mark::Comma), mark) {
        (None, None, _) => Err(not_a_number(text)),
        (Some(only), None, _) | (None, Some(only), _) => Ok(only),
        (Some(point), Some(comma), None) if point != comma => {
            let (whole, decimal) = if text.contains(',') { (point, comma) } else { (comma, point) };
            let (digits, percent) = decimal.split_at(decimal.find('%').unwrap_or(decimal.len()));
            let short = digits.trim_end_matches('0').trim_end_matches('.');
            let clear = if short == digits { format!("{digits}0") } else { short.into() };
            Err(format!(
                "`{text}` is ambiguous, as its mark may be a thousands separator or a decimal mark: \
                 write `{whole}` or `{clear}{percent}`"
            ))
        }
        (Some(point), Some(comma), mark) => Ok(if mark == Some(Mark::Comma) { comma } else { point }),
    }
}

/// Reads a value that stands alone, so that no other shows which mark is the decimal one.
pub fn typed(text: &str, is_whole: bool) -> Result<String, String> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let is_long = whole.chars().filter(char::is_ascii_digit).count() > 1 && is_digits(fraction);
    let mark = match text.contains(',') {
        true => (is_whole || is_long).then_some(Mark::Point),
        false if is_whole => Some(Mark::Comma),
        false => (!is_long || !fraction.ends_with("00")).then_some(Mark::Point),
    };
    match plain(text, mark) {
        Err(_) if is_whole && !text.is_empty() => Err(format!("{} is not a whole number, such as `25`", quoted(text))),
        read => read,
    }
}

fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    format!("`{}{}`", &text[..text.floor_char_boundary(LONGEST)], if text.len() > LONGEST { "…" } else { "" })
}

fn not_a_number(text: &str) -> String {
    let is_date = |mark: char| text.split(mark).filter(|part| is_digits(part)).count() == 3;
    let fix: &str = match text {
        "" => return "a number is missing".into(),
        _ if !text.contains(char::is_numeric) => "write one, or leave it empty to take the default",
        _ if text.starts_with('=') => "save the formula's result, and not the formula",
        _ if text.starts_with('(') || text.ends_with(is_minus) => "write a negative number like `-5`",
        _ if ['/', '-', '.'].into_iter().any(is_date) => "it looks like a date; format the column as text",
        _ => "write it like `1200`, `-0.5`, `60%` or `2/3`, without a unit",
    };
    format!("{} is not a number: {fix}", quoted(text))
}

fn read(text: &str, mark: Mark) -> Option<String> {
    let text: String = text.chars().map(half_width).collect();
    let (sign, text): (&str, &str) = match text.strip_prefix(is_minus) {
        Some(rest) => ("-", rest.trim_start()),
        None => ("", text.strip_prefix('+').unwrap_or(&text)),
    };
    if let Some((top, bottom)) = text.split_once('/') {
        let (top, bottom): (&str, &str) = (top.trim_end(), bottom.trim_start());
        return (is_digits(top) && is_digits(bottom)).then(|| format!("{sign}{top}/{bottom}"));
    }
    let (text, percent) = text.strip_suffix('%').map_or((text, ""), |rest| (rest.trim_end(), "%"));
    let (digits, exponent) = text.split_once(['e', 'E']).map_or((text, None), |(a, b)| (a, Some(b)));
    let (decimal, other) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = match digits.split_once(decimal) {
        Some((whole, fraction)) if is_digits(fraction) => (if whole.is_empty() { "0" } else { whole }, fraction),
        Some(_) => return None,
        None => (digits, ""),
    };
    let whole: String =
        if exponent.is_some() { is_digits(whole).then(|| whole.into())? } else { ungrouped(whole, other)? };
    let exponent: i32 = exponent.map_or(Some(0), |exponent| exponent.replace(is_minus, "-").parse().ok())?;
    (-MAX_EXPONENT..=MAX_EXPONENT)
        .contains(&exponent)
        .then(|| [sign, &shifted(&whole, fraction, exponent), percent].concat())
}

/// Returns the digits of `1,200,000`, `1 200 000` or `12,00,000`, if its groups are in order.
fn ungrouped(whole: &str, separator: char) -> Option<String> {
    let Some(used) = whole.chars().find(|c| !c.is_ascii_digit()) else { return is_digits(whole).then(|| whole.into()) };
    let groups: Vec<_> = whole.split(used).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    let has_groups_of = |size: usize| first.len() <= size && middle.iter().all(|group| group.len() == size);
    let is_in_order = (has_groups_of(3) || (used == ',' && has_groups_of(2))) && last.len() == 3;
    let is_separator = used == separator || [' ', '\'', '’', '_'].contains(&used);
    (is_separator && is_in_order && !first.starts_with('0') && groups.iter().all(|group| is_digits(group)))
        .then(|| groups.concat())
}

/// `whole.fraction` times ten to the `exponent`, written out.
fn shifted(whole: &str, fraction: &str, exponent: i32) -> String {
    let (left, right): (usize, usize) = ((-exponent).max(0) as usize, exponent.max(0) as usize);
    let digits = [&"0".repeat(left), whole, fraction, &"0".repeat(right.saturating_sub(fraction.len()))].concat();
    let (whole, fraction) = digits.split_at(whole.len() + right);
    let whole = whole.trim_start_matches('0');
    [if whole.is_empty() { "0" } else { whole }, if fraction.is_empty() { "" } else { "." }, fraction].concat()
}
