//! The flags that several commands share.

use crate::flags::Flags;
use crate::names::game_in_any_case;
use crate::output::Output;
use crate::status::Status;
use crate::values::{amount, pair, size};
use crate::watch::watch;
use clap::Args;
use clap_complete::engine::{PathCompleter, ValueCompleter};
use clap_complete::{ArgValueCompleter, CompletionCandidate};
use std::ffi::OsStr;
use theorycraft::{Command, Control, Limits, Loader, Request, Response, Result, Rules};

const MOST_THREADS: u64 = 1024;

/// Which rules to load, the limits of the work, and how to print the answer.
#[derive(Args, Clone)]
pub struct Common {
    /// A bundled game, a rules file or a folder of them (repeatable)
    #[arg(short, long, value_name = "GAME|FILE", help_heading = "Rules", add = ArgValueCompleter::new(complete_rules))]
    pub rules: Vec<String>,
    /// Replace a constant of the rules (repeatable)
    #[arg(long, value_name = "NAME=EXPR", value_parser = pair, help_heading = "Rules")]
    pub set: Vec<(String, String)>,
    /// Add the rows of a file to a table (repeatable)
    #[arg(long, value_name = "NAME=FILE", value_parser = pair, help_heading = "Rules")]
    pub table: Vec<(String, String)>,
    #[command(flatten)]
    pub output: Output,
    /// The most states that an exact answer may hold
    #[arg(long, value_name = "N", value_parser = amount, default_value_t = Limits::default().max_states, help_heading = "Limits")]
    max_states: u64,
    /// The most memory that an exact answer may take, such as 500MB or 2GiB
    #[arg(long, value_name = "SIZE", value_parser = size, default_value = bytesize::ByteSize(Limits::default().max_memory).to_string(), help_heading = "Limits")]
    max_memory: u64,
    /// The most loop iterations in one run
    #[arg(long, value_name = "N", value_parser = amount, default_value_t = Limits::default().max_steps, help_heading = "Limits")]
    max_steps: u64,
    /// How many threads to use; answers do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MOST_THREADS), help_heading = "Limits")]
    threads: Option<u64>,
}

impl Common {
    pub fn control(&self) -> Control {
        let limits = Limits { max_states: self.max_states, max_memory: self.max_memory, max_steps: self.max_steps };
        Control::new(limits).with_threads(self.threads.map(|threads| threads as usize))
    }

    /// A request about `first`, if there is one, and then each `-r`.
    pub fn request(&self, command: Command, first: Option<&str>) -> Request {
        let mut request = Request::new(command);
        request.rules = first.into_iter().chain(self.rules.iter().map(String::as_str)).map(game_in_any_case).collect();
        (request.set, request.tables) = (self.set.clone(), self.table.clone());
        request
    }

    /// For a command that makes several requests of the same rules.
    pub fn load(&self, request: &Request) -> Result<Rules> {
        let control = self.control();
        watch(&control, || Loader::new().request(request).control(&control).load())
    }

    /// Does the work where Ctrl-C can stop it.
    pub fn respond(&self, request: &Request, control: &Control) -> Result<(Rules, Response)> {
        watch(control, || Loader::new().respond(request, control))
    }

    /// Does the work, and prints its answer.
    pub fn run(&self, request: &Request) -> Result<Status> {
        let control = self.control();
        let (rules, response) = self.respond(request, &control)?;
        self.output.finish(&rules, &response, &control)
    }

    /// As [`Common::run`], with rules that are loaded already.
    pub fn run_on(&self, rules: &Rules, request: &Request) -> Result<Status> {
        let control = self.control();
        self.output.finish(rules, &watch(&control, || rules.respond(request, &control))?, &control)
    }
}

/// An expression, and all that goes with one.
#[derive(Args)]
pub struct Expression {
    /// The inside of a block, such as '3d6' or 'let x = d6; x + x'
    #[arg(value_name = "EXPR", allow_hyphen_values = true, value_parser = expression)]
    expression: String,
    /// How to choose: a strategy's name or its lines, the file of a saved play, or `best`
    #[arg(long, value_name = "NAME|LINES", allow_hyphen_values = true, help_heading = "Rules")]
    strategy: Option<String>,
    /// How the other sides of a game choose: a strategy's name or its lines, or `best`
    #[arg(long, value_name = "NAME|LINES", allow_hyphen_values = true, help_heading = "Rules")]
    opponent: Option<String>,
    #[command(flatten)]
    pub common: Common,
}

impl Expression {
    pub fn request(&self, command: Command, flags: impl Flags) -> Request {
        let mut request = self.common.request(command, None);
        (request.expression, request.strategy) = (self.expression.clone(), self.strategy.clone());
        request.opponent.clone_from(&self.opponent);
        flags.fill(&mut request);
        request
    }
}

/// The rules that a command is about as a whole.
#[derive(Args)]
pub struct Subject {
    /// A bundled game, a rules file or a folder of them
    #[arg(value_name = "GAME|FILE", required_unless_present = "rules", add = ArgValueCompleter::new(complete_rules))]
    source: Option<String>,
    #[command(flatten)]
    pub common: Common,
}

impl Subject {
    pub fn request(&self, command: Command) -> Request {
        self.common.request(command, self.source.as_deref())
    }
}

/// An expression may start with `-`, but a mistyped flag should not be taken for one.
fn expression(text: &str) -> std::result::Result<String, &'static str> {
    let name: &str = text.strip_prefix("--").and_then(|flag| flag.split('=').next()).unwrap_or_default();
    let is_flag: bool = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c));
    if is_flag { Err("this command has no such flag") } else { Ok(text.to_owned()) }
}

/// The bundled games, the rules files and the folders that start with what has been typed.
fn complete_rules(typed: &OsStr) -> Vec<CompletionCandidate> {
    let games = theorycraft::games().into_iter().filter(|game| game.starts_with(&*typed.to_string_lossy()));
    let files = PathCompleter::any().filter(|path| path.is_dir() || path.extension() == Some("rules".as_ref()));
    games.map(CompletionCandidate::new).chain(files.complete(typed)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_input_can_take_a_common_flag() {
        let mut command = Common::augment_args(clap::Command::new("any"));
        command.build();
        let flags: Vec<_> = command.get_arguments().filter_map(clap::Arg::get_long).collect();
        assert_eq!(flags, crate::names::COMMON_FLAGS);
    }
}
