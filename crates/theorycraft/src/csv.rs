//! Rows for a spreadsheet. Text that it would take for a formula gets a `'` in front.

use crate::{Method, Value};
use std::io::{self, Write};
use theorycraft_ir as ir;

/// The records are all of one length.
pub(crate) fn write(records: impl Iterator<Item = Vec<String>> + Clone, out: &mut dyn Write) -> io::Result<()> {
    // Some spreadsheets split lines at these signs, and would take what follows one for a cell of its own.
    let splits = records.clone().flatten().any(|cell| cell.contains([';', '\t', '|']));
    let quotes = if splits { ::csv::QuoteStyle::NonNumeric } else { ::csv::QuoteStyle::Necessary };
    let mut out = ::csv::WriterBuilder::new().quote_style(quotes).from_writer(out);
    records.into_iter().try_for_each(|record| out.write_record(record))?;
    out.flush()
}

pub(crate) fn in_memory(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&bytes).into_owned()
}

pub(crate) fn method_name(method: Method) -> String {
    format!("{method:?}").to_lowercase()
}

pub(crate) fn as_cell(value: &Value) -> String {
    match &value.0 {
        ir::Value::Number(number) if number.is_int() => number.to_string(),
        ir::Value::Number(number) => as_number(number.to_f64()),
        other => as_text(other.to_string()),
    }
}

pub(crate) fn as_number(number: f64) -> String {
    if number.is_finite() {
        format!("{number:?}").trim_end_matches(".0").to_owned()
    } else {
        as_text(number.to_string())
    }
}

/// A spreadsheet that splits lines at semicolons does not see the quotes around a cell in the middle of one. So each
/// part that could then start a cell is marked as text too.
pub(crate) fn as_text(text: String) -> String {
    let marked = |part: &str| {
        let is_formula = part.trim_start().trim_start_matches('"').starts_with(['=', '+', '-', '@']);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    let start = if text.starts_with(['\t', '\r', '\n']) { "'" } else { "" };
    start.to_owned() + &text.split_inclusive([';', '\t', '|', '\r', '\n']).map(marked).collect::<String>()
}
