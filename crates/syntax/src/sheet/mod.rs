//! Reads table files as people save them: CSV, TSV, xlsx, xls and ods.

mod cell;
mod delimited;
mod footer;
mod header;
mod number;
mod workbook;

use crate::limits::{MAX_CELLS, MAX_FILE_BYTES};
use crate::pasted::as_seen;
use crate::{Diagnostic, Severity, decode};
use cell::{Cell, Record, Stored};
use header::Header;
use number::{Evidence, Mark};
use std::collections::{HashMap, HashSet};

/// A column to look for. Headers match whatever their letter case, spacing and punctuation.
#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub required: bool,
}

#[derive(Clone, Debug)]
pub struct Sheet {
    /// For each column asked for, whether the file has it.
    pub present: Vec<bool>,
    pub rows: Vec<Row>,
    /// What may have been misread: a misspelt header, or a summary or a note under the table.
    pub warnings: Vec<Diagnostic>,
    styles: Vec<NumberStyle>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The line of the file or the row of the spreadsheet, from 1.
    pub line: usize,
    /// The cells are trimmed and in the order of the columns asked for. A missing one is empty.
    pub cells: Vec<String>,
}

/// What tells, in one column, whether `1,200` and `1.200` are decimals or thousands.
#[derive(Clone, Debug, Default)]
struct NumberStyle {
    /// The decimal mark, if the file settles it.
    settled: Option<Mark>,
    /// The decimal mark to take if the column is known to hold whole numbers.
    if_whole: Option<Mark>,
    /// A point is a decimal point unless something speaks against it.
    point_is_usual: bool,
    /// Cells that a spreadsheet stored as numbers, and that would be in doubt as text.
    stored: HashSet<String>,
    /// The line of the first cell that is shown as a percentage.
    first_percentage: Option<usize>,
    /// The line and text of the first number that would be 100% or more, and is not shown as a percentage.
    first_plain: Option<(usize, String)>,
}

impl NumberStyle {
    fn read(&self, cell: &str) -> Result<String, String> {
        number::plain(cell, if self.stored.contains(cell) { Some(Mark::Point) } else { self.settled })
    }
}

impl Sheet {
    /// A cell as a plain decimal (`-1200.5`), a percentage (`60%`) or a fraction (`2/3`).
    /// The error names the cause and the fix, but not the place.
    pub fn number(&self, column: usize, cell: &str) -> Result<String, String> {
        let style = &self.styles[column];
        if style.point_is_usual && !cell.contains(',') {
            number::plain(cell, Some(Mark::Point))
        } else {
            style.read(cell)
        }
    }

    /// [`Sheet::number`] for an `Int` field, where `1,200` is in less doubt and `80.000` in more. The result may still have decimals.
    pub fn whole_number(&self, column: usize, cell: &str) -> Result<String, String> {
        let as_whole = || number::plain(cell, self.styles[column].if_whole).ok().filter(|plain| !plain.contains('.'));
        self.styles[column].read(cell).or_else(|message| as_whole().ok_or(message))
    }

    /// Warns of a column of numbers that has both `25%` and `35`, which most likely means `35%`.
    /// The message names the line, but not the file.
    pub fn mixed_percentages(&self, column: usize, name: &str) -> Option<Diagnostic> {
        let style = &self.styles[column];
        let (percentage, (line, plain)) = (style.first_percentage?, style.first_plain.as_ref()?);
        let message = format!("line {line}, column `{name}`: `{plain}` has no `%`, but line {percentage} has one");
        let hint = format!("it is read as {plain}, and not as {plain}%: write the whole column one way");
        let is_read = |line: usize| self.rows.last().is_some_and(|last| line <= last.line);
        (is_read(*line) && is_read(percentage)).then(|| warning(message).hint(hint))
    }
}

/// [`Sheet::number`] for one value that a player types. `1.125` is a decimal and `18,750` a whole number, while `1,200`
/// and `500.000` are in doubt.
pub fn typed_number(text: &str) -> Result<String, String> {
    number::typed(as_seen(text).trim(), false)
}

/// The same where only a whole number will do, so that `1,200` and `1.200` can only be 1200.
pub fn typed_whole_number(text: &str) -> Result<String, String> {
    number::typed(as_seen(text).trim(), true)
}

/// Reads the `columns` of the file called `name`. Errors have no span: their messages name the place.
pub fn read(name: &str, bytes: &[u8], columns: &[Column]) -> Result<Sheet, Diagnostic> {
    let named = |error: Diagnostic| Diagnostic { message: format!("{name}: {}", error.message), ..error };
    let grid: Result<Grid, Diagnostic> = match bytes {
        _ if bytes.len() > MAX_FILE_BYTES => Err(decode::too_large()),
        [b'P', b'K', 3, 4, ..] => workbook::read_zipped(bytes, columns),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => workbook::read_xls(bytes, columns),
        _ => decode(bytes).and_then(|text| delimited::read(&text, columns)),
    };
    let mut sheet = grid.and_then(|grid| grid.select(columns)).map_err(named)?;
    sheet.drop_summaries();
    Ok(Sheet { warnings: sheet.warnings.into_iter().map(named).collect(), ..sheet })
}

fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, message)
}

fn warning(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Warning, message)
}

fn too_many_cells() -> Diagnostic {
    error(format!("the table is too large: the limit is {MAX_CELLS} cells")).hint("leave out what the rules do not use")
}

/// A file's header and the rows under it.
struct Grid {
    header: Header,
    records: Vec<Record>,
    /// A workbook has no delimiter.
    delimiter: Option<u8>,
}

impl Grid {
    fn select(mut self, columns: &[Column]) -> Result<Sheet, Diagnostic> {
        let places = self.header.places(columns)?;
        let notes = self.drop_notes();
        if self.records.len().saturating_mul(columns.len()) > MAX_CELLS {
            return Err(too_many_cells());
        }
        let row = |record: &Record| -> Result<Row, Diagnostic> {
            let text = |(place, column): (&Option<usize>, &Column)| -> Result<String, Diagnostic> {
                let Some(cell) = place.and_then(|place| record.cell(place)) else { return Ok(String::new()) };
                let Some((fault, hint)) = cell.fault() else { return Ok(cell.text.clone()) };
                Err(error(format!("line {}, column `{}`: {fault}", record.line, column.name)).hint(hint))
            };
            Ok(Row { line: record.line, cells: places.iter().zip(columns).map(text).collect::<Result<_, _>>()? })
        };
        let in_file = self.evidence();
        Ok(Sheet {
            present: places.iter().map(Option::is_some).collect(),
            rows: self.records.iter().map(row).collect::<Result<_, _>>()?,
            warnings: [self.header.slips(columns, &places), notes].concat(),
            styles: places.iter().map(|place| place.map(|at| self.style(at, in_file)).unwrap_or_default()).collect(),
        })
    }

    /// What the columns that hold nothing but numbers show of the decimal mark.
    fn evidence(&self) -> Evidence {
        let mut columns: HashMap<usize, Evidence> = HashMap::new();
        for cell in self.records.iter().flat_map(|record| &record.cells).filter(|cell| cell.stored == Stored::Text) {
            let column = columns.entry(cell.column).or_default();
            *column = column.and(Evidence::of(&cell.text));
        }
        columns.into_values().filter(|column| !column.has_words).fold(Evidence::default(), Evidence::and)
    }

    fn style(&self, place: usize, in_file: Evidence) -> NumberStyle {
        let cells = || self.records.iter().filter_map(|record| record.cell(place));
        let texts = || cells().filter(|cell| cell.stored == Stored::Text).map(|cell| &cell.text);
        let in_column = texts().map(|text| Evidence::of(text)).fold(Evidence::default(), Evidence::and);
        let evidence = if in_column.point || in_column.comma { in_column } else { in_file };
        // `2,000` and `5,000` alone may be 2 and 5, shown to three decimals.
        let has_thousands = !texts().all(|text| text.ends_with(",000") || text.ends_with(".000"));
        let usual = if self.delimiter == Some(b';') { Mark::Comma } else { Mark::Point };
        let is_in_doubt = |cell: &&Cell| cell.stored == Stored::Number && number::plain(&cell.text, None).is_err();
        let lines = || self.records.iter().filter_map(|record| Some((record.line, record.cell(place)?)));
        let first_percentage = lines().find(|(_, cell)| cell.is_percentage()).map(|(line, _)| line);
        let is_plain = |(_, cell): &(usize, &Cell)| {
            let plain = || number::plain(&cell.text, evidence.mark().or(Some(usual))).ok()?.parse::<f64>().ok();
            !cell.is_percentage() && plain().is_some_and(|value| value.abs() >= 1.0)
        };
        let first_plain = first_percentage.and_then(|_| lines().find(is_plain));
        NumberStyle {
            first_percentage,
            first_plain: first_plain.map(|(line, cell)| (line, cell.text.clone())),
            settled: evidence.mark(),
            if_whole: (has_thousands && !evidence.point && !evidence.comma).then_some(usual),
            point_is_usual: self.delimiter == Some(b',') && !evidence.comma,
            stored: cells().filter(is_in_doubt).map(|cell| cell.text.clone()).collect(),
        }
    }
}
