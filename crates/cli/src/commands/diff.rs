//! `diff`, whose words name one or two versions of the rules, and perhaps an expression.

use crate::flags::{Flags, GoalOfBest, Scoring};
use crate::names::{game_in_any_case, is_rules};
use crate::options::Common;
use crate::status::Status;
use crate::values::pair;
use theorycraft::{Command, Error, Result};

#[derive(clap::Args)]
#[command(override_usage = "theorycraft diff <OLD> [NEW] [EXPR] [OPTIONS]")]
pub struct Diff {
    /// The old rules; the new ones or house rules, unless --set makes the change; and an expression, unless every
    /// calculator and claim is to be compared
    #[arg(value_name = "OLD [NEW] [EXPR]", num_args = 0..=3)]
    words: Vec<String>,
    /// Compare only this calculator
    #[arg(long, value_name = "NAME")]
    calc: Option<String>,
    /// An input of that calculator (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair, requires = "calc")]
    input: Vec<(String, String)>,
    /// How to choose in the expression: a strategy's name or its lines, the file of a saved play, or `best`
    #[arg(long, value_name = "NAME|LINES", allow_hyphen_values = true, help_heading = "Rules")]
    strategy: Option<String>,
    /// How the other sides of a game choose
    #[arg(long, value_name = "NAME|LINES", allow_hyphen_values = true, help_heading = "Rules")]
    opponent: Option<String>,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    goal: GoalOfBest,
    #[command(flatten)]
    common: Common,
}

impl Diff {
    pub fn run(mut self) -> Result<Status> {
        let mut request = self.common.request(Command::Diff, None);
        let has_three = self.words.len() == 3;
        request.expression = self.words.pop_if(|last| has_three || !is_rules(last)).unwrap_or_default();
        // Each `-r` is loaded with both versions, and is the old one if only the new one is named.
        let with_shared = |word: &String| [&request.rules[..], &[game_in_any_case(word)]].concat();
        (request.old, request.rules) = match &self.words[..] {
            [old, new] => (with_shared(old), with_shared(new)),
            [new] if !request.rules.is_empty() => (request.rules.clone(), vec![game_in_any_case(new)]),
            [only] => (Vec::new(), with_shared(only)),
            _ if !request.rules.is_empty() => (Vec::new(), request.rules.clone()),
            _ => {
                return Err(Error::fault("name the rules to compare", Some("write `diff old.rules new.rules`".into())));
            }
        };
        (request.calculator, request.inputs) = (self.calc.unwrap_or_default(), self.input);
        (request.strategy, request.opponent) = (self.strategy, self.opponent);
        self.scoring.fill(&mut request);
        self.goal.fill(&mut request);
        self.common.run(&request)
    }
}
