//! Finds how to play a fight of any size: exactly where that is cheap, and otherwise by reinforcement learning.
//!
//! `slice` and `layout` find the state at each choice. [`Solved`] looks that state up in the exact engine's policy.
//! [`Learned`] trains networks on a [`Model`], which steps from any state. Either way the play is handed back as a
//! program in which it gives the advice, so the rest of the library treats it as a strategy.

mod advice;
mod exp;
mod features;
mod layout;
mod learn;
mod learned;
mod model;
mod network;
mod policy;
mod raw;
mod restrict;
mod saved;
mod slice;
mod solved;

pub use learn::{Effort, Outset, help_to_learn};
pub use learned::Learned;
pub use model::Model;
pub use restrict::{closed, with_advice_of, without_option};
pub use saved::SavedPolicy;
pub use solved::Solved;
