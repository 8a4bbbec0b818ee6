//! Finds the play that makes the player's moves, and that worths and reviews suppose.

use super::Fight;
use super::replay::Replay;
use crate::coach::{BEST, PlayFile, Problem};
use crate::measure::format_of;
use crate::report::Format;
use crate::run::{Run, Stop};
use crate::{Control, Goal, Query, Result, Sampling};
use theorycraft_coach::Solved;
use theorycraft_compiler::Request;
use theorycraft_exact::{Mdp, Measure, Objective};
use theorycraft_ir::{Diagnostic, Machine, Program, Severity};

/// A player waits for the answer, so a larger game is sampled.
const MOST_STATES: u64 = 500_000;
/// Once the coach has a play for the fight, there is less reason to wait.
const MOST_STATES_BESIDE_A_PLAY: u64 = 30_000;

/// A fight, and what it is played for.
pub(super) struct Guide<'a> {
    fight: &'a Fight,
    pub problem: Problem<'a>,
}

impl<'a> Guide<'a> {
    /// Without a goal, it is to win, or else the result or its first field that has a mean.
    pub fn new(fight: &'a Fight, goal: Option<&Goal>, control: &'a Control) -> Result<Guide<'a>> {
        let program = &fight.compiled.program;
        let to_win = super::victory(&program.result).filter(|&scalar| scalar > 0).map(|_| Goal::max(super::WON));
        let goal = goal.cloned().or(to_win).unwrap_or_else(|| Goal::natural(program));
        let request = Request { open_choices: true, ..Query::new(&fight.expression).request() };
        let problem = Problem::of_request(&fight.rules, &request, (program, &[]), &goal, control);
        Ok(Guide { fight, problem: problem.map_err(|found| fight.rules.error(found))? })
    }

    pub fn objective(&self) -> &Objective {
        &self.problem.objective
    }

    pub fn format(&self) -> Format {
        format_of(&self.objective().measure)
    }

    /// What is measured, such as "chance to win".
    pub fn noun(&self) -> String {
        match super::victory(&self.problem.program.result) {
            _ if self.fight.rules.opposition.own_side != 0 => {
                format!("{} for side 0", self.problem.goal.noun(self.format() == Format::Percent))
            }
            Some(scalar) if self.objective().measure == Measure::Chance(scalar) => "chance to win".into(),
            _ => self.problem.goal.noun(self.format() == Format::Percent).replace('_', " "),
        }
    }

    /// The part of the goal that a run has already tallied.
    pub fn so_far(&self, machine: &Machine) -> f64 {
        match &self.objective().measure {
            Measure::Tally(cells) => machine.tallies[cells.clone()].iter().sum(),
            _ => 0.0,
        }
    }

    /// Gives nothing if `solve` needs more states than a player will wait for.
    pub fn exactly<T>(&self, solve: impl FnOnce(&Control) -> std::result::Result<T, Diagnostic>) -> Result<Option<T>> {
        let states = if self.problem.has_learnt_strategy() { MOST_STATES_BESIDE_A_PLAY } else { MOST_STATES };
        match solve(&self.problem.control.within_states(states)) {
            Err(found) if found.severity == Severity::Limit => Ok(None),
            solved => solved.map(Some).map_err(|found| self.fight.rules.error(found)),
        }
    }

    /// The worth of each option of the choice that a program starts with, and the position of the optimal policy's own.
    /// Unlike others that tie with it, that one is sure to bring the end nearer.
    pub fn solve(
        &self,
        rest: &Program,
        control: &Control,
    ) -> std::result::Result<Option<(Vec<f64>, usize)>, Diagnostic> {
        let mut game = Mdp::new(rest, &[], self.objective(), self.fight.rules.oracle().clone(), control)?;
        let best = game.solve_game(control)?.best;
        Ok(game.opening_q_values(&best).zip(game.first_decision().map(|first| best.policy.0[first] as usize)))
    }

    /// The fight with its own strategy, or else with the coach's play, and the name that answers give to that.
    pub fn guided(&self) -> Result<(Fight, Option<String>)> {
        let fight = self.fight;
        match fight.strategy.is_none().then(|| self.problem.learnt_strategy(Sampling::SEED, None)) {
            Some(Ok(strategy)) => {
                let name = if PlayFile::is_play(&strategy) { BEST.into() } else { strategy.clone() };
                let query = Query::new(&fight.expression).strategy(strategy).control(self.problem.control);
                Ok((fight.rules.play(query, fight.seed)?.edited(fight.edits.clone()), Some(name)))
            }
            Some(Err(found)) if found.severity == Severity::Cancelled => Err(fight.rules.error(found)),
            _ => Ok((fight.clone(), fight.strategy.clone())),
        }
    }

    /// Says how the fight goes on after a choice whose worth was sampled under `strategy`.
    pub fn afterwards(&self, strategy: Option<&str>) -> String {
        match strategy {
            _ if self.fight.strategy.is_some() => "Each follows the strategy afterwards.".into(),
            Some(BEST) => "Each follows the coach's play afterwards. The best play does at least as well.".into(),
            Some(name) => format!("Each follows `{name}` afterwards, as the coach found nothing better."),
            None => "Each takes the first legal option afterwards; with a strategy in force it follows that.".into(),
        }
    }

    /// Up to `most` further choices. If the run fails, the last is the one that leads there.
    pub fn next_choices(&self, replay: &Replay<'_>, most: usize) -> Result<Vec<usize>> {
        let (rules, control) = (&self.fight.rules, self.problem.control);
        let rest = self.advised_rest(replay)?;
        let (mut run, mut choices) = (Run::new(rules, &rest, replay.run.rng.clone()), Vec::new());
        while choices.len() < most
            && let Ok(Stop::Choice { advised, .. }) = run.advance(control)
        {
            choices.push(run.machine.offers().iter().position(|offer| offer.key == advised).unwrap_or(0));
            run.machine.resume(advised);
        }
        control.check().map(|()| choices).map_err(|found| rules.error(found))
    }

    /// The rest of the fight, with the play as its advice. It is solved from here, since an edit can lead anywhere.
    fn advised_rest(&self, replay: &Replay<'_>) -> Result<Program> {
        let rest = replay.run.machine.continuation(&self.fight.compiled.program);
        if self.fight.strategy.is_some() {
            return Ok(rest);
        }
        let oracle = self.fight.rules.oracle().clone();
        if let Some(solved) =
            self.exactly(|control| Solved::new(&rest, self.objective(), oracle, control)?.advised_program())?
        {
            return Ok(solved);
        }
        let (guided, _) = self.guided()?;
        Ok(guided.replay(&replay.choices, self.problem.control)?.run.machine.continuation(&guided.compiled.program))
    }
}
