//! The subcommands that do more than print one answer.

pub mod audit;
pub mod balance;
pub mod calc;
pub mod check;
pub mod coach;
pub mod diff;
pub mod play;
pub mod publish;
pub mod serve;
pub mod sweep;
