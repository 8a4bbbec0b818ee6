//! `sweep`, which may also write its rows to a file.

use crate::flags::Filtered;
use crate::options::Expression;
use crate::output::failure;
use crate::status::Status;
use crate::values::csv_file;
use std::path::{Path, PathBuf};
use theorycraft::{Command, Error, Response, Result};

#[derive(clap::Args)]
pub struct Sweep {
    #[command(flatten)]
    filtered: Filtered,
    /// Also write every row to this file
    #[arg(long, value_name = "FILE", value_parser = csv_file)]
    csv: Option<PathBuf>,
    /// Add each finished row to this journal, and skip the rows that are in it already
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    #[command(flatten)]
    expression: Expression,
}

impl Sweep {
    pub fn run(self) -> Result<Status> {
        let mut request = self.expression.request(Command::Sweep, self.filtered);
        request.resume = self.resume;
        let (common, control) = (&self.expression.common, self.expression.common.control());
        let (rules, response) = common.respond(&request, &control)?;
        // The answer comes first, so that a file that cannot be written does not cost it.
        let status = common.output.finish(&rules, &response, &control)?;
        let (Some(csv), Response::PackedSweep(sweep)) = (&self.csv, &response) else { return Ok(status) };
        let refuse = |cause: &str| Error::fault(format!("`{}` was not written: {cause}", csv.display()), None);
        if request.resume.is_some_and(|journal| is_same_file(&journal, csv)) {
            return Err(refuse("it is the journal"));
        }
        if response.is_partial() {
            failure(refuse("the sweep was stopped"));
            return Ok(status);
        }
        rules.save_with(csv, &|out| sweep.write_csv(out)).map(|()| status)
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}
