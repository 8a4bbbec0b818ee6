//! Exact odds and best play, by merging states.

mod answer;
mod api;

pub use answer::{Figure, Odds, Outcome, Precision, Rolled, Witness};
pub use api::*;
