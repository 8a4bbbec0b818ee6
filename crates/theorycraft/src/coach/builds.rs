//! The coach in a calculator's search, where one play serves all the builds.

use super::job::saved_play;
use super::{Play, PlayFile, Problem};
use crate::{Control, Goal, Rules, Sampling};
use std::collections::HashMap;
use theorycraft_coach::{Effort, Outset, SavedPolicy};
use theorycraft_compiler::{Job, Verb};
use theorycraft_ir::{Diagnostic, Num, Program};
use theorycraft_trials::{Build, Optimum, Plan, Reload, Space, Study, Trial, Work};

/// This many of the best builds get a play of their own.
const REFINED: usize = 5;
/// Each does this share of the coach's usual work.
const REFINING_SHARE: f64 = 0.05;
/// The build to learn on is picked from a list of all the legal ones, if there are no more than this.
const MOST_LISTED: usize = 1_000_000;

impl Rules {
    /// Puts the job's play into the study of its builds. Returns it if it is learnt for this calculator, which
    /// an earlier `coach` in the same fight may have done.
    pub(crate) fn guide_study(
        &self,
        job: &Job,
        study: &mut Study,
        earlier: Option<&PlayFile>,
        control: &Control,
    ) -> Result<Option<SavedPolicy>, Diagnostic> {
        let saved = saved_play(job)?.and_then(|file| Some((file.goal_in(&job.program), file.policy?)));
        let earlier = earlier.filter(|file| job.learns && file.check_fight(&job.program).is_ok());
        let (goal, policy) = match saved {
            _ if let Some(policy) = earlier.and_then(|file| file.policy.clone()) => {
                (Goal::from_rules(job.goal.as_ref()), policy)
            }
            Some(saved) if !job.learns => saved,
            None if !job.learns && !job.guide.is_play() || !job.program.has_choice() => return Ok(None),
            saved => {
                let (goal, args) =
                    (Goal::from_rules(job.goal.as_ref()), args_of(job, &typical_build(job, study, control)?));
                let outset = saved.as_ref().map_or(Outset::Teacher, |saved| Outset::Play(&saved.1));
                match Problem::of_job(self, job, &args, &goal, control)?.find_play_briefly(outset)? {
                    Play::Learned(learned) => (goal, learned.saved()),
                    // The strategy that learning began with is already in the study's program.
                    Play::Written(..) => return Ok(None),
                    Play::Solved(_) => {
                        let (rules, job) = (self.clone(), job.clone());
                        study.reload = Some(self.each_build(study, move |build, control| {
                            rules.with_play_of_job(&job, &args_of(&job, build), control)
                        }));
                        return Ok(None);
                    }
                }
            }
        };
        let program = policy.advised_program(&job.program, &self.objective(&goal, &job.program)?.measure)?;
        study.trial = Trial::new(program, self.oracle().clone());
        Ok(job.learns.then_some(policy))
    }

    /// Fits the shared play to each of the best few builds, and ranks those again.
    pub(crate) fn refine(
        &self,
        job: &Job,
        (study, plan): (&mut Study, &Plan),
        found: Optimum,
        shared: &SavedPolicy,
        control: &Control,
    ) -> Result<Optimum, Diagnostic> {
        let best = [&found.best].into_iter().chain(&found.ties).chain(&found.runners_up);
        let builds: Vec<_> = best.take(REFINED).map(|scored| scored.build.clone()).collect();
        let fit =
            |build: &Build| Ok((build.clone(), self.with_fitted_play(job, &args_of(job, build), shared, control)?));
        let programs: HashMap<_, _> = builds.iter().map(fit).collect::<Result<_, Diagnostic>>()?;
        if control.is_stopped() {
            return Ok(Optimum { stopped: true, ..found });
        }
        study.reload = Some(self.each_build(study, move |build, _| Ok(programs[build].clone())));
        let refined = Work { study, workers: None, control }.best_among(plan, builds)?;
        Ok(Optimum { exhaustive: found.exhaustive, tried: found.tried, ..refined })
    }

    /// The job's program for these arguments, with a play that is learnt from a similar one in a little time.
    pub(crate) fn with_fitted_play(
        &self,
        job: &Job,
        args: &[Num],
        similar: &SavedPolicy,
        control: &Control,
    ) -> Result<Program, Diagnostic> {
        let problem = Problem::of_job(self, job, args, &Goal::from_rules(job.goal.as_ref()), control)?;
        problem.learn(Sampling::SEED, Effort::Share(REFINING_SHARE), Outset::Play(similar))?.advised_program(&problem)
    }

    fn each_build(
        &self,
        study: &Study,
        program_of: impl Fn(&[u32], &Control) -> Result<Program, Diagnostic> + Send + Sync + 'static,
    ) -> Reload {
        let (oracle, measures) = (self.oracle().clone(), study.measures.clone());
        Box::new(move |build, control| {
            let trial = Trial::new(program_of(build, control)?, oracle.clone());
            Ok(Study { trial, args: Vec::new(), space: Space::default(), measures: measures.clone(), reload: None })
        })
    }
}

fn args_of(job: &Job, build: &[u32]) -> Vec<Num> {
    let own = job.axes.iter().zip(build).flat_map(|(axis, &index)| &axis.values[index as usize]);
    job.args.iter().chain(own).copied().collect()
}

/// Weights are changes from the first build. For a search it is the legal build nearest the middle.
fn typical_build(job: &Job, study: &Study, control: &Control) -> Result<Build, Diagnostic> {
    if job.verb == Verb::Weights {
        return Ok(vec![0; job.axes.len()]);
    }
    let middle = crate::study::middle_build(&job.axes);
    let distance =
        |build: &Build| build.iter().zip(&middle).map(|(&a, &b)| u64::from(a.abs_diff(b)).pow(2)).sum::<u64>();
    let nearest = study.space.list(MOST_LISTED, control)?.into_iter().flatten().min_by_key(distance);
    Ok(nearest.unwrap_or(middle))
}
