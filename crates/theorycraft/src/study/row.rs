//! One build and its figures.

use crate::measure::format_of;
use crate::report::{Cell, Format, Report, Table, count};
use crate::{Goal, Method, Value};
use indexmap::IndexMap;
use serde::Serialize;
use std::borrow::Borrow;
use theorycraft_trials::{Basis, Dimension, Estimate, Scored, Study};

/// A build, and what it scores.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The value of each varied name.
    pub inputs: IndexMap<String, Value>,
    /// How its figures were obtained.
    pub method: Method,
    /// The goal's mean. A number has none if some runs never end.
    pub mean: Option<f64>,
    /// The standard error of the mean: 0 unless it is sampled.
    pub stderr: f64,
    /// The probability of the tail that was cut. It is too small to change any figure of the row.
    pub cut: f64,
    /// How many runs were sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<u64>,
    /// In a sweep, the result's other fields and the tallies.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub others: IndexMap<String, Mean>,
}

/// The mean of a field or a tally.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mean {
    /// A number has none if some runs never end.
    pub mean: Option<f64>,
    /// It is 0 unless the mean is sampled.
    pub stderr: f64,
}

impl Mean {
    fn of(figure: &Estimate) -> Mean {
        Mean { mean: Some(figure.mean).filter(|mean| !mean.is_nan()), stderr: figure.stderr }
    }
}

impl Row {
    /// The goal's mean, and then the others.
    pub(crate) fn means(&self) -> impl Iterator<Item = Mean> {
        [Mean { mean: self.mean, stderr: self.stderr }].into_iter().chain(self.others.values().copied())
    }

    /// Such as "dex = 148, weapon = Sword".
    pub(crate) fn label(&self) -> String {
        self.inputs.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<String>>().join(", ")
    }

    pub(crate) fn input_cells(&self) -> impl Iterator<Item = Cell> {
        self.inputs.values().map(|value| Cell::value(value, Format::Plain))
    }
}

/// The names and formats of a row's figures, the goal first, and the player's names for its inputs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Columns(pub Vec<(String, Format)>, pub Vec<String>);

impl Columns {
    pub fn new(names: &[String], study: &Study) -> Columns {
        let inputs = study.space.axes.iter().map(|axis| axis.name.words().into()).collect();
        Columns(names.iter().cloned().zip(study.measures.iter().map(format_of)).collect(), inputs)
    }

    pub fn row(&self, scored: &Scored, study: &Study) -> Row {
        self.row_of(&study.space.axes, &scored.build, scored.basis, scored.figures.iter().copied())
    }

    pub fn row_of(
        &self,
        axes: &[Dimension],
        build: &[u32],
        basis: Basis,
        mut figures: impl Iterator<Item = Estimate>,
    ) -> Row {
        let (method, cut, runs) = match basis {
            Basis::Exact => (Method::Exact, 0.0, None),
            Basis::Bounded { cut } => (Method::Bounded, cut, None),
            Basis::Sampled { runs } => (Method::Sampled, 0.0, Some(runs)),
        };
        let Mean { mean, stderr } = Mean::of(&figures.next().unwrap_or_default());
        let others = self.0[1..].iter().zip(figures).map(|((name, _), figure)| (name.clone(), Mean::of(&figure)));
        let inputs = axes.iter().zip(build).map(|(axis, &index)| (axis.name.to_string(), Value(axis.value(index))));
        Row { inputs: inputs.collect(), method, mean, stderr, cut, runs, others: others.collect() }
    }

    /// Such as "chance" or "mean turns".
    pub fn noun(&self, column: usize) -> String {
        Goal::max(&self.0[column].0).noun(self.0[column].1 == Format::Percent)
    }

    /// The goal's noun, to start a line.
    pub fn title(&self) -> String {
        let mut title: String = self.noun(0);
        title[..1].make_ascii_uppercase();
        title
    }

    pub fn cell(&self, row: &Row, column: usize) -> Cell {
        let (Some(Mean { mean: Some(mean), stderr }), format) = (row.means().nth(column), self.0[column].1) else {
            return Cell::text("may never end");
        };
        match row.runs {
            Some(runs) if format == Format::Percent => Cell::sampled_chance(mean, runs),
            runs => Cell::estimate(mean, runs.map(|_| stderr), format),
        }
    }

    /// A note for rows among which a sampled number never varied.
    pub fn never_varied(&self, rows: impl IntoIterator<Item: Borrow<Row>>) -> Option<String> {
        let is_constant =
            |(mean, (_, format)): (Mean, &(String, Format))| mean.stderr == 0.0 && *format != Format::Percent;
        let constant = rows.into_iter().filter(|row| row.borrow().means().zip(&self.0).any(is_constant));
        Some(Report::never_varied("A sampled figure without ±", constant.filter_map(|row| row.borrow().runs).min()?))
    }

    /// Each row's inputs and figures. There is at least one row.
    pub fn table(&self, rows: &[&Row]) -> Table {
        let mut table = Table::new(self.1.iter().cloned().chain((0..self.0.len()).map(|column| self.noun(column))));
        let cells =
            |row: &&Row| row.input_cells().chain((0..self.0.len()).map(|column| self.cell(row, column))).collect();
        table.rows = rows.iter().map(cells).collect();
        table
    }
}

impl Report {
    /// How some rows were obtained.
    pub(crate) fn method_of(rows: impl IntoIterator<Item: Borrow<Row>>, seed: u64) -> String {
        let (mut exact, mut runs, mut is_bounded) = (0, None, false);
        for row in rows {
            let row = row.borrow();
            (exact, runs) = (exact + u64::from(row.runs.is_none()), runs.or(row.runs));
            is_bounded |= row.method == Method::Bounded;
        }
        match runs {
            None if is_bounded => "bounded: exact but for a tail too small to show".into(),
            None => "exact".into(),
            Some(runs) if exact == 0 => Report::sampled_method(runs, seed),
            Some(runs) => {
                format!("exact in {}, and otherwise {}", count(exact, "row"), Report::sampled_method(runs, seed))
            }
        }
    }
}
