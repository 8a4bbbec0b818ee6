//! One module for each subcommand.

pub mod audit;
pub mod calc;
pub mod check;
pub mod ir;
pub mod odds;
pub mod play;
pub mod solve;
