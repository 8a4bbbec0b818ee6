//! What moved, laid out as patch notes.

use super::{Diff, Movement};
use crate::Answer;
use crate::report::{Block, Cell, Content, Figure, Format, Report, Table, count, whole};
use std::collections::HashMap;

const MOST_ROWS: usize = 60;
/// One table of a calculator could otherwise fill the page.
const MOST_OF_ONE_TABLE: usize = 3;

impl Answer for Diff {
    fn report(&self) -> Report {
        let mut listed: HashMap<_, usize> = HashMap::new();
        let has_room = |it: &&Movement| {
            let times = listed.entry((it.source.clone(), it.key.split('.').next().map(str::to_owned))).or_default();
            *times += 1;
            *times <= MOST_OF_ONE_TABLE || it.source == "expression"
        };
        let shown: Vec<_> = self.moved.iter().filter(has_room).take(MOST_ROWS).collect();
        let table = |title: &str, first: [&str; 2], rows: Vec<Vec<Cell>>| {
            let table = Table { rows, ..Table::new(first.into_iter().chain(["before", "after", "change"])) };
            (!table.rows.is_empty()).then(|| Block::titled(title, Content::Table(table.without_empty_columns())))
        };
        let blocks = [
            table("What was changed", ["", "rule"], self.edits.iter().take(MOST_ROWS).map(|it| row(it, "")).collect()),
            table(
                "What moved, largest first",
                ["where", "figure"],
                shown.iter().map(|it| row(it, &it.source_label)).collect(),
            ),
        ];
        let moved = match self.moved.len() {
            0 => format!("none of {}", count(self.compared as u64, "figure")),
            moved => format!("{} of {}", whole(moved), count(self.compared as u64, "figure")),
        };
        let rest = (shown.len() < self.moved.len()).then(|| {
            format!(
                "This shows {} of them, and no more than {MOST_OF_ONE_TABLE} from one table; --json gives them all.",
                shown.len()
            )
        });
        let noise = (self.within_noise > 0)
            .then(|| format!("Left out as sampling noise: {}.", count(self.within_noise as u64, "figure")));
        let skipped = self.skipped.iter().map(|(name, reason)| format!("`{name}` was not compared: {reason}."));
        Report {
            headline: Some(Figure::new("Moved", Cell::text(moved))),
            method: self.method.clone(),
            blocks: blocks.into_iter().flatten().collect(),
            notes: rest.into_iter().chain(noise).chain(skipped).collect(),
            ..Report::default()
        }
    }
}

fn row(movement: &Movement, source: &str) -> Vec<Cell> {
    let words = |words: &str, absent: &str| Cell::text(if words.is_empty() { absent } else { words });
    let absent = if movement.source == "rules" { "as written" } else { "not shown" };
    let ends = [&movement.old_words, &movement.new_words].map(|it| words(it, absent));
    [Cell::text(source), Cell::text(&movement.label)].into_iter().chain(ends).chain([change(movement)]).collect()
}

/// A chance moves by points, and any other figure by a share of what it was.
fn change(movement: &Movement) -> Cell {
    let Some((old, new)) = movement.old.zip(movement.new) else { return Cell::default() };
    let (scale, unit) = match old == 0.0 || !old.is_finite() {
        _ if movement.is_percent => (100.0, " points"),
        true => (1.0, ""),
        false => (100.0 / old.abs(), "%"),
    };
    let size = match movement.stderr > 0.0 {
        true => {
            Cell::estimate((new - old).abs() * scale, Some(movement.stderr * scale), Format::Plain).without_margin()
        }
        false => Cell::brief((new - old).abs() * scale, Format::Plain),
    };
    Cell {
        number: Some(movement.size()),
        ..Cell::text(format!("{}{}{unit}", if new > old { '+' } else { '-' }, size.text))
    }
}
