//! Excel workbooks.

use super::header::Header;
use super::{Cell, Column, Grid, Record, Stored, error, too_many_cells};
use crate::Diagnostic;
use crate::limits::{MAX_CELLS, MAX_FILE_BYTES};
use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxCellFormula, XlsxError};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Cursor;

pub const SAVE_AGAIN: &str = "save it as xlsx without a password, or as CSV";

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// The visible sheet whose header names the most columns.
pub fn read(bytes: &[u8], columns: &[Column]) -> Result<Grid, Diagnostic> {
    let mut workbook: Workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut sheets: Vec<calamine::Sheet> = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let mut budget = Budget { cells: MAX_CELLS, bytes: 4 * MAX_FILE_BYTES };
    let mut grids: Vec<(String, Grid)> = Vec::new();
    for sheet in sheets {
        let mut records: Vec<Record> = records(&mut workbook, &sheet.name, &mut budget)?;
        if let Ok(header) = Header::take(&mut records, columns) {
            grids.push((sheet.name, Grid { header, records, delimiter: None }));
        }
    }
    grids.sort_by_key(|(_, grid)| Reverse(grid.header.score));
    if let [(first, best), (second, next), ..] = &grids[..]
        && best.header.score == next.header.score
        && best.header.places(columns).is_ok()
    {
        let message: String = format!("the sheets `{first}` and `{second}` both have the table's columns");
        return Err(error(message).hint("hide or remove all but the one to read"));
    }
    let (name, mut grid): (String, Grid) = grids.into_iter().next().ok_or_else(|| error("the workbook is empty"))?;
    let merged: Vec<Dimensions> = workbook.merge_cells_by_sheet_name(&name).map_err(unreadable)?;
    merged.iter().try_for_each(|region| fill_down(&mut grid.records, region, &mut budget))?;
    Ok(grid)
}

fn unreadable(fault: XlsxError) -> Diagnostic {
    error(format!("this is not an xlsx workbook, or it is damaged ({fault})")).hint(SAVE_AGAIN)
}

/// What a workbook may still unpack into.
struct Budget {
    cells: usize,
    bytes: usize,
}

impl Budget {
    fn spend(&mut self, cell: &Cell) -> Result<(), Diagnostic> {
        let left = self.cells.checked_sub(1).zip(self.bytes.checked_sub(cell.text.len()));
        (self.cells, self.bytes) = left.ok_or_else(too_many_cells)?;
        Ok(())
    }
}

/// Read cell by cell, as one stray cell far away would make a full grid huge.
fn records(workbook: &mut Workbook, sheet: &str, budget: &mut Budget) -> Result<Vec<Record>, Diagnostic> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let mut rows: BTreeMap<usize, Vec<Cell>> = BTreeMap::new();
    while let Some(saved) = reader.next_cell_with_formula().map_err(unreadable)? {
        let line: usize = saved.pos.0 as usize + 1;
        if let Some(cell) = cell(saved) {
            budget.spend(&cell)?;
            rows.entry(line).or_default().push(cell);
        }
    }
    rows.values_mut().for_each(|cells| cells.sort_by_key(|cell| cell.column));
    Ok(rows.into_iter().map(|(line, cells)| Record { line, width: cells.len(), cells }).collect())
}

fn cell(saved: XlsxCellFormula) -> Option<Cell> {
    let (text, stored): (String, Stored) = match saved.value {
        DataRef::Empty => (format!("={}", saved.formula?), Stored::Formula),
        DataRef::Int(number) => (number.to_string(), Stored::Number),
        DataRef::Float(number) => (number.to_string(), Stored::Number),
        DataRef::Bool(truth) => (truth.to_string(), Stored::Text),
        DataRef::String(text) => (text, Stored::Text),
        DataRef::SharedString(text) => (text.into(), Stored::Text),
        DataRef::Error(fault) => (fault.to_string(), Stored::Text),
        DataRef::DateTime(date) => (date.to_string(), Stored::Date),
        DataRef::DateTimeIso(date) | DataRef::DurationIso(date) => (date, Stored::Date),
    };
    Cell::new(saved.pos.1 as usize, &text, stored)
}

/// A cell merged over several rows is saved in the first alone, but holds for each.
fn fill_down(records: &mut [Record], region: &Dimensions, budget: &mut Budget) -> Result<(), Diagnostic> {
    let (top, bottom, column) = (region.start.0 as usize + 1, region.end.0 as usize + 1, region.start.1 as usize);
    let Ok(first) = records.binary_search_by_key(&top, |record| record.line) else { return Ok(()) };
    let Some(value) = records[first].cell(column).cloned() else { return Ok(()) };
    for record in records[first + 1..].iter_mut().take_while(|record| record.line <= bottom) {
        budget.spend(&value)?;
        if let Err(at) = record.cells.binary_search_by_key(&column, |cell| cell.column) {
            record.cells.insert(at, value.clone());
        }
    }
    Ok(())
}
