//! The answer of `odds` and `sim`.

mod conditions;
mod cut;
mod layout;
mod summary;

pub(crate) use conditions::kept_runs;
pub use cut::Missing;
pub(crate) use cut::finite_ends;
pub(crate) use summary::difference;
pub use summary::{Outcome, Summary};

use summary::{PERCENTILES, tidy};

use crate::{Caveats, Method, Tallies, Value};
use indexmap::IndexMap;
use serde::Serialize;
use std::ops::Deref;
use theorycraft_ir::{Label, Num, Shape};

/// A result with more scalars than this is not reported field by field.
const MOST_FIELDS: usize = 256;

/// How likely each result is. It derefs to the [`Summary`] of the whole result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Distribution {
    /// How it was obtained.
    pub method: Method,
    /// The whole result.
    #[serde(flatten)]
    pub result: Summary,
    /// Each scalar of a struct or array result, by its path.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub fields: IndexMap<String, Summary>,
    /// The probability that a run never ends.
    pub never_ends: f64,
    /// The probability of the unbounded tail that was left unexplored.
    pub cut: f64,
    /// The sum of `never_ends` and `cut`.
    pub unresolved: f64,
    /// The mean of each tally.
    #[serde(flatten)]
    pub tallies: Tallies,
    /// How many runs were sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<u64>,
    /// With a `given`, how likely it is that its conditions are met. All other figures suppose that they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<f64>,
    /// With a `given`, how many of the sampled runs met its conditions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<u64>,
    /// The seed of the sampled runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// Sampling was stopped, so `runs` counts those that had finished.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stopped: bool,
    /// Anything else that a reader should know, such as that sampling was stopped early.
    pub notes: Vec<String>,
    /// Where the states came from, if the query asked. The place with most comes first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub state_sources: Vec<crate::StateSource>,
    /// What shaped it without being asked for.
    #[serde(flatten)]
    pub caveats: Caveats,
}

impl Distribution {
    /// `outcomes` holds each result's scalars and its probability, in order of value.
    pub(crate) fn exact(shape: &Shape, outcomes: &[(&[Num], f64)], never_ends: f64, cut: f64) -> Distribution {
        let by_field: bool = matches!(shape, Shape::Struct(_) | Shape::Array { .. }) && shape.width() <= MOST_FIELDS;
        let field = |part: Part| -> (String, Summary) {
            let summary = summarise(&part.shape, &marginal(outcomes, part.start, part.shape.width()), never_ends);
            (part.path.to_string(), Summary { label: part.path.words().into(), ..summary })
        };
        Distribution {
            method: if cut > 0.0 { Method::Bounded } else { Method::Exact },
            result: summarise(shape, outcomes, never_ends),
            fields: if by_field { parts(shape).into_iter().map(field).collect() } else { IndexMap::new() },
            never_ends,
            cut,
            unresolved: never_ends + cut,
            tallies: Tallies::default(),
            runs: None,
            given: None,
            kept: None,
            seed: None,
            stopped: false,
            notes: Vec::new(),
            state_sources: Vec::new(),
            caveats: Caveats::default(),
        }
    }

    /// The fields, or else the whole result.
    pub(crate) fn quantities(&self) -> impl Iterator<Item = (&str, &Summary)> {
        let whole = self.fields.is_empty().then_some(("The result", &self.result));
        self.fields.iter().map(|(_, field)| (field.label.as_str(), field)).chain(whole)
    }

    /// Whether no mean, chance or tally has been lost to a cut tail, so that a sample would be a worse answer.
    pub(crate) fn is_settled(&self) -> bool {
        const NEGLIGIBLE: f64 = 1e-9;
        let is_whole = |summary: &Summary| {
            summary.missing.is_none_or(|missing| missing.p <= NEGLIGIBLE) || summary.stddev.is_some()
        };
        self.quantities().all(|(_, summary)| !summary.is_mean_in_doubt && is_whole(summary))
            && self.tallies.all().iter().all(|tally| tally.bounds.is_none())
    }

    /// As [`Distribution::exact`], from each result's share of `runs`.
    pub(crate) fn sampled(shape: &Shape, outcomes: &[(&[Num], f64)], runs: u64, seed: u64) -> Distribution {
        let mut answer: Distribution = Distribution::exact(shape, outcomes, 0.0, 0.0);
        for summary in answer.fields.values_mut().chain([&mut answer.result]) {
            summary.stderr = summary.stddev.map(|stddev| stddev / (summary.runs_of(runs).max(2) as f64 - 1.0).sqrt());
        }
        Distribution { method: Method::Sampled, runs: Some(runs), seed: Some(seed), ..answer }
    }
}

impl Deref for Distribution {
    type Target = Summary;

    fn deref(&self) -> &Summary {
        &self.result
    }
}

/// A scalar or an optional inside a larger value.
pub(crate) struct Part {
    pub path: Label,
    pub shape: Shape,
    /// Its first scalar.
    pub start: usize,
}

pub(crate) fn parts(shape: &Shape) -> Vec<Part> {
    fn collect(shape: &Shape, path: Label, found: &mut Vec<Part>) {
        match shape {
            Shape::Struct(fields) => {
                fields.iter().for_each(|(name, field)| collect(field, path.field(name, fields.len() == 1), found));
            }
            Shape::Array { element, len, keys } => (0..*len)
                .map(|index| keys.as_ref().map_or_else(|| index.to_string().into(), |keys| keys.labels[index].clone()))
                .for_each(|key| collect(element, path.element(&key), found)),
            _ => {
                let start: usize = found.last().map_or(0, |last| last.start + last.shape.width());
                found.push(Part { path, shape: shape.clone(), start });
            }
        }
    }
    let mut found: Vec<Part> = Vec::new();
    collect(shape, Label::default(), &mut found);
    found
}

pub(crate) fn summarise(shape: &Shape, outcomes: &[(&[Num], f64)], endless: f64) -> Summary {
    let outcome = |&(scalars, p): &(&[Num], f64)| Outcome { value: Value(shape.decode(scalars)), p, fraction: None };
    Summary::new(shape, outcomes.iter().map(outcome).collect(), endless)
}

/// The distribution of `width` scalars from `start` on, in order of value.
fn marginal<'a>(outcomes: &[(&'a [Num], f64)], start: usize, width: usize) -> Vec<(&'a [Num], f64)> {
    let mut merged: IndexMap<&[Num], f64> = IndexMap::new();
    for (scalars, p) in outcomes {
        *merged.entry(&scalars[start..start + width]).or_default() += p;
    }
    let order = |a: &[Num], b: &[Num]| a.iter().zip(b).map(|(a, b)| a.compare(*b)).find(|order| order.is_ne());
    merged.sorted_by(|a, _, b, _| order(a, b).unwrap_or(std::cmp::Ordering::Equal)).collect()
}
