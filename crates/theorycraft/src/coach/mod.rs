//! How to play a fight of any size, and how well it can go.

mod advice;
mod builds;
mod file;
mod habits;
mod job;
mod layout;
mod losses;
mod observe;
mod play;
mod problem;
mod reply;
mod strategy;

pub use advice::{Advice, Habit, Reply};
pub(crate) use file::PlayFile;
pub(crate) use problem::Problem;
pub(crate) use strategy::{BEST, Guided, fixed_but_unguided};

use crate::grid::{Decisions, Grid};
use crate::improve::Start;
use crate::measure::format_of;
use crate::{Approach, Caveats, Error, ErrorKind, Goal, Improvement, Method, Query, Result, Rules, Sampling, Search};
use observe::Observed;
use play::Play;
use std::time::Duration;
use theorycraft_compiler::Request;
use theorycraft_exact::Measure;
use theorycraft_ir::{Diagnostic, Program};
use theorycraft_trials::{Plan, SearchOptions};

/// The short strategy gets this share of a time limit, or else this share of the work of `improve`.
const DISTILLING_SHARE: f64 = 0.2;
const DISTILLING_EFFORT: f64 = 0.055;
/// A learned play is scored on about this many choices, or on this many for each second of a time limit.
const SCORED_CHOICES: f64 = 8e5;
const SCORED_CHOICES_A_SECOND: f64 = 3e4;
/// A solved play is kept in terms of its own, so its grids come from solving a small fight again.
const MOST_STATES_SOLVED_AGAIN: u64 = 200_000;

/// What `coach` plays for, and for how long it works.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Coaching {
    /// By default, the highest result.
    pub goal: Goal,
    /// By default the fight is solved if that is cheap, and otherwise learnt.
    pub approach: Approach,
    /// About how long to work. Without it the work is a fixed amount, and so is repeatable.
    pub time: Option<Duration>,
    /// The seed of the learning and of the scoring runs.
    pub seed: u64,
}

impl Default for Coaching {
    fn default() -> Coaching {
        Coaching { goal: Goal::default(), approach: Approach::Auto, time: None, seed: Sampling::SEED }
    }
}

/// A play, with what some runs show of it.
struct Watched {
    play: Play,
    advised: Program,
    observed: Observed,
    /// How many runs a play that is not solved is scored on.
    runs: u64,
    seed: u64,
    /// The time limit of the whole work.
    time: Option<Duration>,
}

impl Rules {
    /// Finds how to play, says how well that goes, and puts the play in words.
    ///
    /// If it is stopped while it learns, it gives the best so far.
    pub fn coach(&self, query: impl Into<Query>, coaching: &Coaching) -> Result<Advice> {
        let query: Query = query.into();
        if query.strategy.is_some() {
            let hint = "`sim` scores a strategy, and `improve` starts from one";
            return Err(Error::fault("the coach finds its own play, so it takes no strategy", Some(hint.into())));
        }
        let (control, request) = (&query.control, Request { open_choices: true, ..query.request() });
        let (compiled, fault) = (self.compile(&request, Some(&coaching.goal), control)?, |found| self.error(found));
        require_choice(&compiled.program).map_err(fault)?;
        let problem =
            Problem::of_request(self, &request, (&compiled.program, &[]), &coaching.goal, control).map_err(fault)?;
        let play = problem.find_play(coaching).map_err(fault)?;
        let better_strategy = if let Play::Written(name, _) = &play { Some(name.clone()) } else { None };
        let choices = coaching.time.map_or(SCORED_CHOICES, |time| time.as_secs_f64() * SCORED_CHOICES_A_SECOND);
        let watched = problem.watch(play, choices, coaching).map_err(fault)?;
        // Each of these has long stretches that use one core.
        let (short, advice) =
            control.threads().both(|| self.distil(&query, coaching, &watched), || problem.describe(&watched));
        let (short, mut advice) = (short?, advice.map_err(fault)?);
        let is_clearly_better = |short: &&Improvement| {
            let lead = short.value.map(|value| problem.objective.merit(value - advice.value));
            advice.method == Method::Learned && lead > Some(2.0 * libm::hypot(advice.stderr, short.stderr))
        };
        let better = short.as_ref().filter(is_clearly_better);
        let better = better.and_then(|short| Some((&short.strategy, problem.with_strategy(&short.strategy)?)));
        let better_strategy = better_strategy.filter(|_| better.is_none());
        if let Some((strategy, program)) = better {
            let play = Play::Written(strategy.clone(), Box::new(program));
            advice =
                problem.watch(play, choices, coaching).and_then(|watched| problem.describe(&watched)).map_err(fault)?;
        }
        Ok(Advice {
            strategy_value: short.as_ref().and_then(|short| short.value),
            strategy_stderr: short.as_ref().map_or(0.0, |short| short.stderr),
            strategy_runs: short.as_ref().and_then(|short| short.runs),
            strategy: short.map(|short| short.strategy),
            better_strategy,
            caveats: Caveats { unguided_choices: fixed_but_unguided(self, &compiled), ..self.caveats(&compiled) },
            stopped: control.is_stopped(),
            ..advice
        })
    }

    /// A short strategy that starts as a copy of the play. There is none after a stop or in self-play, or if every one may never end.
    fn distil(&self, query: &Query, coaching: &Coaching, watched: &Watched) -> Result<Option<Improvement>> {
        const MOST_LINES: usize = 16;
        if query.control.is_stopped() || watched.advised.has_opponent() {
            return Ok(None);
        }
        let lines = SearchOptions::lines_for(&watched.advised);
        let search = Search {
            goal: coaching.goal.clone(),
            lines: Some(if lines > SearchOptions::USUAL_LINES { MOST_LINES } else { lines }),
            time: coaching.time.map(|time| time.mul_f64(DISTILLING_SHARE)),
            seed: coaching.seed,
            threads: None,
        };
        let is_small = matches!(&watched.play, Play::Solved(solved) if solved.states() <= SearchOptions::MOST_STATES);
        let start = Start::Given {
            teacher: (!is_small).then(|| watched.advised.clone()),
            effort: DISTILLING_EFFORT * play::affordable_share(&watched.advised),
            runs: watched.runs,
        };
        match self.improve_from(query.clone(), &search, start) {
            Err(error) if matches!(error.kind, ErrorKind::Limit | ErrorKind::Cancelled) => Ok(None),
            found => Ok(Some(found?).filter(|short| !short.strategy.is_empty())),
        }
    }
}

impl Problem<'_> {
    /// A stop should not cost the play, so this goes on regardless, though it plans fewer runs.
    fn watch(&self, play: Play, choices: f64, coaching: &Coaching) -> std::result::Result<Watched, Diagnostic> {
        let (advised, &Coaching { seed, time, .. }) = (play.advised_program(self)?, coaching);
        let observed = Observed::new(&advised, &**self.rules.oracle(), seed, &self.control.resumed())?;
        let choices = if self.control.is_stopped() { SCORED_CHOICES_A_SECOND * 5.0 } else { choices };
        let runs = ((choices / observed.mean_length()) as u64).clamp(1_000, 200_000).next_multiple_of(1_000);
        Ok(Watched { play, advised, observed, runs, seed, time })
    }

    /// The play's figure and its standard error. This too goes on after a stop.
    fn score(&self, watched: &Watched) -> std::result::Result<(Method, f64, f64), Diagnostic> {
        let &Watched { ref play, ref advised, runs, seed, .. } = watched;
        Ok(match play {
            Play::Solved(solved) if solved.solution.is_tight => (Method::Exact, solved.solution.value, 0.0),
            Play::Solved(solved) => (Method::Bounded, solved.solution.value, 0.0),
            _ => {
                let plan = Plan { maximise: self.goal.maximise, approach: Approach::Sampled.into(), runs, seed };
                let row = self.rules.score_program(advised.clone(), &self.goal, &plan, &self.control.resumed())?;
                (Method::Learned, row.mean.unwrap_or(f64::NAN), row.stderr)
            }
        })
    }

    fn grids(&self, Watched { play, observed, .. }: &Watched) -> std::result::Result<Vec<Grid>, Diagnostic> {
        if matches!(play, Play::Solved(solved) if solved.states() <= MOST_STATES_SOLVED_AGAIN) {
            return Ok(self.rules.solution_of(&self.program, &[], &self.goal, false, &self.control.resumed())?.grids);
        }
        let mut all = Decisions::new(&self.program, true);
        for choice in observed.choices.iter().filter(|choice| choice.legal.len() > 1) {
            all.add(choice.site, choice.view.clone(), [observed.option(choice.taken).clone()].into_iter());
        }
        Ok(all.grids())
    }

    /// The advice, as yet without a short strategy or caveats.
    fn describe(&self, watched: &Watched) -> std::result::Result<Advice, Diagnostic> {
        let &Watched { ref play, ref observed, runs, seed, .. } = watched;
        let (method, value, stderr) = self.score(watched)?;
        let (mut options, unused) = habits::describe(&self.program, observed, play);
        self.measure_losses(watched, &mut options)?;
        if matches!(self.objective.measure, Measure::Chance(_)) {
            // The losses come from other runs than the figure, and could pass it by luck.
            let most = if self.goal.maximise { value } else { 1.0 - value };
            options.iter_mut().filter_map(|option| option.habit.loss.as_mut()).for_each(|loss| *loss = loss.min(most));
        }
        let (opening, opening_share) = observed.opening();
        Ok(Advice {
            method,
            goal: self.goal.clone(),
            value,
            stderr,
            runs: (method == Method::Learned).then_some(runs),
            seed,
            opening,
            opening_share,
            options: options.into_iter().map(|option| option.habit).collect(),
            unused,
            grids: self.grids(watched)?,
            strategy: None,
            strategy_value: None,
            strategy_stderr: 0.0,
            strategy_runs: None,
            better_strategy: None,
            has_opponent: self.program.has_opponent(),
            reply: self.learnt_reply(watched, value)?,
            stopped: self.control.is_stopped(),
            caveats: Caveats::default(),
            play: PlayFile::new(self, play).to_text(),
            is_for_players: false,
            is_written: matches!(play, Play::Written(..)),
            format: format_of(&self.objective.measure),
            observed_runs: observed.runs.len() as u64,
        })
    }
}

fn require_choice(program: &Program) -> std::result::Result<(), Diagnostic> {
    let message = "this expression has no `choose`, so there is nothing to coach";
    let refusal =
        || Diagnostic::new(theorycraft_ir::Severity::Error, message).hint("`odds` and `sim` tell how it goes");
    program.has_choice().then_some(()).ok_or_else(refusal)
}
