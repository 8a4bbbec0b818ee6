//! The subcommands.

use crate::commands::{audit, balance, calc, check, coach, diff, play, publish, serve, sweep};
use crate::flags::{self, Flags};
use crate::names::{PROGRAM, is_rules};
use crate::options::{Expression, Subject};
use crate::output::print;
use crate::status::Status;
use clap::builder::PossibleValuesParser;
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, Args, CommandFactory, Parser};
use clap_complete::CompleteEnv;
use clap_complete::env::Shells;
use std::ffi::OsString;
use theorycraft::{Error, Result};

/// A shell that wants completions runs the program with this variable set.
const COMPLETION_VARIABLE: &str = "THEORYCRAFT_COMPLETE";

/// Exact odds, simulation, best play and audits for a game's rules
#[derive(Parser)]
#[command(name = PROGRAM, bin_name = PROGRAM, version, after_help = after_help(), max_term_width = 110)]
pub enum Command {
    /// The exact distribution of an expression
    Odds(Plain<flags::Odds>),
    /// The sampled distribution, for fights too large for `odds`
    Sim(Plain<flags::Sim>),
    /// The best play, and what it is worth
    Solve(Plain<flags::Solve>),
    /// How to play a fight of any size, and how well it can go
    Coach(coach::Coach),
    /// A short strategy that is as good as can be found
    Improve(Plain<flags::Improve>),
    /// Play a fight by hand
    Play(play::Play),
    /// The answer over a grid of builds
    Sweep(sweep::Sweep),
    /// The best build, and those that tie with it
    Optimize(Plain<flags::Filtered>),
    /// What one point of each stat is worth
    Weights(Plain<flags::Varied>),
    /// The value that gives a wanted result
    Balance(balance::Balance),
    /// Why a figure is what it is, step by step
    Explain(Plain<flags::NoFlags>),
    /// What a change to the rules moves
    Diff(diff::Diff),
    /// Run a game's calculator, or list them
    Calc(calc::Calc),
    /// Which of a guide's statements are true
    Audit(audit::Audit),
    /// All errors and warnings, without running anything
    Check(Subject),
    /// All of this in a browser, on this machine alone
    Serve(serve::Serve),
    /// Calculators and fights as one page, or as a static site, that needs no install
    Publish(publish::Publish),
    /// The intermediate form of an expression
    Ir(Plain<flags::Ir>),
    /// The script that sets up completion in a shell
    #[command(after_help = "For bash, add to ~/.bashrc: source <(theorycraft completions bash)")]
    Completions {
        #[arg(value_parser = PossibleValuesParser::new(Shells::builtins().names()))]
        shell: String,
    },
}

// A command about an expression that only prints its answer.
#[derive(Args)]
pub struct Plain<F: Flags> {
    #[command(flatten)]
    flags: F,
    #[command(flatten)]
    expression: Expression,
}

impl<F: Flags> Plain<F> {
    fn run(self, command: theorycraft::Command) -> Result<Status> {
        self.expression.common.run(&self.expression.request(command, self.flags))
    }
}

impl Command {
    pub fn run(self) -> Result<Status> {
        use theorycraft::Command::{Explain, Improve, Ir, Odds, Optimize, Sim, Solve, Weights};
        match self {
            Command::Odds(command) => command.run(Odds),
            Command::Sim(command) => command.run(Sim),
            Command::Solve(command) => command.run(Solve),
            Command::Improve(command) => command.run(Improve),
            Command::Optimize(command) => command.run(Optimize),
            Command::Weights(command) => command.run(Weights),
            Command::Ir(command) => command.run(Ir),
            Command::Explain(command) => command.run(Explain),
            Command::Audit(command) => command.run(),
            Command::Balance(command) => command.run(),
            Command::Diff(command) => command.run(),
            Command::Check(subject) => check::run(&subject),
            Command::Coach(command) => command.run(),
            Command::Play(command) => command.run(),
            Command::Sweep(command) => command.run(),
            Command::Calc(command) => command.run(),
            Command::Serve(command) => command.run(),
            Command::Publish(command) => command.run(),
            Command::Completions { shell } => print_completion_script(&shell),
        }
    }
}

fn after_help() -> String {
    format!(
        "Games: {}. `{PROGRAM} GAME` lists a game's calculators, and `{PROGRAM} GAME CALC` runs one.\n\n\
         Try: {PROGRAM} odds 3d6",
        theorycraft::games().join(", ")
    )
}

/// Exits with status 2 on wrong usage.
pub fn parse(mut args: Vec<OsString>) -> Command {
    if args.get(1).and_then(|first| first.to_str()).is_some_and(names_rules) {
        args.insert(1, "calc".into());
    }
    // A calculator's flags are not known until its rules are loaded, so `calc` reads its own words.
    if args.get(1).is_some_and(|first| first == "calc") {
        args.insert(2, "--".into());
    }
    Command::try_parse_from(&args).unwrap_or_else(|error| explained(error, &args).exit())
}

/// Parses again in a way that lets clap suggest what a mistyped game or flag was meant to be.
fn explained(error: clap::Error, args: &[OsString]) -> clap::Error {
    let retried = |command: clap::Command| -> Option<clap::Error> { command.try_get_matches_from(args).err() };
    let without_hyphens = |arg: Arg| if arg.is_positional() { arg.allow_hyphen_values(false) } else { arg };
    let names_a_flag = |error: &clap::Error| -> bool {
        error.get(ContextKind::InvalidArg).is_some_and(|word| word.to_string().starts_with("--"))
    };
    let better: Option<clap::Error> = match error.kind() {
        ErrorKind::InvalidSubcommand => {
            retried(Command::command().subcommands(theorycraft::games().into_iter().map(clap::Command::new)))
        }
        _ => retried(Command::command().mut_subcommands(|command| command.mut_args(without_hyphens)))
            .filter(names_a_flag),
    };
    better.unwrap_or(error)
}

/// Whether a first word is a game or a rules file, and not a subcommand.
fn names_rules(word: &str) -> bool {
    let is_command: bool =
        word.starts_with('-') || word == "help" || <Command as clap::Subcommand>::has_subcommand(word);
    !is_command && is_rules(word)
}

fn print_completion_script(shell: &str) -> Result<Status> {
    let mut script = Vec::new();
    if let Some(shell) = Shells::builtins().completer(shell) {
        let written = shell.write_registration(COMPLETION_VARIABLE, PROGRAM, PROGRAM, PROGRAM, &mut script);
        written.map_err(|cause| Error::fault(cause.to_string(), None))?;
    }
    print(&String::from_utf8_lossy(&script)).map(|()| Status::Success)
}

/// If a shell is asking for completions, gives them and exits. It asks at each Tab, so a user's own calculators
/// complete too.
pub fn serve_completions() {
    CompleteEnv::with_factory(command_for_line).var(COMPLETION_VARIABLE).complete();
}

/// The commands, with the calculators of the rules that the line being typed names.
fn command_for_line() -> clap::Command {
    let args = std::env::args_os().map(|arg| arg.to_string_lossy().into_owned());
    let words: Vec<String> = args.skip_while(|arg| arg != "--").skip(2).collect();
    let mut games: Vec<clap::Command> =
        theorycraft::games().into_iter().map(|game| clap::Command::new(game).about("Its calculators")).collect();
    let rest: &[String] = if words.first().is_some_and(|first| first == "calc") { &words[1..] } else { &words };
    if rest.len() > 1 && names_rules(&rest[0]) {
        games.retain(|game| game.get_name() != rest[0]);
        games.extend(calc::for_completion(rest));
    }
    let calc = |calc: clap::Command| {
        clap::Command::new("calc").about(calc.get_about().cloned().unwrap_or_default()).subcommands(games.clone())
    };
    Command::command().mut_subcommand("calc", calc).subcommands(games)
}
