//! A sweep for a spreadsheet.

use super::Sweep;
use crate::{Method, Row, Value};
use theorycraft_ir as ir;

impl Sweep {
    /// One line for each row: its inputs, then `method`, `mean` and `stderr`, then two columns for each other figure.
    ///
    /// Text that a spreadsheet would take for a formula gets a `'` in front.
    pub fn to_csv(&self) -> String {
        let inputs = self.rows.iter().take(1).flat_map(|row| row.inputs.keys().cloned());
        let others = self.columns.0[1..].iter().flat_map(|(name, _)| [name.clone(), format!("{name}_stderr")]);
        let header = inputs.chain(["method", "mean", "stderr"].map(str::to_owned)).chain(others);
        let header: Vec<String> = header.map(as_text).collect();
        let mut out = csv::Writer::from_writer(Vec::new());
        for record in [header].into_iter().chain(self.rows.iter().map(record)) {
            out.write_record(record).expect("rows are as long as the header");
        }
        String::from_utf8_lossy(&out.into_inner().expect("writing to memory cannot fail")).into_owned()
    }
}

fn record(row: &Row) -> Vec<String> {
    let method: &str = match row.method {
        Method::Exact => "exact",
        Method::Bounded => "bounded",
        Method::Sampled => "sampled",
    };
    let figures = row.means().flat_map(|it| [it.mean.map(as_number).unwrap_or_default(), as_number(it.stderr)]);
    row.inputs.values().map(as_cell).chain([method.to_owned()]).chain(figures).collect()
}

fn as_cell(value: &Value) -> String {
    match &value.0 {
        ir::Value::Number(number) if number.is_int() => number.to_string(),
        ir::Value::Number(number) => as_number(number.to_f64()),
        other => as_text(other.to_string()),
    }
}

fn as_number(number: f64) -> String {
    if number.is_finite() {
        format!("{number:?}").trim_end_matches(".0").to_owned()
    } else {
        as_text(number.to_string())
    }
}

fn as_text(text: String) -> String {
    let is_formula: bool = text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text }
}
