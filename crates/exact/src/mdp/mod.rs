//! Solves a Markov decision process (MDP): finds the policy with the best probability or expected total reward.
//!
//! [`Mdp::new`] explores every state that any choice can reach. `topological` then solves one strongly connected
//! component at a time: `gather` makes an `Scc` of it, `end_components` finds where the player can stall, and
//! `value_iteration` and `policy_iteration` take turns until one has bounds. See Puterman, *Markov Decision Processes*
//! (1994).
//!
//! A long game of like turns is solved by `turns`, which stores far fewer states. A large game with a wide
//! counter is solved by `tiles`, which stores no edges.
//!
//! With an opponent the model is a stochastic game, which `game` solves by way of the MDPs of its best replies.
//!
//! Inside this module more is always better, so a minimum is found by negating. A policy is *proper* if its runs end
//! with probability 1. A mean counts only proper policies, and a probability counts an endless run as false.

mod end_components;
mod game;
mod game_values;
mod gather;
mod matrix;
mod model;
mod moment;
mod objective;
mod policies;
mod policy_iteration;
mod replay;
mod restriction;
mod scc;
mod summary;
mod tiles;
mod topological;
mod totals;
mod turns;
mod types;
mod value_iteration;

pub use model::{Explored, Large, Mdp};
pub use policies::needs_opponent;
pub use summary::{Summary, VisitedDecision};
pub use types::{Decision, Evaluation, Loss, Measure, Mixture, Objective, Occupancy, Optimum, Policy, Solution};
