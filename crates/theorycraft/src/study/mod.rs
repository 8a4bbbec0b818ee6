//! What `sim`, `sweep`, `optimize` and `weights` share: their options, and their way to the engines.

mod row;
mod tasks;
#[cfg(test)]
mod tests;

pub use row::{Mean, Row};
pub use tasks::{Executor, run_task};

pub(crate) use row::Columns;

use crate::coach::{Guided, Problem};
use crate::measure::whole_measures;
use crate::{Caveats, Control, Error, ErrorKind, Goal, Query, Result, Rules, Snapshot};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};
use tasks::Remote;
use theorycraft_compiler::{Axis, Job, Request};
use theorycraft_exact::Measure;
use theorycraft_ir::{Diagnostic, Num, Program, Severity, Shape};
use theorycraft_trials::{self as trials, Dimension, Plan, Space, Study, Trial, Work, Workers};

/// How runs are sampled, and where. The answer does not depend on `threads` or `executor`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sampling {
    /// How many runs; for builds, of each. Every command has its own default.
    pub runs: Option<u64>,
    /// Run number `i` depends only on this and `i`.
    pub seed: u64,
    /// By default, those of the query's control.
    pub threads: Option<usize>,
    /// By default the work is done in this process.
    pub executor: Option<Arc<dyn Executor>>,
}

impl Sampling {
    /// The seed, unless another is given.
    pub const SEED: u64 = 1;
    /// The most runs that can be asked for.
    pub const MOST_RUNS: u64 = 1_000_000_000_000_000;

    pub(crate) fn runs_or(&self, default: u64) -> Result<u64> {
        let runs: u64 = self.runs.unwrap_or(default);
        let refusal = || Error::fault(format!("cannot sample {runs} runs"), Some("ask for 1 to 10^15".into()));
        (1..=Sampling::MOST_RUNS).contains(&runs).then_some(runs).ok_or_else(refusal)
    }
}

impl Default for Sampling {
    fn default() -> Sampling {
        Sampling { runs: None, seed: Sampling::SEED, threads: None, executor: None }
    }
}

/// Whether figures are worked out or sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Approach {
    /// Exact where that is cheap, and otherwise sampled.
    #[default]
    #[serde(alias = "auto")]
    Auto,
    /// Exact, or an error if that passes a limit.
    #[serde(alias = "exact")]
    Exact,
    /// Sampled, even where exact figures are cheap.
    #[serde(alias = "sampled")]
    Sampled,
    /// For the coach: learned, even where solving is cheap. Builds take it as `Sampled`.
    #[serde(alias = "learned")]
    Learned,
}

impl From<Approach> for trials::Approach {
    fn from(approach: Approach) -> trials::Approach {
        match approach {
            Approach::Auto => trials::Approach::Auto,
            Approach::Exact => trials::Approach::Exact,
            Approach::Sampled | Approach::Learned => trials::Approach::Sampled,
        }
    }
}

/// The builds that a request ranges over, and how they are scored.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Builds {
    /// Names and their domains, such as `dex` and `4..300`. A name is a constant of the rules, or else a new name in
    /// the expression. The last varies fastest.
    pub vary: Vec<(String, String)>,
    /// A condition over the varied names.
    pub filter: Option<String>,
    /// By default, the highest result.
    pub goal: Option<Goal>,
    /// Exact or sampled.
    pub approach: Approach,
    /// For sampled builds, which all get the same runs.
    pub sampling: Sampling,
}

impl Builds {
    /// Varies one more name.
    #[must_use]
    pub fn vary(mut self, name: impl Into<String>, domain: impl Into<String>) -> Builds {
        self.vary.push((name.into(), domain.into()));
        self
    }

    pub(crate) fn plan(&self, default_runs: u64) -> Result<Plan> {
        let maximise: bool = self.goal.as_ref().is_none_or(|goal| goal.maximise);
        let runs: u64 = self.sampling.runs_or(default_runs)?;
        Ok(Plan { maximise, approach: self.approach.into(), runs, seed: self.sampling.seed })
    }
}

/// All that another process needs, besides the rules, to make the same study.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Subject {
    expression: String,
    pub strategy: Option<String>,
    /// What the strategy `best` plays for.
    goal: Option<Goal>,
    vary: Vec<(String, String)>,
    filter: Option<String>,
    /// The names of the figures, the goal first.
    pub measures: Vec<String>,
}

/// A study, ready to run.
pub(crate) struct Prepared {
    pub subject: Subject,
    pub study: Study,
    pub caveats: Caveats,
    /// The positions of the varied constants, if the rules are loaded again for each build.
    pub reloaded_axes: Vec<usize>,
    /// What to play for, if the best play is still to be found for each build.
    goal_of_builds: Option<Goal>,
    /// Errors in the study quote these texts.
    _sources: theorycraft_syntax::Sources,
}

impl Subject {
    pub fn of(query: &Query) -> Subject {
        let Query { expression, strategy, goal, .. } = query.clone();
        Subject { expression, strategy, goal, ..Subject::default() }
    }

    pub fn over(query: &Query, builds: &Builds) -> Result<Subject> {
        if builds.vary.is_empty() {
            return Err(Error::fault(
                "nothing is varied",
                Some("name something to vary, as in `--vary x=1..10`".into()),
            ));
        }
        let goal: String = builds.goal.clone().unwrap_or_default().name;
        Ok(Subject {
            vary: builds.vary.clone(),
            filter: builds.filter.clone(),
            measures: vec![goal],
            goal: query.goal.clone().or(builds.goal.clone()),
            ..Subject::of(query)
        })
    }

    fn request(&self) -> Request {
        let Subject { expression, strategy, vary, filter, .. } = self.clone();
        Request { expression, strategy, vary, filter, ..Request::default() }
    }
}

impl Rules {
    pub(crate) fn prepare(&self, subject: Subject, control: &Control) -> Result<Prepared> {
        self.prepare_with(subject, control, |_, _| {})
    }

    /// `name_measures` may change the subject's measures, knowing those that the program has.
    pub(crate) fn prepare_with(
        &self,
        mut subject: Subject,
        control: &Control,
        name_measures: impl FnOnce(&mut Vec<String>, Vec<(String, Measure)>),
    ) -> Result<Prepared> {
        let Guided { compiled, goal_of_builds, saved_play } =
            self.compile_builds(&subject.request(), subject.goal.as_ref(), control)?;
        // Another process has no file to read the play from, and a journal must notice if the file changes.
        subject.strategy = saved_play.or(subject.strategy);
        // A bad name is reported with the other measures, once those are known.
        subject.measures.iter().for_each(|goal| _ = self.objective(&Goal::max(goal), &compiled.program));
        name_measures(&mut subject.measures, whole_measures(&compiled.program));
        let caveats = self.caveats(&compiled);
        let study = self.study(compiled.program.into(), &compiled.axes, compiled.filter, &subject.measures);
        let mut study: Study = study.map_err(|found| self.error(found))?;
        let mut reloaded_axes = Vec::new();
        if compiled.needs_reload || goal_of_builds.is_some() {
            reloaded_axes.extend((0..compiled.axes.len()).filter(|&axis| compiled.axes[axis].is_constant));
            study.reload = Some(self.reloader(&subject, compiled.axes));
        }
        Ok(Prepared { subject, study, caveats, reloaded_axes, goal_of_builds, _sources: compiled.sources })
    }

    /// The study and the plan of a calculator's search. Its play, if it has one, is still to be put in.
    pub(crate) fn study_of_job(&self, job: &Job, default_runs: u64) -> Result<(Study, Goal, Plan)> {
        let goal: Goal = Goal::from_rules(job.goal.as_ref());
        self.objective(&goal, &job.program).map_err(|found| self.error(found.at(job.span)))?;
        let study = self.study(job.program.clone(), &job.axes, job.filter.clone(), std::slice::from_ref(&goal.name));
        let study = study.map_err(|found| self.error(found.at(job.span)))?;
        let sampling = Sampling { runs: job.runs, ..Sampling::default() };
        let plan: Plan = Builds { goal: Some(goal.clone()), sampling, ..Builds::default() }.plan(default_runs)?;
        Ok((Study { args: job.args.clone(), ..study }, goal, plan))
    }

    /// The goal's mean in a program without parameters.
    pub(crate) fn score_program(
        &self,
        program: Program,
        goal: &Goal,
        plan: &Plan,
        control: &Control,
    ) -> std::result::Result<Row, Diagnostic> {
        let names = std::slice::from_ref(&goal.name);
        let study = self.study(program.into(), &[], None, names)?;
        let scored = Work { study: &study, workers: None, control }.only_row(plan)?;
        Ok(Columns::new(names, &study).row(&scored, &study))
    }

    fn study(
        &self,
        program: Arc<Program>,
        axes: &[Axis],
        filter: Option<Program>,
        measures: &[String],
    ) -> std::result::Result<Study, Diagnostic> {
        if let Some(axis) = axes.iter().find(|axis| axis.values.is_empty()) {
            return Err(Diagnostic::new(Severity::Error, format!("`{}` has no values", axis.name))
                .hint("a range runs from its lower end to its higher, as in `1..10`"));
        }
        let measure = |name: &String| Goal::max(name).objective(&program).map(|objective| objective.measure);
        let measures: Vec<Measure> = measures.iter().map(measure).collect::<std::result::Result<_, _>>()?;
        let dimension = |Axis { name, shape, values, .. }: Axis| Dimension { name, shape, values };
        let space = Space {
            axes: axes.iter().cloned().map(dimension).collect(),
            filter: filter.map(|filter| Trial::new(filter, self.oracle().clone())),
        };
        Ok(Study { trial: Trial::new(program, self.oracle().clone()), args: Vec::new(), space, measures, reload: None })
    }

    /// Gives each build its own rules, or its own best play. A play is learnt from that of the middle build.
    fn reloader(&self, subject: &Subject, axes: Vec<Axis>) -> trials::Reload {
        let (rules, subject, neighbour) = (self.clone(), subject.clone(), OnceLock::new());
        Box::new(move |build: &[u32], control: &Control| {
            let learn = || {
                let (rules, middle, args) = rules.reload(&subject, &axes, &middle_build(&axes), control).ok()?;
                middle.problem(&rules, &args, control)?.ok()?.as_neighbour()
            };
            let (rules, prepared, args) = rules.reload(&subject, &axes, build, control)?;
            let Some(problem) = prepared.problem(&rules, &args, control) else {
                return Ok(Study { args, ..prepared.study });
            };
            let program = problem?.with_best_play(&|| neighbour.get_or_init(learn).clone())?;
            Ok(Study { trial: Trial::new(program, rules.oracle().clone()), ..prepared.study })
        })
    }

    /// Loads the rules again with a build's constants as settings. Its other values are the arguments.
    fn reload(
        &self,
        subject: &Subject,
        axes: &[Axis],
        build: &[u32],
        control: &Control,
    ) -> std::result::Result<(Rules, Prepared, Vec<Num>), Diagnostic> {
        let mut own = Subject { vary: Vec::new(), filter: None, ..subject.clone() };
        let (mut settings, mut args) = (Vec::new(), Vec::new());
        for ((axis, &index), given) in axes.iter().zip(build).zip(&subject.vary) {
            let scalars: &[Num] = &axis.values[index as usize];
            if axis.is_constant {
                settings.push((axis.name.to_string(), source(&axis.shape, scalars)?));
            } else {
                own.vary.push(given.clone());
                args.extend(scalars);
            }
        }
        let rules = self.with_settings(settings, control).map_err(|error| without_places(&error))?;
        let prepared = rules.prepare(own, control).map_err(|error| without_places(&error))?;
        Ok((rules, prepared, args))
    }

    /// The rules and the subject, as bytes for a worker.
    fn job(&self, subject: &Subject, control: &Control) -> Vec<u8> {
        let job: (Snapshot, &Subject, _) = (self.snapshot(), subject, control.limits);
        serde_json::to_vec(&job).expect("a snapshot's keys are text")
    }

    /// Does `task` with the threads or the executor that `sampling` names.
    pub(crate) fn work<T>(
        &self,
        prepared: &Prepared,
        sampling: &Sampling,
        control: &Control,
        task: impl FnOnce(Work<'_>) -> std::result::Result<T, Diagnostic>,
    ) -> Result<T> {
        let remote: Option<Remote<'_>> = sampling.executor.as_deref().map(|executor| Remote {
            executor,
            job: self.job(&prepared.subject, control),
            study: &prepared.study,
        });
        let control = &control.with_threads(sampling.threads);
        let work = Work { study: &prepared.study, workers: remote.as_ref().map(|it| it as &dyn Workers), control };
        task(work).map_err(|found| self.error(found))
    }
}

impl Prepared {
    /// There is one if the best play is still to be found.
    fn problem<'a>(
        &self,
        rules: &'a Rules,
        args: &'a [Num],
        control: &'a Control,
    ) -> Option<std::result::Result<Problem<'a>, Diagnostic>> {
        let (goal, program) = (self.goal_of_builds.as_ref()?, self.study.trial.program());
        Some(Problem::of_request(rules, &self.subject.request(), (program, args), goal, control))
    }
}

pub(crate) fn middle_build(axes: &[Axis]) -> Vec<u32> {
    axes.iter().map(|axis| axis.values.len() as u32 / 2).collect()
}

/// An error from other sources than the engine's own.
pub(crate) fn without_places(error: &Error) -> Diagnostic {
    let severity: Severity = match error.kind {
        ErrorKind::Fault => Severity::Error,
        ErrorKind::Limit => Severity::Limit,
        ErrorKind::Cancelled => Severity::Cancelled,
    };
    let Some(first) = error.diagnostics.iter().find(|each| !each.warning) else {
        return Diagnostic::new(severity, "failed");
    };
    let place: String = first.place.as_ref().map(|at| format!("{}:{}: ", at.file, at.line)).unwrap_or_default();
    Diagnostic { hints: first.hints.clone(), ..Diagnostic::new(severity, format!("{place}{}", first.message)) }
}

/// How `--set` would give this value.
pub(crate) fn source(shape: &Shape, scalars: &[Num]) -> std::result::Result<String, Diagnostic> {
    trials::source(shape, scalars).ok_or_else(|| {
        Diagnostic::new(Severity::Error, "a struct cannot be varied together with the size of an array or a table")
            .hint("vary its fields as numbers")
    })
}
