//! Finds the value of the last axis whose figure is nearest a target, for each combination of the other axes.
//!
//! A scan of a few values shows the shape of the figure, and secants or bisection then close in on each crossing.
//! Rows take their steps together, so that every core or worker has something to do.

use crate::plan::exact_units;
use crate::{Basis, Build, Plan, Scored, Space, Work};
use std::collections::BTreeMap;
use theorycraft_ir::Diagnostic;

const MOST_ROWS: usize = 10_000;
/// The first scan cuts the domain into this many parts, and that of a figure which turns back into the second number.
const SCANNED_PARTS: [u32; 2] = [8, 64];
/// In a table of more rows than this, the first and the last go ahead, and show the others where to look.
const FEW_ROWS: usize = 4;
/// A figure with steps defeats secants, so bisection takes over once this many values are known.
const MOST_KNOWN_FOR_SECANTS: usize = 14;
const MOST_CROSSINGS: usize = 4;
/// A sampled figure fits the target within this many standard errors, and has moved once it is the second number away.
const STANDARD_ERRORS: [f64; 2] = [2.0, 3.0];
const ROUNDING: f64 = 1e-9;
/// A figure is far from the target if it misses by this share of it.
const FAR: f64 = 0.05;

/// What was found for one row. Values are indexes into the last axis.
pub struct Balanced {
    pub nearest: Scored,
    /// The figure meets the target, or passes it between two values.
    pub is_reached: bool,
    /// The first and the last of the neighbouring values that fit as well, as far as can be told.
    pub fits: [u32; 2],
    pub other_crossings: Vec<u32>,
    /// The neighbour on the other side of the target, if even the nearest value is far from that.
    pub across: Option<Scored>,
    /// The figure moved one way over the values that were tried.
    pub is_monotonic: bool,
    pub tried: usize,
}

struct Row {
    start: Build,
    known: BTreeMap<u32, Scored>,
    last: u32,
    /// No scan is needed if the target is passed between these values.
    guess: Option<[u32; 2]>,
    target: f64,
    is_ordered: bool,
}

#[derive(Clone, Copy)]
struct Point {
    at: u32,
    /// The figure less the target.
    gap: f64,
    stderr: f64,
}

impl Work<'_> {
    pub fn balance(&self, plan: &Plan, target: f64) -> Result<Vec<Balanced>, Diagnostic> {
        let (varied, others) = self.study.space.axes.split_last().expect("something is varied");
        let starts = Space { axes: others.to_vec(), filter: None }.list(MOST_ROWS, self.control)?;
        let starts =
            starts.ok_or_else(|| Diagnostic::limit(format!("there are too many rows: the most is {MOST_ROWS}")))?;
        let steps = || varied.values.windows(2).map(|pair| pair[0][0].compare(pair[1][0]));
        let is_ordered = varied.shape.is_numeric() && (steps().all(|it| it.is_lt()) || steps().all(|it| it.is_gt()));
        let last = varied.values.len() as u32 - 1;
        let row = |start: Build| Row { start, known: BTreeMap::new(), last, guess: None, target, is_ordered };
        let mut rows: Vec<_> = starts.into_iter().map(row).collect();
        let mut waiting = if is_ordered && rows.len() > FEW_ROWS { 1..rows.len() - 1 } else { 0..0 };
        // The progress of one round would run from nothing to all again and again.
        let control = &self.control.part(self.control.limits);
        let (mut tried, mut states) = (0, plan.states_for(rows.len()));
        loop {
            let going = rows.iter().enumerate().filter(|(index, _)| !waiting.contains(index));
            let wanted: Vec<_> =
                going.flat_map(|(index, row)| row.wanted().into_iter().map(move |at| (index, at))).collect();
            if wanted.is_empty() && !waiting.is_empty() {
                let guess = rows[0].guess_between(&rows[waiting.end]);
                rows[std::mem::take(&mut waiting)].iter_mut().for_each(|row| row.guess = guess);
                continue;
            } else if wanted.is_empty() {
                return rows.iter().map(Row::balanced).collect();
            }
            let builds: Vec<Build> = wanted.iter().map(|&(row, at)| [&rows[row].start[..], &[at]].concat()).collect();
            let (work, mut scored) = (Work { control, ..*self }, vec![None; builds.len()]);
            if let Some(most) = states.filter(|_| tried == 0) {
                states = work.probe(plan, &builds, most, true)?.then_some(most);
            }
            if let Some(states) = states {
                let cheap = (0..builds.len()).filter(|&index| rows[wanted[index].0].may_be_exact(wanted[index].1));
                let cheap: Vec<_> = cheap.collect();
                let scores = work.scores(plan.seed, &exact_units(cheap.iter().map(|&index| &builds[index]), states))?;
                cheap.iter().zip(scores).for_each(|(&index, score)| scored[index] = score.exact(&builds[index]));
            }
            let rest: Vec<_> = (0..builds.len()).filter(|&index| scored[index].is_none()).collect();
            for (&index, sums) in
                rest.iter().zip(work.all_sampled(plan, rest.iter().map(|&it| &builds[it]), 0..plan.runs)?)
            {
                scored[index] = Some(sums.scored(builds[index].clone()));
            }
            for (&(row, at), scored) in wanted.iter().zip(scored.into_iter().flatten()) {
                rows[row].known.insert(at, scored);
            }
            tried += wanted.len() as u64;
            self.control.report(tried, 0);
        }
    }
}

impl Row {
    /// A value between two that had to be sampled is not worth an attempt.
    fn may_be_exact(&self, at: u32) -> bool {
        let neighbours = [self.known.range(..at).next_back(), self.known.range(at..).next()];
        !neighbours.iter().all(|it| it.is_some_and(|(_, scored)| matches!(scored.basis, Basis::Sampled { .. })))
    }

    /// The values that have a mean, in order.
    fn points(&self) -> Vec<Point> {
        let point = |(&at, scored): (&u32, &Scored)| Point {
            at,
            gap: scored.figures[0].mean - self.target,
            stderr: scored.figures[0].stderr,
        };
        self.known.iter().map(point).filter(|point| !point.gap.is_nan()).collect()
    }

    /// A little more than the range between two finished rows' values, if each has just one.
    fn guess_between(&self, other: &Row) -> Option<[u32; 2]> {
        let fits = |row: &Row| row.balanced().ok().filter(|it| it.is_reached && it.is_monotonic).map(|it| it.fits);
        let (one, other) = (fits(self)?, fits(other)?);
        let (low, high) = (one[0].min(other[0]), one[1].max(other[1]));
        let margin = (high - low) / 8 + 2;
        Some([low.saturating_sub(margin), high.saturating_add(margin).min(self.last)])
    }

    /// Whether the crossing and all the values that fit may yet lie between those that have been tried.
    fn is_within_guess(&self, points: &[Point]) -> bool {
        let (Some(pair), Some(nearest)) = (crossings(points).next(), nearest(points)) else { return false };
        let [first, last] = self.fitting(points, nearest);
        let is_inside = pair[1].at - pair[0].at > 1 || (first > 0 && last + 1 < points.len());
        self.guess.is_some() && is_inside && self.is_monotonic(points)
    }

    /// The values to try next.
    fn wanted(&self) -> Vec<u32> {
        let unknown = |all: Vec<u32>| -> Vec<u32> {
            let mut all: Vec<_> = all.into_iter().filter(|at| !self.known.contains_key(at)).collect();
            all.dedup();
            all
        };
        let points = self.points();
        let parts = match (self.is_ordered, self.is_monotonic(&points)) {
            (true, true) => SCANNED_PARTS[0],
            (true, false) => SCANNED_PARTS[1],
            (false, _) => self.last.max(1),
        };
        let spread = (0..=parts).map(|part| (u64::from(self.last) * u64::from(part) / u64::from(parts)) as u32);
        let guessed = unknown(self.guess.into_iter().flatten().collect());
        let scan =
            if !guessed.is_empty() || self.is_within_guess(&points) { guessed } else { unknown(spread.collect()) };
        let (Some(nearest), true) = (nearest(&points), scan.is_empty()) else { return scan };
        let middle = |pair: &[Point]| pair[0].at.midpoint(pair[1].at);
        let between = |pair: &[Point]| secant(&points, pair).unwrap_or_else(|| middle(pair));
        let crossings = unknown(crossings(&points).take(MOST_CROSSINGS).map(between).collect());
        if !crossings.is_empty() {
            return crossings;
        }
        let [first, last] = self.fitting(&points, nearest);
        let is_alone = first == last && points[nearest].stderr == 0.0 && self.is_monotonic(&points);
        let before = first.checked_sub(1).map(|at| if is_alone { points[first].at - 1 } else { middle(&points[at..]) });
        let after = points.get(last + 1).map(|_| if is_alone { points[last].at + 1 } else { middle(&points[last..]) });
        unknown(before.into_iter().chain(after).collect())
    }

    fn tolerance(&self, point: Point) -> f64 {
        ROUNDING * self.target.abs().max((point.gap + self.target).abs()).min(f64::MAX)
    }

    fn is_monotonic(&self, points: &[Point]) -> bool {
        let moves = |sign: f64| {
            let is_beyond = |(a, b): (&Point, &Point)| {
                sign * (b.gap - a.gap) > STANDARD_ERRORS[1] * libm::hypot(a.stderr, b.stderr) + self.tolerance(*a)
            };
            (0..points.len()).any(|at| points[at + 1..].iter().any(|later| is_beyond((&points[at], later))))
        };
        !(self.is_ordered && moves(1.0) && moves(-1.0))
    }

    /// The places in `points` of the first and the last that fit as well as the nearest does.
    fn fitting(&self, points: &[Point], nearest: usize) -> [usize; 2] {
        let best = points[nearest];
        let fits = |point: &&Point| {
            self.is_ordered
                && point.gap.abs() <= (STANDARD_ERRORS[0] * point.stderr).max(best.gap.abs() + self.tolerance(best))
        };
        let (before, after) =
            (points[..nearest].iter().rev().take_while(fits), points[nearest + 1..].iter().take_while(fits));
        [nearest - before.count(), nearest + after.count()]
    }

    fn balanced(&self) -> Result<Balanced, Diagnostic> {
        let points = self.points();
        let refusal =
            || Diagnostic::new(theorycraft_ir::Severity::Error, "no value gives a mean, as runs may never end");
        let place = nearest(&points).ok_or_else(refusal)?;
        let (best, fits) = (points[place], self.fitting(&points, place).map(|at| points[at].at));
        let is_apart = |pair: &&[Point]| self.is_ordered && (pair[1].at < fits[0] || pair[0].at > fits[1]);
        let is_monotonic = self.is_monotonic(&points);
        let others = crossings(&points).take(MOST_CROSSINGS).filter(is_apart).filter(|_| !is_monotonic);
        let is_far = best.gap.abs() > (STANDARD_ERRORS[0] * best.stderr).max(FAR * self.target.abs());
        let beside = crossings(&points).filter(|pair| is_far && self.is_ordered && !is_apart(pair));
        let across = beside.flatten().find(|point| (point.gap < 0.0) != (best.gap < 0.0));
        Ok(Balanced {
            across: across.map(|point| self.known[&point.at].clone()),
            nearest: self.known[&best.at].clone(),
            is_reached: crossings(&points).next().is_some()
                || best.gap.abs() <= STANDARD_ERRORS[0] * best.stderr + self.tolerance(best),
            fits,
            other_crossings: others.filter_map(|pair| Some(pair[nearest(pair)?].at)).collect(),
            is_monotonic,
            tried: self.known.len(),
        })
    }
}

fn nearest(points: &[Point]) -> Option<usize> {
    (0..points.len()).min_by(|&a, &b| points[a].gap.abs().total_cmp(&points[b].gap.abs()))
}

/// Where the line through the two exact figures that are nearest the target meets it, if that is within `pair`.
fn secant(points: &[Point], pair: &[Point]) -> Option<u32> {
    let (low, high) = (pair[0].at, pair[1].at);
    if points.len() >= MOST_KNOWN_FOR_SECANTS || high - low < 2 || points.iter().any(|point| point.stderr > 0.0) {
        return None;
    }
    let mut best = points.to_vec();
    best.sort_by(|a, b| a.gap.abs().total_cmp(&b.gap.abs()));
    let (one, other) = (best[0], best[1]);
    let at = f64::from(one.at) - one.gap * (f64::from(other.at) - f64::from(one.at)) / (other.gap - one.gap);
    (f64::from(low)..=f64::from(high)).contains(&at).then(|| (at.round() as u32).clamp(low + 1, high - 1))
}

/// The neighbouring points that lie on either side of the target.
fn crossings(points: &[Point]) -> impl Iterator<Item = &[Point]> {
    points.windows(2).filter(|pair| (pair[0].gap < 0.0) != (pair[1].gap < 0.0))
}
