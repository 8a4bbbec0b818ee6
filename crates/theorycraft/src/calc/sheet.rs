//! A calculator's table or curve.

use super::Finding;
use crate::report::{Cell, Format};
use crate::{Distribution, Goal, Value};
use indexmap::IndexSet;
use serde_json::{Value as Json, json};
use theorycraft_compiler::{self as compiler, Content, Heading, Job};
use theorycraft_ir::Diagnostic;

/// Rows under headings. A rolled cell holds its mean.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sheet {
    /// The headings, in order of first appearance.
    pub columns: Vec<String>,
    /// The first column is an x axis, and the others are lines.
    pub curve: bool,
    /// How many rows a `top` left out.
    pub left_out: usize,
    /// These include the columns that only JSON has.
    pub(super) headings: Vec<Heading>,
    pub(super) rows: Vec<Vec<Entry>>,
    /// The fewest runs behind a sampled cell.
    pub(super) runs: Option<u64>,
}

/// A cell, as a person and as a program read it.
#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    pub cell: Cell,
    pub json: Json,
    /// It is a sampled number that never varied.
    pub is_constant_in_sample: bool,
    /// That of its cell, unless the row lacks this column.
    pub ordinal: Option<usize>,
}

impl Sheet {
    pub(super) fn new(
        rows: &[Vec<compiler::Cell>],
        findings: &mut impl Iterator<Item = Finding>,
        curve: bool,
    ) -> Result<Sheet, Diagnostic> {
        let columns: IndexSet<_> = rows.iter().flatten().map(|cell| &cell.heading).collect();
        let labels = columns.iter().filter_map(|heading| heading.label.clone()).collect();
        let headings = columns.iter().copied().cloned().collect();
        let mut sheet = Sheet { columns: labels, headings, curve, left_out: 0, rows: Vec::new(), runs: None };
        for cells in rows {
            let mut row: Vec<Entry> = vec![Entry::default(); columns.len()];
            for (cell, finding) in cells.iter().zip(&mut *findings) {
                if let (Finding::Distribution(answer), Some(_)) = (&finding, &cell.heading.label) {
                    sheet.runs = sheet.runs.into_iter().chain(answer.runs).min();
                }
                let entry = Entry { ordinal: Some(cell.ordinal), ..Entry::new(cell, &finding)? };
                row[columns.get_index_of(&cell.heading).unwrap_or_default()] = entry;
            }
            sheet.rows.push(row);
        }
        Ok(sheet)
    }

    /// Rows without a number in the ranking column come last. Ties keep their order.
    pub(super) fn ranked(mut self, rank: Option<&compiler::Goal>, top: Option<usize>) -> Sheet {
        if let Some((goal, column)) =
            rank.and_then(|goal| Some((goal, self.headings.iter().position(|it| it.is_called(&goal.name))?)))
        {
            let sign: f64 = if goal.maximise { -1.0 } else { 1.0 };
            let place =
                |row: &[Entry]| -> f64 { row[column].cell.number.map_or(f64::INFINITY, |number| sign * number) };
            self.rows.sort_by(|a, b| place(a).total_cmp(&place(b)));
        }
        self.left_out = self.rows.drain(top.unwrap_or(usize::MAX).min(self.rows.len())..).count();
        self
    }

    /// Each row's cells, one for each column.
    pub fn rows(&self) -> Vec<Vec<Cell>> {
        self.shown_rows().map(|row| row.map(|entry| entry.cell.clone().without_tiny_chance()).collect()).collect()
    }

    pub(super) fn shown_rows(&self) -> impl Iterator<Item = impl Iterator<Item = &Entry>> {
        self.rows.iter().map(|row| row.iter().zip(&self.headings).filter(|it| it.1.label.is_some()).map(|it| it.0))
    }
}

impl Entry {
    fn new(cell: &compiler::Cell, finding: &Finding) -> Result<Entry, Diagnostic> {
        let shown: Cell = match (finding, &cell.content) {
            (Finding::Value(value), _) if !value.is_none() => {
                return Ok(Entry { cell: plain(value, cell.format), json: json!(value), ..Entry::default() });
            }
            (Finding::Distribution(answer), Content::Job(job)) => mean(answer, job, cell.format)?,
            (Finding::Mean(mean), _) => mean.clone(),
            (Finding::Solution(answer), _) => answer.value_cell(answer.format_or(cell.format)),
            _ => Cell::default(),
        };
        let is_constant_in_sample = shown.error == Some(0.0) && !shown.text.starts_with(['<', '>']);
        Ok(Entry { json: json!(shown.number), cell: shown, is_constant_in_sample, ordinal: None })
    }
}

/// A plain value as players read it.
pub(crate) fn plain(value: &Value, format: Format) -> Cell {
    match value.as_bool() {
        Some(_) => Cell::text(super::form::typed(&value.0)),
        None => Cell::short(value, format).without_tiny_chance(),
    }
}

/// The mean of what the job's goal names.
fn mean(answer: &Distribution, job: &Job, format: Format) -> Result<Cell, Diagnostic> {
    let goal: Goal = Goal::from_rules(job.goal.as_ref());
    let summary = answer.fields.get(&goal.name).or((goal.name == "result").then_some(&answer.result));
    if let Some(optional) = summary.filter(|summary| summary.none.is_some()) {
        return Ok(answer.mean_cell(optional, format).unwrap_or_default());
    }
    goal.objective(&job.program).map_err(|found| {
        let hint: &str = "a rolled cell shows a mean: give it a number or a Bool, or name a field or tally with `max:`";
        Diagnostic { hints: vec![hint.into()], ..found.at(job.span) }
    })?;
    Ok(match summary {
        Some(summary) => answer.mean_cell(summary, format).unwrap_or_else(|| Cell::text("may never end")),
        None => answer.tallies.total_cell(&goal.name, format),
    })
}
