//! A grid laid out for a person. A wide one has initials in its cells, and a key.

use super::Grid;
use crate::Value;
use crate::report::{Block, Cell, Content, Format, Table};
use indexmap::IndexMap;

/// The options of a row are written in full up to this many characters.
const WIDEST_ROW: usize = 60;

impl Grid {
    pub(crate) fn blocks(grids: &[Grid]) -> Vec<Block> {
        grids.chunk_by(|a, b| a.at == b.at).flat_map(of_one_choice).collect()
    }

    fn block(&self, names: &IndexMap<String, String>) -> Block {
        let option =
            |option: &Option<Value>| option.as_ref().map(|it| Cell::text(&names[&words(it)])).unwrap_or_default();
        let mut table = match &self.columns {
            Some(across) => Table::new(
                [format!("{} \\ {}", self.rows.label, across.label)].into_iter().chain(across.ranges.iter().map(range)),
            ),
            None => Table::new([&self.rows.label, &self.labels[0]]),
        };
        let row = |(ends, options): (&[Value; 2], &Vec<_>)| {
            [Cell::text(range(ends))].into_iter().chain(options.iter().map(option)).collect()
        };
        table.rows = self.rows.ranges.iter().zip(&self.options).map(row).collect();
        let when = self.when.values().map(|value| format!(", when {} is {}", self.labels[1], words(value)));
        Block::titled(format!("The {} to choose{}", self.labels[0], when.collect::<String>()), Content::Grid(table))
    }
}

fn of_one_choice(grids: &[Grid]) -> Vec<Block> {
    let rows = || grids.iter().flat_map(|grid| &grid.options);
    let mut names: IndexMap<_, _> = rows().flatten().flatten().map(|option| (words(option), words(option))).collect();
    let longest = names.keys().map(|name| name.chars().count()).max().unwrap_or(0);
    let is_wide = rows().any(|row| row.len() * longest > WIDEST_ROW);
    if let Some(short) = (1..longest / 2).filter(|_| is_wide).find_map(|letters| abbreviated(names.keys(), letters)) {
        names.values_mut().zip(short).for_each(|(name, short)| *name = short);
    }
    let key: Vec<_> =
        names.iter().filter(|(name, short)| name != short).map(|(name, short)| format!("{short} is {name}")).collect();
    let key = (!key.is_empty()).then(|| Block::new(Content::Text(key.join("; ") + ".")));
    grids.iter().map(|grid| grid.block(&names)).chain(key).collect()
}

/// The first letters of each word of each name, unless two names would be the same.
fn abbreviated<'a>(
    names: impl ExactSizeIterator<Item = &'a String>,
    letters: usize,
) -> Option<indexmap::IndexSet<String>> {
    let count = names.len();
    let short = names.map(|name| name.split(' ').flat_map(|word| word.chars().take(letters)).collect());
    Some(short.collect()).filter(|all: &indexmap::IndexSet<String>| all.len() == count)
}

fn words(value: &Value) -> String {
    crate::calc::plain(value, Format::Plain).text
}

fn range([low, high]: &[Value; 2]) -> String {
    if low == high { words(low) } else { format!("{}–{}", words(low), words(high)) }
}
