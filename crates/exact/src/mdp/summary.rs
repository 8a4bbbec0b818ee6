//! What is kept of the best play when its MDP is too large to keep.

use super::totals::Totals;
use super::types::{Decision, Optimum};
use theorycraft_ir::Offer;

pub const MOST_COMMONEST: usize = 8;
pub const SAMPLED_DECISIONS: usize = 4_000;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    pub optimum: Optimum,
    pub states: u64,
    /// `states` counts only those between turns.
    pub by_turns: bool,
    /// The measure is added up as a run goes.
    pub is_cumulative: bool,
    /// Holds the mean of each tally cell.
    pub tallies: Vec<f64>,
    pub never_ends: f64,
    /// Lists a site, an offer, and how often a run takes it there. An offer may come several times.
    pub usage: Vec<(usize, Offer, f64)>,
    pub commonest: Vec<VisitedDecision>,
    /// Some decisions from all over the game.
    pub sample: Vec<Decision>,
}

/// A decision that the best play meets.
#[derive(Clone, Debug)]
pub struct VisitedDecision {
    pub decision: Decision,
    pub visits: f64,
    /// One for each offer. A tally or a running total counts from this decision on.
    pub q_values: Vec<f64>,
    /// This is an index of an offer.
    pub best: usize,
}

impl Summary {
    /// The result has no states and no decisions yet.
    pub(super) fn new(optimum: Optimum, totals: &Totals, tally_cells: usize, is_cumulative: bool) -> Summary {
        Summary {
            optimum,
            states: 0,
            by_turns: false,
            is_cumulative,
            tallies: totals.tallies(tally_cells),
            never_ends: totals.endless.map_or(0.0, |mass| mass.min(1.0)),
            usage: Vec::new(),
            commonest: Vec::new(),
            sample: Vec::new(),
        }
    }
}

/// Adds an item to a list of the most visited, if it belongs there.
pub fn note_visits<T>(commonest: &mut Vec<(f64, T)>, visits: f64, item: impl FnOnce() -> T) {
    if commonest.get(MOST_COMMONEST - 1).is_none_or(|(rarest, _)| visits > *rarest) {
        commonest.insert(commonest.partition_point(|(other, _)| *other >= visits), (visits, item()));
        commonest.truncate(MOST_COMMONEST);
    }
}
