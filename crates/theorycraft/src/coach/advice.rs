//! The coach's answer.

use crate::report::Format;
use crate::{Caveats, Goal, Method, Value};
use serde::Serialize;

/// The answer of `coach`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// A `learned` figure is what one play achieves, so the best play does at least as well.
    pub method: Method,
    /// What was made as high or as low as can be.
    pub goal: Goal,
    /// Its mean under the play.
    pub value: f64,
    /// The standard error of `value`: 0 unless it is learned.
    pub stderr: f64,
    /// How many runs a learned `value` comes from. Learning saw none of them.
    pub runs: Option<u64>,
    /// The seed of the learning and of those runs.
    pub seed: u64,
    /// The usual first choices.
    pub opening: Vec<Value>,
    /// The share of runs that open in just that way, or end on the way.
    pub opening_share: f64,
    /// The options that the play uses, the commonest first.
    pub options: Vec<Habit>,
    /// The options that it does not use. A learned play may miss a use for one.
    pub unused: Vec<Value>,
    /// The play at each `choose` that turns on few variables. Those of a large fight cover only a sample of runs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub grids: Vec<crate::Grid>,
    /// A short strategy that is modelled on the play, as text that `--strategy` accepts.
    pub strategy: Option<String>,
    /// The goal's mean under `strategy`.
    pub strategy_value: Option<f64>,
    /// The standard error of `strategy_value`: 0 unless it is sampled.
    pub strategy_stderr: f64,
    /// One of the rules' own strategies, if learning found nothing better. It is then the play.
    pub better_strategy: Option<String>,
    /// The text of a saved play. It serves as a strategy, and so does the name of a file that holds it.
    /// A [`Request`](crate::Request) gets it only by asking, as it is long.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub play: String,
    /// The work was stopped, so this is the best so far.
    pub stopped: bool,
    /// The other sides play against the goal too, as well as the coach can make them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_opponent: bool,
    /// After self-play, how the play does against a reply that was learnt for it alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Reply>,
    /// What shaped it without being asked for.
    #[serde(flatten)]
    pub caveats: Caveats,
    /// The play is a strategy, and no network.
    #[serde(skip)]
    pub(super) is_written: bool,
    /// It is in a calculator, whose readers do not know the rules' strategies by name.
    #[serde(skip)]
    pub(super) is_for_players: bool,
    #[serde(skip)]
    pub(crate) format: Format,
    #[serde(skip)]
    pub(super) strategy_runs: Option<u64>,
    #[serde(skip)]
    pub(super) observed_runs: u64,
}

/// What a play gets against an opponent who has studied it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// The goal's mean.
    pub value: f64,
    /// Its standard error.
    pub stderr: f64,
    /// How much worse that is than in self-play. A better reply may gain more.
    pub gain: f64,
}

/// How the play uses one option.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Habit {
    /// The `choose`, as `function.variable`.
    pub choice: String,
    /// The option.
    pub option: Value,
    /// Its share of the choices that are made there, in a sample of runs.
    pub share: f64,
    /// A sentence that says when it is taken.
    pub when: String,
    /// How much worse the goal's mean is without it, if that could be measured. A solved play is solved again
    /// without it, while a learned one just takes its second choice.
    pub loss: Option<f64>,
    /// The standard error of `loss`: 0 unless it is sampled.
    pub loss_stderr: f64,
    /// The player's name for what is chosen.
    #[serde(skip)]
    pub(super) label: String,
}

impl Advice {
    pub(crate) fn without_play(self) -> Advice {
        Advice { play: String::new(), ..self }
    }
}
