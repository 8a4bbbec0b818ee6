//! The one place where answers and errors are printed.

use crate::status::Status;
use crate::{draw, html};
use clap::Args;
use std::io::{self, Write};
use std::path::PathBuf;
use theorycraft::{Answer, Control, Diagnostic, Error, ErrorKind, Response, Result, Rules};

#[derive(Args, Clone)]
pub struct Output {
    /// Print the answer as JSON
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// Also write the answer as one self-contained page, with its charts and inputs
    #[arg(long, value_name = "FILE", value_parser = html::path, help_heading = "Output")]
    pub html: Option<PathBuf>,
    /// Only a calculator's answer is brief.
    #[arg(skip)]
    pub is_brief: bool,
}

impl Output {
    /// Prints the warnings, the answer and the faults in it.
    pub fn finish(&self, rules: &Rules, answer: &Response, control: &Control) -> Result<Status> {
        complain(&rules.warnings());
        let status: Status = self.show(answer)?;
        self.save_page(rules, answer)?;
        Ok(if control.is_stopped() { Status::Interrupted } else { status })
    }

    pub fn save_page(&self, rules: &Rules, answer: &Response) -> Result<()> {
        self.html.as_ref().map_or(Ok(()), |path| html::save(path, rules, &answer.report()))
    }

    pub fn show(&self, answer: &Response) -> Result<Status> {
        match self.json {
            true => delivered(answer.write_json(&mut io::stdout().lock()))?,
            false if self.is_brief => print(&draw::brief_report(answer.report()))?,
            false => print(&draw::report(&answer.report()))?,
        }
        answer.errors().into_iter().for_each(|error| complain(&error.diagnostics));
        Ok(if answer.is_ok() { Status::Success } else { Status::Failure })
    }
}

/// Writes to standard output. Colours are dropped where they are not wanted.
pub fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    delivered(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

/// A reader that has closed the pipe wants no more, which is no fault.
fn delivered(written: io::Result<()>) -> Result<()> {
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::fault(format!("cannot write the answer: {cause}"), None))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error.
pub fn complain(diagnostics: &[Diagnostic]) {
    let text = |diagnostic: &Diagnostic| -> String {
        let plain: String = diagnostic.text.lines().map(draw::inert).collect::<Vec<String>>().join("\n");
        let text: &str = if plain == diagnostic.text { diagnostic.coloured() } else { &plain };
        let is_unnamed = |input: &&String| !diagnostic.message.starts_with(&format!("{input}:"));
        let flag =
            diagnostic.input.as_ref().filter(is_unnamed).map(|input| format!(" (--{})", crate::names::flag(input)));
        format!("{text}{}\n{}", flag.unwrap_or_default(), if diagnostic.place.is_some() { "\n" } else { "" })
    };
    let all: String = diagnostics.iter().map(text).collect();
    if !all.is_empty() {
        // With standard error closed, nobody is left to tell.
        writeln!(anstream::stderr(), "{}", all.trim_end()).ok();
    }
}

pub fn failure(error: Error) -> Status {
    complain(&error.diagnostics);
    if error.kind == ErrorKind::Cancelled { Status::Interrupted } else { Status::Failure }
}
