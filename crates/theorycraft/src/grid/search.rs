//! Looks for the fewest variables that settle a decision, and for the smallest grid over them.

use super::{Axis, Grid, SiteDecisions};
use crate::Value;
use crate::distribution::{Part, parts};
use std::collections::HashMap;
use std::ops::Range;
use theorycraft_ir::{ChoiceSite, Num, Shape};

/// A larger grid would not fit in a guide.
const MOST_ROWS: usize = 32;
const MOST_COLUMNS: usize = 20;
/// A third variable may have this many values.
const MOST_GRIDS: usize = 4;
const MOST_VARIABLES: usize = 24;
const MOST_CELLS: usize = 1 << 20;
const LEAST_SAMPLES_A_CELL: usize = 4;
/// Any option will do in a cell where no decision was met.
const EMPTY: u64 = u64::MAX;

struct Variable {
    part: Part,
    values: Vec<Num>,
    /// For each decision, the place of its value among `values`.
    ranks: Vec<u32>,
}

/// Rows of cells, each with the bits of the options that are best in all its decisions.
struct Lines(Vec<(Range<usize>, Vec<u64>)>);

pub(super) fn grids(site: &ChoiceSite, decisions: &SiteDecisions, is_sample: bool) -> Vec<Grid> {
    if decisions.options.len() >= u64::BITS as usize || decisions.all.iter().fold(EMPTY, |all, it| all & it.1) != 0 {
        return Vec::new();
    }
    let scope = parts(&Shape::Struct(site.scope.as_slice().into())).into_iter();
    let variables: Vec<_> = scope.filter_map(|part| Variable::new(part, decisions)).take(MOST_VARIABLES).collect();
    let all = || variables.iter().enumerate();
    let singles: Vec<_> = all().map(|(_, only)| (only, None, None)).collect();
    let pairs: Vec<_> = all().flat_map(|(at, a)| variables[..at].iter().map(move |b| (b, Some(a), None))).collect();
    let thirds = variables.iter().filter(|third| third.values.len() <= MOST_GRIDS && !is_sample);
    let triples = thirds.flat_map(|third| {
        let others = pairs
            .iter()
            .filter(move |(a, b, _)| ![Some(*a), *b].into_iter().flatten().any(|it| std::ptr::eq(it, third)));
        others.map(move |&(a, b, _)| (a, b, Some(third)))
    });
    let triples = triples.collect();
    let smallest = |candidates: Vec<(&Variable, Option<&Variable>, Option<&Variable>)>| {
        let found =
            candidates.into_iter().filter_map(|(a, b, third)| grids_over(site, decisions, (a, b, third), is_sample));
        found.min_by_key(|grids| grids.iter().flat_map(|grid| &grid.options).map(Vec::len).sum::<usize>())
    };
    [singles, pairs.clone(), triples].into_iter().find_map(smallest).unwrap_or_default()
}

impl Variable {
    /// It is one scalar that every decision has, and that varies.
    fn new(part: Part, decisions: &SiteDecisions) -> Option<Variable> {
        let own = decisions
            .all
            .iter()
            .map(|(view, _)| view.get(part.start).copied().flatten().filter(|_| part.shape.width() == 1));
        let own: Vec<Num> = own.collect::<Option<_>>()?;
        let mut values: Vec<_> = own.iter().copied().collect::<indexmap::IndexSet<_>>().into_iter().collect();
        values.sort_by(|a, b| a.compare(*b));
        let ranks = own.iter().map(|&value| values.partition_point(|it| it.compare(value).is_lt()) as u32).collect();
        (values.len() > 1).then_some(Variable { part, values, ranks })
    }

    fn value(&self, rank: usize) -> Value {
        Value(self.part.shape.decode(&[self.values[rank]]))
    }

    fn axis(&self, lines: &Lines) -> Axis {
        let ranges =
            lines.0.iter().map(|(ranks, _)| [ranks.start, ranks.end - 1].map(|rank| self.value(rank))).collect();
        Axis { name: self.part.path.to_string(), ranges, label: self.part.path.words().into() }
    }

    fn has_ranges(&self) -> bool {
        matches!(self.part.shape, Shape::Int | Shape::Num)
    }
}

fn grids_over(
    site: &ChoiceSite,
    decisions: &SiteDecisions,
    (first, second, third): (&Variable, Option<&Variable>, Option<&Variable>),
    is_sample: bool,
) -> Option<Vec<Grid>> {
    let (len, mut cells) = (|it: Option<&Variable>| it.map_or(1, |it| it.values.len()), HashMap::new());
    for (index, (_, best)) in decisions.all.iter().enumerate() {
        let cell = cells
            .entry([third, Some(first), second].map(|it| it.map_or(0, |it| it.ranks[index] as usize)))
            .or_insert(EMPTY);
        *cell = Some(*cell & best).filter(|left| *left != 0)?;
    }
    if first.values.len() * len(second) > MOST_CELLS
        || is_sample && cells.len() * LEAST_SAMPLES_A_CELL > decisions.all.len()
    {
        return None;
    }
    let mut uses = vec![0; decisions.options.len()];
    cells.values().filter(|bits| bits.count_ones() == 1).for_each(|bits| uses[bits.trailing_zeros() as usize] += 1);
    let option = |bits: u64| {
        let commonest =
            (0..uses.len()).rev().filter(|option| bits >> option & 1 == 1).max_by_key(|&option| uses[option]);
        commonest.filter(|_| bits != EMPTY).map(|option| decisions.options[option].clone())
    };
    let grid = |layer: usize| {
        let row =
            |row| (0..len(second)).map(|column| cells.get(&[layer, row, column]).copied().unwrap_or(EMPTY)).collect();
        let rows = Lines::merged((0..first.values.len()).map(row), first.has_ranges());
        let columns = Lines::merged(rows.transposed().into_iter(), second.is_some_and(Variable::has_ranges));
        let (down, across, body) = match second {
            Some(second) if columns.0.len() > rows.0.len() => {
                (second.axis(&columns), Some(first.axis(&rows)), columns.0.iter().map(|it| it.1.clone()).collect())
            }
            _ => (first.axis(&rows), second.map(|it| it.axis(&columns)), columns.transposed()),
        };
        (body.len() <= MOST_ROWS && body.iter().all(|row: &Vec<u64>| row.len() <= MOST_COLUMNS)).then(|| Grid {
            at: site.name.to_string(),
            when: third.map(|it| (it.part.path.to_string(), it.value(layer))).into_iter().collect(),
            rows: down,
            columns: across,
            options: body.into_iter().map(|row| row.into_iter().map(option).collect()).collect(),
            labels: [site.label.words(), third.map_or("", |it| it.part.path.words())].map(str::to_owned),
        })
    };
    (0..len(third)).map(grid).collect()
}

impl Lines {
    /// Drops the empty lines, and joins neighbours that can share an option in every cell.
    fn merged(lines: impl Iterator<Item = Vec<u64>>, may_join: bool) -> Lines {
        let mut merged: Vec<(Range<usize>, Vec<u64>)> = Vec::new();
        for (rank, line) in lines.enumerate().filter(|(_, line)| line.iter().any(|cell| *cell != EMPTY)) {
            match merged.last_mut().filter(|last| may_join && last.1.iter().zip(&line).all(|(a, b)| a & b != 0)) {
                Some((ranks, cells)) => {
                    ranks.end = rank + 1;
                    cells.iter_mut().zip(line).for_each(|(cell, other)| *cell &= other);
                }
                None => merged.push((rank..rank + 1, line)),
            }
        }
        Lines(merged)
    }

    fn transposed(&self) -> Vec<Vec<u64>> {
        let width = self.0.first().map_or(0, |line| line.1.len());
        (0..width).map(|column| self.0.iter().map(|line| line.1[column]).collect()).collect()
    }
}
