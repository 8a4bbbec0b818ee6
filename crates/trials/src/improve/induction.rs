//! Proposes lines and conditions by greedy rule induction, from what the options were worth in the cases that a list
//! meets.
//!
//! A line grows one condition at a time, and each is the best split of one feature's histogram. Its gain is only an
//! estimate, as it assumes that the cases stay as they are.

use super::SearchRng;
use super::decision_list::{Case, Condition, DecisionList, Line, Pick, Test, roundest};
use super::vocabulary::{Feature, Place};
use theorycraft_ir::{Shape, Threads};

const MOST_BINS: usize = 32;

/// Holds one feature of every case, sorted into bins.
struct Column {
    scalar: usize,
    /// Holds the least value of each bin. It is round where a bin holds several values.
    edges: Vec<i64>,
    bins: Vec<u8>,
    tests: &'static [Test],
}

/// Holds the sums of some cases' gains.
#[derive(Clone, Copy, Default)]
struct Gains {
    won: f64,
    lost: f64,
    squares: f64,
}

impl Gains {
    fn plus(self, other: Gains, sign: f64) -> Gains {
        Gains {
            won: self.won + sign * other.won,
            lost: self.lost + sign * other.lost,
            squares: self.squares + sign * other.squares,
        }
    }

    fn of(gain: f64) -> Gains {
        Gains { won: gain.max(0.0), lost: (-gain).max(0.0), squares: gain * gain }
    }
}

/// Learns from the cases of one place.
pub(super) struct RuleLearner<'a> {
    place: usize,
    about: &'a Place,
    list: &'a DecisionList,
    cases: Vec<&'a Case>,
    /// Holds what the list gets in each case.
    worths: Vec<Option<f64>>,
    /// The last is the line that decides each case: requiring at least `n` there puts a new line at position `n`.
    columns: Vec<Column>,
    /// This many standard errors are taken off a sum of gains.
    error_penalty: f64,
}

const POSITION: usize = usize::MAX;

impl Column {
    fn new(scalar: usize, values: &[i64], is_number: bool, tests: &'static [Test]) -> Option<Column> {
        let mut sorted = values.to_vec();
        sorted.sort_unstable();
        let mut edges = sorted.clone();
        edges.dedup();
        let mut tests = tests;
        if is_number && edges.len() > MOST_BINS / 2 {
            tests = &[Test::Below, Test::AtLeast];
        }
        if is_number && edges.len() > MOST_BINS {
            let quantile = |bin: usize| sorted[(sorted.len() - 1) * bin / (MOST_BINS - 1)];
            let cuts = (1..MOST_BINS)
                .map(|bin| roundest(quantile(bin - 1).saturating_add(1).min(quantile(bin)), quantile(bin)));
            edges = [sorted[0]].into_iter().chain(cuts).collect();
            edges.dedup();
        }
        let bin = |value: &i64| (edges.partition_point(|edge| edge <= value) - 1) as u8;
        (2..=256).contains(&edges.len()).then(|| Column {
            scalar,
            bins: values.iter().map(bin).collect(),
            edges: edges.clone(),
            tests,
        })
    }

    /// Sums the gains in each bin.
    fn histogram(&self, gains: &[(usize, Gains)]) -> Vec<Gains> {
        let mut bins = vec![Gains::default(); self.edges.len()];
        for &(case, gain) in gains {
            let bin = &mut bins[usize::from(self.bins[case])];
            *bin = bin.plus(gain, 1.0);
        }
        bins
    }

    /// Visits each condition on this column, with the gains of the cases that meet it.
    fn splits(&self, bins: &[Gains], mut visit: impl FnMut(Condition, Gains)) {
        let all = bins.iter().fold(Gains::default(), |sum, &bin| sum.plus(bin, 1.0));
        let mut below = Gains::default();
        for (&value, &bin) in self.edges.iter().zip(bins) {
            for &test in self.tests {
                let met = match test {
                    Test::Below => below,
                    Test::AtLeast => all.plus(below, -1.0),
                    Test::Is => bin,
                    Test::IsNot => all.plus(bin, -1.0),
                };
                visit(Condition { scalar: self.scalar, test, value }, met);
            }
            below = below.plus(bin, 1.0);
        }
    }
}

impl<'a> RuleLearner<'a> {
    pub fn new(
        place: usize,
        about: &'a Place,
        list: &'a DecisionList,
        cases: &'a [Case],
        error_penalty: f64,
    ) -> RuleLearner<'a> {
        let cases: Vec<&Case> = cases.iter().filter(|case| case.situation.site == place).collect();
        let column = |feature: &Feature| -> Option<Column> {
            let tests: &[Test] = match feature.shape {
                Shape::Int => &[Test::Below, Test::AtLeast, Test::Is, Test::IsNot],
                Shape::Num => &[Test::Below, Test::AtLeast],
                Shape::Bool => &[Test::Is],
                _ => &[Test::Is, Test::IsNot],
            };
            let values: Vec<i64> = cases.iter().map(|case| case.situation.view[feature.scalar]).collect();
            Column::new(feature.scalar, &values, feature.is_number(), tests)
        };
        let deciders: Vec<i64> = cases.iter().map(|case| list.decide(case.situation.choice()).0 as i64).collect();
        let position = Column::new(POSITION, &deciders, false, &[Test::AtLeast]);
        RuleLearner {
            place,
            about,
            list,
            columns: about.features.iter().filter_map(column).chain(position).collect(),
            worths: cases.iter().map(|case| case.worth_under(list)).collect(),
            cases,
            error_penalty,
        }
    }

    /// Returns lists with one more line, or one more condition on a line, each with the gain that the cases promise.
    pub fn proposals(&self, rng: &mut SearchRng, threads: &Threads) -> Vec<(f64, DecisionList)> {
        let picks: Vec<_> = self.about.picks.iter().map(|&(pick, _)| (pick, rng.below(1 << 31) as u64)).collect();
        let own: Vec<_> = (0..self.list.lines.len()).filter(|&it| self.list.lines[it].place == self.place).collect();
        let new_lines = threads.map(&picks, |&(pick, seed)| self.new_lines(pick, &mut SearchRng::new(seed, 0)));
        [new_lines, threads.map(&own, |&index| self.exceptions(index))].into_iter().flatten().flatten().collect()
    }

    fn new_lines(&self, pick: Pick, rng: &mut SearchRng) -> Vec<(f64, DecisionList)> {
        let (gains, mut found) = (self.gains(|case| case.worth(pick.key(&case.situation.view))), Vec::new());
        let histograms: Vec<_> = self.columns.iter().map(|column| column.histogram(&gains)).collect();
        for attempt in 0..if self.error_penalty > 0.0 { 3 } else { 13 } {
            let (mut line, mut position) = (Line { place: self.place, pick, conditions: Vec::new() }, 0);
            self.narrow(gains.clone(), &histograms, attempt, rng, |condition, gain| {
                match condition.scalar {
                    POSITION => position = condition.value as usize,
                    _ => line.require(condition),
                }
                if gain > 0.0 && line.conditions.len() <= Line::MOST_CONDITIONS {
                    found.push((gain, self.list.edited(|lines| lines.insert(position, line.clone()))));
                }
            });
        }
        found
    }

    /// Returns lists that have the line with a condition that hands some of its cases to the lines below.
    fn exceptions(&self, index: usize) -> Vec<(f64, DecisionList)> {
        let without = self.list.edited(|lines| drop(lines.remove(index)));
        let gains = self.gains(|case| case.worth_under(&without));
        let mut best: Vec<(f64, Condition)> = (self.columns.iter().filter(|column| column.scalar != POSITION))
            .filter_map(|column| self.best_split(column, &column.histogram(&gains), 1.0))
            .map(|(gain, condition, _)| (gain, condition))
            .collect();
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        let edit = |&(gain, condition): &(f64, Condition)| {
            (gain, self.list.edited(|lines| lines[index].require(condition.negated())))
        };
        let fits = |(gain, list): &(f64, DecisionList)| {
            *gain > 0.0 && list.lines[index].conditions.len() <= Line::MOST_CONDITIONS
        };
        best.iter().take(2).map(edit).filter(fits).collect()
    }

    /// Returns the index of each case in which `other` makes a difference, and its gain over what the list takes.
    fn gains(&self, other: impl Fn(&Case) -> Option<f64>) -> Vec<(usize, Gains)> {
        let gain = |(index, case): (usize, &&Case)| -> Option<(usize, Gains)> {
            let gain = case.weight * (other(case)? - self.worths[index]?);
            (gain != 0.0).then(|| (index, Gains::of(gain)))
        };
        self.cases.iter().enumerate().filter_map(gain).collect()
    }

    /// Adds conditions one by one, telling `report` each with the gain so far. After the first attempt, the first
    /// condition or two go easy on losses, since later ones may still shut them out, and some columns are left out.
    /// `histograms` has each column's for all of `gains`, which every attempt begins with.
    fn narrow(
        &self,
        mut gains: Vec<(usize, Gains)>,
        histograms: &[Vec<Gains>],
        attempt: usize,
        rng: &mut SearchRng,
        mut report: impl FnMut(Condition, f64),
    ) {
        let lenient_steps: usize = if attempt == 0 { 0 } else { 2 - attempt % 2 };
        for step in 0..=Line::MOST_CONDITIONS {
            let all = gains.iter().fold(Gains::default(), |sum, &(_, gain)| sum.plus(gain, 1.0));
            let balanced = (all.won / all.lost).min(1.0) * (0.5 + rng.below(100) as f64 / 100.0);
            let loss_weight = if step < lenient_steps { balanced.min(0.6) } else { 1.0 };
            let columns = self.columns.iter().zip(histograms).filter(|_| step >= lenient_steps || rng.below(3) > 0);
            let splits = columns.filter_map(|(column, first)| {
                let histogram = if step == 0 { first } else { &column.histogram(&gains) };
                Some((column, self.best_split(column, histogram, loss_weight)?))
            });
            let Some((column, (_, condition, met))) = splits.min_by(|a, b| b.1.0.total_cmp(&a.1.0)) else { return };
            let before = gains.len();
            gains.retain(|&(case, _)| condition.holds_for(column.edges[usize::from(column.bins[case])]));
            if gains.len() < before {
                report(condition, self.estimated_gain(met, 1.0));
            }
        }
    }

    fn best_split(&self, column: &Column, histogram: &[Gains], loss_weight: f64) -> Option<(f64, Condition, Gains)> {
        let mut best: Option<(f64, Condition, Gains)> = None;
        column.splits(histogram, |condition, met| {
            let estimated_gain = self.estimated_gain(met, loss_weight);
            if estimated_gain > best.map_or(0.0, |best| best.0 * (1.0 + 1e-9)) {
                best = Some((estimated_gain, condition, met));
            }
        });
        best
    }

    fn estimated_gain(&self, gains: Gains, loss_weight: f64) -> f64 {
        gains.won - loss_weight * gains.lost - self.error_penalty * gains.squares.max(0.0).sqrt()
    }

    /// Draws any condition that tells some cases from the others.
    pub fn any_condition(&self, rng: &mut SearchRng) -> Option<Condition> {
        let column = rng.one_of(&self.columns).filter(|column| column.scalar != POSITION)?;
        let value = column.edges[usize::from(*rng.one_of(&column.bins)?)];
        Some(Condition { scalar: column.scalar, test: *rng.one_of(column.tests)?, value })
    }
}
