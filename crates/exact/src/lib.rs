//! Exact odds and best play, by merging states.

mod answer;
mod api;
mod budget;
mod chain;
mod code;
mod components;
mod distribution;
mod forward;
mod numbers;
mod odds;
mod prepared;
mod questions;
mod step;
mod tail;
mod witness;

pub use answer::{Figure, Odds, Outcome, Precision, Rolled, Witness};
pub use api::*;
pub use odds::Exact;
pub use questions::Questions;
