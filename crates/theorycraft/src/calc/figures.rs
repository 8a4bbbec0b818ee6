//! A calculation's figures one by one, each with its key.

use super::json::keys;
use super::layout::figures;
use super::{Calculation, Finding, Sheet, Shown, plain};
use crate::Value;
use crate::report::{Cell, Figure};
use indexmap::IndexSet;
use theorycraft_ir as ir;

pub(crate) struct Listed {
    /// The path to its `show` or its cell under `figures` in JSON, such as `by_level.3.damage`.
    pub key: String,
    /// The same figure has this in another version of the rules, wherever its row has moved.
    pub identity: [String; 3],
    pub label: String,
    pub cell: Cell,
    /// That of the calculator's cell.
    pub ordinal: usize,
    /// Reports leave it out, or it only names its row.
    pub is_aside: bool,
}

impl Calculation {
    pub(super) fn keys(&self) -> IndexSet<String> {
        keys(self.parts.iter().map(|part| &part.heading.key))
    }

    /// A `show` of a struct or of a search has several figures with one key.
    pub(crate) fn listed(&self) -> Vec<Listed> {
        let of_part = |(shown, key): (&Shown, String)| match &shown.finding {
            Finding::Sheet(sheet) => sheet.listed(shown, &key),
            _ => Vec::from_iter(shown.figures().into_iter().map(|Figure { label, cell }| Listed {
                key: key.clone(),
                label: if label.is_empty() { shown.label.clone() } else { format!("{}: {label}", shown.label) },
                identity: [key.clone(), String::new(), label],
                cell,
                ordinal: shown.ordinal.unwrap_or_default(),
                is_aside: shown.heading.label.is_none(),
            })),
        };
        self.parts.iter().zip(self.keys()).flat_map(of_part).collect()
    }
}

impl Shown {
    fn figures(&self) -> Vec<Figure> {
        let only = |cell: Cell| vec![Figure::new("", cell)];
        match &self.finding {
            Finding::Value(Value(ir::Value::Record(fields))) => figures("", fields, self.format),
            Finding::Value(value) => only(plain(value, self.format)),
            Finding::Mean(cell) => only(cell.clone()),
            Finding::Distribution(answer) if answer.fields.is_empty() => {
                only(answer.mean_cell(&answer.result, self.format).unwrap_or_default())
            }
            Finding::Distribution(answer) => {
                let mean = |(label, summary)| Some(Figure::new(label, answer.mean_cell(summary, self.format)?));
                answer.quantities().filter_map(mean).collect()
            }
            Finding::Solution(answer) => only(answer.value_cell(answer.format_or(self.format))),
            Finding::Optimum(answer) => answer.figures(),
            Finding::Weights(answer) => answer.figures(),
            Finding::Sheet(_) => Vec::new(),
        }
    }
}

impl Sheet {
    pub(super) fn column_keys(&self) -> IndexSet<String> {
        keys(self.headings.iter().map(|heading| &heading.key))
    }

    /// A name for each row, from the fewest first columns that tell the rows apart, and those columns.
    fn row_names(&self) -> (Vec<String>, Vec<usize>) {
        const MOST_COLUMNS: usize = 3;
        let shown: Vec<_> = (0..self.headings.len()).filter(|&at| self.headings[at].label.is_some()).collect();
        let words = |at: usize, cell: &Cell| match cell.number {
            Some(_) => format!("{} {}", self.headings[at].text(), cell.text),
            None => cell.text.clone(),
        };
        let names = |columns: &[usize]| -> IndexSet<String> {
            self.rows
                .iter()
                .map(|row| Vec::from_iter(columns.iter().map(|&at| words(at, &row[at].cell))).join(", "))
                .collect()
        };
        let mut candidates =
            (1..shown.len().min(MOST_COLUMNS + 1)).map(|count| (names(&shown[..count]), &shown[..count]));
        match candidates.find(|(names, _)| names.len() == self.rows.len()) {
            Some((names, columns)) => (names.into_iter().collect(), columns.into()),
            None => ((1..=self.rows.len()).map(|row| format!("row {row}")).collect(), Vec::new()),
        }
    }

    fn listed(&self, shown: &Shown, key: &str) -> Vec<Listed> {
        let (columns, (names, naming), mut all) = (self.column_keys(), self.row_names(), Vec::new());
        for ((index, row), name) in self.rows.iter().enumerate().zip(names) {
            for (at, ((entry, heading), column)) in row.iter().zip(&self.headings).zip(&columns).enumerate() {
                all.extend(entry.ordinal.map(|ordinal| Listed {
                    key: format!("{key}.{index}.{column}"),
                    identity: [key.into(), name.clone(), column.clone()],
                    label: format!("{}: {name}: {}", shown.label, heading.text()),
                    cell: entry.cell.clone().without_tiny_chance(),
                    ordinal,
                    is_aside: naming.contains(&at) || heading.label.is_none() || shown.heading.label.is_none(),
                }));
            }
        }
        all
    }
}
