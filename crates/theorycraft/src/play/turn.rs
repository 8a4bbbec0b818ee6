//! A position of a fight, as a front end shows it.

use super::edits::Variable;
use super::menu::MenuItem;
use super::panel::{Spelling, View, groups};
use super::replay::{Replay, Step};
use super::{Edit, Group, WON, victory};
use crate::report::{Block, Cell, Content, Figure, Format, LogKind, LogLine, Report, Tone};
use crate::run::Stop;
use crate::trace::ending;
use crate::{Answer, Caveats, Error, Result, Tallies, Value};
use serde::Serialize;
use theorycraft_ir as ir;
use theorycraft_syntax::{did_you_mean, loose_name};

/// An error names the options if there are no more than this.
const MOST_LISTED: usize = 30;

/// A fight after some choices.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Turn {
    /// The fight's seed.
    pub seed: u64,
    /// Each choice so far, as a position among the options that were legal then.
    pub choices: Vec<usize>,
    /// The changes that the player has made to the state.
    pub edits: Vec<Edit>,
    /// Those choices and edits in order, which the log's lines point to.
    pub steps: Vec<Step>,
    /// Everything that has happened.
    pub log: Vec<LogLine>,
    /// The state by the names in the rules, while there is a choice to make.
    pub panel: Vec<Group>,
    /// The state in the player's words, also after the end.
    pub board: Vec<Group>,
    /// The name of the variable being chosen.
    pub prompt: Option<String>,
    /// The player's name for it.
    pub prompt_label: Option<String>,
    /// The legal options. There are none once the fight is over.
    pub options: Vec<Value>,
    /// All the options in a fixed order, where the rules have one, and otherwise the legal ones.
    pub menu: Vec<MenuItem>,
    /// What an edit can change here, if that was asked for.
    pub variables: Vec<Variable>,
    /// The position of the option that the strategy would take, if one is in force.
    pub advised: Option<usize>,
    /// The result, once the fight is over.
    pub result: Option<Value>,
    /// The result if it is a `Bool`, or else its field `won`. It is turned round for a player of another side than 0.
    pub won: Option<bool>,
    /// The fault in the next step, if the turn stops short of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// The tallies so far.
    #[serde(flatten)]
    pub tallies: Tallies,
    /// The constants behind it that no source gives.
    #[serde(flatten)]
    pub caveats: Caveats,
}

impl Replay<'_> {
    pub fn into_turn(self, explain: bool) -> Turn {
        let (fight, waiting) = (self.fight, self.waiting());
        let program = &fight.compiled.program;
        let state = |spelling: Spelling| {
            let Some(sight) = &self.sight else { return Vec::new() };
            let view = View { now: &sight.read(&self.run.machine), changed: &self.history[&sight.site].1 };
            groups(&program.sites[sight.site].scope, view, spelling)
        };
        let result = if let Stop::Done(scalars) = &self.stop { Some(scalars) } else { None };
        let option = |offer: &ir::Offer| Some(Value(waiting?.0.option.decode(&offer.value)));
        let is_side_0 = fight.rules.opposition.own_side == 0;
        Turn {
            seed: fight.seed,
            panel: if waiting.is_some() { state(Spelling::Rules) } else { Vec::new() },
            board: state(Spelling::Player),
            prompt: waiting.map(|(site, ..)| site.name.variable.clone()),
            prompt_label: waiting.map(|(site, ..)| site.label.words().into()),
            options: self.offers().iter().filter_map(option).collect(),
            menu: self.menu(explain),
            variables: waiting
                .filter(|_| explain)
                .map_or_else(Vec::new, |(_, leaves, sight)| Variable::list(leaves, sight)),
            advised: self.advised().filter(|_| fight.strategy.is_some()),
            result: result.map(|scalars| Value(program.result.decode(scalars))),
            won: result.zip(victory(&program.result)).map(|(scalars, won)| (scalars[won].signum() != 0) == is_side_0),
            error: None,
            tallies: Tallies::new(&program.tallies, self.run.machine.tallies.iter().copied()),
            caveats: Caveats { unguided_choices: Vec::new(), ..fight.rules.caveats(&fight.compiled) },
            choices: self.choices,
            edits: self.edits,
            steps: self.steps,
            log: self.run.log.into_lines(),
        }
    }
}

impl Turn {
    /// The lines of the log that follow the last choice.
    pub fn news(&self) -> &[LogLine] {
        &self.log[self.log.iter().rposition(|line| line.kind == LogKind::Choice).map_or(0, |last| last + 1)..]
    }

    /// Whether the options are numbers, and so go by their values and not by their places in the list.
    pub fn has_numeric_options(&self) -> bool {
        self.options.iter().any(|option| option.as_f64().is_some() && option.as_bool().is_none())
    }

    /// The position of the option that a player means: by its name or its words or the start of either, in any letter
    /// case, or by its number from 1.
    pub fn find(&self, typed: &str) -> Result<usize> {
        let names: Vec<_> = self.options.iter().map(Value::to_string).collect();
        let words: Vec<_> = self.options.iter().map(Value::words).collect();
        let (typed, wanted) = (typed.trim(), loose_name(typed));
        let matching = |spellings: &[String], test: &dyn Fn(&str) -> bool| {
            Some((0..names.len()).filter(|&at| test(&spellings[at])).collect::<Vec<_>>()).filter(|it| !it.is_empty())
        };
        let loosely = |test: &dyn Fn(&str) -> bool| matching(&names, test).or_else(|| matching(&words, test));
        let found = matching(&names, &|name| name == typed).or_else(|| match typed.parse::<usize>() {
            _ if self.has_numeric_options() => None,
            Ok(number) => Some((0..names.len()).filter(|at| at + 1 == number).collect()),
            Err(_) => loosely(&|name| loose_name(name) == wanted)
                .or_else(|| loosely(&|name| !wanted.is_empty() && loose_name(name).starts_with(&wanted))),
        });
        let found = found.unwrap_or_default();
        let listed = (words.len() <= MOST_LISTED).then(|| format!("the options are: {}", words.join(", ")));
        match found[..] {
            [] => Err(Error::fault(
                format!("`{typed}` is not a legal option"),
                did_you_mean(typed, words.iter().map(String::as_str)).or(listed),
            )),
            [first, ..] if found.iter().all(|&at| names[at] == names[first]) => Ok(first),
            _ => {
                let candidates: Vec<_> = found.iter().map(|&at| words[at].as_str()).collect();
                Err(Error::fault(format!("`{typed}` could be {}", candidates.join(" or ")), None))
            }
        }
    }

    /// Who won, and then each other part of the result.
    fn outcome(&self) -> Vec<Block> {
        let verdict = self.won.map(|won| match won {
            true => Figure::new("Result", Cell::text("You won").toned(Tone::Good)),
            false => Figure::new("Result", Cell::text("You lost").toned(Tone::Bad)),
        });
        let field = |(name, value): &(ir::Label, ir::Value)| match value {
            ir::Value::None => None,
            ir::Value::Bool(_) if &**name == WON => None,
            ir::Value::Bool(flag) => Some(Figure::new(name.words(), Cell::text(if *flag { "yes" } else { "no" }))),
            _ => Some(Figure::new(name.words(), Cell::short(&Value(value.clone()), Format::Plain))),
        };
        let fields = match &self.result {
            Some(Value(ir::Value::Record(fields))) => &fields[..],
            _ if verdict.is_some() => &[],
            other => return ending(other.as_ref(), &self.tallies),
        };
        let figures = Content::Figures(verdict.into_iter().chain(fields.iter().filter_map(field)).collect());
        [Block::new(figures)].into_iter().chain(ending(None, &self.tallies)).collect()
    }
}

impl Answer for Turn {
    /// The story so far. The board and the options are for a front end to draw as controls.
    fn report(&self) -> Report {
        let story: Vec<_> = self.log.iter().filter(|line| line.kind != LogKind::Roll).cloned().collect();
        let log = (!story.is_empty()).then(|| Block::new(Content::Log(story)));
        let blocks = log.into_iter().chain(self.outcome()).collect();
        let method = Some(format!("played by hand, seed {}", self.seed));
        Report { method, blocks, ..Report::default() }.with_caveats(&self.caveats)
    }

    fn errors(&self) -> Vec<&Error> {
        self.error.iter().collect()
    }
}
