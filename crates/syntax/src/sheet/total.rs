//! The row of sums that a spreadsheet often ends in.

use super::{Row, Sheet};
use crate::{Diagnostic, Severity, loose_name};

const LABELS: [&str; 6] = ["total", "totals", "grandtotal", "subtotal", "sum", "summe"];

impl Sheet {
    /// Leaves out a last row that is labelled as a total and adds up, since `Total` alone may be a row's name.
    pub(super) fn drop_total(&mut self) {
        let [above @ .., last] = &self.rows[..] else { return };
        let is_label = |cell: &String| LABELS.contains(&loose_name(cell).trim_end_matches(':'));
        let value = |column: usize, row: &Row| -> Option<f64> {
            self.whole_number(column, &row.cells[column]).ok()?.trim_end_matches('%').parse().ok()
        };
        let adds_up = |column: usize| -> bool {
            let sum: f64 = above.iter().filter_map(|row| value(column, row)).sum();
            value(column, last).is_some_and(|total| (total - sum).abs() < 1e-9 * sum.abs())
        };
        if above.len() > 1 && last.cells.iter().any(is_label) && (0..last.cells.len()).any(adds_up) {
            let warning = Diagnostic::new(Severity::Warning, format!("line {}: the total is ignored", last.line));
            self.warnings.push(warning.hint("remove that row, or rename it if it is one of the table's own"));
            self.rows.pop();
        }
    }
}
