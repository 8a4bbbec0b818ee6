//! The best play: a graph of every state that any choice can reach, and values backed up through it.

mod backup;
mod bounds;
mod ends;
mod game;
mod gather;
mod part;
mod policies;
mod precise;
mod types;

pub use game::Game;
pub use types::{Decision, Evaluation, Loss, Measure, Objective, Policy, Solution, Traffic};
