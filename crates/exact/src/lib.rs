//! The exact engine: a probabilistic model checker over explicit states.
//!
//! A program whose choices follow a strategy is a Markov chain, and [`Exact`] gives the distribution of its result. A
//! program with open choices is a Markov decision process, and [`Mdp`] gives its optimal policy. Baier and Katoen's
//! *Principles of Model Checking* (2008), chapter 10, covers both.
//!
//! `code` decodes a program, and `step` takes states from one site to the next. `forward` pushes probability through
//! the program, and `chain` solves the loops in which a state can recur. `mdp` optimises over policies.
//!
//! States that agree on their live slots are one state. Probabilities are not subtracted on their way through a chain,
//! so small ones keep their digits. No answer depends on the number of threads or on a clock.

mod answer;
mod budget;
mod census;
mod chain;
mod code;
mod components;
mod distribution;
mod expectation;
mod fault;
mod forward;
mod mdp;
mod numbers;
mod odds;
mod prepared;
mod questions;
mod reach;
mod rewards;
mod rounds;
mod state_estimate;
mod step;
mod tail;
mod witness;

pub use answer::{Figure, Odds, Outcome, Precision, Rolled, Witness, quantile};
pub use census::{ArrayCount, PlaceCount, StateRecorder, VariableCount};
pub use expectation::{Expectation, Means};
pub use mdp::{
    Decision, Evaluation, Explored, Large, Loss, Mdp, Measure, Mixture, Objective, Occupancy, Optimum, Policy,
    Solution, Summary, VisitedDecision, needs_opponent,
};
pub use odds::Exact;
pub use questions::Questions;
pub use reach::Interval;
pub use rewards::{Bin, Coarse};
pub use tail::MOST_CUT;
