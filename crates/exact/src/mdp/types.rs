//! The types that solving an MDP takes and gives.

use crate::Figure;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;
use theorycraft_ir::{Num, Offer};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    /// Measures the probability that this scalar of the result, a `Bool`, is true. An endless run counts as false.
    Chance(usize),
    /// Measures the mean of this scalar of the result.
    Number(usize),
    /// Measures the mean of the sum of these tally cells.
    Tally(Range<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Objective {
    pub measure: Measure,
    pub maximise: bool,
}

impl Objective {
    /// Gives a value the sign that makes more better.
    pub fn merit(&self, value: f64) -> f64 {
        if self.maximise { value } else { -value }
    }
}

/// A decision is a state in which the player chooses.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// This is an index into the program's sites.
    pub site: usize,
    /// Holds the scalars of the site's scope, with `None` where the rest of the run does not depend on one.
    pub view: Vec<Option<Num>>,
    pub offers: Vec<Offer>,
    /// This is the index in `offers` of the one that the strategy in force takes.
    pub advised: usize,
}

/// A policy gives the index of an offer for each decision of an MDP. It is memoryless and deterministic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy(pub Vec<u32>);

/// Holds a policy, and what it is worth from each state on. See [`crate::Mdp::q_values`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    pub policy: Policy,
    /// This is NaN if the measure is a number or a tally and the policy may never end.
    pub value: f64,
    /// Holds each node's value, with the sign that makes more better.
    pub(super) values: Arc<[f64]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Optimum {
    pub value: f64,
    /// This and `upper` are proved bounds.
    pub lower: f64,
    pub upper: f64,
    /// The bounds agree in all the digits that an exact answer promises.
    pub is_tight: bool,
    /// This is the value of the policy that was found, evaluated by itself.
    pub policy_value: f64,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    pub value: f64,
    /// This and `upper` are proved bounds on the optimum.
    pub lower: f64,
    pub upper: f64,
    /// The bounds agree in all the digits that an exact answer promises.
    pub is_tight: bool,
    /// This is the best policy, evaluated by itself.
    pub best: Evaluation,
    /// This is the occupancy of the best policy.
    pub occupancy: Occupancy,
    /// In a game, what is played where both sides choose at the same moment. The policy says nothing of those.
    pub mixtures: Vec<Mixture>,
    /// A play that takes a best option everywhere may still never end. It is true unless that has been ruled out.
    pub can_stall: bool,
}

/// Both sides' play at one simultaneous choice.
#[derive(Clone, Debug)]
pub struct Mixture {
    /// The decision of its first part, which has all its visits.
    pub decision: usize,
    /// For the own side and then the others, each way to fill that side's parts, with its probability.
    pub sides: [Vec<(Vec<Pick>, f64)>; 2],
    /// For each way of the own side, the decisions that the others then meet, for each way of theirs.
    pub replies: Vec<Vec<Vec<Pick>>>,
}

/// A decision, and the index of an offer there.
pub type Pick = (usize, usize);

/// Tells where the runs of a policy go, which is its occupancy measure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Occupancy {
    /// A run meets each decision this often on average, and infinitely often in a loop that never ends.
    pub visits: Vec<f64>,
    pub tallies: Vec<Figure>,
    pub never_ends: f64,
}

/// Describes a decision at which a policy falls short of the best.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loss {
    pub decision: usize,
    /// This and `best` are indexes of offers.
    pub taken: usize,
    pub best: usize,
    /// The policy that falls short comes here this often, on average.
    pub visits: f64,
    /// One visit loses this much, if play is perfect afterwards. It is never negative.
    pub regret: f64,
}
