//! Works out what a calculator left to the engines.

use super::Finding;
use crate::budget::affordable_states;
use crate::coach::PlayFile;
use crate::report::Format;
use crate::{Advice, Control, Distribution, Goal, Precision, Result, Rules, Sampling, Value, sim};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use theorycraft_compiler::{Cell, Content, Guide, Job, Verb};
use theorycraft_exact::Exact;
use theorycraft_ir::{Diagnostic, Program, Severity};
use theorycraft_trials::Trial;

/// What the jobs from one place in the calculator share.
struct Engines {
    exact: OnceLock<Exact>,
    trial: Trial,
}

struct Jobs<'a> {
    rules: &'a Rules,
    engines: HashMap<usize, Engines>,
    count: usize,
    /// The play that a search is to share among its builds, if one has been learnt.
    learned: Option<&'a PlayFile>,
}

/// The answers that a calculator's body has read, in order.
#[derive(Default)]
pub(super) struct Estimates {
    answers: Vec<Distribution>,
    pub unguided_choices: Vec<String>,
}

impl Estimates {
    pub fn add(
        &mut self,
        rules: &Rules,
        job: &Job,
        fields: &[String],
        control: &Control,
    ) -> std::result::Result<Vec<Option<f64>>, Diagnostic> {
        let played = job.guide.is_play().then(|| rules.with_play_of_job(job, &job.args, control)).transpose()?;
        let job = &played.map_or_else(|| job.clone(), |program| with_program(job, program));
        let jobs = Jobs::of_one(rules, job);
        let answer = if job.verb == Verb::Odds { jobs.exact(job, control) } else { jobs.sampled(job, control) };
        let answer = answer.map_err(|found| Diagnostic { span: found.span.or(Some(job.span)), ..found })?;
        let means = fields.iter().map(|field| answer.fields.get(field).unwrap_or(&answer.result).mean).collect();
        self.answers.push(answer);
        self.unguided_choices.extend(job.unguided_choices.iter().cloned());
        Ok(means)
    }

    pub fn fewest_runs(&self) -> Option<u64> {
        self.answers.iter().filter_map(|answer| answer.runs).min()
    }

    fn mean(&self, estimate: usize, field: &str, format: Format) -> Finding {
        let answer = &self.answers[estimate];
        let cell = answer.mean_cell(answer.fields.get(field).unwrap_or(&answer.result), format);
        Finding::Mean(cell.unwrap_or_default().without_tiny_chance())
    }
}

/// A cell's finding, with the coach's advice if it is the distribution under the coach's play.
pub(super) type Worked = (Finding, Option<Advice>);

/// Works out each cell, in order. The first failure in that order is the error.
///
/// The cells that need the coach come last, one at a time. Before each, `show` gets the cells that are done.
pub(super) fn work_out(
    rules: &Rules,
    cells: &[&Cell],
    estimates: &Estimates,
    control: &Control,
    show: &dyn Fn(&[Option<Worked>]),
) -> Result<Vec<Option<Worked>>> {
    let mut jobs = Jobs { rules, engines: HashMap::new(), count: 0, learned: None };
    for cell in cells {
        if let Content::Job(job) = &cell.content
            && !needs_coach(job)
        {
            jobs.engines.entry(identity(job)).or_insert_with(|| Engines::new(job, rules));
            jobs.count += 1;
        }
    }
    let done = AtomicU64::new(0);
    let find = |cell: &&Cell| -> Result<Option<Worked>> {
        let finding = match &cell.content {
            Content::Value(value) => Ok(Finding::Value(Value(value.clone()))),
            Content::Mean(estimate, field) => Ok(estimates.mean(*estimate, field, cell.format)),
            Content::Job(job) if needs_coach(job) => return Ok(None),
            // A search is most of the work, so the progress is its own.
            Content::Job(job) if jobs.count == 1 || !job.axes.is_empty() => jobs.run(job, control),
            Content::Job(job) => {
                let finding: Result<Finding> = jobs.run(job, &control.part(control.limits));
                control.report(done.fetch_add(1, Relaxed) + 1, jobs.count as u64);
                finding
            }
        };
        finding.map(|finding| Some((finding, None)))
    };
    let (mut worked, mut learned) = (control.threads().try_map(cells, find)?, None);
    let mut in_order: Vec<_> = cells.iter().enumerate().collect();
    // The others may share the play that a `coach` has learnt.
    in_order.sort_by_key(|(_, cell)| matches!(&cell.content, Content::Job(job) if job.verb != Verb::Coach));
    for (place, cell) in in_order {
        if let (None, Content::Job(job)) = (&worked[place], &cell.content) {
            show(&worked);
            worked[place] = Some(with_coach(rules, job, &mut learned, control)?);
        }
    }
    Ok(worked)
}

fn needs_coach(job: &Job) -> bool {
    job.verb == Verb::Coach || job.guide.is_play() || job.learns
}

fn with_program(job: &Job, program: Program) -> Job {
    Job { program: Arc::new(program), args: Vec::new(), ..job.clone() }
}

fn with_coach(rules: &Rules, job: &Job, learned: &mut Option<PlayFile>, control: &Control) -> Result<Worked> {
    let fault = |found: Diagnostic| rules.error(Diagnostic { span: found.span.or(Some(job.span)), ..found });
    let alone = |job: &Job, control: &Control| Jobs::of_one(rules, job).run(job, control);
    let played = |program: Program| with_program(job, program);
    match job.verb {
        Verb::Coach => {
            let (advice, program, play) = rules.coach_job(job, control).map_err(fault)?;
            *learned = Some(play);
            let verb = if advice.runs.is_some() { Verb::Sim } else { Verb::Auto };
            Ok((alone(&Job { verb, runs: advice.runs, ..played(program) }, &control.resumed())?, Some(advice)))
        }
        Verb::Optimize | Verb::Weights => {
            Ok((Jobs { learned: learned.as_ref(), ..Jobs::of_one(rules, job) }.run(job, control)?, None))
        }
        _ => {
            let similar =
                learned.as_ref().filter(|it| matches!(job.guide, Guide::Best) && it.check_fight(&job.program).is_ok());
            let program = match similar.and_then(|file| file.policy.as_ref()) {
                Some(policy) => rules.with_fitted_play(job, &job.args, policy, control),
                None => rules.with_play_of_job(job, &job.args, control),
            };
            let program = program.map_err(fault)?;
            Ok((alone(&played(program), control)?, None))
        }
    }
}

impl Engines {
    fn new(job: &Job, rules: &Rules) -> Engines {
        Engines { exact: OnceLock::new(), trial: Trial::new(job.program.clone(), rules.oracle().clone()) }
    }
}

fn identity(job: &Job) -> usize {
    Arc::as_ptr(&job.program).addr()
}

impl<'a> Jobs<'a> {
    fn of_one(rules: &'a Rules, job: &Job) -> Jobs<'a> {
        Jobs { rules, engines: HashMap::from([(identity(job), Engines::new(job, rules))]), count: 1, learned: None }
    }

    fn run(&self, job: &Job, control: &Control) -> Result<Finding> {
        let rolled = |answer: Distribution| Finding::Distribution(Box::new(answer));
        let finding: std::result::Result<Finding, Diagnostic> = match job.verb {
            Verb::Optimize => {
                return Ok(Finding::Optimum(Box::new(self.rules.optimize_job(job, self.learned, control)?)));
            }
            Verb::Weights => {
                return Ok(Finding::Weights(Box::new(self.rules.weights_job(job, self.learned, control)?)));
            }
            Verb::Solve => {
                let goal: Goal = Goal::from_rules(job.goal.as_ref());
                let answer = self.rules.solution_of(&job.program, &job.args, &goal, false, control);
                answer.map(|answer| Finding::Solution(Box::new(answer)))
            }
            Verb::Odds => self.exact(job, control).map(rolled),
            Verb::Sim => self.sampled(job, control).map(rolled),
            Verb::Auto | Verb::Coach => self.exact_if_cheap(job, control).map(rolled),
        };
        finding.map_err(|found| self.rules.error(Diagnostic { span: found.span.or(Some(job.span)), ..found }))
    }

    fn exact(&self, job: &Job, control: &Control) -> std::result::Result<Distribution, Diagnostic> {
        let program: &Program = &job.program;
        let engine: &Exact = self.engines[&identity(job)].exact.get_or_init(|| Exact::new(program));
        self.rules.odds_of(engine, program, &job.args, Precision::Doubles, control)
    }

    fn sampled(&self, job: &Job, control: &Control) -> std::result::Result<Distribution, Diagnostic> {
        let runs: u64 =
            job.runs.unwrap_or_else(|| self.rules.affordable_runs(&job.program, &job.args, self.count, control));
        sim::sample(&self.engines[&identity(job)].trial, &job.args, runs, Sampling::SEED, control)
    }

    fn exact_if_cheap(&self, job: &Job, control: &Control) -> std::result::Result<Distribution, Diagnostic> {
        let share: u64 = affordable_states(&job.program, self.count);
        match self.exact(job, &control.within_states(share)) {
            Ok(answer) if answer.is_settled() => Ok(answer),
            Err(found) if found.severity != Severity::Limit => Err(found),
            _ => self.sampled(job, control),
        }
    }
}
