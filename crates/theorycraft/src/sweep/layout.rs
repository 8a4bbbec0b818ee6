//! A sweep laid out for a person: a curve over one name, a heat map over two, and a table.

use super::{Rows, Sweep};
use crate::report::{Block, Cell, Content, Figure, Format, Report, Table, Tone, count, whole};
use crate::{Answer, Row, Value};
use indexmap::IndexSet;
use serde::Serialize;

const MOST_TABLE_ROWS: usize = 100;
const MOST_CURVE_POINTS: usize = 1_000;
const MOST_MAP_ROWS: usize = 40;
const MOST_MAP_COLUMNS: usize = 8;

/// The index of a varied name, and its values.
type Axis = (usize, IndexSet<Value>);

impl<R: Rows + Serialize> Answer for Sweep<R> {
    fn report(&self) -> Report {
        let headline = |best: usize| -> Figure {
            Figure::new(
                format!("Best {}, at {}", self.columns.noun(0), self.rows.row(best).label()),
                self.columns.cell(&self.rows.row(best), 0),
            )
        };
        let method: Option<String> = Some(Report::method_of(self.rows.each(), self.seed));
        let mut report = Report { headline: self.best.map(headline), method, ..Report::default() };
        let mut values: Vec<IndexSet<Value>> = vec![IndexSet::new(); self.columns.1.len()];
        for row in self.rows.each() {
            values.iter_mut().zip(row.into_owned().inputs).for_each(|(seen, (_, value))| _ = seen.insert(value));
        }
        let varying: Vec<Axis> = values.into_iter().enumerate().filter(|(_, values)| values.len() > 1).collect();
        let mut shown: usize = 0;
        match &varying[..] {
            [(axis, values)] if values.len() > 2 && values.iter().all(|value| value.as_f64().is_some()) => {
                report.blocks.push(Block::new(Content::Curve(self.curve(*axis))));
            }
            [down, across] => {
                let (map, filled) = self.heat_map(down, across);
                report.blocks.push(Block::titled(self.columns.title(), Content::HeatMap(map)));
                shown = filled;
            }
            _ => {}
        }
        if shown == 0
            || self.rows.count() <= MOST_TABLE_ROWS && (self.columns.0.len() > 1 || self.rows.row(0).runs.is_some())
        {
            let table: Table = self.table();
            shown = table.rows.len();
            report.blocks.insert(0, Block::new(Content::Table(table)));
        }
        if shown < self.rows.count() {
            report.notes.push(format!(
                "This shows {} of {} rows; --csv and --json give them all.",
                whole(shown),
                whole(self.rows.count())
            ));
        }
        if self.unfinished > 0 {
            report.notes.push(format!("Stopped early, with {} still to do.", count(self.unfinished as u64, "build")));
        }
        report.notes.extend(self.columns.never_varied(self.rows.each()));
        report.with_caveats(&self.caveats)
    }
}

impl<R: Rows> Sweep<R> {
    fn table(&self) -> Table {
        let most: usize = if self.rows.count() > MOST_TABLE_ROWS { MOST_TABLE_ROWS / 4 } else { MOST_TABLE_ROWS };
        let mut picked: Vec<usize> = evenly(self.rows.count(), most).chain(self.best).collect();
        picked.sort_unstable();
        picked.dedup();
        let rows: Vec<_> = picked.iter().map(|&row| self.rows.row(row)).collect();
        let mut table: Table = self.columns.table(&rows.iter().map(|row| &**row).collect::<Vec<&Row>>());
        if let Some(best) = picked.iter().position(|&row| Some(row) == self.best) {
            table.rows[best].iter_mut().for_each(|cell| cell.tone = Some(Tone::Good));
        }
        table
    }

    fn curve(&self, axis: usize) -> Table {
        let mut curve = Table::new([self.name(axis), self.columns.noun(0)]);
        let point = |row: &Row| vec![Cell::value(&row.inputs[axis], Format::Plain), self.columns.cell(row, 0)];
        curve.rows = evenly(self.rows.count(), MOST_CURVE_POINTS).map(|row| point(&self.rows.row(row))).collect();
        curve
    }

    /// The map, and how many rows of the sweep it holds.
    fn heat_map(&self, down: &Axis, across: &Axis) -> (Table, usize) {
        let (lines, columns) = (thinned(&down.1, MOST_MAP_ROWS), thinned(&across.1, MOST_MAP_COLUMNS));
        let label = |value: &&Value| -> Cell { Cell::value(value, Format::Plain) };
        let corner: String = format!("{} \\ {}", self.name(down.0), self.name(across.0));
        let mut map = Table::new([corner].into_iter().chain(columns.iter().map(|value| label(value).text)));
        map.rows =
            lines.iter().map(|value| [vec![label(value)], vec![Cell::default(); columns.len()]].concat()).collect();
        let mut filled: usize = 0;
        for row in self.rows.each() {
            if let Some((line, column)) =
                lines.get_index_of(&&row.inputs[down.0]).zip(columns.get_index_of(&&row.inputs[across.0]))
            {
                map.rows[line][column + 1] = self.columns.cell(&row, 0).without_margin();
                filled += 1;
            }
        }
        (map, filled)
    }

    fn name(&self, axis: usize) -> String {
        self.rows.row(0).inputs.get_index(axis).map(|(name, _)| name.clone()).unwrap_or_default()
    }
}

/// Numbers are put in order, which a filter may have upset.
fn thinned(values: &IndexSet<Value>, most: usize) -> IndexSet<&Value> {
    let mut sorted: Vec<&Value> = values.iter().collect();
    sorted.sort_by(|a, b| a.as_f64().unwrap_or(0.0).total_cmp(&b.as_f64().unwrap_or(0.0)));
    evenly(sorted.len(), most).map(|index| sorted[index]).collect()
}

/// At most `most` indexes below `len`, at equal steps from the first, and the last.
fn evenly(len: usize, most: usize) -> impl Iterator<Item = usize> {
    (0..len - 1).step_by((len - 1).div_ceil(most - 1).max(1)).chain([len - 1])
}
