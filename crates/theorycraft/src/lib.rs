//! Exact odds, simulation, best play and audits for a game's rules.
//!
//! Load [`Rules`], put a question to them, and get a typed [`Answer`]. Every answer serialises to the JSON of the
//! command line, and lays itself out as a [`report::Report`].

#![warn(missing_docs)]

mod answer;
mod distribution;
mod error;
mod files;
mod loader;
mod measure;
mod odds;
mod pending;
mod query;
pub mod report;
mod rules;
mod tallies;

pub use answer::{Answer, Caveats, Method, Setting, Value};
pub use distribution::{Distribution, Outcome, Summary};
pub use error::{Diagnostic, Error, ErrorKind, Place, Result};
pub use files::games;
pub use loader::{Loader, Snapshot};
pub use odds::Precision;
pub use query::{Goal, Query};
pub use rules::Rules;
pub use tallies::{Tallies, Tally};
pub use theorycraft_ir::{Control, Limits};

/// The release of this library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
