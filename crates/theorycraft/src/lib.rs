//! Exact odds, simulation, best play and audits for a game's rules.
//!
//! Load [`Rules`], call the method for a command, and get a typed [`Answer`]. Every answer serialises to the JSON of
//! the command line, and lays itself out as a [`report::Report`]. A front end that takes any command builds a
//! [`Request`] instead, and gives it to [`Loader::respond`] or [`Rules::respond`].
//!
//! ```
//! use theorycraft::{Loader, Precision};
//!
//! let rules = Loader::new().text("sword.rules", "fn blow(bonus: Int) { 2d6 + bonus }").load()?;
//! let answer = rules.odds("blow(3) >= 12", Precision::Fractions)?;
//! assert_eq!(answer.mean_fraction.as_deref(), Some("5/18"));
//! # Ok::<(), theorycraft::Error>(())
//! ```
//!
//! The features `jit`, `threads` and `disk` are on by default. Without them the library gives the same answers, by
//! interpreting runs on the calling thread, from rules that are bundled or given as text.

#![warn(missing_docs)]
// Some of what is kept about loaded rules serves only journals and saved files.
#![cfg_attr(not(feature = "disk"), allow(dead_code))]

mod answer;
mod audit;
mod balance;
mod budget;
mod calc;
mod caveats;
mod coach;
mod csv;
mod diff;
mod distribution;
mod error;
mod explain;
mod files;
mod grid;
mod improve;
mod inspect;
mod loader;
mod measure;
mod names;
mod odds;
mod opponent;
mod optimize;
mod play;
mod query;
pub mod report;
mod request;
mod rules;
mod run;
mod sim;
mod solve;
mod state_sources;
mod study;
mod sweep;
mod tallies;
mod trace;
mod weights;

pub use answer::{Answer, Method, Setting, Value};
pub use audit::{Audit, Claim, PrintedCell, Verdict};
pub use balance::{Balance, BalancedRow, Balancing};
pub use calc::{Calculation, Calculator, Finding, Input, InputKind, Sheet, Shown};
pub use caveats::{Caveats, Change, ChangeKind};
pub use coach::{Advice, Coaching, Habit, Reply};
pub use diff::{Comparison, Diff, Movement};
pub use distribution::{Distribution, Missing, Outcome, Summary};
pub use error::{Diagnostic, Error, ErrorKind, Place, Result};
pub use explain::{Explanation, Working};
pub use files::{Folder, PACK_LIST, Portable, games};
pub use grid::{Axis, Grid};
pub use improve::{Improvement, Search};
pub use inspect::{Check, Entry, Listing, Outline};
pub use loader::{Loader, Snapshot};
pub use names::{Name, Names};
pub use odds::Precision;
pub use optimize::Optimum;
pub use play::{Assistance, Auto, Edit, Fight, Gauge, Group, MenuItem, Review, Reviewed, Step, Turn, Variable, Worths};
pub use query::{Goal, Query};
pub use request::{Command, Count, Request, Response};
pub use rules::Rules;
pub use sim::Tolerance;
pub use solve::{Decision, Mistake, Mix, Share, Solution, Usage, Worth};
pub use state_sources::{StateSource, StateVariable};
pub use study::{Approach, Builds, Executor, Mean, Row, Sampling, run_task};
pub use sweep::{PackedRows, PackedSweep, Rows, Sweep};
pub use tallies::{Tallies, Tally};
pub use theorycraft_runtime::{Control, Limits, STACK_BYTES};
pub use trace::Trace;
pub use weights::{Weight, Weights};

/// The release of this library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
