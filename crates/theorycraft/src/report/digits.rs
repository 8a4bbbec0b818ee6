//! How many digits a number gets.

use thousands::Separable;

/// Outside these powers of ten, a number is written with an exponent.
const PLAIN_POWERS: std::ops::Range<i32> = -6..18;

/// An integer, with its thousands marked.
pub(crate) fn whole(number: impl std::fmt::Display) -> String {
    number.separate_with_commas()
}

/// The power of ten of the first digit.
fn magnitude(number: f64) -> i32 {
    if number == 0.0 { 0 } else { libm::log10(number.abs()).floor() as i32 }
}

/// Rounded to `decimals` places, which may be negative.
pub(super) fn fixed(number: f64, decimals: i32) -> String {
    let unit: f64 = 10f64.powi(-decimals.min(0));
    let rounded: f64 = if decimals <= 0 { (number / unit).round() * unit } else { number };
    let text: String = format!("{rounded:.*}", decimals.max(0) as usize);
    let is_zero: bool = text.bytes().all(|byte| matches!(byte, b'-' | b'0' | b'.'));
    whole(if is_zero { text.trim_start_matches('-') } else { &text })
}

fn without_trailing_zeros(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

/// At most `digits` significant digits, but all those before the point.
pub(super) fn significant(number: f64, digits: i32) -> String {
    if number.is_infinite() {
        return if number > 0.0 { "∞" } else { "-∞" }.into();
    }
    if PLAIN_POWERS.contains(&magnitude(number)) {
        return without_trailing_zeros(&fixed(number, (digits - 1 - magnitude(number)).max(0))).to_owned();
    }
    let text: String = format!("{number:.*e}", digits as usize - 1);
    text.split_once('e').map_or(text.clone(), |(front, power)| format!("{}e{power}", without_trailing_zeros(front)))
}

/// The decimal places that a standard error supports: to its first digit, or its second after a 1.
pub(super) fn supported(error: f64) -> i32 {
    -magnitude(error / 2.0)
}

/// The decimal places at which a percentage does not round to 0 or 100, unless it is that.
pub(super) fn telling(percent: f64) -> i32 {
    let gap: f64 = percent.abs().min((100.0 - percent).abs());
    if gap == 0.0 || gap > 0.5 { 0 } else { -magnitude(gap) }
}

/// A number of seconds in at most two units. Time spent playing is counted in hours, however many there are.
pub(super) fn duration(seconds: f64) -> String {
    let two_units = |count: f64, large: &str, small: &str| match (count.round() as u64 / 60, count.round() as u64 % 60)
    {
        (first, 0) => format!("{first} {large}"),
        (first, second) => format!("{first} {large} {second} {small}"),
    };
    match seconds {
        ..0.0 => format!("-{}", duration(-seconds)),
        ..59.5 => format!("{} s", significant(seconds, 2)),
        ..3_599.5 => two_units(seconds, "min", "s"),
        ..360_000.0 => two_units(seconds / 60.0, "h", "min"),
        _ => format!("{} h", fixed(seconds / 3_600.0, 0)),
    }
}
