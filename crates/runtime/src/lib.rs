//! Threads, the clock, limits and cancellation for every engine.
//!
//! Each piece of work carries a [`Control`], which is its only way to other cores. No other crate of the library starts
//! a thread or reads the clock, so a host without them needs changes here alone.

mod clock;
mod control;
mod helpers;
mod parallel;
mod rounds;
mod stack;
mod threads;

pub use clock::Stopwatch;
pub use control::{Control, Limits};
pub use helpers::Helpers;
pub use stack::with_stack;
pub use threads::{STACK_BYTES, Team, Threads};
