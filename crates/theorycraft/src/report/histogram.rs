//! A number's distribution, gathered into bars.

use super::{Cell, Format};
use serde::Serialize;
use std::sync::Arc;
use theorycraft_ir::Num;

/// The most bars that a histogram starts with.
const MOST_BARS: usize = 120;
/// Where not every value gets a bar, each tail of this probability is folded into one.
const TAIL: f64 = 5e-4;

/// The distribution of a number.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Histogram {
    /// In order of value.
    pub bars: Vec<Bar>,
    #[serde(skip)]
    source: Arc<Source>,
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
    points: Vec<(Num, f64)>,
    unresolved: f64,
    runs: Option<u64>,
    format: Format,
}

impl Histogram {
    /// `points` holds each value with its probability, in order.
    pub(crate) fn new(points: Vec<(Num, f64)>, unresolved: f64, runs: Option<u64>, format: Format) -> Histogram {
        let source = Arc::new(Source { points, unresolved, runs, format });
        Histogram { bars: source.bars(MOST_BARS), source }
    }

    /// The same distribution in about `most` bars or fewer.
    pub fn coarser(&self, most: usize) -> Vec<Bar> {
        self.source.bars(most.max(4))
    }
}

impl Source {
    fn bars(&self, most: usize) -> Vec<Bar> {
        let groups: Vec<(String, &[(Num, f64)])> = self.groups(most);
        let mut above: f64 = 0.0;
        let mut bars: Vec<Bar> = Vec::new();
        for (index, (label, group)) in groups.iter().enumerate().rev() {
            let p: f64 = group.iter().map(|point| point.1).sum();
            above += p;
            bars.push(Bar {
                label: label.clone(),
                low: group[0].0.to_f64(),
                high: group[group.len() - 1].0.to_f64(),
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
            None => Cell::chance(p, if is_all { self.unresolved } else { 1.0 }),
        }
    }

    fn groups<'a>(&'a self, most: usize) -> Vec<(String, &'a [(Num, f64)])> {
        let text = |point: &(Num, f64)| -> String { Cell::scalar(point.0, self.format).text };
        let labelled = |group: &'a [(Num, f64)]| -> (String, &'a [(Num, f64)]) {
            match group {
                [first, .., last] => (format!("{} to {}", text(first), text(last)), group),
                _ => (text(&group[0]), group),
            }
        };
        if self.points.len() <= most {
            return self.points.chunks(1).map(labelled).collect();
        }
        let [low, body, high] = self.split_tails();
        let width: f64 = bar_width(body, most - 2);
        let bar_of = |point: &(Num, f64)| -> f64 { (point.0.to_f64() / width + 1e-9).floor() };
        let mut groups: Vec<_> = match body.len() <= most - 2 {
            true => body.chunks(1).map(labelled).collect(),
            false => body.chunk_by(|a, b| bar_of(a) == bar_of(b)).map(labelled).collect(),
        };
        groups.splice(0..0, low.last().map(|last| (format!("≤ {}", text(last)), low)));
        groups.extend(high.first().map(|first| (format!("≥ {}", text(first)), high)));
        groups
    }

    /// The low tail, the body and the high tail. A tail is only split off if it would stretch the chart.
    fn split_tails(&self) -> [&[(Num, f64)]; 3] {
        let total: f64 = self.points.iter().map(|point| point.1).sum();
        let tail = |points: &mut dyn Iterator<Item = &(Num, f64)>| -> usize {
            let mut mass: f64 = 0.0;
            let within = |point: &&(Num, f64)| -> bool {
                mass += point.1;
                mass < TAIL * total
            };
            Some(points.take_while(within).count()).filter(|count| count * 50 > self.points.len()).unwrap_or(0)
        };
        let (low, rest) = self.points.split_at(tail(&mut self.points.iter()));
        let (body, high) = rest.split_at(rest.len() - tail(&mut rest.iter().rev()));
        [low, body, high]
    }
}

/// A round width that gives at most `most` bars. Where the values are evenly spaced it is a multiple of their
/// spacing, or some bars would hold more values than their neighbours.
fn bar_width(points: &[(Num, f64)], most: usize) -> f64 {
    let gaps = || points.windows(2).map(|pair| pair[1].0.to_f64() - pair[0].0.to_f64());
    let least_gap: f64 = gaps().fold(f64::INFINITY, f64::min);
    let is_even: bool = gaps().all(|gap| (gap / least_gap - (gap / least_gap).round()).abs() < 1e-6);
    let unit: f64 = if is_even { least_gap } else { 1.0 };
    let needed: f64 = gaps().sum::<f64>() / (most - 1) as f64 / unit;
    let power: f64 = 10f64.powf(needed.log10().floor());
    unit * power * [1.0, 2.0, 3.0, 4.0, 5.0].into_iter().find(|step| step * power >= needed).unwrap_or(10.0)
}
