//! The outcomes of one quantity, and the figures that sum them up.

use super::Missing;
use crate::Value;
use indexmap::IndexMap;
use serde::Serialize;
use std::sync::Arc;
use theorycraft_exact::{Coarse, quantile};
use theorycraft_ir::{self as ir, BinaryOp, Kind, Num, Shape};

pub(super) const PERCENTILES: [u8; 7] = [1, 5, 25, 50, 75, 95, 99];

/// One possible result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The result.
    pub value: Value,
    /// Its probability, or its share of the sampled runs.
    pub p: f64,
    /// The probability as a reduced fraction, where it was asked for and is exact.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fraction: Option<String>,
}

/// The distribution of a result, or of one of its fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// A number's mean, or a `Bool`'s probability. There is none if a cut tail could change it, or if it is a number's
    /// and some runs never end.
    pub mean: Option<f64>,
    /// A lower bound on a mean that a cut tail could change, if one is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_at_least: Option<f64>,
    /// An upper bound on such a mean, if one is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_at_most: Option<f64>,
    /// The mean as a reduced fraction, where it was asked for and is exact.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_fraction: Option<String>,
    /// The standard deviation.
    pub stddev: Option<f64>,
    /// The standard error of a sampled mean.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<f64>,
    /// For a number: the least value whose cumulative probability reaches 1, 5, 25, 50, 75, 95 and 99 per cent.
    /// One that a cut tail could change is left out.
    pub percentiles: IndexMap<u8, Value>,
    /// For an optional number: the probability that it is `none`. The figures above are then over the other runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub none: Option<f64>,
    /// In order of value.
    pub outcomes: Vec<Outcome>,
    /// What `outcomes` leaves out, if a tail was cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Missing>,
    /// The player's name for a field.
    #[serde(skip)]
    pub(crate) label: String,
    #[serde(skip)]
    pub(crate) is_chance: bool,
    #[serde(skip)]
    pub(crate) is_mean_in_doubt: bool,
    /// For a chart that goes further than `outcomes`.
    #[serde(skip)]
    pub(crate) coarse: Option<Arc<Coarse>>,
}

impl Summary {
    /// `outcomes` are in order of value. `endless` is the probability that a run never ends.
    pub(crate) fn new(shape: &Shape, outcomes: Vec<Outcome>, endless: f64) -> Summary {
        let mut summary = Summary { outcomes, is_chance: matches!(shape, Shape::Bool), ..Summary::default() };
        match shape {
            Shape::Bool => {
                let (yes, no) = (summary.chance_of(true), summary.chance_of(false) + endless);
                summary.mean = Some(yes.min(1.0));
                summary.stddev = Some((yes * no).sqrt());
            }
            Shape::Optional(inner) if matches!(**inner, Shape::Int | Shape::Num) => {
                let absent = summary.outcomes.iter().filter(|outcome| outcome.value.is_none());
                summary.none = Some(absent.fold(0.0, |sum, outcome| sum + outcome.p));
                summary.measure(endless);
            }
            Shape::Int | Shape::Num => summary.measure(endless),
            _ => {}
        }
        summary
    }

    /// How many of `runs` have a value.
    pub(crate) fn runs_of(&self, runs: u64) -> u64 {
        self.none.map_or(runs, |none| (runs as f64 * (1.0 - none)).round() as u64)
    }

    fn measure(&mut self, endless: f64) {
        self.find_percentiles();
        (self.mean, self.stddev) = moments(&self.points()).filter(|_| endless == 0.0).unzip();
    }

    pub(super) fn find_percentiles(&mut self) {
        let (points, cut) = (self.points(), self.cut_among_points());
        let value =
            |level: u8| Some((level, Value(ir::Value::Number(quantile(&points, cut, f64::from(level) / 100.0)?))));
        self.percentiles = PERCENTILES.into_iter().filter_map(value).collect();
    }

    /// The most that a cut tail can weigh beside [`Summary::points`], and the range that it lies in.
    pub(super) fn cut_among_points(&self) -> Option<(f64, [f64; 2])> {
        let present = |missing: Missing| self.none.map_or(1.0, |none| (1.0 - none - missing.p).max(0.0));
        self.missing.map(|missing| ((missing.p / present(missing)).min(1.0), missing.range()))
    }

    pub(crate) fn chance_of(&self, flag: bool) -> f64 {
        self.outcomes.iter().find(|outcome| outcome.value.as_bool() == Some(flag)).map_or(0.0, |outcome| outcome.p)
    }

    /// The outcomes that are numbers. An optional number's are given that it is there.
    pub(crate) fn points(&self) -> Vec<(Num, f64)> {
        let point = |outcome: &Outcome| match outcome.value.0 {
            ir::Value::Number(number) => Some((number, outcome.p)),
            _ => None,
        };
        let points = self.outcomes.iter().filter_map(point);
        let present: f64 = self.none.map_or(1.0, |_| points.clone().map(|point| point.1).sum());
        points.map(|(number, p)| (number, p / present)).collect()
    }
}

/// The mean and standard deviation. Both are measured from the likeliest value, exactly, so that a large offset
/// costs no digits, and a certain value is its own mean.
fn moments(points: &[(Num, f64)]) -> Option<(f64, f64)> {
    let centre: Num = points.iter().max_by(|a, b| a.1.total_cmp(&b.1))?.0;
    let offset = |value: Num| -> f64 { difference(value, centre) };
    let total: f64 = points.iter().map(|point| point.1).sum();
    let shift: f64 = points.iter().map(|&(value, p)| offset(value) * p).sum::<f64>() / total;
    let variance: f64 = points.iter().map(|&(value, p)| (offset(value) - shift).powi(2) * p).sum::<f64>() / total;
    let (mean, stddev) = (centre.to_f64() + shift, variance.sqrt());
    // Values of both signs that cancel leave only the rounding of their sum.
    let cancelled: bool = points[0].0.signum() < 0
        && mean.abs() < 1e-14 * points.iter().map(|&(value, p)| value.to_f64().abs() * p).sum::<f64>();
    Some((
        if cancelled {
            0.0
        } else if stddev > 0.0 {
            tidy(mean)
        } else {
            mean
        },
        stddev,
    ))
}

/// A short decimal in place of a sum that is within rounding of it, so that the mean of a `d6` is 3.5.
pub(super) fn tidy(sum: f64) -> f64 {
    let short: f64 = format!("{sum:.9e}").parse().unwrap_or(sum);
    if (short - sum).abs() <= 1e-14 * sum.abs() { short } else { sum }
}

/// `a - b`, rounded only once.
pub(crate) fn difference(a: Num, b: Num) -> f64 {
    BinaryOp::Sub.apply(Kind::Num, a, b).map_or(a.to_f64() - b.to_f64(), Num::to_f64)
}
