//! Table files as people save them: CSV, TSV and xlsx.

mod delimited;
mod header;
mod number;
mod total;
mod workbook;

use crate::limits::{MAX_CELLS, MAX_FILE_BYTES};
use crate::pasted::as_seen;
use crate::{Diagnostic, Severity, decode};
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
    /// What was ignored and perhaps should not be: a misspelt header, or a row of totals.
    pub warnings: Vec<Diagnostic>,
    styles: Vec<NumberStyle>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The line of the file or the row of the spreadsheet, from 1.
    pub line: usize,
    /// Trimmed, in the order of the columns asked for, and empty where the file has none.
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
        let style: &NumberStyle = &self.styles[column];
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
}

/// [`Sheet::number`] for one value that a player types: `1.125` is a decimal, and `1,200` is in doubt.
pub fn typed_number(text: &str) -> Result<String, String> {
    number::plain(as_seen(text).trim(), (!text.contains(',')).then_some(Mark::Point))
}

/// Reads the `columns` of the file called `name`. Errors have no span: their messages name the place.
pub fn read(name: &str, bytes: &[u8], columns: &[Column]) -> Result<Sheet, Diagnostic> {
    let named = |error: Diagnostic| Diagnostic { message: format!("{name}: {}", error.message), ..error };
    let grid: Result<Grid, Diagnostic> = match bytes {
        _ if bytes.len() > MAX_FILE_BYTES => Err(decode::too_large()),
        [b'P', b'K', 3, 4, ..] => workbook::read(bytes, columns),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            Err(error("this workbook is in the old xls format, or has a password").hint(workbook::SAVE_AGAIN))
        }
        _ => decode(bytes).and_then(|text| delimited::read(&text, columns)),
    };
    let mut sheet: Sheet = grid.and_then(|grid| grid.select(columns)).map_err(named)?;
    sheet.drop_total();
    Ok(Sheet { warnings: sheet.warnings.into_iter().map(named).collect(), ..sheet })
}

fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, message)
}

fn too_many_cells() -> Diagnostic {
    error(format!("the table is too large: the limit is {MAX_CELLS} cells")).hint("leave out what the rules do not use")
}

/// A cell that is not empty.
#[derive(Clone)]
struct Cell {
    column: usize,
    text: String,
    stored: Stored,
}

/// What a spreadsheet says that a cell holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stored {
    Text,
    Number,
    Date,
    /// A formula whose result was not saved.
    Formula,
}

impl Cell {
    fn new(column: usize, text: &str, stored: Stored) -> Option<Cell> {
        let text: String = as_seen(text).trim().to_owned();
        (!text.is_empty()).then_some(Cell { column, text, stored })
    }

    /// Why the cell cannot be used, and what to do.
    fn fault(&self) -> Option<(String, &'static str)> {
        const ERRORS: [&str; 9] =
            ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"];
        Some(match self.stored {
            Stored::Date => ("the cell holds a date or a time".into(), "format the column as text and type it again"),
            Stored::Formula => {
                ("the cell's formula has no saved result".into(), "open the file in a spreadsheet and save it again")
            }
            _ if ERRORS.contains(&&*self.text) => {
                (format!("the cell holds the spreadsheet error `{}`", self.text), "mend its formula, or type the value")
            }
            _ => return None,
        })
    }
}

/// A row that is not empty, with its cells from left to right.
struct Record {
    line: usize,
    cells: Vec<Cell>,
    /// How many cells a text file gives it, empty ones included.
    width: usize,
}

impl Record {
    fn cell(&self, column: usize) -> Option<&Cell> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|at| &self.cells[at])
    }
}

/// A file's header and the rows under it.
struct Grid {
    header: Header,
    records: Vec<Record>,
    /// None for a workbook.
    delimiter: Option<u8>,
}

impl Grid {
    fn select(self, columns: &[Column]) -> Result<Sheet, Diagnostic> {
        let places: Vec<Option<usize>> = self.header.places(columns)?;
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
        let in_file: Evidence = self.evidence();
        Ok(Sheet {
            present: places.iter().map(Option::is_some).collect(),
            rows: self.records.iter().map(row).collect::<Result<_, _>>()?,
            warnings: self.header.slips(columns, &places),
            styles: places.iter().map(|place| place.map(|at| self.style(at, in_file)).unwrap_or_default()).collect(),
        })
    }

    /// What the columns that hold nothing but numbers show of the decimal mark.
    fn evidence(&self) -> Evidence {
        let mut columns: HashMap<usize, Evidence> = HashMap::new();
        for cell in self.records.iter().flat_map(|record| &record.cells).filter(|cell| cell.stored == Stored::Text) {
            let column: &mut Evidence = columns.entry(cell.column).or_default();
            *column = column.and(Evidence::of(&cell.text));
        }
        columns.into_values().filter(|column| !column.has_words).fold(Evidence::default(), Evidence::and)
    }

    fn style(&self, place: usize, in_file: Evidence) -> NumberStyle {
        let cells = || self.records.iter().filter_map(|record| record.cell(place));
        let texts = || cells().filter(|cell| cell.stored == Stored::Text).map(|cell| &cell.text);
        let in_column: Evidence = texts().map(|text| Evidence::of(text)).fold(Evidence::default(), Evidence::and);
        let evidence: Evidence = if in_column.point || in_column.comma { in_column } else { in_file };
        // `2,000` and `5,000` alone may be 2 and 5, shown to three decimals.
        let has_thousands: bool = !texts().all(|text| text.ends_with(",000") || text.ends_with(".000"));
        let usual: Mark = if self.delimiter == Some(b';') { Mark::Comma } else { Mark::Point };
        let is_in_doubt = |cell: &&Cell| cell.stored == Stored::Number && number::plain(&cell.text, None).is_err();
        NumberStyle {
            settled: evidence.mark(),
            if_whole: (has_thousands && !evidence.point && !evidence.comma).then_some(usual),
            point_is_usual: self.delimiter == Some(b',') && !evidence.comma,
            stored: cells().filter(is_in_doubt).map(|cell| cell.text.clone()).collect(),
        }
    }
}
