//! Calculators: a few inputs in, and figures, distributions and tables out.

mod draft;
mod estimates;
mod figures;
mod form;
mod jobs;
mod json;
mod layout;
mod sheet;

pub use form::{Calculator, Input, InputKind};
pub use sheet::Sheet;

pub(crate) use draft::Draft;
pub(crate) use estimates::Estimates;
pub(crate) use figures::Listed;
pub(crate) use jobs::work_out_alone;
pub(crate) use sheet::plain;

use crate::report::{Cell, Format, Report};
use crate::{Advice, Answer, Caveats, Control, Distribution, Error, Optimum, Result, Rules, Solution, Value, Weights};
use indexmap::{IndexMap, IndexSet};
use jobs::Worked;
use theorycraft_compiler::{self as compiler, Heading, InputFault, Part};

/// What stands in for a figure that is not ready.
const PENDING: &str = "working…";

/// What a calculator shows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Calculation {
    /// The calculator's name in the rules.
    pub calculator: String,
    /// Every input's value, given or default.
    pub inputs: IndexMap<String, Value>,
    /// What each `show` gave, in order.
    pub parts: Vec<Shown>,
    /// The text of each `note`.
    pub notes: Vec<String>,
    /// What shaped it without being asked for.
    pub caveats: Caveats,
    /// For each note, how many parts come before it.
    note_places: Vec<usize>,
    main_inputs: Vec<String>,
    /// The fewest runs behind a `sim` that the calculator read.
    runs: Option<u64>,
}

/// What one `show` gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shown {
    /// Its label.
    pub label: String,
    /// Its content.
    pub finding: Finding,
    /// For a `coach`, how to play. The finding is then the distribution under that play.
    pub advice: Option<Advice>,
    heading: Heading,
    /// That of its cell, unless it is a table.
    ordinal: Option<usize>,
    is_pending: bool,
    format: Format,
    unguided_choices: Vec<String>,
}

/// The kinds of thing that a calculator shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Finding {
    /// A plain value.
    Value(Value),
    /// One mean of an `odds` or `sim` that the calculator read.
    Mean(Cell),
    /// A rolled value, or an `odds` or `sim`.
    Distribution(Box<Distribution>),
    /// A `solve`.
    Solution(Box<Solution>),
    /// An `optimize`.
    Optimum(Box<Optimum>),
    /// A `weights`.
    Weights(Box<Weights>),
    /// A `table` or a `curve`.
    Sheet(Sheet),
}

impl Rules {
    /// Runs a calculator. `given` holds inputs' names, and their values as a player types them.
    ///
    /// Inputs that cannot be give an error with one diagnostic for each fault, which names the input to blame.
    /// Meanwhile [`Report::so_far`] has the figures that are ready.
    pub fn calc<'a>(
        &self,
        calculator: &str,
        given: impl IntoIterator<Item = (&'a str, &'a str)>,
        control: &Control,
    ) -> Result<Calculation> {
        let given: Vec<_> = given.into_iter().map(|(name, text)| (name.into(), text.into())).collect();
        self.draft(calculator, &given, Estimates::default(), control)?.finish(self, control)
    }
}

impl Report {
    /// The part of the answer that is ready, if the work under `control` has one to show.
    pub fn so_far(control: &Control) -> Option<Report> {
        let mut calculation = Calculation::clone(&*control.parts()?);
        let interim = Some(control.interim()).filter(|words| !words.is_empty());
        let current = calculation.parts.iter_mut().find(|part| part.is_pending);
        current.zip(interim).into_iter().for_each(|(part, words)| part.finding = in_words(words));
        Some(calculation.report())
    }
}

fn in_words(words: String) -> Finding {
    Finding::Value(Value(theorycraft_ir::Value::Name(words.into())))
}

impl Shown {
    pub(crate) fn ordinal(&self) -> Option<usize> {
        self.ordinal
    }

    fn new(heading: &Heading, finding: Finding) -> Shown {
        let (label, heading, format) = (heading.text().to_owned(), heading.clone(), Format::Plain);
        Shown {
            label,
            finding,
            advice: None,
            heading,
            ordinal: None,
            is_pending: false,
            format,
            unguided_choices: Vec::new(),
        }
    }
}

impl Calculation {
    /// What was shown under this label, or under the text of this `key`.
    pub fn get(&self, label: &str) -> Option<&Finding> {
        self.parts.iter().find(|part| part.heading.is_called(label)).map(|part| &part.finding)
    }

    /// Takes a finding for each of the part's cells.
    fn add(
        &mut self,
        part: &Part,
        worked: &mut impl Iterator<Item = Option<Worked>>,
    ) -> std::result::Result<(), theorycraft_ir::Diagnostic> {
        let pending = || (in_words(PENDING.into()), None);
        match part {
            Part::Note(text) => {
                self.notes.push(text.clone());
                self.note_places.push(self.parts.len());
            }
            Part::Single(cell) => {
                let worked = worked.next().flatten();
                let (is_pending, (finding, advice)) = (worked.is_none(), worked.unwrap_or_else(pending));
                let (format, unguided_choices) = (cell.format, unguided_choices([cell]));
                self.parts.push(Shown {
                    advice,
                    ordinal: Some(cell.ordinal),
                    is_pending,
                    format,
                    unguided_choices,
                    ..Shown::new(&cell.heading, finding)
                });
            }
            Part::Table { heading, curve, rank, top, rows } => {
                let findings = &mut worked.map(|worked| worked.unwrap_or_else(pending).0);
                let sheet: Sheet = Sheet::new(rows, findings, *curve)?.ranked(rank.as_ref(), *top);
                let unguided_choices = unguided_choices(rows.iter().flatten());
                self.parts.push(Shown { unguided_choices, ..Shown::new(heading, Finding::Sheet(sheet)) });
            }
        }
        Ok(())
    }
}

fn cells_of(part: &Part) -> Vec<&compiler::Cell> {
    match part {
        Part::Note(_) => Vec::new(),
        Part::Single(cell) => vec![cell],
        Part::Table { rows, .. } => rows.iter().flatten().collect(),
    }
}

fn unguided_choices<'a>(cells: impl IntoIterator<Item = &'a compiler::Cell>) -> Vec<String> {
    let places = cells.into_iter().flat_map(|cell| match &cell.content {
        compiler::Content::Job(job) => &job.unguided_choices[..],
        _ => &[],
    });
    places.collect::<IndexSet<_>>().into_iter().cloned().collect()
}

pub(crate) fn refusal(fault: &InputFault) -> Error {
    let mut error: Error = Error::fault(&fault.message, None);
    error.diagnostics[0].input.clone_from(&fault.input);
    error
}
