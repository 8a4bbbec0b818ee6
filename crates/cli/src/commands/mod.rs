//! The subcommands that do more than print one answer.

pub mod calc;
pub mod check;
pub mod coach;
pub mod play;
pub mod publish;
pub mod serve;
pub mod sweep;
