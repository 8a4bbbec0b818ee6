//! Works out each kind of item on first use.

mod cells;
mod constants;
mod functions;
mod overrides;
mod strategies;
mod tables;
mod type_items;
mod whole;

pub use cells::read_scalar;
pub use constants::{Constant, Evaluated};
pub use strategies::Line;
pub use tables::{Rows, Table};
pub use type_items::within_size;
