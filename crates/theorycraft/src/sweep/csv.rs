//! A sweep for a spreadsheet.

use super::{Rows, Sweep};
use crate::Row;
use crate::csv::{self, as_cell, as_number, as_text};
use std::io::{self, Write};

impl<R: Rows> Sweep<R> {
    /// One line for each row: its inputs, then `method`, `mean` and `stderr`, then two columns for each other figure.
    /// If a tail was cut in any row, the last column is `cut`.
    ///
    /// Text that a spreadsheet would take for a formula gets a `'` in front.
    pub fn to_csv(&self) -> String {
        csv::in_memory(|out| self.write_csv(out))
    }

    /// Writes what [`Sweep::to_csv`] gives, a line at a time.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let inputs = self.rows.each().take(1).flat_map(|row| row.into_owned().inputs.into_keys());
        let others = self.columns.0[1..].iter().flat_map(|(name, _)| [name.clone(), format!("{name}_stderr")]);
        let header = inputs.chain(["method", "mean", "stderr"].map(str::to_owned)).chain(others);
        let has_cut = self.rows.each().any(|row| row.cut > 0.0);
        let header: Vec<_> = header.chain(has_cut.then(|| "cut".into())).map(as_text).collect();
        let records = self.rows.each().map(|row| record(&row).chain(has_cut.then(|| as_number(row.cut))).collect());
        csv::write([header].into_iter().chain(records), out)
    }
}

fn record(row: &Row) -> impl Iterator<Item = String> {
    let figures = row.means().flat_map(|it| [it.mean.map(as_number).unwrap_or_default(), as_number(it.stderr)]);
    row.inputs.values().map(as_cell).chain([csv::method_name(row.method)]).chain(figures)
}
