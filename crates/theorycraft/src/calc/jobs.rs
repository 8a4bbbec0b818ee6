//! Works out what a calculator left to the engines.

use super::{Estimates, Finding};
use crate::budget::affordable_states;
use crate::coach::PlayFile;
use crate::{Advice, Control, Distribution, Goal, Precision, Result, Rules, Sampling, Value, sim};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use theorycraft_compiler::{Cell, Content, Guide, Job, Verb};
use theorycraft_exact::Exact;
use theorycraft_ir::{Diagnostic, Program, Severity};
use theorycraft_trials::Trial;

/// The cells that are done are shown at most this often, since each showing lays out the whole answer.
const MOST_SHOWINGS: usize = 20;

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

/// A cell's finding, with the coach's advice if it is the distribution under the coach's play.
pub(crate) type Worked = (Finding, Option<Advice>);

/// Works out each cell, in order. The first failure in that order is the error.
///
/// The cells that need the coach come last, one at a time. Every so often, `show` gets the cells that are done.
pub(super) fn work_out(
    rules: &Rules,
    cells: &[&Cell],
    estimates: &Estimates,
    control: &Control,
    show: &(dyn Fn(&[Option<Worked>]) + Sync),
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
    let so_far = Mutex::new((0, known(cells, estimates)));
    let find = |&(place, job): &(usize, &Job)| -> Result<()> {
        // A search is most of the work, so the progress is its own.
        let has_own_progress = jobs.count == 1 || !job.axes.is_empty();
        let finding =
            if has_own_progress { jobs.run(job, control) } else { jobs.run(job, &control.part(control.limits)) }?;
        let (done, worked) = &mut *so_far.lock().unwrap_or_else(PoisonError::into_inner);
        (*done, worked[place]) = (*done + 1, Some((finding, None)));
        if !has_own_progress {
            control.report(*done as u64, jobs.count as u64);
        }
        if *done < jobs.count && *done % jobs.count.div_ceil(MOST_SHOWINGS) == 0 {
            show(worked);
        }
        Ok(())
    };
    let plain = cells.iter().enumerate().filter_map(|(place, cell)| match &cell.content {
        Content::Job(job) if !needs_coach(job) => Some((place, &**job)),
        _ => None,
    });
    control.threads().try_map(&plain.collect::<Vec<_>>(), find)?;
    let ((_, mut worked), mut learned) = (so_far.into_inner().unwrap_or_else(PoisonError::into_inner), None);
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

/// The findings of the cells that are not jobs.
pub(super) fn known(cells: &[&Cell], estimates: &Estimates) -> Vec<Option<Worked>> {
    let finding = |cell: &&Cell| match &cell.content {
        Content::Value(value) => Some((Finding::Value(Value(value.clone())), None)),
        Content::Mean(estimate, field) => Some((Finding::Mean(estimates.cell(*estimate, field, cell.format)), None)),
        Content::Job(_) => None,
    };
    cells.iter().map(finding).collect()
}

/// Does one job by itself.
pub(crate) fn work_out_alone(rules: &Rules, job: &Job, control: &Control) -> Result<Worked> {
    match needs_coach(job) {
        true => with_coach(rules, job, &mut None, control),
        false => Ok((Jobs::of_one(rules, job).run(job, control)?, None)),
    }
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
