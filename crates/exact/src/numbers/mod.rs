//! Holds probabilities as doubles or as big integers, and gives the distributions of rolls in either.
//!
//! The engine is generic over [`Weight`], so one algorithm gives both the doubles and the exact fractions.

mod channel;
mod convolve;
mod dice;
mod field;
mod mass;
mod sums;
mod table;
mod weight;

pub use channel::Channel;
pub use convolve::Kernel;
pub use field::{DoubleDouble, Field};
pub use mass::{Mass, Scale, Tallies};
pub use sums::ProductSums;
pub use table::Table;
pub use weight::Weight;
