//! What Python asks for, and its way to the library.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use theorycraft::{
    Answer, Approach, Builds, Control, Executor, Goal, Limits, Loader, Precision, Query, Result, Rules, Sampling,
    Search,
};

type Pairs = Vec<(String, String)>;

pub fn parse<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    // By way of a value, errors name no place in JSON that the user never saw.
    serde_json::from_str(json).and_then(serde_json::from_value).map_err(|it| PyValueError::new_err(it.to_string()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    rules: Vec<String>,
    text: Option<String>,
    set: Pairs,
    tables: Pairs,
    max_states: Option<u64>,
    max_memory: Option<u64>,
    max_steps: Option<u64>,
    pub threads: Option<usize>,
}

impl Setup {
    pub fn limits(&self) -> Limits {
        let default = Limits::default();
        Limits {
            max_states: self.max_states.unwrap_or(default.max_states),
            max_memory: self.max_memory.unwrap_or(default.max_memory),
            max_steps: self.max_steps.unwrap_or(default.max_steps),
        }
    }

    pub fn loader(self) -> Loader {
        let loader: Loader = self.rules.into_iter().fold(Loader::new(), Loader::rules);
        let loader: Loader = self.text.into_iter().fold(loader, |loader, text| loader.text("<text>", text));
        let loader: Loader = self.set.into_iter().fold(loader, |loader, (name, value)| loader.set(name, value));
        self.tables.into_iter().fold(loader, |loader, (name, file)| loader.table(name, file))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    Odds,
    Sim,
    Solve,
    Improve,
    Sweep,
    Optimize,
    Audit,
    Calc,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Method {
    #[default]
    Auto,
    Exact,
    Sampled,
}

#[derive(Deserialize)]
pub struct Question {
    command: Command,
    options: Options,
}

/// Those of all commands. Each takes the ones that it knows.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    expression: String,
    strategy: Option<String>,
    goal: Option<Goal>,
    fractions: bool,
    runs: Option<u64>,
    error: Option<String>,
    seed: u64,
    lines: Option<usize>,
    seconds: Option<f64>,
    vary: Pairs,
    filter: Option<String>,
    method: Method,
    resume: Option<PathBuf>,
    calculator: String,
    inputs: Pairs,
}

impl Question {
    /// The answer's JSON, and its chart.
    pub fn ask(self, rules: &Rules, control: &Control, executor: Option<Arc<dyn Executor>>) -> Result<(String, Chart)> {
        let options: Options = self.options;
        let mut query: Query = Query::new(&options.expression).control(control);
        query.strategy.clone_from(&options.strategy);
        let builds: Builds = options.builds(executor);
        match self.command {
            Command::Odds if options.fractions => rules.odds(query, Precision::Fractions).map(reply),
            Command::Odds => rules.odds(query, Precision::Doubles).map(reply),
            Command::Sim => match options.error {
                Some(error) => rules.sim_until(query, error.parse()?, &builds.sampling).map(reply),
                None => rules.sim(query, &builds.sampling).map(reply),
            },
            Command::Solve => rules.solve(query, &options.goal.unwrap_or_default()).map(reply),
            Command::Improve => rules.improve(query, &options.search()).map(reply),
            Command::Sweep => match options.resume {
                Some(journal) => rules.resume_sweep(query, &builds, journal).map(reply),
                None => rules.sweep(query, &builds).map(reply),
            },
            Command::Optimize => rules.optimize(query, &builds).map(reply),
            Command::Audit => rules.audit(control).map(reply),
            Command::Calc => {
                let given = options.inputs.iter().map(|(name, text)| (name.as_str(), text.as_str()));
                rules.calc(&options.calculator, given, control).map(reply)
            }
        }
    }
}

impl Options {
    fn builds(&self, executor: Option<Arc<dyn Executor>>) -> Builds {
        let (mut builds, mut sampling) = (Builds::default(), Sampling::default());
        (sampling.runs, sampling.seed, sampling.executor) = (self.runs, self.seed, executor);
        (builds.vary, builds.filter) = (self.vary.clone(), self.filter.clone());
        (builds.goal, builds.sampling) = (self.goal.clone(), sampling);
        builds.approach = match self.method {
            Method::Auto => Approach::Auto,
            Method::Exact => Approach::Exact,
            Method::Sampled => Approach::Sampled,
        };
        builds
    }

    fn search(self) -> Search {
        let mut search = Search::default();
        (search.goal, search.lines, search.seed) = (self.goal.unwrap_or_default(), self.lines, self.seed);
        search.time = self.seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        search
    }
}

fn reply(answer: impl Answer + Send + Sync + 'static) -> (String, Chart) {
    (crate::to_json(&answer), Chart(Box::new(move || theorycraft_web::embed(&answer.report()))))
}

/// Its `str` is the answer as HTML, which is laid out only if it is shown.
#[pyclass(frozen)]
pub struct Chart(Box<dyn Fn() -> String + Send + Sync>);

#[pymethods]
impl Chart {
    fn __str__(&self, py: Python<'_>) -> String {
        py.detach(&self.0)
    }
}
