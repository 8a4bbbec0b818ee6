//! A request, and its way to the library.

use super::folder;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::path::Path;
use theorycraft::{
    Answer, Builds, Check, Control, Error, Goal, Loader, Precision, Query, Result, Rules, Sampling, Search, Turn,
};

/// What typed rules are called, unless they stand in for a file.
const TYPED_FILE: &str = "editor.rules";

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    Library,
    Source,
    Check,
    Outline,
    Form,
    Calc,
    Audit,
    Odds,
    Sim,
    Solve,
    Improve,
    Sweep,
    Play,
    Worths,
}

/// Each command reads the fields that it needs. Numbers come as a player types them.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Request {
    command: Option<Command>,
    rules: Option<String>,
    text: Option<String>,
    set: BTreeMap<String, String>,
    calc: String,
    inputs: BTreeMap<String, String>,
    expr: String,
    strategy: Option<String>,
    max: Option<String>,
    min: Option<String>,
    runs: Option<String>,
    seed: Option<String>,
    vary: Vec<(String, String)>,
    #[serde(rename = "where")]
    filter: Option<String>,
    choices: Vec<usize>,
    page: Option<Page>,
}

/// Asks for the report as a self-contained page.
#[derive(Debug, Deserialize)]
struct Page {
    title: String,
    link: String,
}

impl Request {
    pub fn answer(&self, folder: &Path, control: &Control) -> Result<Json> {
        let rules = || -> Result<Rules> { self.load(folder, control) };
        let mut query: Query = Query::new(&self.expr).control(control);
        query.strategy.clone_from(&self.strategy);
        match self.command.ok_or_else(|| Error::fault("the request has no `command`", None))? {
            Command::Library => Ok(folder::library(folder)),
            Command::Source => Ok(json!({ "text": folder::text(folder, self.rules.as_deref().unwrap_or_default())? })),
            Command::Check => Ok(json!(rules().map_or_else(Check::from, |rules| rules.check(control)))),
            Command::Outline => Ok(outline(rules()?.outline(control)?)),
            Command::Form => Ok(json!(rules()?.calculator(&self.calc, control)?)),
            Command::Calc => {
                let given = self.inputs.iter().map(|(name, text)| (name.as_str(), text.as_str()));
                self.report(rules()?, |rules| rules.calc(&self.calc, given, control))
            }
            Command::Audit => self.report(rules()?, |rules| rules.audit(control)),
            Command::Odds => self.report(rules()?, |rules| rules.odds(query, Precision::Doubles)),
            Command::Sim => self.report(rules()?, |rules| rules.sim(query, &self.sampling()?)),
            Command::Solve => self.report(rules()?, |rules| rules.solve(query, &self.goal().unwrap_or_default())),
            Command::Improve => self.report(rules()?, |rules| rules.improve(query, &self.search()?)),
            Command::Sweep => self.report(rules()?, |rules| rules.sweep(query, &self.builds()?)),
            Command::Play => Ok(turn(&rules()?.play(query, self.seed()?)?.turn(&self.choices, control)?)),
            Command::Worths => self.report(rules()?, |rules| {
                rules.play(query, self.seed()?)?.worths(&self.choices, self.goal().as_ref(), control)
            }),
        }
    }

    fn load(&self, folder: &Path, control: &Control) -> Result<Rules> {
        let loader: Loader = Loader::new().within(folder).control(control);
        let loader: Loader = match (&self.rules, &self.text) {
            (name, Some(text)) => loader.text(name.as_deref().unwrap_or(TYPED_FILE), text),
            (Some(name), None) => loader.rules(name),
            (None, None) => loader,
        };
        self.set.iter().fold(loader, |loader, (name, value)| loader.set(name, value)).load()
    }

    fn report<A: Answer>(&self, rules: Rules, work: impl FnOnce(&Rules) -> Result<A>) -> Result<Json> {
        let report = work(&rules)?.report();
        Ok(match &self.page {
            Some(Page { title, link }) => json!({ "page": crate::page(&report, title, link, &rules.texts()) }),
            None => json!({ "report": report }),
        })
    }

    fn goal(&self) -> Option<Goal> {
        self.max.as_ref().map(Goal::max).or_else(|| self.min.as_ref().map(Goal::min))
    }

    fn seed(&self) -> Result<u64> {
        Ok(whole_number("seed", &self.seed)?.unwrap_or(Sampling::SEED))
    }

    fn sampling(&self) -> Result<Sampling> {
        let mut sampling = Sampling::default();
        (sampling.runs, sampling.seed) = (whole_number("runs", &self.runs)?, self.seed()?);
        Ok(sampling)
    }

    fn search(&self) -> Result<Search> {
        let mut search = Search::default();
        (search.goal, search.seed) = (self.goal().unwrap_or_default(), self.seed()?);
        Ok(search)
    }

    fn builds(&self) -> Result<Builds> {
        let mut builds = Builds::default();
        (builds.vary, builds.filter) = (self.vary.clone(), self.filter.clone());
        (builds.goal, builds.sampling) = (self.goal(), self.sampling()?);
        Ok(builds)
    }
}

fn whole_number(name: &str, text: &Option<String>) -> Result<Option<u64>> {
    let parse = |text: &String| -> Result<u64> {
        text.replace([',', '_', ' '], "").parse().map_err(|_| {
            let mut error =
                Error::fault(format!("`{text}` is not a whole number"), Some("write one such as 5000".into()));
            error.diagnostics[0].input = Some(name.into());
            error
        })
    };
    text.as_ref().map(parse).transpose()
}

/// Values also come as text, which keeps fractions and large integers whole in a browser.
fn outline(outline: theorycraft::Outline) -> Json {
    let mut answer: Json = json!(outline);
    for (index, setting) in outline.settings.iter().enumerate() {
        answer["settings"][index]["text"] = setting.value.to_string().into();
    }
    answer
}

fn turn(turn: &Turn) -> Json {
    let labels: Vec<String> = turn.options.iter().map(ToString::to_string).collect();
    json!({ "turn": turn, "labels": labels, "report": turn.report() })
}
