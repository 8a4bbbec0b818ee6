//! The coach in a calculator: `coach(…)`, and the commands whose strategy is a play.

use super::{Advice, PlayFile, Problem, require_choice};
use crate::{Control, Goal, Rules, Sampling};
use std::sync::OnceLock;
use theorycraft_coach::Outset;
use theorycraft_compiler::{Guide, Job};
use theorycraft_ir::{Diagnostic, Num, Program};
use theorycraft_trials::{Reload, Space, Study, Trial};

/// A player waits, so the play is scored on fewer choices than by the command.
const SCORED_CHOICES: f64 = 4e5;

impl Rules {
    /// The advice, and the program with its play. The job's strategy is what learning begins with.
    pub(crate) fn coach_job(&self, job: &Job, control: &Control) -> Result<(Advice, Program), Diagnostic> {
        require_choice(&job.program)?;
        let problem = Problem::of_job(self, job, &job.args, &Goal::from_rules(job.goal.as_ref()), control)?;
        let policy = saved_play(job)?.and_then(|file| file.policy);
        let outset = policy.as_ref().map_or(Outset::Teacher, Outset::Play);
        let scored = problem.score(problem.find_play_briefly(outset)?, SCORED_CHOICES, Sampling::SEED)?;
        let advice = problem.describe(&scored)?.without_play();
        let better_strategy = if let super::Play::Written(name, _) = scored.play { Some(name) } else { None };
        Ok((Advice { better_strategy, ..advice }, scored.advised))
    }

    /// The job's program with its play, for one list of all its arguments.
    pub(crate) fn with_play_of_job(
        &self,
        job: &Job,
        args: &[Num],
        neighbour: &dyn Fn() -> Option<super::play::Neighbour>,
        control: &Control,
    ) -> Result<Program, Diagnostic> {
        let file = saved_play(job)?;
        let goal = file.as_ref().map_or_else(|| Goal::from_rules(job.goal.as_ref()), |file| file.goal_in(&job.program));
        let problem = Problem::of_job(self, job, args, &goal, control)?;
        file.map_or_else(|| problem.with_best_play(neighbour), |file| problem.with_saved_play(&file))
    }

    /// Puts the job's play into the study of its builds.
    pub(crate) fn guide_study(&self, job: &Job, study: &mut Study) -> Result<(), Diagnostic> {
        if let Some((goal, policy)) = saved_play(job)?.and_then(|file| Some((file.goal_in(&job.program), file.policy?)))
        {
            let program = policy.advised_program(&job.program, &self.objective(&goal, &job.program)?.measure)?;
            study.trial = Trial::new(program, self.oracle().clone());
        } else if job.guide.is_play() {
            study.reload = Some(self.best_of_each_build(job.clone(), study));
        }
        Ok(())
    }

    fn best_of_each_build(&self, job: Job, study: &Study) -> Reload {
        let (rules, measures, neighbour) = (self.clone(), study.measures.clone(), OnceLock::new());
        Box::new(move |build, control| {
            let args_of = |build: &[u32]| -> Vec<Num> {
                let own = job.axes.iter().zip(build).flat_map(|(axis, &index)| &axis.values[index as usize]);
                job.args.iter().chain(own).copied().collect()
            };
            let learn = || {
                let (args, goal) =
                    (args_of(&crate::study::middle_build(&job.axes)), Goal::from_rules(job.goal.as_ref()));
                Problem::of_job(&rules, &job, &args, &goal, control).ok()?.as_neighbour()
            };
            let program =
                rules.with_play_of_job(&job, &args_of(build), &|| neighbour.get_or_init(learn).clone(), control)?;
            let (trial, space) =
                (Trial::new(program, rules.oracle().clone()), Space { axes: Vec::new(), filter: None });
            Ok(Study { trial, args: Vec::new(), space, measures: measures.clone(), reload: None })
        })
    }
}

fn saved_play(job: &Job) -> Result<Option<PlayFile>, Diagnostic> {
    let Guide::Saved(text) = &job.guide else { return Ok(None) };
    let file = PlayFile::read(text)?;
    file.check_fight(&job.program).map(|()| Some(file))
}
