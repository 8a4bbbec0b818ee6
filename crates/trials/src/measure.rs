//! What `--max` and `--min` can name: the result, a field of it, or a tally.

use std::ops::Range;
use theorycraft_exact::Measure;
use theorycraft_ir::{Diagnostic, Num, Program, Severity, Shape};
use theorycraft_syntax::did_you_mean;

/// The result's numbers and flags, and then each tally as a whole.
pub fn measures(program: &Program) -> Vec<(String, Measure)> {
    let field = |(index, (path, shape)): (usize, (String, Shape))| -> Option<(String, Measure)> {
        let measure: Measure =
            if matches!(shape, Shape::Bool) { Measure::Chance(index) } else { Measure::Number(index) };
        let name: String = if path.is_empty() { "result".to_owned() } else { path };
        // An absent optional is stored as 0, which is not a value to average.
        (shape.is_numeric() && !name.contains('?')).then_some((name, measure))
    };
    let root: &str = if matches!(program.result, Shape::Struct(_)) { "" } else { "result" };
    let mut all: Vec<(String, Measure)> =
        program.result.leaves(root).into_iter().enumerate().filter_map(field).collect();
    let mut cells: Range<usize> = 0..0;
    for tally in program.tallies.chunk_by(|a, b| a.name == b.name) {
        cells = cells.end..cells.end + tally.len();
        if all.iter().all(|(name, _)| *name != tally[0].name) {
            all.push((tally[0].name.clone(), Measure::Tally(cells.clone())));
        }
    }
    all
}

/// Finds `result`, `field`, `result.field`, `tally` or `tally[key]`.
pub fn measure(program: &Program, name: &str) -> Result<Measure, Diagnostic> {
    let whole: Vec<(String, Measure)> = measures(program);
    let keyed = program.tallies.iter().enumerate().filter_map(|(index, cell)| {
        Some((format!("{}[{}]", cell.name, cell.key.as_ref()?), Measure::Tally(index..index + 1)))
    });
    let wanted: String = name.trim().trim_start_matches("result.").replace('"', "");
    if let Some((_, found)) = whole.iter().cloned().chain(keyed).find(|(known, _)| known.replace('"', "") == wanted) {
        return Ok(found);
    }
    let names: Vec<&str> = whole.iter().map(|(name, _)| name.as_str()).collect();
    let message: String = match name {
        "result" => "the result is not a number or a Bool, so it has no mean".to_owned(),
        _ => format!("`{name}` is not a number in the result, nor a tally"),
    };
    let choices = || -> String {
        match names.is_empty() {
            true => "end the expression with a number or a condition, or add a `tally`".to_owned(),
            false => format!("give --max or --min one of `{}`", names[..names.len().min(12)].join("`, `")),
        }
    };
    let near: Option<String> = did_you_mean(name, names.iter().copied()).filter(|_| name != "result");
    Err(Diagnostic::new(Severity::Error, message).hint(near.unwrap_or_else(choices)))
}

/// One run's value.
#[inline]
pub(crate) fn read(measure: &Measure, result: &[Num], tallies: &[f64]) -> f64 {
    match measure {
        Measure::Chance(scalar) | Measure::Number(scalar) => result[*scalar].to_f64(),
        Measure::Tally(cells) => tallies[cells.clone()].iter().sum(),
    }
}
