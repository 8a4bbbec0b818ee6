//! One request for every command, which each front end builds and the library answers.
//!
//! A new command is a variant of [`Command`], a variant of [`Response`], and an arm of [`Rules::respond`].

mod fields;
mod response;
mod sections;

pub use fields::Count;
pub use response::Response;

use crate::opponent::Opposition;
use crate::{Approach, Builds, Check, Control, Error, ErrorKind, Executor, Goal, Loader, Precision, Query, Result};
use crate::{Assistance, Auto, Balancing, Coaching, Comparison, Edit, Fight, Rules, Sampling, Search};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// What is asked of the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    /// The exact distribution of the expression.
    Odds,
    /// Its sampled distribution, or with `trace` one run of it.
    Sim,
    /// The best play.
    Solve,
    /// A near-best play for a fight of any size, in words.
    Coach,
    /// A short strategy.
    Improve,
    /// The fight after `choices`.
    Play,
    /// What each option is worth after `choices`.
    Worths,
    /// The answer over a grid of builds.
    Sweep,
    /// The best build.
    Optimize,
    /// What one point of each varied name is worth.
    Weights,
    /// What a calculator shows.
    Calc,
    /// What a calculator asks for, or the fight that the expression calls.
    Form,
    /// The calculators, fights, strategies and settings of the rules. With an expression, only its own strategies.
    Outline,
    /// The verdict on each claim.
    Audit,
    /// Every error and warning.
    Check,
    /// The expression's intermediate form.
    Ir,
    /// How the fight stood at each of `choices`, and what they cost.
    Review,
    /// The names in scope, for an editor.
    Names,
    /// The working of the expression, of a calculator's `figure`, or of the claim that `figure` names.
    Explain,
    /// The value of the varied name whose result is nearest `target`.
    Balance,
    /// What moved from the `old` rules to these.
    Diff,
}

impl Command {
    fn plays_a_fight(self) -> bool {
        matches!(self, Command::Play | Command::Worths | Command::Review)
    }
}

/// A command and its options, named as the command line's flags are. Each command reads the fields that it needs.
///
/// In JSON every field may be left out, and a list of pairs may also be an object.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// It is an error to have none.
    pub command: Option<Command>,
    /// Bundled games, files or folders. In JSON, one may stand without a list.
    #[serde(deserialize_with = "fields::names")]
    pub rules: Vec<String>,
    /// Rules that are in no file. They come after `rules`. A line `# file: NAME` begins a file to `use`.
    pub text: Option<String>,
    /// The file that `text` stands for, beside which it finds what it imports.
    pub text_name: Option<String>,
    /// Constants, and the expressions that replace them.
    #[serde(deserialize_with = "fields::pairs")]
    pub set: Vec<(String, String)>,
    /// Tables, and the files whose rows are added to them.
    #[serde(deserialize_with = "fields::pairs")]
    pub tables: Vec<(String, String)>,
    /// The inside of a block, such as `let x = d6; x + x`.
    #[serde(alias = "expr")]
    pub expression: String,
    /// A strategy's name or lines, a saved play or the name of its file, or `best`.
    pub strategy: Option<String>,
    /// The same for the other sides of a game, but not a saved play.
    pub opponent: Option<String>,
    /// The side that the person takes in a fight that is played by hand.
    pub side: Option<Count>,
    /// What to make highest: `result`, a field of it, or a tally.
    pub max: Option<String>,
    /// What to make lowest, unless there is a `max`.
    pub min: Option<String>,
    /// Work in big fractions as well as doubles.
    pub fractions: bool,
    /// Say where the states of `odds` or `solve` come from.
    pub states: bool,
    /// How many runs to sample; for builds, of each.
    pub runs: Option<Count>,
    /// The standard error at which sampling ends, such as `0.5` or `0.1%`.
    pub error: Option<String>,
    /// The same seed gives the same runs.
    pub seed: Option<Count>,
    /// The number of a run to replay.
    pub trace: Option<Count>,
    /// The most lines of a strategy.
    pub lines: Option<Count>,
    /// About how long to search at most.
    pub seconds: Option<f64>,
    /// Names and their domains.
    #[serde(deserialize_with = "fields::pairs")]
    pub vary: Vec<(String, String)>,
    /// A condition over the varied names.
    #[serde(rename = "where")]
    pub filter: Option<String>,
    /// For `balance`, names and their domains. Each combination of their values gets a row.
    #[serde(deserialize_with = "fields::pairs")]
    pub each: Vec<(String, String)>,
    /// The mean that it aims at, such as `60%`.
    pub target: Option<String>,
    /// What that is the mean of: `result`, a field of it, or a tally.
    pub of: Option<String>,
    /// For `diff`, the earlier rules. By default they are the same ones, without `set` and `tables`.
    #[serde(deserialize_with = "fields::names")]
    pub old: Vec<String>,
    /// For `explain`, the key of a calculator's figure, or else the label or the number of a claim.
    pub figure: Option<String>,
    /// How builds are scored, or how the coach finds its play.
    pub method: Approach,
    /// The coach's answer is to hold its play.
    pub with_play: bool,
    /// A sweep's journal.
    pub resume: Option<PathBuf>,
    /// A calculator's name.
    #[serde(alias = "calc")]
    pub calculator: String,
    /// Its inputs, or those of a fight that is played, with their values as a player types them.
    #[serde(deserialize_with = "fields::pairs")]
    pub inputs: Vec<(String, String)>,
    /// The choices so far in a fight, each a position among the options that were legal then.
    pub choices: Vec<usize>,
    /// The changes that the player has made to the state at those choices.
    pub edits: Vec<Edit>,
    /// The moves to make for the player after those choices.
    pub auto: Option<Auto>,
    /// A choice or an edit that fails gives the turn before it, with its `error`.
    pub recover: bool,
    /// The turn is to say what each option does, and which variables an edit can change.
    pub explain: bool,
    /// Show the intermediate form as lowered, before the optimiser.
    pub raw: bool,
    /// Where sampling and sweeps are done, if not in this process.
    #[serde(skip)]
    pub executor: Option<Arc<dyn Executor>>,
}

impl Request {
    /// The name of `text`, unless the request gives one.
    pub const TEXT_NAME: &str = "<text>";

    /// A request with every option at its default.
    pub fn new(command: Command) -> Request {
        Request { command: Some(command), ..Request::default() }
    }

    fn query(&self, control: &Control) -> Query {
        let (strategy, goal, counts_states) = (self.strategy.clone(), self.goal(), self.states);
        Query { strategy, goal, counts_states, ..Query::new(&self.expression).control(control) }
    }

    fn goal(&self) -> Option<Goal> {
        self.max.as_ref().map(Goal::max).or_else(|| self.min.as_ref().map(Goal::min))
    }

    fn assistance(&self) -> Assistance {
        Assistance { auto: self.auto, goal: self.goal(), recover: self.recover, explain: self.explain }
    }

    fn own_side(&self) -> Result<i64> {
        use Command::*;
        let is_for_the_goal = matches!(
            self.command,
            Some(Odds | Sim | Solve | Coach | Improve | Sweep | Optimize | Weights | Calc | Explain | Balance | Diff)
        );
        let refusal = || Error::fault("only a fight that is played by hand takes a side", None);
        let side = i64::try_from(Count::read("side", &self.side)?.unwrap_or(0)).unwrap_or(i64::MAX);
        (side == 0 || !is_for_the_goal).then_some(side).ok_or_else(refusal)
    }

    fn seed(&self) -> Result<u64> {
        Ok(Count::read("seed", &self.seed)?.unwrap_or(Sampling::SEED))
    }

    fn sampling(&self) -> Result<Sampling> {
        let runs = Count::read("runs", &self.runs)?;
        Ok(Sampling { runs, seed: self.seed()?, threads: None, executor: self.executor.clone() })
    }

    fn builds(&self) -> Result<Builds> {
        let (vary, filter) = (self.vary.clone(), self.filter.clone());
        Ok(Builds { vary, filter, goal: self.goal(), approach: self.method, sampling: self.sampling()? })
    }

    fn balancing(&self) -> Result<Balancing> {
        let ([(name, domain)], Some(target)) = (&self.vary[..], &self.target) else {
            let hint = "write them like `--vary hp=50..600 --target 60%`".to_owned();
            return Err(Error::fault("`balance` needs one name to vary, and a target", Some(hint)));
        };
        let (each, of, sampling) = (self.each.clone(), self.of.clone(), self.sampling()?);
        Ok(Balancing { each, of, approach: self.method, sampling, ..Balancing::new(name, domain, target) })
    }

    fn comparison(&self, query: Query) -> Result<Comparison> {
        Ok(Comparison {
            query: (!self.expression.is_empty()).then_some(query),
            calculator: Some(self.calculator.clone()).filter(|name| !name.is_empty()),
            inputs: self.inputs.clone(),
            approach: self.method,
            sampling: self.sampling()?,
        })
    }

    fn coaching(&self) -> Result<Coaching> {
        let Search { goal, time, seed, .. } = self.search()?;
        Ok(Coaching { goal, approach: self.method, time, seed })
    }

    fn search(&self) -> Result<Search> {
        let time = |seconds: f64| {
            let time = Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
            time.ok_or_else(|| Error::fault(format!("cannot search for {seconds} seconds"), None))
        };
        Ok(Search {
            goal: self.goal().unwrap_or_default(),
            lines: Count::read("lines", &self.lines)?.map(|lines| usize::try_from(lines).unwrap_or(usize::MAX)),
            time: self.seconds.map(time).transpose()?,
            seed: self.seed()?,
            threads: None,
        })
    }
}

impl Loader {
    /// Adds the rules, settings and tables that a request names.
    pub fn request(self, request: &Request) -> Loader {
        let name = request.text_name.as_deref().unwrap_or(Request::TEXT_NAME);
        let loader = request.rules.iter().fold(self, Loader::rules);
        let files = request.text.iter().flat_map(|text| sections::files(name, text));
        let loader = files.fold(loader, |loader, (name, text)| loader.text(name, text));
        let loader = request.set.iter().fold(loader, |loader, (name, value)| loader.set(name, value));
        request.tables.iter().fold(loader, |loader, (name, file)| loader.table(name, file))
    }

    /// Loads what a request names, and answers it as [`Rules::respond`] does. The rules come back too, for their
    /// warnings and texts. To `check`, rules that fail to load are an answer, which comes with empty rules.
    /// So do `names`, which are those that could be read.
    pub fn respond(self, request: &Request, control: &Control) -> Result<(Rules, Response)> {
        let loader = self.control(control).request(request);
        if request.command == Some(Command::Names) {
            return Ok((Loader::new().load()?, loader.load_partly()?.0.names(control).into()));
        }
        match loader.load() {
            Err(error) if request.command == Some(Command::Check) && error.kind != ErrorKind::Cancelled => {
                Ok((Loader::new().load()?, Check::from(error).into()))
            }
            Err(error) => Err(error),
            Ok(rules) => rules.respond(request, control).map(|response| (rules, response)),
        }
    }
}

impl Rules {
    /// Answers a request from these rules, whichever it names.
    ///
    /// Another thread may read the progress from `control`, and stop the work through it. Sampling and the searches
    /// then give what they have so far, for which [`Response::is_partial`] holds. Other work gives an error.
    pub fn respond(&self, request: &Request, control: &Control) -> Result<Response> {
        let strategy = request.opponent.clone().or(self.opposition.strategy.clone());
        self.opposed(Opposition { strategy, own_side: request.own_side()? }).answer(request, control)
    }

    fn answer(&self, request: &Request, control: &Control) -> Result<Response> {
        if request.command.is_some_and(Command::plays_a_fight) && !request.inputs.is_empty() {
            let rules = self.with_inputs(&request.expression, &request.inputs, control)?;
            return rules.respond(&Request { inputs: Vec::new(), ..request.clone() }, control);
        }
        let query = request.query(control);
        let fight = |query| -> Result<Fight> { Ok(self.play(query, request.seed()?)?.edited(request.edits.clone())) };
        Ok(match request.command.ok_or_else(|| Error::fault("the request has no `command`", None))? {
            Command::Odds if request.fractions => self.odds(query, Precision::Fractions)?.into(),
            Command::Odds => self.odds(query, Precision::Doubles)?.into(),
            Command::Sim => match (Count::read("trace", &request.trace)?, &request.error) {
                (Some(run), _) => self.trace(query, request.seed()?, run)?.into(),
                (None, Some(error)) => self.sim_until(query, error.parse()?, &request.sampling()?)?.into(),
                (None, None) => self.sim(query, &request.sampling()?)?.into(),
            },
            Command::Solve => self.solve(query, &request.goal().unwrap_or_default())?.into(),
            Command::Coach => {
                let advice = self.coach(query, &request.coaching()?)?;
                if request.with_play { advice } else { advice.without_play() }.into()
            }
            Command::Improve => self.improve(query, &request.search()?)?.into(),
            Command::Play => fight(query)?.assisted_turn(&request.choices, &request.assistance(), control)?.into(),
            Command::Worths => fight(query)?.worths(&request.choices, request.goal().as_ref(), control)?.into(),
            Command::Review => fight(query)?.review(&request.choices, request.goal().as_ref(), control)?.into(),
            Command::Sweep => self.sweep_with(&query, &request.builds()?, request.resume.as_deref())?.into(),
            Command::Optimize => self.optimize(query, &request.builds()?)?.into(),
            Command::Weights => self.weights(query, &request.builds()?)?.into(),
            Command::Calc => {
                let given = request.inputs.iter().map(|(name, text)| (name.as_str(), text.as_str()));
                self.calc(&request.calculator, given, control)?.into()
            }
            Command::Form if request.calculator.is_empty() && !request.expression.is_empty() => {
                self.fight_form(&request.expression, control)?.into()
            }
            Command::Form => self.calculator(&request.calculator, control)?.into(),
            Command::Outline if request.expression.is_empty() => self.outline(control)?.into(),
            Command::Outline => self.outline_for(&query)?.into(),
            Command::Names => self.names(control).into(),
            Command::Explain => match (&request.figure, &*request.calculator) {
                (Some(claim), "") => self.explain_claim(claim, control)?.into(),
                (None, "") => self.explain(query)?.into(),
                (key, name) => {
                    self.explain_figure(name, &request.inputs, key.as_deref().unwrap_or_default(), control)?.into()
                }
            },
            Command::Balance => self.balance(query, &request.balancing()?)?.into(),
            Command::Diff
                if request.old.is_empty() && self.setup().settings.is_empty() && self.setup().tables.is_empty() =>
            {
                let hint = "name two versions of the rules, or change one with --set".to_owned();
                return Err(Error::fault("there is only one version to compare", Some(hint)));
            }
            Command::Diff => {
                self.diff(&self.other_version(&request.old, control)?, &request.comparison(query)?, control)?.into()
            }
            Command::Audit => self.audit(control)?.into(),
            Command::Check => self.check(control).into(),
            Command::Ir => self.ir(query, !request.raw)?.into(),
        })
    }
}
