//! Each command's own flags, and the fields of the request that they fill.

use crate::values::{amount, pair};
use clap::{Args, ValueEnum};
use theorycraft::{Approach, Request, Sampling, Tolerance};

pub trait Flags: Args {
    fn fill(self, request: &mut Request);
}

#[derive(Args)]
pub struct NoFlags {}

impl Flags for NoFlags {
    fn fill(self, _: &mut Request) {}
}

#[derive(Args)]
pub struct Odds {
    /// Work in big fractions as well as doubles
    #[arg(long)]
    fractions: bool,
    #[command(flatten)]
    states: States,
    #[command(flatten)]
    goal: GoalOfBest,
}

impl Flags for Odds {
    fn fill(self, request: &mut Request) {
        (request.fractions, request.states) = (self.fractions, self.states.states);
        self.goal.fill(request);
    }
}

#[derive(Args)]
pub struct Solve {
    #[command(flatten)]
    goal: Goal,
    #[command(flatten)]
    states: States,
}

impl Flags for Solve {
    fn fill(self, request: &mut Request) {
        request.states = self.states.states;
        self.goal.fill(request);
    }
}

#[derive(Args)]
struct States {
    /// Also show where the states come from, by place and variable, and what would make them fewer
    #[arg(long)]
    states: bool,
}

#[derive(Args)]
pub struct Sim {
    /// How many runs [default: 100000]
    #[arg(long, value_name = "N", value_parser = amount, conflicts_with = "error")]
    runs: Option<u64>,
    /// Sample until the standard error is this small: a share of the mean, as in 0.1%, or a plain number
    #[arg(long, value_name = "ERROR", value_parser = tolerance)]
    error: Option<String>,
    /// The same seed gives the same runs
    #[arg(long, value_name = "S", default_value_t = Sampling::SEED)]
    seed: u64,
    /// Replay one run with its log and rolls; runs count from 0
    #[arg(long, value_name = "RUN")]
    trace: Option<u64>,
    #[command(flatten)]
    goal: GoalOfBest,
}

impl Flags for Sim {
    fn fill(self, request: &mut Request) {
        (request.runs, request.error) = (self.runs.map(Into::into), self.error);
        (request.seed, request.trace) = (Some(self.seed.into()), self.trace.map(Into::into));
        self.goal.fill(request);
    }
}

fn tolerance(text: &str) -> Result<String, &'static str> {
    text.parse::<Tolerance>().map(|_| text.to_owned()).map_err(|_| "give a number above 0, such as 0.1% or 0.5")
}

#[derive(Args, Clone)]
pub struct Goal {
    /// What to make highest: `result` (the default), a field of it, or a tally
    #[arg(long, value_name = "WHAT", conflicts_with = "min")]
    max: Option<String>,
    /// What to make lowest
    #[arg(long, value_name = "WHAT")]
    min: Option<String>,
}

impl Flags for Goal {
    fn fill(self, request: &mut Request) {
        (request.max, request.min) = (self.max, self.min);
    }
}

#[derive(Args)]
pub struct GoalOfBest {
    /// What `--strategy best` makes highest: `result` (the default), a field of it, or a tally
    #[arg(long, value_name = "WHAT", conflicts_with = "min")]
    max: Option<String>,
    /// What `--strategy best` makes lowest
    #[arg(long, value_name = "WHAT")]
    min: Option<String>,
}

impl Flags for GoalOfBest {
    fn fill(self, request: &mut Request) {
        Goal { max: self.max, min: self.min }.fill(request);
    }
}

#[derive(Args)]
pub struct Improve {
    /// The most lines [default: 8, or 12 if there are over 8 named options, or two more than --strategy has]
    #[arg(long, value_name = "N", value_parser = amount)]
    lines: Option<u64>,
    /// Search for about this long at most; without it, the search does a fixed amount of work and is repeatable
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f64>,
    #[command(flatten)]
    goal: Goal,
    /// The same seed gives the same search
    #[arg(long, value_name = "S", default_value_t = Sampling::SEED)]
    seed: u64,
}

impl Flags for Improve {
    fn fill(self, request: &mut Request) {
        (request.lines, request.seconds) = (self.lines.map(Into::into), self.seconds);
        request.seed = Some(self.seed.into());
        self.goal.fill(request);
    }
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let is_time = |seconds: &f64| std::time::Duration::try_from_secs_f64(*seconds).is_ok_and(|time| !time.is_zero());
    text.parse().ok().filter(is_time).ok_or("give a number of seconds above 0")
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// Exact where that is cheap, and otherwise sampled
    Auto,
    Exact,
    Sampled,
}

#[derive(Args)]
pub struct Varied {
    /// A constant of the rules or a new name, and its values, as in dex=4..300 or 'sides=[6, 20]' (repeatable)
    #[arg(long, value_name = "NAME=DOMAIN", value_parser = pair, required = true)]
    vary: Vec<(String, String)>,
    #[command(flatten)]
    goal: Goal,
    #[command(flatten)]
    scoring: Scoring,
}

impl Flags for Varied {
    fn fill(self, request: &mut Request) {
        request.vary = self.vary;
        self.scoring.fill(request);
        self.goal.fill(request);
    }
}

#[derive(Args)]
pub struct Scoring {
    /// How to get each figure
    #[arg(long, value_enum, default_value_t = Method::Auto)]
    method: Method,
    /// How many runs a sampled figure gets [default: 10000 in a sweep, otherwise 100000]
    #[arg(long, value_name = "N", value_parser = amount)]
    runs: Option<u64>,
    /// The same seed gives the same runs
    #[arg(long, value_name = "S", default_value_t = Sampling::SEED)]
    seed: u64,
}

impl Flags for Scoring {
    fn fill(self, request: &mut Request) {
        (request.runs, request.seed) = (self.runs.map(Into::into), Some(self.seed.into()));
        request.method = match self.method {
            Method::Auto => Approach::Auto,
            Method::Exact => Approach::Exact,
            Method::Sampled => Approach::Sampled,
        };
    }
}

#[derive(Args)]
pub struct Filtered {
    #[command(flatten)]
    varied: Varied,
    /// Only the builds that meet this condition over the varied names
    #[arg(long = "where", value_name = "COND", allow_hyphen_values = true)]
    filter: Option<String>,
}

impl Flags for Filtered {
    fn fill(self, request: &mut Request) {
        request.filter = self.filter;
        self.varied.fill(request);
    }
}

#[derive(Args)]
pub struct Ir {
    /// Show it as lowered, before the optimiser
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    goal: GoalOfBest,
}

impl Flags for Ir {
    fn fill(self, request: &mut Request) {
        request.raw = self.raw;
        self.goal.fill(request);
    }
}
