//! A short strategy that a person can remember.

#[cfg(test)]
mod tests;

use crate::coach::Problem;
use crate::measure::whole_measures;
use crate::report::{Block, Cell, Content, Figure, Report};
use crate::study::{Columns, Subject};
use crate::{Answer, Caveats, Control, Error, ErrorKind, Goal, Method, Query, Result, Row, Rules, Sampling};
use serde::Serialize;
use std::time::Duration;
use theorycraft_compiler::Request;
use theorycraft_ir::Program;
use theorycraft_ir::strategy::Strategy;
use theorycraft_trials::{Approach, Found, Plan, SearchOptions, Trial};

/// The share of a time limit that goes to learning a play.
const LEARNING_SHARE: f64 = 0.35;
/// With more instructions than this, states are costly, and an attempt at an exact figure is slow to fail.
pub(crate) const LARGE_PROGRAM: usize = 5_000;
/// After a stop, the answer should not be long in coming.
const SCORING_RUNS_IF_STOPPED: u64 = 5_000;

/// What `improve` searches for, and for how long.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Search {
    /// By default, the highest result.
    pub goal: Goal,
    /// The most lines. By default 8, or 12 where there are over 8 named options, or two more than the start has.
    pub lines: Option<usize>,
    /// About how long to search at most. Without it the search does a fixed amount of work, and so is repeatable.
    pub time: Option<Duration>,
    /// The seed of the search and of the scoring runs.
    pub seed: u64,
    /// By default, one for each core.
    pub threads: Option<usize>,
}

impl Default for Search {
    fn default() -> Search {
        Search { goal: Goal::default(), lines: None, time: None, seed: Sampling::SEED, threads: None }
    }
}

/// The answer of `improve`. Sampled values come from runs that the search never saw.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Improvement {
    /// Text that `--strategy` accepts: bare lines for one `choose`, and `strategy` blocks for several.
    pub strategy: String,
    /// How `value` was obtained.
    pub method: Method,
    /// The goal's mean under `strategy`.
    pub value: Option<f64>,
    /// The standard error of `value`: 0 unless it is sampled.
    pub stderr: f64,
    /// The goal's mean under the starting strategy. It has none if that may never end.
    pub start_value: Option<f64>,
    /// The standard error of `start_value`: 0 unless it is sampled.
    pub start_stderr: f64,
    /// The value of the best play, if the fight is small enough to solve on the way.
    pub optimum: Option<f64>,
    /// How many runs a sampled `value` comes from.
    pub runs: Option<u64>,
    /// The seed of the search and of those runs.
    pub seed: u64,
    /// What was made as high or as low as can be.
    pub goal: Goal,
    /// The work was stopped, so this is the best so far.
    pub stopped: bool,
    /// What shaped it without being asked for.
    #[serde(flatten)]
    pub caveats: Caveats,
    #[serde(skip)]
    layout: Layout,
}

#[derive(Clone, Debug, PartialEq)]
struct Layout {
    columns: Columns,
    found: Row,
    start: Option<Row>,
    /// The strategy as it goes in a rules file.
    blocks: String,
    is_better: bool,
}

/// What a search has to go on besides its query.
pub(crate) enum Start {
    /// If the fight is too large to solve, a play is learnt for the search to imitate.
    Learnt,
    /// `teacher` is the program with such a play in it, `effort` the share of the usual work to do, and `runs` the most
    /// that the result is scored on.
    Given { teacher: Option<Program>, effort: f64, runs: u64 },
}

impl Rules {
    /// Searches for a short strategy, starting from the query's own, and in a large fight from a learned play too.
    ///
    /// If it is stopped, it gives the best so far.
    pub fn improve(&self, query: impl Into<Query>, search: &Search) -> Result<Improvement> {
        self.improve_from(query.into(), search, Start::Learnt)
    }

    pub(crate) fn improve_from(&self, query: Query, search: &Search, from: Start) -> Result<Improvement> {
        let query = Query { goal: query.goal.or_else(|| Some(search.goal.clone())), ..query };
        let request = Request { open_choices: true, ..query.request() };
        let compiled = self.compile(&request, query.goal.as_ref(), &query.control)?;
        if compiled.program.has_opponent() {
            return Err(self.error(theorycraft_exact::needs_opponent()));
        }
        let start = compiled.strategy.filter(|_| query.strategy.is_some());
        let options = self.search_options(&query, search, &compiled.program, start.as_ref())?;
        let (trial, is_learnt) = (Trial::new(compiled.program, self.oracle().clone()), matches!(from, Start::Learnt));
        let (mut options, most_runs) = match from {
            Start::Learnt => (options, u64::MAX),
            Start::Given { teacher, effort, runs } => (SearchOptions { teacher, effort, ..options }, runs),
        };
        let (control, fault) = (query.control.with_threads(search.threads), |found| self.error(found));
        let exact =
            if options.teacher.is_none() { trial.improve_exactly(&options, &control).map_err(fault)? } else { None };
        if exact.is_none() && is_learnt {
            options.teacher = self.learnt_teacher(&request, trial.program(), search, &control);
            options.time = search.time.map(|time| time.mul_f64(1.0 - LEARNING_SHARE));
        }
        let found = exact.map_or_else(|| trial.improve_by_sampling(&options, &control), Ok).map_err(fault)?;
        let found = Found { scoring_runs: found.scoring_runs.min(most_runs), ..found };
        let mut improved = found.places.clone();
        start.iter().filter(|_| found.extends).for_each(|start| improved.append(start));
        let (mut strategy, mut blocks) = self.print(&improved, compiled.has_single_choice);
        if let Some(given) = query.strategy.as_ref().filter(|_| found.extends && start.is_none()) {
            (strategy, blocks) = (given.clone(), given.clone());
        }
        let approach = match found.optimum {
            Some(_) => Approach::Exact,
            None if trial.program().instrs().count() > LARGE_PROGRAM => Approach::Sampled,
            None => Approach::Auto,
        };
        let score =
            |strategy: Option<String>| self.score(Query { strategy, ..query.clone() }, search, approach, &found);
        let (mut row, columns, caveats) = score(Some(strategy.clone()).filter(|text| !text.is_empty()))?;
        let start_row: Option<Row> = match score(query.strategy.clone()) {
            Err(error) if error.kind == ErrorKind::Limit => None,
            scored => Some(scored?.0),
        };
        let merit = |row: &Row| -> f64 { options.merit(row.mean.unwrap_or(f64::NAN)) };
        let is_better = start_row.as_ref().is_none_or(|start| merit(&row) > merit(start) + 1e-12 * merit(&row).abs());
        let fits = options.start_lines.is_none_or(|lines| lines <= options.lines);
        if let Some((given, old)) =
            query.strategy.as_ref().zip(start_row.as_ref()).filter(|(_, old)| fits && merit(old) > merit(&row))
        {
            (strategy, blocks) = start
                .map_or_else(|| (given.clone(), given.clone()), |start| self.print(&start, compiled.has_single_choice));
            row = old.clone();
        }
        Ok(Improvement {
            strategy,
            method: row.method,
            value: row.mean,
            stderr: row.stderr,
            start_value: start_row.as_ref().and_then(|start| start.mean),
            start_stderr: start_row.as_ref().map_or(0.0, |start| start.stderr),
            optimum: found.optimum,
            runs: row.runs,
            seed: search.seed,
            goal: search.goal.clone(),
            stopped: query.control.is_stopped(),
            caveats,
            layout: Layout { columns, found: row, start: start_row, blocks, is_better },
        })
    }

    /// The search can do without one, so a failure to learn is no error.
    fn learnt_teacher(
        &self,
        request: &Request,
        program: &Program,
        search: &Search,
        control: &Control,
    ) -> Option<Program> {
        let problem = Problem::of_request(self, request, (program, &[]), &search.goal, control).ok()?;
        let strategy = problem.learnt_strategy(search.seed, search.time.map(|it| it.mul_f64(LEARNING_SHARE))).ok()?;
        Some(self.compile(&Request { strategy: Some(strategy), ..request.clone() }, None, control).ok()?.program)
    }

    fn search_options(
        &self,
        query: &Query,
        search: &Search,
        program: &Program,
        start: Option<&Strategy>,
    ) -> Result<SearchOptions> {
        if !program.has_choice() {
            let hint = "a strategy decides at a `choose`; for the best build, use `optimize`";
            return Err(Error::fault(
                "this expression has no `choose`, so there is nothing to improve",
                Some(hint.into()),
            ));
        }
        if search.lines == Some(0) {
            return Err(Error::fault("a strategy needs at least one line", None));
        }
        let objective = self.objective(&search.goal, program).map_err(|found| self.error(found))?;
        let start_lines = start.map(Strategy::rule_count);
        Ok(SearchOptions {
            objective,
            others: whole_measures(program).into_iter().map(|(_, measure)| measure).collect(),
            lines: search.lines.unwrap_or(SearchOptions::lines_for(program).max(start_lines.unwrap_or(0) + 2)),
            time: search.time,
            seed: search.seed,
            has_start: query.strategy.is_some(),
            start_lines,
            teacher: None,
            effort: 1.0,
        })
    }

    /// Compiles the strategy from its text, as any other command would, so the figure is that of what is printed.
    fn score(
        &self,
        query: Query,
        search: &Search,
        approach: Approach,
        found: &Found,
    ) -> Result<(Row, Columns, Caveats)> {
        let stopped = query.control.is_stopped();
        let control = if stopped { query.control.resumed() } else { query.control.clone() };
        let plan = Plan {
            maximise: search.goal.maximise,
            approach,
            runs: found.scoring_runs.clamp(1, if stopped { SCORING_RUNS_IF_STOPPED } else { u64::MAX }),
            seed: search.seed,
        };
        match self.score_goal(&query.clone().control(&control.with_threads(search.threads)), &search.goal, &plan) {
            // A stop that comes this late should not cost the search.
            Err(error) if error.kind == ErrorKind::Cancelled && !stopped => self.score(query, search, approach, found),
            scored => scored,
        }
    }

    /// The goal's mean, as the only row of a sweep.
    fn score_goal(&self, query: &Query, goal: &Goal, plan: &Plan) -> Result<(Row, Columns, Caveats)> {
        let mut subject = Subject::of(query);
        subject.measures.push(goal.name.clone());
        let prepared = self.prepare(subject, &query.control)?;
        let scored = self.work(&prepared, &Sampling::default(), &query.control, |work| work.only_row(plan))?;
        let columns = Columns::new(&prepared.subject.measures, &prepared.study);
        let row = columns.row(&scored, &prepared.study);
        Ok((row, columns, prepared.caveats))
    }

    /// Returns the strategy's text for `--strategy`, and its text for the report.
    fn print(&self, strategy: &Strategy, has_single_choice: bool) -> (String, String) {
        let (lines, items) = (strategy.to_bare_lines(), strategy.to_items("improved"));
        // `--strategy` would take a lone word for the declared strategy of that name.
        if !has_single_choice || self.compiler().has_strategy(&lines) {
            return (items.clone(), items);
        }
        let is_in_function = strategy.lists.iter().all(|list| list.choice.function.is_some());
        (lines.clone(), if is_in_function { items } else { lines })
    }
}

impl Answer for Improvement {
    fn report(&self) -> Report {
        let Layout { columns, found, start, blocks, is_better } = &self.layout;
        let start = start.as_ref().map_or_else(|| Cell::text("may never end"), |start| columns.cell(start, 0));
        let optimum =
            self.optimum.map(|optimum| Figure::new("with the best play", Cell::number(optimum, columns.0[0].1)));
        let beside: Vec<_> = [Figure::new("at the start", start)].into_iter().chain(optimum).collect();
        let notes = [
            (self.stopped, "Stopped early: this is the best so far."),
            (!is_better, "Nothing better than the start was found."),
            (
                !is_better && self.optimum.is_none(),
                "Try more --seconds or --lines, or another goal with --max or --min.",
            ),
            (self.runs.is_some(), "The figures come from runs that the search never saw."),
        ];
        let report = Report {
            headline: Some(Figure::new(columns.title(), columns.cell(found, 0))),
            method: Some(Report::method_of([found], self.seed)),
            blocks: vec![Block::new(Content::Code(blocks.clone())), Block::new(Content::Figures(beside))],
            notes: notes
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, note)| (*note).to_owned())
                .chain(columns.never_varied([found]))
                .collect(),
            ..Report::default()
        };
        report.with_caveats(&self.caveats)
    }
}
