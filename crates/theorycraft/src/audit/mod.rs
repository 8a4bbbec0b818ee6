//! Which of a guide's statements are true.

mod judge;
mod layout;
mod printed;
mod tables;

pub(crate) use judge::judge;
pub(crate) use layout::actual;

use crate::report::LogLine;
use crate::{Change, Control, Error, Place, Result, Rules, Value};
use indexmap::IndexMap;
use serde::Serialize;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use theorycraft_compiler as compiler;

/// The verdict on every claim and erratum.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// Every claim is right, and every erratum wrong.
    pub ok: bool,
    /// In file order.
    pub claims: Vec<Claim>,
    /// How the rules in force differ from the rules as written.
    pub changes: Vec<Change>,
}

/// One statement, checked.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Claim {
    /// What it is about.
    pub label: String,
    /// It is declared to be wrong.
    pub erratum: bool,
    /// What was found.
    pub verdict: Verdict,
    /// The verdict is as declared.
    pub ok: bool,
    /// The figure after `is`, as written.
    pub printed: Option<String>,
    /// The true figure.
    pub actual: Option<Value>,
    /// The standard error of `actual`, if that rests on a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<f64>,
    /// The cell of a table that holds the printed figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<PrintedCell>,
    /// The arguments of the case that gave the verdict.
    #[serde(skip)]
    pub(crate) args: Vec<theorycraft_ir::Num>,
    /// The values after `for` in the first case that is not right.
    pub counterexample: Option<IndexMap<String, Value>>,
    /// The same in the player's words, such as "level is 20".
    #[serde(skip)]
    case_words: Vec<String>,
    /// The rolls that lead to the counterexample.
    pub rolls: Vec<LogLine>,
    /// The reason that an erratum gives.
    pub because: Option<String>,
    /// The statement's source text.
    pub formula: String,
    /// How many cases were tried.
    pub cases: u64,
    /// Where it stands.
    pub place: Place,
    /// Why it could not be run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

/// Where a figure stands in a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PrintedCell {
    /// The table's name.
    pub table: String,
    /// The row's key.
    pub row: String,
    /// The field's name.
    pub column: String,
    /// The file and the line.
    pub place: String,
    #[serde(skip)]
    column_label: String,
}

/// How a statement relates to the truth, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// It is true in every case and for every roll.
    Holds,
    /// The printed figure is the true one.
    Exact,
    /// The printed figure is the true one, rounded to its last digit.
    Rounded,
    /// The printed figure is the true one, cut off after its last digit.
    Truncated,
    /// The printed figure has over 15 digits, and is right to 1e-12.
    Noise,
    /// The printed figure fits a sampled one, within three standard errors.
    Consistent,
    /// No explored run contradicts it, but a tail was cut, some runs never end, or a sample is too close to call.
    Unknown,
    /// It is false.
    Wrong,
    /// It failed to run.
    Error,
}

impl Verdict {
    pub(crate) fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Rules {
    /// Checks every claim and erratum. One that fails to run gets the verdict [`Verdict::Error`].
    pub fn audit(&self, control: &Control) -> Result<Audit> {
        let claims: Vec<compiler::Claim> = self.with_compiler(|compiler| compiler.claims(control))?;
        let done = AtomicU64::new(0);
        let check = |claim: &compiler::Claim| -> Claim {
            let checked: Claim = judge(self, claim, &control.part(control.limits));
            control.report(done.fetch_add(1, Relaxed) + 1, claims.len() as u64);
            checked
        };
        let claims: Vec<Claim> = control.threads().map(&claims, check);
        control.check().map_err(|found| self.error(found))?;
        Ok(Audit { ok: claims.iter().all(|claim| claim.ok), claims, changes: self.changes().to_vec() })
    }
}
