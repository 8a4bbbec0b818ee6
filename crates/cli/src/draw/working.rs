//! A working as an indented tree.

use super::{BOLD, DIM, NO_BREAK, indented, inert, paint};
use theorycraft::report::WorkingLine;

pub fn lines(all: &[WorkingLine], depth: usize) -> String {
    let indent = "  ".repeat(depth);
    let line = |line: &WorkingLine| {
        let value = line.value.iter().map(|value| paint(BOLD, value));
        let equation: Vec<_> =
            [&line.name].into_iter().chain(&line.formulas).map(|it| inert(it)).chain(value).collect();
        let origin: Vec<_> = line.source.into_iter().chain(line.place.as_deref()).collect();
        let origin = if origin.is_empty() {
            String::new()
        } else {
            paint(DIM, &format!("  ({})", origin.join(&format!(",{NO_BREAK}"))))
        };
        let doc = (!line.doc.is_empty())
            .then(|| indented(&paint(DIM, &line.doc), &format!("{indent}  # "), &format!("{indent}  # ")));
        indented(&(equation.join(" = ") + &origin), &indent, &format!("{indent}      "))
            + &doc.unwrap_or_default()
            + &lines(&line.steps, depth + 1)
    };
    all.iter().map(line).collect()
}
