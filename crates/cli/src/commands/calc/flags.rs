//! A calculator's inputs as flags, with their help and completions.

use crate::draw::inert;
use crate::names::{flag, kebab};
use crate::options::Common;
use clap::{Arg, ArgAction, Args, Command};
use clap_complete::{ArgValueCompleter, CompletionCandidate};
use std::ffi::OsStr;
use theorycraft::{Calculator, Input, InputKind};

/// The help names this many of a longer list of choices.
const MOST_CHOICES: usize = 12;

/// These flags give way to an input of the same name.
pub const DETAILS: &str = "details";
pub const OPPONENT: &str = "opponent";
pub const EXPLAIN: &str = "explain";

/// The flags that every command has.
pub fn common() -> Command {
    Common::augment_args(Command::new("calc"))
}

pub fn id(input: &Input) -> String {
    format!("input {}", input.name)
}

pub fn command(calculator: &Calculator) -> Command {
    let mut command = Command::new(flag(&calculator.name)).args_override_self(true).max_term_width(110);
    let mut inputs: Vec<_> = calculator.inputs.iter().collect();
    inputs.sort_by_key(|input| input.first.unwrap_or(usize::MAX));
    for input in inputs {
        let long: String = flag(&input.name);
        // Of two names that differ only in letter case, the first gets the flag.
        if command.get_arguments().all(|arg| arg.get_long() != Some(&long)) {
            command = command.arg(arg(input).long(long));
        }
    }
    if command.get_arguments().all(|arg| arg.get_long() != Some(DETAILS)) {
        let details = Arg::new(DETAILS).long(DETAILS).action(ArgAction::SetTrue).help_heading("Output");
        command = command.arg(details.help("List every input, and explain each assumption"));
    }
    if command.get_arguments().all(|arg| arg.get_long() != Some(OPPONENT)) {
        let opponent = Arg::new(OPPONENT).long(OPPONENT).value_name("NAME|LINES").help_heading("Rules");
        command = command.arg(opponent.help("How the other sides of a game choose, where the calculator does not say"));
    }
    if command.get_arguments().all(|arg| arg.get_long() != Some(EXPLAIN)) {
        let explain = Arg::new(EXPLAIN).long(EXPLAIN).value_name("KEY").help_heading("Output");
        command = command.arg(explain.help("Show the working of one figure: give its key, or TABLE.ROW.COLUMN"));
    }
    Common::augment_args(command).about(one_line(&calculator.doc)).long_about(None)
}

fn arg(input: &Input) -> Arg {
    let heading = match &input.group_label {
        _ if input.first.is_some() => "Main inputs".into(),
        Some(group) => format!("Inputs for {group}"),
        None => "Inputs".into(),
    };
    let choices: Vec<String> = match input.kind {
        InputKind::Flag => vec!["yes".into(), "no".into()],
        _ => input.choices.iter().map(|choice| kebab(choice)).collect(),
    };
    let complete = move |typed: &OsStr| -> Vec<CompletionCandidate> {
        let typed: String = kebab(&typed.to_string_lossy());
        choices.iter().filter(|choice| choice.starts_with(&typed)).map(CompletionCandidate::new).collect()
    };
    let arg = Arg::new(id(input))
        .help(help(input))
        .help_heading(heading)
        .required(input.required)
        .add(ArgValueCompleter::new(complete));
    match input.kind {
        InputKind::Flag => arg.value_name("yes|no").num_args(0..=1).default_missing_value("yes"),
        InputKind::Integer | InputKind::Number => arg.value_name("N").allow_hyphen_values(true),
        InputKind::Amounts => arg.value_name("NAME=N,..."),
        _ => arg.value_name("NAME"),
    }
}

fn help(input: &Input) -> String {
    let mut choices: Vec<String> = input.choices.iter().take(MOST_CHOICES).cloned().collect();
    choices.extend(
        (input.choices.len() > MOST_CHOICES).then(|| format!("and {} more", input.choices.len() - MOST_CHOICES)),
    );
    let default: Option<&String> = input.default.as_ref().filter(|default| !default.is_empty());
    let facts = [
        input.limits.as_ref().map(|(low, high)| format!("[{low} to {high}]")),
        (!choices.is_empty()).then(|| format!("[{}]", choices.join(", "))),
        default.map(|default| format!("[default: {default}{}]", if input.assumed { ", assumed" } else { "" })),
    ];
    let about = if input.doc.is_empty() && flag(&input.label) != flag(&input.name) { &input.label } else { &input.doc };
    one_line(&[about.clone()].into_iter().chain(facts.into_iter().flatten()).collect::<Vec<String>>().join(" "))
}

fn one_line(text: &str) -> String {
    inert(text.replace('\n', " ").trim())
}
