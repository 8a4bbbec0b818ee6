//! A number's distribution, gathered into bars.

use super::{Cell, Format};
use crate::distribution::difference;
use serde::Serialize;
use std::ops::Range;
use std::sync::Arc;
use theorycraft_ir::Num;

/// The most bars that a histogram starts with.
const MOST_BARS: usize = 120;
/// Where not every value gets a bar, each tail of this probability is folded into one.
const TAIL: f64 = 5e-4;
/// A longer tail is folded if every other value then gets a bar.
const LONG_TAIL: f64 = 5e-3;

/// One value, or neighbours that are counted together, with the probability.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    pub least: Num,
    pub most: Num,
    pub p: f64,
}

/// A bar's label and its values.
type Group<'a> = (String, &'a [Stretch]);

/// The distribution of a number.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Histogram {
    /// In order of value.
    pub bars: Vec<Bar>,
    #[serde(skip)]
    source: Arc<Source>,
    #[serde(skip)]
    rounds_tiny_chances: bool,
}

/// One value, or a stretch of them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Bar {
    /// Such as `7`, `10 to 19` or `≥ 40`.
    pub label: String,
    /// The least value in it.
    pub low: f64,
    /// The greatest value in it.
    pub high: f64,
    /// The probability of a value in it.
    pub p: Cell,
    /// The probability of a value in it or above it.
    pub at_least: Cell,
}

#[derive(Debug)]
struct Source {
    points: Vec<Stretch>,
    /// Whether the first point stands for all values below it too, and whether the last does for all above it.
    open_ends: [bool; 2],
    /// The probability of cut runs that may belong in any bar.
    unplaced: f64,
    never_ends: f64,
    runs: Option<u64>,
    format: Format,
}

impl Histogram {
    /// `points` are in order. `cut` is the probability of the runs that are not among them, and the range of their values.
    pub(crate) fn new(
        mut points: Vec<Stretch>,
        cut: Option<(f64, [f64; 2])>,
        never_ends: f64,
        runs: Option<u64>,
        format: Format,
    ) -> Histogram {
        let (mut open_ends, mut unplaced) = ([false; 2], 0.0);
        if let Some((cut, [low, high])) = cut {
            let below = points.partition_point(|point| point.most.to_f64() < low);
            let above = points.partition_point(|point| point.least.to_f64() <= high);
            // The cut runs share one bar with every value that they could give.
            let merged = |edge: Num, others: &[Stretch]| Stretch {
                least: edge,
                most: edge,
                p: others.iter().fold(cut, |sum, point| sum + point.p),
            };
            if below > 0 {
                let edge = points.get(below).map(|point| point.least).filter(|least| least.to_f64() <= low);
                let top = merged(edge.unwrap_or_else(|| number(low)), &points[below..]);
                points.splice(below.., [top]);
                open_ends[1] = true;
            } else if above < points.len() {
                let bottom = merged(number(high), &points[..above]);
                points.splice(..above, [bottom]);
                open_ends[0] = true;
            } else {
                unplaced = cut;
            }
        }
        let source = Arc::new(Source { points, open_ends, unplaced, never_ends, runs, format });
        Histogram { bars: source.bars(MOST_BARS), source, rounds_tiny_chances: false }
    }

    /// The same distribution in about `most` bars or fewer.
    pub fn coarser(&self, most: usize) -> Vec<Bar> {
        let rounded =
            |bar: Bar| Bar { p: bar.p.without_tiny_chance(), at_least: bar.at_least.without_tiny_chance(), ..bar };
        let bars = self.source.bars(most.max(4));
        if self.rounds_tiny_chances { bars.into_iter().map(rounded).collect() } else { bars }
    }

    pub(crate) fn round_tiny_chances(&mut self) {
        self.rounds_tiny_chances = true;
        self.bars = self.coarser(MOST_BARS);
    }
}

impl Source {
    fn bars(&self, most: usize) -> Vec<Bar> {
        let groups: Vec<Group> = self.groups(most - 2);
        let mut above: f64 = 0.0;
        let mut bars: Vec<Bar> = Vec::new();
        for (index, (label, group)) in groups.iter().enumerate().rev() {
            let p: f64 = group.iter().map(|point| point.p).sum();
            above += p;
            bars.push(Bar {
                label: label.clone(),
                low: group[0].least.to_f64(),
                high: group[group.len() - 1].most.to_f64(),
                p: self.share(p, groups.len() == 1),
                at_least: self.share(above, index == 0),
            });
        }
        bars.reverse();
        bars
    }

    fn share(&self, p: f64, is_all: bool) -> Cell {
        match self.runs {
            Some(runs) => Cell::sampled_chance(p, runs).without_margin(),
            None => {
                Cell::chance(p, if is_all { self.never_ends + self.unplaced } else { 1.0 }).or_up_to(p + self.unplaced)
            }
        }
    }

    fn groups(&self, most: usize) -> Vec<Group<'_>> {
        let all: &[Stretch] = &self.points;
        let bodies = [0.0, TAIL, LONG_TAIL].map(|tail| self.body(tail));
        let (body, mut groups): (Range<usize>, Vec<Group>) = match bodies.iter().find(|body| body.len() <= most) {
            Some(body) => (body.clone(), all[body.clone()].chunks(1).map(|one| (self.label(one), one)).collect()),
            None => self.binned(bodies[1].clone(), most),
        };
        let (low, high) = (&all[..body.start], &all[body.end..]);
        let tail = |sign: char, edge: Num, points| -> Group { (format!("{sign} {}", self.text(edge)), points) };
        groups.splice(0..0, low.last().map(|edge| tail('≤', edge.most, low)));
        groups.extend(high.first().map(|edge| tail('≥', edge.least, high)));
        groups
    }

    /// The least and the greatest value in a group.
    fn label(&self, group: &[Stretch]) -> String {
        match [group[0].least, group[group.len() - 1].most] {
            [least, most] if least == most => self.text(least),
            [least, most] => format!("{} to {}", self.text(least), self.text(most)),
        }
    }

    /// The points that stand for no more than their own values.
    fn closed(&self) -> Range<usize> {
        usize::from(self.open_ends[0])..self.points.len() - usize::from(self.open_ends[1])
    }

    fn text(&self, number: Num) -> String {
        Cell::scalar(number, self.format).text
    }

    /// The points that are left when a probability of up to `tail` is taken from each end.
    fn body(&self, tail: f64) -> Range<usize> {
        let total: f64 = self.points.iter().map(|point| point.p).sum();
        let length = |points: &mut dyn Iterator<Item = &Stretch>| -> usize {
            let mut mass: f64 = 0.0;
            let within = |point: &&Stretch| -> bool {
                mass += point.p;
                mass < tail * total
            };
            points.take_while(within).count()
        };
        let closed = self.closed();
        let start = length(&mut self.points.iter()).clamp(closed.start, closed.end);
        start..(self.points.len() - length(&mut self.points.iter().rev())).clamp(start, closed.end)
    }

    /// Bars of one round width over `body`, which grows to fill the bars at its ends.
    fn binned(&self, body: Range<usize>, most: usize) -> (Range<usize>, Vec<Group<'_>>) {
        let all: &[Stretch] = &self.points;
        // Measured from a round number nearby, large values keep their last digits.
        let first: Num = all[body.start].least;
        let origin = Num::int(if first.is_int() && first.to_f64().abs() > 1e12 { first.as_int() } else { 0 });
        let offset = |point: &Stretch| -> f64 { difference(point.least, origin) };
        let width: f64 = bar_width(&all[body.clone()].iter().map(offset).collect::<Vec<f64>>(), most);
        let bar_of = |point: &Stretch| -> f64 { (offset(point) / width + 1e-9).floor() };
        let (first_bar, last_bar) = (bar_of(&all[body.start]), bar_of(&all[body.end - 1]));
        let body = all.partition_point(|point| bar_of(point) < first_bar).max(self.closed().start)
            ..all.partition_point(|point| bar_of(point) <= last_bar).min(self.closed().end);
        let has_own_ends =
            all[self.closed()].iter().all(|point| point.least.is_int()) || all.iter().any(|it| it.least != it.most);
        let edge = |bar: f64| -> String { Cell::number(origin.to_f64() + bar * width, self.format).text };
        let label = |group: &[Stretch]| -> String {
            match has_own_ends {
                true => self.label(group),
                false => format!("{} to <{}", edge(bar_of(&group[0])), edge(bar_of(&group[0]) + 1.0)),
            }
        };
        (body.clone(), all[body].chunk_by(|a, b| bar_of(a) == bar_of(b)).map(|group| (label(group), group)).collect())
    }
}

fn number(value: f64) -> Num {
    let whole = Num::int(value as i64);
    if whole.to_f64() == value { whole } else { Num::double(value).unwrap_or(whole) }
}

/// A round width that gives at most `most` bars. Where the values are evenly spaced it is a multiple of their
/// spacing, or some bars would hold more values than their neighbours.
fn bar_width(values: &[f64], most: usize) -> f64 {
    let gaps = || values.windows(2).map(|pair| pair[1] - pair[0]);
    let least_gap: f64 = gaps().fold(f64::INFINITY, f64::min);
    let is_even: bool = least_gap > 0.0
        && gaps().sum::<f64>() < 3.0 * least_gap * values.len() as f64
        && gaps().all(|gap| (gap / least_gap - (gap / least_gap).round()).abs() < 1e-6);
    let unit: f64 = if is_even { least_gap } else { 1.0 };
    let needed: f64 = gaps().sum::<f64>() / (most - 1) as f64 / unit + f64::MIN_POSITIVE;
    let power: f64 = libm::exp10(libm::log10(needed).floor());
    unit * power * [1.0, 2.0, 3.0, 4.0, 5.0].into_iter().find(|step| step * power >= needed).unwrap_or(10.0)
}
