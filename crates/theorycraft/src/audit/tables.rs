//! Draws each table whose cells were audited, with the wrong ones marked.

use super::layout::{actual, tone};
use super::{Audit, Claim, PrintedCell, Verdict};
use crate::report::{Block, Cell, Content, Table, Tone, whole};
use indexmap::{IndexMap, IndexSet};

/// A claim about a cell, with its number from 1.
type Audited<'a> = (usize, &'a Claim, &'a PrintedCell);

impl Audit {
    pub(super) fn tables(&self) -> Vec<Block> {
        let mut tables: IndexMap<&str, Vec<Audited<'_>>> = IndexMap::new();
        for (number, claim) in (1..).zip(&self.claims) {
            claim.cell.iter().for_each(|cell| tables.entry(&cell.table).or_default().push((number, claim, cell)));
        }
        tables.into_iter().map(|(name, cells)| table(name, &cells)).collect()
    }
}

/// The longer side of the table runs down the page.
fn table(name: &str, cells: &[Audited<'_>]) -> Block {
    let rows: IndexSet<_> = cells.iter().map(|it| &it.2.row).collect();
    let columns: IndexSet<_> = cells.iter().map(|it| &it.2.column_label).collect();
    let is_turned = columns.len() > rows.len();
    let (down, across) = if is_turned { (&columns, &rows) } else { (&rows, &columns) };
    let mut table = Table::new([""].into_iter().chain(across.iter().map(|it| it.as_str())));
    table.rows = down.iter().map(|it| [vec![Cell::text(*it)], vec![Cell::default(); across.len()]].concat()).collect();
    for &(number, claim, PrintedCell { row, column_label, .. }) in cells {
        let (line, column) = if is_turned { (column_label, row) } else { (row, column_label) };
        if let Some((line, column)) = down.get_index_of(line).zip(across.get_index_of(column)) {
            let cell = &mut table.rows[line][column + 1];
            // Of two claims about one cell, the one that finds a fault is drawn.
            if cell.tone.is_none() {
                *cell = marked(claim).explained_as(number.to_string());
            }
        }
    }
    let wrong = cells.iter().filter(|it| it.1.verdict == Verdict::Wrong).count();
    let name = theorycraft_ir::Label::of_identifier(name);
    let title = match wrong {
        0 => format!("{}, as printed", name.words()),
        _ => format!("{}, with {} of {} cells put right", name.words(), whole(wrong), whole(cells.len())),
    };
    Block::titled(title, Content::Table(table))
}

fn marked(claim: &Claim) -> Cell {
    let printed = claim.printed.clone().unwrap_or_default();
    match (tone(claim), actual(claim)) {
        (Tone::Good, _) => Cell::text(printed),
        (tone, Some(actual)) if claim.verdict == Verdict::Wrong => {
            Cell::text(format!("{printed} → {}", actual.text)).toned(tone)
        }
        (tone, _) => Cell::text(format!("{printed} ?")).toned(tone),
    }
}
