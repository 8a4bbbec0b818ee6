//! `audit`, which may instead show the working of one claim.

use crate::options::Subject;
use crate::status::Status;
use theorycraft::{Command, Result};

#[derive(clap::Args)]
pub struct Audit {
    /// Show the working of one claim: give its label, a part of that, or its number
    #[arg(long, value_name = "CLAIM")]
    explain: Option<String>,
    #[command(flatten)]
    subject: Subject,
}

impl Audit {
    pub fn run(self) -> Result<Status> {
        let mut request = self.subject.request(if self.explain.is_some() { Command::Explain } else { Command::Audit });
        request.figure = self.explain;
        self.subject.common.run(&request)
    }
}
