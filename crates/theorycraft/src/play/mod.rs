//! A fight played by hand.

mod edits;
mod panel;
mod worths;

pub use edits::Edit;
pub use panel::{Gauge, Group};
pub use worths::Worths;

use crate::report::{Block, Content, LogKind, LogLine, Report};
use crate::run::{Run, Stop};
use crate::trace::ending;
use crate::{Answer, Caveats, Control, Error, Query, Result, Rules, Tallies, Value};
use panel::View;
use serde::Serialize;
use std::collections::HashMap;
use std::sync::Arc;
use theorycraft_compiler::{Compiled, Request};
use theorycraft_ir::{ChoiceSite, Num, Program, Rng};
use theorycraft_syntax::{did_you_mean, loose_name};

/// An error names the options if there are no more than this.
const MOST_LISTED: usize = 30;

/// An expression made ready for play. It holds no position: each [`Turn`] follows from the seed and the choices
/// so far, so undoing a move or opening a link is a replay.
#[derive(Clone, Debug)]
pub struct Fight {
    rules: Rules,
    compiled: Arc<Compiled>,
    seed: u64,
    expression: String,
    strategy: Option<String>,
    edits: Vec<Edit>,
}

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
    /// Everything that has happened.
    pub log: Vec<LogLine>,
    /// The state, while there is a choice to make.
    pub panel: Vec<Group>,
    /// The name of the variable being chosen.
    pub prompt: Option<String>,
    /// The legal options. There are none once the fight is over.
    pub options: Vec<Value>,
    /// The position of the option that the strategy would take, if one is in force.
    pub advised: Option<usize>,
    /// The result, once the fight is over.
    pub result: Option<Value>,
    /// The tallies so far.
    #[serde(flatten)]
    pub tallies: Tallies,
    /// The constants behind it that no source gives.
    #[serde(flatten)]
    pub caveats: Caveats,
}

impl Rules {
    /// Makes an expression ready for play. A strategy in the query only gives advice.
    pub fn play(&self, query: impl Into<Query>, seed: u64) -> Result<Fight> {
        let query: Query = query.into();
        let request = Request { open_choices: true, keep_log: true, ..query.request() };
        let compiled: Arc<Compiled> = Arc::new(self.compile(&request, query.goal.as_ref(), &query.control)?);
        let Query { expression, strategy, .. } = query;
        Ok(Fight { rules: self.clone(), compiled, seed, expression, strategy, edits: Vec::new() })
    }
}

/// A run brought to the end of a list of choices.
struct Position<'a> {
    run: Run<'a>,
    stop: Stop,
    /// For each `choose`, its scope when the run first came to it, and which of those scalars have changed since.
    history: HashMap<usize, (Vec<Num>, Vec<bool>)>,
}

impl Fight {
    /// The same fight, with its state changed at some of its choices.
    #[must_use]
    pub fn edited(self, edits: Vec<Edit>) -> Fight {
        Fight { edits, ..self }
    }

    /// The fight after these choices, each a position in [`Turn::options`].
    pub fn turn(&self, choices: &[usize], control: &Control) -> Result<Turn> {
        let program: &Program = &self.compiled.program;
        let Position { run, stop, history } = self.replay(choices, control)?;
        let mut turn = Turn {
            seed: self.seed,
            choices: choices.to_vec(),
            edits: self.edits.iter().filter(|edit| edit.after <= choices.len()).cloned().collect(),
            log: run.log.into_lines(),
            panel: Vec::new(),
            prompt: None,
            options: Vec::new(),
            advised: None,
            result: None,
            tallies: Tallies::new(&program.tallies, run.machine.tallies.iter().copied()),
            caveats: Caveats { unguided_choices: Vec::new(), ..self.rules.caveats(&self.compiled) },
        };
        match stop {
            Stop::Done(result) => turn.result = Some(Value(program.result.decode(&result))),
            Stop::Choice { site: index, advised, view } => {
                let (site, offers): (&ChoiceSite, _) = (&program.sites[index], run.machine.offers());
                turn.panel = panel::groups(&site.scope, View { now: &scalars(&view), changed: &history[&index].1 });
                turn.prompt = Some(site.name.variable.clone());
                turn.options = offers.iter().map(|offer| Value(site.option.decode(&offer.value))).collect();
                turn.advised = offers.iter().position(|offer| self.strategy.is_some() && offer.key == advised);
            }
        }
        Ok(turn)
    }

    fn replay(&self, choices: &[usize], control: &Control) -> Result<Position<'_>> {
        let mut run = Run::new(&self.rules, &self.compiled.program, Rng::for_run(self.seed, 0));
        let mut history: HashMap<usize, (Vec<Num>, Vec<bool>)> = HashMap::new();
        let (mut made, mut edited) = (0, 0);
        loop {
            let stop: Stop = run.advance(control).map_err(|found| self.rules.error(found))?;
            if let Stop::Choice { site, view, .. } = &stop {
                let now: Vec<Num> = scalars(view);
                let (first, changed) = history.entry(*site).or_insert_with(|| (now.clone(), vec![false; now.len()]));
                changed
                    .iter_mut()
                    .zip(first.iter().zip(&now))
                    .for_each(|(changed, (first, now))| *changed |= first != now);
            }
            if let Some(edit) = self.edits.iter().filter(|edit| edit.after == made).nth(edited) {
                let Stop::Choice { site, .. } = stop else {
                    return Err(Error::fault("the fight is over, so there is nothing to set", None));
                };
                edit.apply(&self.compiled.program.sites[site], &mut run)?;
                edited += 1;
                continue;
            }
            let Some(&choice) = choices.get(made) else { return Ok(Position { run, stop, history }) };
            (made, edited) = (made + 1, 0);
            let (Stop::Choice { site, .. }, Some(offer)) = (stop, run.machine.offers().get(choice)) else {
                let hint: String = "the rules or the seed may have changed since these choices were made".into();
                return Err(Error::fault(format!("choice number {made} is not among the legal options"), Some(hint)));
            };
            run.choose(site, offer.key);
        }
    }
}

fn scalars(view: &[Option<Num>]) -> Vec<Num> {
    view.iter().map(|scalar| scalar.unwrap_or(Num::ZERO)).collect()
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

    /// The position of the option that a player means: by its name or the start of it, in any letter case,
    /// or by its number from 1.
    pub fn find(&self, typed: &str) -> Result<usize> {
        let names: Vec<String> = self.options.iter().map(Value::to_string).collect();
        let typed: &str = typed.trim();
        let matching =
            |test: &dyn Fn(&str) -> bool| -> Vec<usize> { (0..names.len()).filter(|&at| test(&names[at])).collect() };
        let mut found: Vec<usize> = matching(&|name| name == typed);
        if found.is_empty() && !self.has_numeric_options() {
            let wanted: String = loose_name(typed);
            found = match typed.parse::<usize>() {
                Ok(number) => (0..names.len()).filter(|at| at + 1 == number).collect(),
                Err(_) => Some(matching(&|name| loose_name(name) == wanted))
                    .filter(|whole| !whole.is_empty())
                    .unwrap_or_else(|| matching(&|name| !wanted.is_empty() && loose_name(name).starts_with(&wanted))),
            };
        }
        let listed = (names.len() <= MOST_LISTED).then(|| format!("the options are: {}", names.join(", ")));
        match found[..] {
            [] => Err(Error::fault(
                format!("`{typed}` is not a legal option"),
                did_you_mean(typed, names.iter().map(String::as_str)).or(listed),
            )),
            [first, ..] if found.iter().all(|&at| names[at] == names[first]) => Ok(first),
            _ => {
                let candidates: Vec<&str> = found.iter().map(|&at| names[at].as_str()).collect();
                Err(Error::fault(format!("`{typed}` could be {}", candidates.join(" or ")), None))
            }
        }
    }
}

impl Answer for Turn {
    /// The story so far. The panel and the options are for a front end to draw as controls.
    fn report(&self) -> Report {
        let story: Vec<LogLine> = self.log.iter().filter(|line| line.kind != LogKind::Roll).cloned().collect();
        let log = (!story.is_empty()).then(|| Block::new(Content::Log(story)));
        let blocks: Vec<Block> = log.into_iter().chain(ending(self.result.as_ref(), &self.tallies)).collect();
        let method: Option<String> = Some(format!("played by hand, seed {}", self.seed));
        Report { method, blocks, ..Report::default() }.with_caveats(&self.caveats)
    }
}
