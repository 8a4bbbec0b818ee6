//! One layout of every answer, which the terminal, the workbench and notebooks each draw in their own way.
//!
//! All text in a report is plain text. It may come from a user's rules, so whoever draws it must escape it.

mod cell;
mod digits;
mod histogram;

pub use cell::{Cell, Tone};
pub use histogram::{Bar, Histogram};

pub(crate) use digits::whole;
pub(crate) use histogram::Stretch;
pub(crate) use theorycraft_compiler::Format;

use crate::Setting;
use serde::Serialize;

/// An answer laid out for a person, in the order of these fields.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The figure that was asked for.
    pub headline: Option<Figure>,
    /// How it was obtained, such as "exact".
    pub method: Option<String>,
    /// The body.
    pub blocks: Vec<Block>,
    /// Sentences that qualify the answer.
    pub notes: Vec<String>,
    /// The constants behind it that no source gives.
    pub assumptions: Vec<Setting>,
    /// A calculator's inputs, given or default.
    pub inputs: Vec<Figure>,
    /// The labels of the inputs that a short answer lists: those that matter most, and those that were given.
    pub main_inputs: Vec<String>,
}

/// One part of a report.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Block {
    /// Its heading.
    pub title: Option<String>,
    /// In JSON, the fields `kind` and `content`.
    #[serde(flatten)]
    pub content: Content,
}

/// What a [`Block`] shows.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", content = "content", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Content {
    /// A paragraph.
    Text(String),
    /// Labelled values, one a line.
    Figures(Vec<Figure>),
    /// Labelled values, with a bar in proportion to each.
    Bars(Vec<Figure>),
    /// The distribution of a number.
    Histogram(Histogram),
    /// Rows and columns.
    Table(Table),
    /// A table drawn as lines: the first column is the x axis, and each other column a line.
    Curve(Table),
    /// A table whose cells are shaded by their numbers. The first column labels the rows.
    HeatMap(Table),
    /// A table of options, in which equal cells have the same colour. The first column labels the rows.
    Grid(Table),
    /// The steps by which a figure is worked out.
    Working(Vec<WorkingLine>),
    /// Text to be shown exactly as it is, for copying.
    Code(String),
    /// What happened in one run.
    Log(Vec<LogLine>),
    /// A whole answer inside another, as a calculator shows them.
    Section(Box<Report>),
}

/// A labelled value.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Figure {
    /// What it is.
    pub label: String,
    /// Its value.
    #[serde(flatten)]
    pub cell: Cell,
}

/// Rows of cells under headings.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// The headings.
    pub columns: Vec<String>,
    /// Each has a cell for every column.
    pub rows: Vec<Vec<Cell>>,
}

/// One step of a working, with those that it rests on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WorkingLine {
    /// What the step is about, such as a name or a condition.
    pub name: String,
    /// What follows the name: its formula, then the same with the values put in.
    pub formulas: Vec<String>,
    /// What it comes to.
    pub value: Option<String>,
    /// Where it comes from, if that is not a formula: "input", "table", "setting" or "assumed".
    pub source: Option<&'static str>,
    /// Its `##` text.
    pub doc: String,
    /// Its file and line.
    pub place: Option<String>,
    /// The steps under it.
    pub steps: Vec<WorkingLine>,
}

/// One line of a run's log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LogLine {
    /// Where it comes from.
    pub kind: LogKind,
    /// The line.
    pub text: String,
    /// For a roll or a choice, its file and line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// It is a `say` line that starts with "You" or "Your", or an indented one under such a line.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub yours: bool,
    /// For a choice in a fight played by hand, its index in the turn's steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
}

/// The kinds of [`LogLine`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LogKind {
    /// A `say` in the rules.
    Say,
    /// A roll and its outcome.
    Roll,
    /// The option taken at a `choose`.
    Choice,
}

impl Report {
    /// A sample shows no error for a number that never varied, so it could pass for a certainty.
    pub(crate) fn never_varied(what: &str, runs: u64) -> String {
        let rarest = whole((runs / 3).max(1));
        format!(
            "{what} was the same in all {}, so no error is shown. Something rarer than about 1 in {rarest} may have \
             been missed, and could change the mean; an exact answer would count it.",
            count(runs, "run")
        )
    }

    pub(crate) fn sampled_method(runs: u64, seed: u64) -> String {
        format!("sampled: {}, seed {seed}, ± one standard error", count(runs, "run"))
    }
}

impl Block {
    pub(crate) fn new(content: Content) -> Block {
        Block { title: None, content }
    }

    pub(crate) fn titled(title: impl Into<String>, content: Content) -> Block {
        Block { title: Some(title.into()), content }
    }
}

impl Figure {
    pub(crate) fn new(label: impl Into<String>, cell: Cell) -> Figure {
        Figure { label: label.into(), cell }
    }
}

impl Table {
    pub(crate) fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Table {
        Table { columns: columns.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    pub(crate) fn without_empty_columns(mut self) -> Table {
        for column in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[column].text.is_empty()) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }
}

/// Such as "1 run" or "20,000 runs".
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", whole(number), if number == 1 { "" } else { "s" })
}
