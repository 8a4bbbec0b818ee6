//! Proposing lines and conditions from what the options were worth in the cases that a list meets.

use super::Whim;
use super::list::{Case, Condition, Line, List, Test, roundest};
use super::scene::{Feature, Place};
use theorycraft_ir::Shape;

const MOST_BINS: usize = 32;

/// One feature of every case, sorted into bins.
struct Column {
    scalar: usize,
    /// The least value of each bin. It is round where a bin holds several values.
    edges: Vec<i64>,
    bins: Vec<u8>,
    tests: &'static [Test],
}

/// The sums of some cases' gains.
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

/// The cases of one place.
pub(super) struct Mine<'a> {
    place: usize,
    about: &'a Place,
    list: &'a List,
    cases: Vec<&'a Case>,
    /// The last is the line that decides each case: requiring at least `n` there puts a new line at position `n`.
    columns: Vec<Column>,
    /// How many standard errors are taken off a sum of gains.
    doubt: f64,
}

const POSITION: usize = usize::MAX;

impl Column {
    fn new(scalar: usize, values: &[i64], is_number: bool, tests: &'static [Test]) -> Option<Column> {
        let mut sorted: Vec<i64> = values.to_vec();
        sorted.sort_unstable();
        let mut edges: Vec<i64> = sorted.clone();
        edges.dedup();
        let mut tests: &[Test] = tests;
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

    /// Each condition on this column, with the gains of the cases that meet it.
    fn splits(&self, gains: &[(usize, Gains)], mut visit: impl FnMut(Condition, Gains)) {
        let mut bins: Vec<Gains> = vec![Gains::default(); self.edges.len()];
        for &(case, gain) in gains {
            let bin: &mut Gains = &mut bins[usize::from(self.bins[case])];
            *bin = bin.plus(gain, 1.0);
        }
        let all: Gains = bins.iter().fold(Gains::default(), |sum, &bin| sum.plus(bin, 1.0));
        let mut below = Gains::default();
        for (&value, &bin) in self.edges.iter().zip(&bins) {
            for &test in self.tests {
                let met: Gains = match test {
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

impl<'a> Mine<'a> {
    pub fn new(place: usize, about: &'a Place, list: &'a List, cases: &'a [Case], doubt: f64) -> Mine<'a> {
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
        let position: Option<Column> = Column::new(POSITION, &deciders, false, &[Test::AtLeast]);
        Mine {
            place,
            about,
            list,
            columns: about.features.iter().filter_map(column).chain(position).collect(),
            cases,
            doubt,
        }
    }

    /// Lists with one more line, or one more condition on a line, each with the gain that the cases promise.
    pub fn proposals(&self, whim: &mut Whim) -> Vec<(f64, List)> {
        let mut found: Vec<(f64, List)> = Vec::new();
        for &(pick, _) in &self.about.picks {
            let gains = self.gains(|case| case.worth(pick.key(&case.situation.view)));
            for attempt in 0..if self.doubt > 0.0 { 3 } else { 13 } {
                let mut line = Line { place: self.place, pick, conditions: Vec::new() };
                let mut position: usize = 0;
                self.narrow(gains.clone(), attempt, whim, |condition, gain| {
                    match condition.scalar {
                        POSITION => position = condition.value as usize,
                        _ => line.require(condition),
                    }
                    if gain > 0.0 && line.conditions.len() <= Line::MOST_CONDITIONS {
                        found.push((gain, self.list.edited(|lines| lines.insert(position, line.clone()))));
                    }
                });
            }
        }
        let own = |&index: &usize| self.list.lines[index].place == self.place;
        found.extend((0..self.list.lines.len()).filter(own).flat_map(|index| self.exceptions(index)));
        found
    }

    /// The line with a condition that hands some of its cases to the lines below.
    fn exceptions(&self, index: usize) -> Vec<(f64, List)> {
        let without: List = self.list.edited(|lines| drop(lines.remove(index)));
        let gains = self.gains(|case| case.worth_under(&without));
        let mut best: Vec<(f64, Condition)> = (self.columns.iter().filter(|column| column.scalar != POSITION))
            .filter_map(|column| self.best_split(column, &gains, 1.0))
            .map(|(gain, condition, _)| (gain, condition))
            .collect();
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        let edit = |&(gain, condition): &(f64, Condition)| {
            (gain, self.list.edited(|lines| lines[index].require(condition.negated())))
        };
        let fits =
            |(gain, list): &(f64, List)| *gain > 0.0 && list.lines[index].conditions.len() <= Line::MOST_CONDITIONS;
        best.iter().take(2).map(edit).filter(fits).collect()
    }

    /// For each case in which `other` makes a difference: its index, and the gain over what the list takes.
    fn gains(&self, other: impl Fn(&Case) -> Option<f64>) -> Vec<(usize, Gains)> {
        let gain = |(index, case): (usize, &&Case)| -> Option<(usize, Gains)> {
            let gain: f64 = case.weight * (other(case)? - case.worth_under(self.list)?);
            (gain != 0.0).then(|| (index, Gains::of(gain)))
        };
        self.cases.iter().enumerate().filter_map(gain).collect()
    }

    /// Adds conditions one by one, telling `report` each with the gain so far. After the first attempt, the first
    /// condition or two go easy on losses, since later ones may still shut them out, and some columns are left out.
    fn narrow(
        &self,
        mut gains: Vec<(usize, Gains)>,
        attempt: usize,
        whim: &mut Whim,
        mut report: impl FnMut(Condition, f64),
    ) {
        let lenient_steps: usize = if attempt == 0 { 0 } else { 2 - attempt % 2 };
        for step in 0..=Line::MOST_CONDITIONS {
            let all: Gains = gains.iter().fold(Gains::default(), |sum, &(_, gain)| sum.plus(gain, 1.0));
            let balanced: f64 = (all.won / all.lost).min(1.0) * (0.5 + whim.below(100) as f64 / 100.0);
            let leniency: f64 = if step < lenient_steps { balanced.min(0.6) } else { 1.0 };
            let columns = self.columns.iter().filter(|_| step >= lenient_steps || whim.below(3) > 0);
            let splits = columns.filter_map(|column| Some((column, self.best_split(column, &gains, leniency)?)));
            let Some((column, (_, condition, met))) = splits.min_by(|a, b| b.1.0.total_cmp(&a.1.0)) else { return };
            let before: usize = gains.len();
            gains.retain(|&(case, _)| condition.holds_for(column.edges[usize::from(column.bins[case])]));
            if gains.len() < before {
                report(condition, self.promise(met, 1.0));
            }
        }
    }

    fn best_split(&self, column: &Column, gains: &[(usize, Gains)], leniency: f64) -> Option<(f64, Condition, Gains)> {
        let mut best: Option<(f64, Condition, Gains)> = None;
        column.splits(gains, |condition, met| {
            let promise: f64 = self.promise(met, leniency);
            if promise > best.map_or(0.0, |best| best.0 * (1.0 + 1e-9)) {
                best = Some((promise, condition, met));
            }
        });
        best
    }

    fn promise(&self, gains: Gains, leniency: f64) -> f64 {
        gains.won - leniency * gains.lost - self.doubt * gains.squares.max(0.0).sqrt()
    }

    /// Any condition that tells some cases from the others.
    pub fn any_condition(&self, whim: &mut Whim) -> Option<Condition> {
        let column: &Column = whim.one_of(&self.columns).filter(|column| column.scalar != POSITION)?;
        let value: i64 = column.edges[usize::from(*whim.one_of(&column.bins)?)];
        Some(Condition { scalar: column.scalar, test: *whim.one_of(column.tests)?, value })
    }
}
