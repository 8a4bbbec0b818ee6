//! `balance`, which may also write its rows to a file.

use crate::flags::{Flags, GoalOfBest, Scoring};
use crate::options::Expression;
use crate::status::Status;
use crate::values::{csv_file, pair};
use std::path::PathBuf;
use theorycraft::{Command, Response, Result};

#[derive(clap::Args)]
pub struct Balance {
    /// The constant or the new name to find a value for, and its values, as in boss_hp=50..600
    #[arg(long, value_name = "NAME=DOMAIN", value_parser = pair)]
    vary: (String, String),
    /// The mean that is wanted, such as 60% or 12.5
    #[arg(long, value_name = "MEAN", allow_hyphen_values = true)]
    target: String,
    /// Find a value for each of these, as in level=10..20 (repeatable)
    #[arg(long, value_name = "NAME=DOMAIN", value_parser = pair)]
    each: Vec<(String, String)>,
    /// What the target is the mean of: a field of the result, or a tally
    #[arg(long, value_name = "WHAT")]
    of: Option<String>,
    /// Also write every row to this file
    #[arg(long, value_name = "FILE", value_parser = csv_file)]
    csv: Option<PathBuf>,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    goal: GoalOfBest,
    #[command(flatten)]
    expression: Expression,
}

impl Balance {
    pub fn run(self) -> Result<Status> {
        let mut request = self.expression.request(Command::Balance, self.scoring);
        self.goal.fill(&mut request);
        (request.vary, request.target, request.each, request.of) =
            (vec![self.vary], Some(self.target), self.each, self.of);
        let (common, control) = (&self.expression.common, self.expression.common.control());
        let (rules, response) = common.respond(&request, &control)?;
        let status = common.output.finish(&rules, &response, &control)?;
        match (&self.csv, &response) {
            (Some(csv), Response::Balance(balance)) => rules.save(csv, balance.to_csv()).map(|()| status),
            _ => Ok(status),
        }
    }
}
