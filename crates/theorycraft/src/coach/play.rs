//! Finds a play: by solving, by learning, or among the rules' own strategies.

use super::file::PlayFile;
use super::problem::{Key, Rival};
use super::{Coaching, Problem};
use crate::improve::LARGE_PROGRAM;
use crate::{Approach, Sampling};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use theorycraft_coach::{Effort, Learned, Model, Outset, SavedPolicy, Solved};
use theorycraft_ir::{Diagnostic, Program, Severity};
use theorycraft_trials::BACKEND;

/// Unless it is told which to do, the coach solves a fight of up to this many states.
const MOST_SOLVED_STATES: u64 = 2_000_000;
const SOLVED_STATES_A_SECOND: f64 = 1.5e5;
/// The share of a time limit that goes to learning.
const LEARNING_SHARE: f64 = 0.6;
/// The share of the usual work that is done where a player waits, or where a similar play is known.
const BRIEF: f64 = 0.4;
const MOST_REMEMBERED: usize = 32;

/// The plays that were last learnt. They outlive the rules, since the workbench loads those again for every move.
static REMEMBERED: Mutex<VecDeque<(Key, Depth, Arc<PlayFile>)>> = Mutex::new(VecDeque::new());

/// A way to play, before it is described.
pub(super) enum Play {
    Solved(Box<Solved>),
    Learned(Box<Learned>),
    /// A strategy's name or text, and the program with it.
    Written(String, Box<Program>),
}

/// How much work goes into a play that is wanted for another command's sake.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Usual,
    Brief,
    /// It is brief, and starts from the play of the problem with this key.
    After(Key),
}

/// The key and the policy of a similar problem.
pub(crate) type Neighbour = Arc<(Key, SavedPolicy)>;

impl Play {
    pub fn advised_program(&self, problem: &Problem<'_>) -> Result<Program, Diagnostic> {
        match self {
            Play::Solved(solved) => solved.advised_program(),
            Play::Learned(learned) => learned.saved().advised_program(&problem.program, &problem.objective.measure),
            Play::Written(_, program) => Ok(Program::clone(program)),
        }
    }
}

impl Problem<'_> {
    pub(super) fn find_play(&self, coaching: &Coaching) -> Result<Play, Diagnostic> {
        let in_time = coaching.time.map_or(u64::MAX, |time| (time.as_secs_f64() * SOLVED_STATES_A_SECOND) as u64);
        let solved = match coaching.approach {
            Approach::Exact => Some(self.solve(self.control)?),
            Approach::Auto => self.solve_within(MOST_SOLVED_STATES.min(in_time))?,
            Approach::Sampled | Approach::Learned => None,
        };
        let effort = coaching.time.map_or(Effort::Share(1.0), |time| Effort::Time(time.mul_f64(LEARNING_SHARE)));
        solved.map_or_else(|| self.learn(coaching.seed, effort, Outset::Afresh), Ok)
    }

    /// For a player who waits.
    pub(super) fn find_play_briefly(&self, outset: Outset<'_>) -> Result<Play, Diagnostic> {
        let solved = self.solve_within((MOST_SOLVED_STATES as f64 * BRIEF) as u64)?;
        solved.map_or_else(|| self.learn(Sampling::SEED, Effort::Share(BRIEF), outset), Ok)
    }

    /// The program with the play that the strategy `best` stands for.
    pub fn with_best_play(&self, neighbour: &dyn Fn() -> Option<Neighbour>) -> Result<Program, Diagnostic> {
        if !self.program.has_choice() {
            return Ok(self.program.clone());
        }
        if let Some(solved) = self.solve_unless_learnt()? {
            return solved.advised_program(self);
        }
        let file = match neighbour().filter(|neighbour| neighbour.0 != self.key()) {
            Some(neighbour) => self.learnt(Depth::After(neighbour.0), Outset::Play(&neighbour.1))?,
            None => self.learnt(Depth::Usual, Outset::Afresh)?,
        };
        self.with_saved_play(&file)
    }

    /// What similar problems learn from. A problem that can be solved has nothing for them.
    pub fn as_neighbour(&self) -> Option<Neighbour> {
        self.solve_unless_learnt().ok()?.is_none().then_some(())?;
        let policy = self.learnt(Depth::Usual, Outset::Afresh).ok()?.policy.clone()?;
        Some(Arc::new((self.key(), policy)))
    }

    /// A strategy that has been learnt with brief effort, or for a given time: a name, lines or a saved play.
    pub fn learnt_strategy(&self, seed: u64, time: Option<std::time::Duration>) -> Result<String, Diagnostic> {
        let file = match time {
            None if seed == Sampling::SEED => self.learnt(Depth::Brief, Outset::Afresh)?,
            _ => {
                let effort = time.map_or(Effort::Share(BRIEF), Effort::Time);
                Arc::new(PlayFile::new(self, &self.learn(seed, effort, Outset::Afresh)?))
            }
        };
        Ok(file.strategy.clone().unwrap_or_else(|| file.to_text()))
    }

    /// Whether such a strategy is at hand.
    pub fn has_learnt_strategy(&self) -> bool {
        remembered(self.key(), Depth::Brief).is_some()
    }

    pub(super) fn with_saved_play(&self, file: &PlayFile) -> Result<Program, Diagnostic> {
        match (&file.policy, &file.strategy) {
            (Some(policy), _) => policy.advised_program(&self.program, &self.objective.measure),
            (None, Some(strategy)) => self.with_strategy(strategy).ok_or_else(|| {
                self.control
                    .check()
                    .err()
                    .unwrap_or_else(|| Diagnostic::new(Severity::Error, "the saved play does not fit these rules"))
            }),
            (None, None) => self.with_best_play(&|| None),
        }
    }

    fn learnt(&self, depth: Depth, outset: Outset<'_>) -> Result<Arc<PlayFile>, Diagnostic> {
        let key = self.key();
        if let Some(file) = remembered(key, depth) {
            return Ok(file);
        }
        let play =
            self.learn(Sampling::SEED, Effort::Share(if depth == Depth::Usual { 1.0 } else { BRIEF }), outset)?;
        if self.control.is_stopped() {
            return Err(Diagnostic::new(Severity::Cancelled, "stopped before the play was learnt"));
        }
        let file = Arc::new(PlayFile::new(self, &play));
        let mut all = REMEMBERED.lock().unwrap_or_else(PoisonError::into_inner);
        all.truncate(MOST_REMEMBERED - 1);
        all.push_front((key, depth, file.clone()));
        Ok(file)
    }

    pub(super) fn learn(&self, seed: u64, effort: Effort, outset: Outset<'_>) -> Result<Play, Diagnostic> {
        let is_unseen = |site: &theorycraft_ir::ChoiceSite| site.turn.has_sequel && !site.turn.is_opposing;
        if self.program.has_opponent() && self.program.sites.iter().any(is_unseen) {
            let error =
                Diagnostic::new(Severity::Error, "the coach cannot learn a mix, which simultaneous choices need");
            return Err(error.hint("fix the other side with --opponent, or use `solve` with a higher --max-states"));
        }
        let rival = self.rival();
        let written = |Rival { named, .. }| Play::Written(named.name.clone(), Box::new(named.program.clone()));
        if let Some(rival) = rival.filter(|rival| rival.is_flawless) {
            return Ok(written(rival));
        }
        let teacher = matches!(outset, Outset::Teacher).then(|| self.named().first()).flatten().map(|it| &it.program);
        let outset = if matches!(outset, Outset::Teacher) && teacher.is_none() { Outset::Afresh } else { outset };
        let effort = if let Effort::Share(share) = effort {
            Effort::Share(share * affordable_share(&self.program))
        } else {
            effort
        };
        let model = Model::new(&self.program, teacher, &self.objective, self.rules.oracle().clone(), BACKEND);
        let play = Play::Learned(Box::new(Learned::new(model, seed, effort, outset, self.control)?));
        let advised = play.advised_program(self)?;
        Ok(rival.filter(|rival| !self.beats(&advised, rival) && !self.control.is_stopped()).map_or(play, written))
    }

    /// A play is learnt only after an attempt to solve has failed, which need not be made twice.
    fn solve_unless_learnt(&self) -> Result<Option<Play>, Diagnostic> {
        remembered(self.key(), Depth::Usual).map_or_else(|| self.solve_within(MOST_SOLVED_STATES), |_| Ok(None))
    }

    fn solve_within(&self, states: u64) -> Result<Option<Play>, Diagnostic> {
        match self.solve(&self.control.within_states((states as f64 * affordable_share(&self.program)) as u64)) {
            Err(error) if error.severity == Severity::Limit => Ok(None),
            solved => solved.map(Some),
        }
    }

    fn solve(&self, control: &crate::Control) -> Result<Play, Diagnostic> {
        let solved = Solved::new(&self.program, &self.objective, self.rules.oracle().clone(), control)?;
        Ok(Play::Solved(Box::new(solved)))
    }
}

/// Every stage takes longer on a large program, so it gets only this share of the usual work.
pub(super) fn affordable_share(program: &Program) -> f64 {
    const LEAST: f64 = 0.25;
    (LARGE_PROGRAM as f64 / program.instrs().count() as f64).clamp(LEAST, 1.0)
}

fn remembered(key: Key, depth: Depth) -> Option<Arc<PlayFile>> {
    let all = REMEMBERED.lock().unwrap_or_else(PoisonError::into_inner);
    all.iter().find(|it| (it.0, it.1) == (key, depth)).map(|it| it.2.clone())
}
