//! Computes the result for each kind of item on its first use. The results are memoised in the cache.

mod cells;
mod constants;
mod functions;
mod settings;
mod strategies;
mod tables;
mod targets;
mod type_items;
mod units;

pub use cells::read_scalar;
pub use strategies::{CheckedLine, CheckedList};
pub use type_items::within_size;
