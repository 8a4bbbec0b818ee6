//! Moves all the states past the rolls of how many dice show each face of a pool.
//!
//! The number of dice left differs from state to state, so templates would have little to share. Every path is followed
//! instead, many at a time, and for a whole [line](super::lines) of states at once. From one face to the next the states
//! stay in their lines, and do not go back to the frontier.

use super::engine::Engine;
use super::frontier::{Bucket, Frontier};
use super::lanes::{Column, LANES, LARGEST_TOTAL, LaneCode, Total};
use super::lines::{LineSums, Lines};
use super::word::Bound;
use crate::code::{Op, Pc, Plan};
use crate::fault::Fault;
use crate::numbers::{Mass, Table, Weight};
use std::borrow::Cow;
use std::sync::Arc;

/// Lines that are shorter than this on average are formed anew at the next face, where another total may do better.
const LONG_LINE: usize = 3;

/// Says whether the operation rolls a count out of a number that is part of the state.
pub(super) fn rolls_from_what_is_left(plan: &Plan, site: Pc) -> bool {
    let Op::Roll { roll, .. } = plan.op(site) else { return false };
    roll.count_among().is_some_and(|count| plan.site(site).live.contains(&count[0]))
}

/// One face's paths, of which as many are waiting as there are lanes.
struct Paths<'a, W: Weight> {
    code: &'a LaneCode,
    total: Option<&'a Total>,
    lines: &'a Lines<W>,
    columns: Vec<Column>,
    /// Each lane's line, and the weight of its outcome.
    waiting: Vec<(usize, &'a W)>,
    sums: LineSums<W>,
    products: u64,
}

impl<W: Weight> Engine<'_, W> {
    pub(super) fn advance_counts(&mut self, frontier: &mut Frontier<W>, bucket: &mut Bucket<W>) -> Result<(), Fault> {
        let plan = self.context.plan;
        let mut code = LaneCode::new(plan, bucket.site, &self.stepper);
        let mut lines = Lines::new(bucket, widest_total(&code, bucket));
        loop {
            lines = self.roll_face(frontier, &code, lines)?;
            let site = code.end;
            let is_next = frontier.buckets.last().is_none_or(|(rank, _)| *rank > plan.rank(site));
            if is_next && lines.totals.len() >= LONG_LINE * lines.keys.len() && rolls_from_what_is_left(plan, site) {
                code = LaneCode::new(plan, site, &self.stepper);
                if code.total_in(lines.word).is_some() {
                    self.context.budget.states += lines.totals.len() as u64;
                    continue;
                }
            }
            let next = frontier.open(plan, site);
            lines.drain(|row, mass| frontier.add_to(next, row, mass));
            return self.spend(frontier, lines.totals.len() as u64 * (30 + frontier.scale.work()));
        }
    }

    fn roll_face(
        &mut self,
        frontier: &mut Frontier<W>,
        code: &LaneCode,
        mut lines: Lines<W>,
    ) -> Result<Lines<W>, Fault> {
        for index in 0..lines.keys.len() {
            let table = self.table_of(frontier, code, lines.keys.get(index))?;
            for at in lines.range(index) {
                lines.masses[at] = frontier.scale.divide(std::mem::take(&mut lines.masses[at]), &table.total);
            }
            self.spend(frontier, 40 + lines.range(index).len() as u64 * 3 * frontier.scale.work())?;
        }
        lines.masses.iter_mut().for_each(|mass| _ = frontier.scale.lift(mass));
        if let Some(next) = self.follow_lines(frontier, code, &lines)? {
            return Ok(next);
        }
        let mut bucket = Bucket::new(code.site);
        lines.drain(|row, mass| {
            bucket.rows.insert(row);
            bucket.masses.push(mass);
        });
        if let Some(next) = self.follow_lines(frontier, code, &Lines::new(&mut bucket, None))? {
            return Ok(next);
        }
        // Some path has an error, which the stepper reports with its place.
        bucket.rows.iter().try_for_each(|row| self.advance_row(frontier, code.site, row, Mass::default()))?;
        unreachable!("the stepper meets every error that the lanes meet")
    }

    fn table_of(&mut self, frontier: &mut Frontier<W>, code: &LaneCode, row: &[i64]) -> Result<Arc<Table<W>>, Fault> {
        let plan = self.context.plan;
        let Op::Roll { roll, .. } = plan.op(code.site) else { unreachable!("lanes start at a roll") };
        self.stepper.load(&plan.site(code.site).live, row);
        self.table(code.site, roll, &mut frontier.constraints.input_box)
    }

    /// The masses are already divided by the totals of their rolls' weights. It gives nothing if a path has an error, or
    /// if the totals are too large or too far apart for lines.
    fn follow_lines(
        &mut self,
        frontier: &mut Frontier<W>,
        code: &LaneCode,
        lines: &Lines<W>,
    ) -> Result<Option<Lines<W>>, Fault> {
        const LINES_AT_A_TIME: usize = 64;
        if lines.totals.iter().any(|total| total.unsigned_abs() > LARGEST_TOTAL) {
            return Ok(None);
        }
        let (total, words) = (code.total_in(lines.word), frontier.scale.total.words());
        let (mut columns, mut sums) = (code.columns(), LineSums::new(&frontier.scale));
        for first in (0..lines.keys.len()).step_by(LINES_AT_A_TIME) {
            let batch = first..lines.keys.len().min(first + LINES_AT_A_TIME);
            let tables = batch.clone().map(|line| self.table_of(frontier, code, lines.keys.get(line)));
            let tables = tables.collect::<Result<Vec<_>, _>>()?;
            let mut paths =
                Paths { code, total, lines, columns, waiting: Vec::with_capacity(LANES), sums, products: 0 };
            for (line, table) in batch.zip(&tables) {
                if paths.add(line, &table.outcomes).is_none() {
                    return Ok(None);
                }
                let lanes = table.outcomes.len() * (10 + code.len() + code.outputs.len());
                self.context
                    .budget
                    .spend(lanes as u64 + std::mem::take(&mut paths.products) * (3 + words * words / 4))?;
                let bytes = frontier.bytes() + paths.sums.bytes(&frontier.scale);
                self.context.budget.check_room(frontier.states() + paths.sums.states as u64, bytes)?;
            }
            if paths.follow().is_none() {
                return Ok(None);
            }
            self.context.budget.spend(paths.products * (3 + words * words / 4))?;
            (columns, sums) = (paths.columns, paths.sums);
        }
        Ok(Some(sums.into_lines(total.map(|total| total.output), &frontier.scale)))
    }
}

/// Of the words that are only added to, the one whose values lie furthest apart.
fn widest_total<W>(code: &LaneCode, bucket: &Bucket<W>) -> Option<usize> {
    let spread = |total: &Total| (Bound::around(bucket.rows.iter().map(|row| row[total.input])).width(), total.input);
    let is_dense = |(width, _): &(u64, usize)| (1..=16 * bucket.rows.len() as u64).contains(width);
    code.totals.iter().map(spread).filter(is_dense).max().map(|(_, word)| word)
}

impl<'a, W: Weight> Paths<'a, W> {
    fn add(&mut self, line: usize, mut outcomes: &'a [(i64, W)]) -> Option<()> {
        while !outcomes.is_empty() {
            let first = self.waiting.len();
            let fitting = outcomes.split_off(..outcomes.len().min(LANES - first))?;
            self.waiting.extend(fitting.iter().map(|(_, weight)| (line, weight)));
            self.columns[0][first..].iter_mut().zip(fitting).for_each(|(lane, (outcome, _))| *lane = *outcome);
            let words = self.columns[1..].iter_mut().zip(self.lines.keys.get(line));
            words.for_each(|(column, &word)| column[first..self.waiting.len()].fill(word));
            if self.waiting.len() == LANES {
                self.follow()?;
            }
        }
        Some(())
    }

    fn follow(&mut self) -> Option<()> {
        let Paths { code, total, lines, columns, waiting, sums, products } = self;
        code.run(columns, waiting.len(), *total)?;
        let (mut key, mut ends) = (vec![0; code.outputs.len()], [(0, 0); LANES]);
        for (lane, end) in ends[..waiting.len()].iter_mut().enumerate() {
            key.iter_mut().zip(&code.outputs).for_each(|(word, &column)| *word = columns[column][lane]);
            let offset = total.map_or(0, |total| std::mem::take(&mut key[total.output]));
            *end = (sums.line(&key), offset);
        }
        let mut lanes = waiting.drain(..).zip(ends).peekable();
        while let Some(((line, weight), end)) = lanes.next() {
            let (range, mut weight) = (lines.range(line), Cow::Borrowed(weight));
            // Outcomes that lead to the same place, as all those that fill a quota do, are taken as one.
            while range.len() > 1
                && let Some(((_, more), _)) = lanes.next_if(|next| (next.0.0, next.1) == (line, end))
            {
                weight.to_mut().add(more);
            }
            *products += range.len() as u64;
            sums.add(end.0, (&lines.totals[range.clone()], &lines.masses[range]), end.1, &weight)?;
        }
        Some(())
    }
}
