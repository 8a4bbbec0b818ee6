//! The signatures, ahead of their bodies.
#![allow(unused_variables)]

use crate::Figure;
use std::ops::Range;
use std::sync::Arc;
use theorycraft_ir::{Control, Diagnostic, Num, Offer, Oracle, Program};

fn unfinished<T>() -> Result<T, Diagnostic> {
    Err(Diagnostic::limit("the exact engine cannot hold any states yet"))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The probability that this scalar of the result, a `Bool`, is true. An endless run counts as false.
    Chance(usize),
    /// The mean of this scalar of the result.
    Number(usize),
    /// The mean of the sum of these tally cells.
    Tally(Range<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objective {
    pub measure: Measure,
    pub maximise: bool,
}

/// A state in which the player chooses.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// An index into the program's sites.
    pub site: usize,
    /// The scalars of the site's scope; `None` where the rest of the run does not depend on one.
    pub view: Vec<Option<Num>>,
    pub offers: Vec<Offer>,
    /// The index in `offers` of the one that the strategy in force takes.
    pub advised: usize,
}

/// For each decision of a game, the index of an offer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy(pub Vec<u32>);

/// A policy, and what it is worth from each state on. See [`Game::worths`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    pub policy: Policy,
    /// NaN if the measure is a number or a tally and the policy may never end.
    pub value: f64,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    pub value: f64,
    /// Proved bounds on the optimum.
    pub lower: f64,
    pub upper: f64,
    /// The best policy, evaluated by itself.
    pub best: Evaluation,
}

/// Where the runs of a policy go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Traffic {
    /// How often a run meets each decision, on average; infinite in a loop that never ends.
    pub visits: Vec<f64>,
    pub tallies: Vec<Figure>,
    pub never_ends: f64,
}

/// A decision at which a policy falls short of the best.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loss {
    pub decision: usize,
    /// Indexes of offers.
    pub taken: usize,
    pub best: usize,
    /// Under the policy that falls short.
    pub visits: f64,
    /// What one visit loses, if play is perfect afterwards. Never negative.
    pub regret: f64,
}

/// Every state that any play can reach, in a program with open choices. Decisions are numbered from 0.
#[derive(Debug)]
pub struct Game;

impl Game {
    /// Takes a program as lowered, or a [`theorycraft_ir::Machine::continuation`].
    pub fn new(
        program: &Program,
        args: &[Num],
        objective: &Objective,
        oracle: Arc<dyn Oracle>,
        control: &Control,
    ) -> Result<Game, Diagnostic> {
        unfinished()
    }

    pub fn states(&self) -> u64 {
        0
    }

    pub fn decisions(&self) -> usize {
        0
    }

    /// The decision that every run meets before any roll, if there is one.
    pub fn first_decision(&self) -> Option<usize> {
        None
    }

    /// Worked out on each call, in about a microsecond.
    pub fn decision(&self, index: usize) -> Decision {
        Decision { site: 0, view: Vec::new(), offers: Vec::new(), advised: 0 }
    }

    /// The policy of the strategy in force.
    pub fn advised(&self) -> Policy {
        self.policy(|decision| decision.advised)
    }

    /// `pick` gives the index of an offer.
    pub fn policy(&self, mut pick: impl FnMut(&Decision) -> usize) -> Policy {
        Policy((0..self.decisions()).map(|index| pick(&self.decision(index)) as u32).collect())
    }

    pub fn solve(&self, control: &Control) -> Result<Solution, Diagnostic> {
        unfinished()
    }

    pub fn evaluate(&self, policy: Policy, control: &Control) -> Result<Evaluation, Diagnostic> {
        unfinished()
    }

    /// The Q-value of each offer: the measure's mean if it is taken and the evaluated policy is followed afterwards.
    /// A tally counts from this decision on. NaN stands for a number or a tally of a run that may never end.
    pub fn worths(&self, evaluation: &Evaluation, decision: usize) -> Vec<f64> {
        Vec::new()
    }

    pub fn traffic(&self, policy: &Policy, control: &Control) -> Result<Traffic, Diagnostic> {
        unfinished()
    }

    /// The `most` decisions at which `policy` loses most (visits times regret), the worst first.
    pub fn losses(
        &self,
        policy: &Policy,
        solution: &Solution,
        most: usize,
        control: &Control,
    ) -> Result<Vec<Loss>, Diagnostic> {
        unfinished()
    }
}
