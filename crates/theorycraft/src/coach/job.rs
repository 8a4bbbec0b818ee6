//! The coach in a calculator: `coach(…)`, and the commands whose strategy is a play.

use super::{Advice, Coaching, PlayFile, Problem, require_choice};
use crate::{Control, Goal, Rules};
use theorycraft_coach::Outset;
use theorycraft_compiler::{Guide, Job};
use theorycraft_ir::{Diagnostic, Num, Program};

/// A player waits, so the play is scored on fewer choices than by the command.
const SCORED_CHOICES: f64 = 4e5;

impl Rules {
    /// The advice, the program with its play, and the play. The job's strategy is what learning begins with.
    pub(crate) fn coach_job(&self, job: &Job, control: &Control) -> Result<(Advice, Program, PlayFile), Diagnostic> {
        require_choice(&job.program)?;
        let problem = Problem::of_job(self, job, &job.args, &Goal::from_rules(job.goal.as_ref()), control)?;
        let policy = saved_play(job)?.and_then(|file| file.policy);
        let outset = policy.as_ref().map_or(Outset::Teacher, Outset::Play);
        let watched = problem.watch(problem.find_play_briefly(outset)?, SCORED_CHOICES, &Coaching::default())?;
        let advice = problem.describe(&watched)?.without_play();
        let file = PlayFile::new(&problem, &watched.play);
        let better_strategy = if let super::Play::Written(name, _) = watched.play { Some(name) } else { None };
        Ok((Advice { better_strategy, is_for_players: true, ..advice }, watched.advised, file))
    }

    /// The job's program with its play, for one list of all its arguments.
    pub(crate) fn with_play_of_job(&self, job: &Job, args: &[Num], control: &Control) -> Result<Program, Diagnostic> {
        let file = saved_play(job)?;
        let goal = file.as_ref().map_or_else(|| Goal::from_rules(job.goal.as_ref()), |file| file.goal_in(&job.program));
        let problem = Problem::of_job(self, job, args, &goal, control)?;
        file.map_or_else(|| problem.with_best_play(&|| None), |file| problem.with_saved_play(&file))
    }
}

pub(super) fn saved_play(job: &Job) -> Result<Option<PlayFile>, Diagnostic> {
    let Guide::Saved(text) = &job.guide else { return Ok(None) };
    let file = PlayFile::read(text)?;
    file.check_fight(&job.program).map(|()| Some(file))
}
