//! What one point of each stat is worth.

use crate::coach::PlayFile;
use crate::report::{Block, Cell, Content, Figure, Format, Report, Table};
use crate::study::{Columns, Prepared, Subject};
use crate::{Answer, Builds, Caveats, Control, Error, Query, Result, Row, Rules, Value};
use serde::Serialize;
use theorycraft_compiler::Job;
use theorycraft_trials::{self as trials, Plan, Study, Work};

const DEFAULT_RUNS: u64 = 100_000;
const CALCULATOR_RUNS: u64 = 20_000;

/// The answer of `weights`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Weights {
    /// What the weights are changes in: `result`, a field or a tally.
    pub measure: String,
    /// The build with every name at its first value.
    pub base: Row,
    /// For each varied name, in the order given.
    pub weights: Vec<Weight>,
    /// The seed, if they are sampled.
    pub seed: u64,
    /// What shaped them without being asked for.
    #[serde(flatten)]
    pub caveats: Caveats,
    #[serde(skip)]
    columns: Columns,
    #[serde(skip)]
    maximise: bool,
}

/// What one varied name is worth.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Weight {
    /// The name.
    pub name: String,
    /// The first value of its domain.
    pub from: Value,
    /// The last value of its domain.
    pub to: Value,
    /// The change in the mean for each point between them; for a name that is not a number, the whole change.
    pub per_point: f64,
    /// The standard error of that: 0 unless it is sampled.
    pub stderr: f64,
    /// The base build with this name at its last value.
    pub moved: Row,
}

impl Rules {
    /// Moves each varied name in turn from the first value of its domain to the last, while the others stay at their
    /// first. Sampled builds share 100,000 runs unless `builds` says otherwise.
    pub fn weights(&self, query: impl Into<Query>, builds: &Builds) -> Result<Weights> {
        let (query, plan): (Query, Plan) = (query.into(), builds.plan(DEFAULT_RUNS)?);
        if builds.filter.is_some() {
            return Err(Error::fault("weights take no `where` condition", Some("narrow the domains instead".into())));
        }
        let prepared: Prepared = self.prepare(Subject::over(&query, builds)?, &query.control)?;
        let found = self.work(&prepared, &builds.sampling, &query.control, |work| work.weights(&plan))?;
        let answer = Weights::new(&found, &prepared.study, prepared.subject.measures[0].clone(), &plan);
        Ok(Weights { caveats: prepared.caveats, ..answer })
    }

    /// A calculator's `weights`, on the current threads.
    pub(crate) fn weights_job(&self, job: &Job, learned: Option<&PlayFile>, control: &Control) -> Result<Weights> {
        let (mut study, goal, plan) = self.study_of_job(job, CALCULATOR_RUNS)?;
        self.guide_study(job, &mut study, learned, control).map_err(|found| self.error(found.at(job.span)))?;
        let found = Work { study: &study, workers: None, control }.weights(&plan).map_err(|found| self.error(found))?;
        Ok(Weights::new(&found, &study, goal.name, &plan))
    }
}

impl Weights {
    fn per_point(&self, weight: &Weight) -> Cell {
        Cell::estimate(weight.per_point, self.base.runs.map(|_| weight.stderr), self.columns.0[0].1)
    }

    /// What a point of each name is worth.
    pub(crate) fn figures(&self) -> Vec<Figure> {
        self.weights
            .iter()
            .zip(&self.columns.1)
            .map(|(weight, label)| Figure::new(label, self.per_point(weight)))
            .collect()
    }

    fn new(found: &trials::Weights, study: &Study, measure: String, plan: &Plan) -> Weights {
        let columns = Columns::new(std::slice::from_ref(&measure), study);
        let base: Row = columns.row(&found.base, study);
        let weight = |(weight, (name, from)): (&trials::Weight, (&String, &Value))| -> Weight {
            let moved: Row = columns.row(&weight.moved, study);
            let (per_point, stderr) = (weight.per_point, weight.stderr);
            Weight { name: name.clone(), from: from.clone(), to: moved.inputs[name].clone(), per_point, stderr, moved }
        };
        let weights: Vec<Weight> = found.weights.iter().zip(&base.inputs).map(weight).collect();
        Weights {
            measure,
            base,
            weights,
            seed: plan.seed,
            caveats: Caveats::default(),
            columns,
            maximise: plan.maximise,
        }
    }
}

impl Answer for Weights {
    fn report(&self) -> Report {
        let mut ranked: Vec<_> = self.weights.iter().zip(&self.columns.1).collect();
        let sign: f64 = if self.maximise { -1.0 } else { 1.0 };
        ranked.sort_by(|a, b| (sign * a.0.per_point).total_cmp(&(sign * b.0.per_point)));
        let mut table = Table::new(["name", "per point", "from", "to", &format!("{} there", self.columns.noun(0))]);
        let row = |(weight, label): &(&Weight, &String)| -> Vec<Cell> {
            let [from, to] = [&weight.from, &weight.to].map(|value| Cell::value(value, Format::Plain));
            vec![Cell::text(*label), self.per_point(weight), from, to, self.columns.cell(&weight.moved, 0)]
        };
        table.rows = ranked.iter().map(row).collect();
        let report = Report {
            headline: Some(Figure::new(
                format!("{} at the start", self.columns.title()),
                self.columns.cell(&self.base, 0),
            )),
            method: Some(Report::method_of([&self.base], self.seed)),
            blocks: vec![Block::new(Content::Table(table))],
            notes: self
                .columns
                .never_varied(self.weights.iter().map(|it| &it.moved).chain([&self.base]))
                .into_iter()
                .collect(),
            ..Report::default()
        };
        report.with_caveats(&self.caveats)
    }
}
