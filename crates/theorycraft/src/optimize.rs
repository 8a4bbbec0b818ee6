//! The best build.

use crate::coach::PlayFile;
use crate::report::{Block, Cell, Content, Figure, Format, Report, count, whole};
use crate::study::{Columns, Prepared, Subject};
use crate::{Answer, Builds, Caveats, Control, Goal, Query, Result, Row, Rules};
use serde::Serialize;
use theorycraft_compiler::Job;
use theorycraft_ir::Diagnostic;
use theorycraft_trials::{self as trials, Plan, Scored, Study, Work};

const DEFAULT_RUNS: u64 = 100_000;
const CALCULATOR_RUNS: u64 = 10_000;
const MOST_TIES: usize = 1_000;
const TIES_SHOWN: usize = 10;

/// The answer of `optimize`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Optimum {
    /// What was made as high or as low as can be.
    pub goal: Goal,
    /// If it is sampled, its mean comes from runs that had no part in choosing it.
    pub best: Row,
    /// The other builds that equal it, or that sampling cannot tell from it: the first 1,000.
    pub ties: Vec<Row>,
    /// How many ties there are.
    pub tie_count: usize,
    /// A few of the next best, which do not tie.
    pub runners_up: Vec<Row>,
    /// Every build was tried. Otherwise this is the best that a search found.
    pub exhaustive: bool,
    /// How many different builds were tried.
    pub tried: u64,
    /// The work was stopped, so this is the best so far, and a sampled mean may flatter it.
    pub stopped: bool,
    /// The seed of the search and of the sampled rows.
    pub seed: u64,
    /// What shaped it without being asked for.
    #[serde(flatten)]
    pub caveats: Caveats,
    #[serde(skip)]
    columns: Columns,
    /// The builds were ranked under one learned play.
    #[serde(skip)]
    is_learned: bool,
}

impl Rules {
    /// The best build, and those that tie with it. A sampled build gets up to 100,000 runs unless `builds` says otherwise.
    pub fn optimize(&self, query: impl Into<Query>, builds: &Builds) -> Result<Optimum> {
        let (query, plan): (Query, Plan) = (query.into(), builds.plan(DEFAULT_RUNS)?);
        let prepared: Prepared = self.prepare(Subject::over(&query, builds)?, &query.control)?;
        let found = self.work(&prepared, &builds.sampling, &query.control, |work| work.optimize(&plan))?;
        let answer = Optimum::new(&found, &prepared.study, builds.goal.clone().unwrap_or_default(), plan.seed);
        Ok(Optimum { caveats: prepared.caveats, ..answer })
    }

    /// A calculator's `optimize`, on the current threads.
    pub(crate) fn optimize_job(&self, job: &Job, learned: Option<&PlayFile>, control: &Control) -> Result<Optimum> {
        let (mut study, goal, plan) = self.study_of_job(job, CALCULATOR_RUNS)?;
        let fault = |found: Diagnostic| self.error(Diagnostic { span: found.span.or(Some(job.span)), ..found });
        let shared = self.guide_study(job, &mut study, learned, control).map_err(fault)?;
        let found = Work { study: &study, workers: None, control }.optimize(&plan).map_err(fault)?;
        let found = match &shared {
            Some(shared) if !found.stopped => {
                self.refine(job, (&mut study, &plan), found, shared, control).map_err(fault)?
            }
            _ => found,
        };
        Ok(Optimum { is_learned: shared.is_some(), ..Optimum::new(&found, &study, goal, plan.seed) })
    }
}

impl Optimum {
    fn new(found: &trials::Optimum, study: &Study, goal: Goal, seed: u64) -> Optimum {
        let columns = Columns::new(std::slice::from_ref(&goal.name), study);
        let rows =
            |all: &[Scored]| -> Vec<Row> { all.iter().take(MOST_TIES).map(|it| columns.row(it, study)).collect() };
        Optimum {
            goal,
            best: columns.row(&found.best, study),
            ties: rows(&found.ties),
            tie_count: found.ties.len(),
            runners_up: rows(&found.runners_up),
            exhaustive: found.exhaustive,
            tried: found.tried,
            stopped: found.stopped,
            seed,
            caveats: Caveats::default(),
            columns,
            is_learned: false,
        }
    }

    /// The best build's score, and its value for each name.
    pub(crate) fn figures(&self) -> Vec<Figure> {
        let input = |(name, value): (&String, &crate::Value)| {
            Figure::new(name, Cell::text(Cell::value(value, Format::Plain).text))
        };
        let score = Figure::new("", self.columns.cell(&self.best, 0));
        [score].into_iter().chain(self.columns.1.iter().zip(self.best.inputs.values()).map(input)).collect()
    }

    fn notes(&self) -> Vec<String> {
        let tried: String = count(self.tried, "build");
        let mut notes: Vec<String> = vec![match self.exhaustive {
            true => format!("Every build was tried: {tried}."),
            false => format!(
                "There are too many builds to list, so this is the best of {tried} that a search tried; a better one may exist."
            ),
        }];
        if self.is_learned {
            notes.push(
                "The coach learnt one play for all the builds, and then fitted it to each of the best few.".into(),
            );
        }
        if self.stopped {
            notes.push("Stopped early: this is the best so far.".into());
        } else if self.best.runs.is_some() {
            notes.push("Builds were compared on the same luck, and the best was then scored on fresh runs.".into());
        }
        notes.extend(self.columns.never_varied([&self.best].into_iter().chain(&self.ties).chain(&self.runners_up)));
        notes
    }
}

impl Answer for Optimum {
    fn report(&self) -> Report {
        let extreme: &str = if self.goal.maximise { "Highest" } else { "Lowest" };
        let input = |(name, value)| Figure::new(name, Cell::value(value, Format::Plain));
        let build = Block::titled(
            "Best build",
            Content::Figures(self.columns.1.iter().zip(self.best.inputs.values()).map(input).collect()),
        );
        let table = |title: String, rows: &[Row]| -> Option<Block> {
            let rows: Vec<&Row> = rows.iter().take(TIES_SHOWN).collect();
            (!rows.is_empty()).then(|| Block::titled(title, Content::Table(self.columns.table(&rows))))
        };
        let tied: &str = if self.best.runs.is_some() { "Too close to tell from it" } else { "Tied with it" };
        let tied: String = match self.tie_count > TIES_SHOWN {
            true => format!("{tied} ({TIES_SHOWN} of {})", whole(self.tie_count)),
            false => tied.to_owned(),
        };
        let report = Report {
            headline: Some(Figure::new(
                format!("{extreme} {}", self.columns.noun(0)),
                self.columns.cell(&self.best, 0),
            )),
            method: Some(Report::method_of([&self.best], self.seed)),
            blocks: [Some(build), table(tied, &self.ties), table("Next best".into(), &self.runners_up)]
                .into_iter()
                .flatten()
                .collect(),
            notes: self.notes(),
            ..Report::default()
        };
        report.with_caveats(&self.caveats)
    }
}
