//! A calculator as a subcommand. Its words are read twice: first for the rules to load, then for its own flags.

mod flags;

use crate::names::{PROGRAM, flag, kebab};
use crate::options::Common;
use crate::output::complain;
use crate::status::Status;
use crate::watch::watch;
use clap::{ArgMatches, Args, CommandFactory, Parser};
use theorycraft::{Calculator, Command, Control, Entry, Input, Result, Rules};

#[derive(Args)]
pub struct Calc {
    #[arg(value_name = "GAME|FILE [CALC --input value ...]")]
    words: Vec<String>,
}

/// Run a game's calculator, or list them
#[derive(Parser)]
#[command(
    name = "calc",
    bin_name = "theorycraft calc",
    override_usage = "theorycraft [calc] <GAME|FILE> [CALC [--input value]...] [OPTIONS]"
)]
struct Opening {
    /// A bundled game, a rules file or a folder of them
    #[arg(value_name = "GAME|FILE")]
    source: String,
    /// The calculator; without one, they are listed. `CALC --help` shows its inputs
    #[arg(value_name = "CALC")]
    calculator: Option<String>,
    #[command(flatten)]
    common: Common,
}

impl Calc {
    pub fn run(self) -> Result<Status> {
        let (opening, own) = split(&self.words);
        let mut opening =
            Opening::try_parse_from(&opening).unwrap_or_else(|error| match own.iter().any(|word| is_help(word)) {
                true => Opening::parse_from(["calc", "--help"]),
                false => error.exit(),
            });
        let mut request = opening.common.request(Command::Outline, Some(&opening.source));
        let rules = opening.common.load(&request)?;
        let Some(name) = &opening.calculator else {
            if !own.iter().all(|word| is_help(word)) {
                let message: String =
                    format!("name a calculator before its inputs; `{PROGRAM} {}` lists them", opening.source);
                Opening::command().error(clap::error::ErrorKind::MissingRequiredArgument, message).exit();
            }
            return opening.common.run_on(&rules, &request);
        };
        let control: Control = opening.common.control();
        let calculator: Calculator = watch(&control, || rules.calculator(name, &control)).inspect_err(|error| {
            if error.diagnostics.iter().all(|diagnostic| diagnostic.place.is_none()) {
                complain(&error.diagnostics);
                std::process::exit(2);
            }
        })?;
        let command =
            flags::command(&calculator).bin_name(format!("{PROGRAM} {} {}", opening.source, flag(&calculator.name)));
        let matches: ArgMatches = command.no_binary_name(true).get_matches_from(own);
        let given = |input: &Input| Some((input.name.clone(), matches.get_one::<String>(&flags::id(input))?.clone()));
        request.inputs = calculator.inputs.iter().filter_map(given).collect();
        opening.common.output.is_brief = matches!(matches.try_get_one(flags::DETAILS), Ok(Some(false)));
        request.opponent = matches.try_get_one(flags::OPPONENT).ok().flatten().cloned();
        request.figure = matches.try_get_one(flags::EXPLAIN).ok().flatten().cloned();
        let command = if request.figure.is_some() { Command::Explain } else { Command::Calc };
        (request.command, request.calculator) = (Some(command), calculator.name);
        opening.common.run_on(&rules, &request)
    }
}

fn is_help(word: &str) -> bool {
    word == "--help" || word == "-h"
}

/// The words for an [`Opening`], and those for the calculator, with each flag in kebab case.
fn split(words: &[String]) -> (Vec<String>, Vec<String>) {
    let common: clap::Command = flags::common();
    let (mut opening, mut own): (Vec<String>, Vec<String>) = (vec!["calc".into()], Vec::new());
    let mut words = words.iter().cloned();
    while let Some(word) = words.next() {
        let (name, value) = word.split_at(word.find('=').unwrap_or(word.len()));
        let word: String = if name.starts_with("--") { format!("{}{value}", kebab(name)) } else { word.clone() };
        let is_named = |arg: &&clap::Arg| -> bool {
            let long: Option<&str> = word.strip_prefix("--").and_then(|rest| rest.split('=').next());
            (long.is_some() && long == arg.get_long())
                || arg.get_short().is_some_and(|short| word == format!("-{short}"))
        };
        match common.get_arguments().find(is_named) {
            Some(arg) => {
                let value: Option<String> =
                    (arg.get_action().takes_values() && !word.contains('=')).then(|| words.next()).flatten();
                opening.extend([word].into_iter().chain(value));
            }
            None if own.iter().all(|word| is_help(word)) && !word.starts_with('-') => opening.push(word),
            None => own.push(word),
        }
    }
    (opening, own)
}

/// The rules that `words` start with, as a command whose subcommands are their calculators.
pub fn for_completion(words: &[String]) -> Option<clap::Command> {
    let rules: Rules = Rules::load(&words[0]).ok()?;
    let subcommand = |entry: Entry| -> clap::Command {
        let named: bool = words.get(1).is_some_and(|word| flag(word) == flag(&entry.name));
        let calculator: Option<Calculator> =
            named.then(|| rules.calculator(&entry.name, &Control::default()).ok()).flatten();
        calculator.as_ref().map_or_else(|| clap::Command::new(flag(&entry.name)), flags::command).about(entry.summary())
    };
    let calculators = rules.calculators().into_iter().map(subcommand);
    Some(flags::common().name(&words[0]).disable_help_subcommand(true).subcommands(calculators))
}
