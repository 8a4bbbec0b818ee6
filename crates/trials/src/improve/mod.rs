//! Finding a short strategy: a list of options, each with a few conditions on the variables in scope.

mod climb;
mod edits;
mod list;
mod mine;
mod rollouts;
mod sampled;
mod scene;
mod solved;

use crate::Trial;
use crate::whim::Whim;
use climb::Climber;
use list::List;
use scene::Scene;
use std::time::{Duration, Instant};
use theorycraft_exact::{Game, Measure, Objective};
use theorycraft_ir::{Control, Diagnostic, Limits, Severity};

/// Up to this many states, candidates are evaluated exactly.
const MOST_STATES: u64 = 400_000;

/// What to search for.
#[derive(Clone, Debug)]
pub struct Wish {
    pub objective: Objective,
    /// The result's numbers and the whole tallies, which may give a slope where the goal is flat.
    pub others: Vec<Measure>,
    /// The most lines, over all places.
    pub lines: usize,
    /// Without it, the search does a fixed amount of work.
    pub time: Option<Duration>,
    pub seed: u64,
    /// A strategy is in force.
    pub has_start: bool,
    /// How many lines that strategy has, if they can be printed below new ones.
    pub start_lines: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// Each `function.variable` that runs reach, with its lines.
    pub places: Vec<(String, Vec<String>)>,
    /// The starting strategy's own lines go below these.
    pub extends: bool,
    /// The value of the best play, if the fight was solved.
    pub optimum: Option<f64>,
    /// The work was stopped, so this is the best so far.
    pub stopped: bool,
}

impl Trial {
    /// For a program with open choices. No run numbered below 2^60 guides the search, so those can score its result.
    pub fn improve(&self, wish: &Wish, control: &Control) -> Result<Found, Diagnostic> {
        let small: Control =
            control.part(Limits { max_states: MOST_STATES.min(control.limits.max_states), ..control.limits });
        let solved = Game::new(&self.program, &[], &wish.objective, self.oracle.clone(), &small)
            .and_then(|game| Ok((game.solve(&small)?, game)));
        match solved {
            Ok((solution, game)) => solved::search(&self.program, &game, &solution, wish, control),
            Err(error) if error.severity == Severity::Limit => sampled::search(self, wish, control),
            Err(error) => Err(error),
        }
    }
}

impl Wish {
    /// A value turned so that more is better.
    pub fn merit(&self, value: f64) -> f64 {
        crate::plan::merit(value, self.objective.maximise)
    }

    fn start(&self) -> List {
        List { lines: Vec::new(), extends: self.has_start }
    }

    fn room_above_start(&self) -> Option<usize> {
        self.lines.checked_sub(self.start_lines?).filter(|&room| room > 0)
    }

    fn room_for(&self, list: &List) -> usize {
        if list.extends { self.room_above_start().unwrap_or(0) } else { self.lines }
    }

    /// With the starting strategy's lines, if they are kept.
    fn burden(&self, list: &List) -> f64 {
        list.burden() + if list.extends { 2.0 * self.start_lines.unwrap_or(self.lines) as f64 } else { 0.0 }
    }

    fn climber<'a>(&self, scene: &'a Scene) -> Climber<'a> {
        Climber { scene, most_lines: self.lines, whim: Whim::new(self.seed, 0) }
    }
}

/// Gives whether the work was stopped.
fn unless_stopped(outcome: Result<(), Diagnostic>) -> Result<bool, Diagnostic> {
    match outcome {
        Err(error) if error.severity == Severity::Cancelled => Ok(true),
        other => other.map(|()| false),
    }
}

/// The work or the time that a search may take.
struct Budget {
    work: u64,
    spent: u64,
    clock: Option<(Instant, Duration)>,
    control: Control,
}

impl Budget {
    fn new(work: u64, wish: &Wish, control: &Control) -> Budget {
        Budget { work, spent: 0, clock: wish.time.map(|time| (Instant::now(), time)), control: control.clone() }
    }

    fn spend(&mut self, work: u64) {
        self.spent += work;
        self.control.report((self.used().min(1.0) * 1e3) as u64, 1_000);
    }

    /// As a share.
    fn used(&self) -> f64 {
        self.clock.map_or(self.spent as f64 / self.work as f64, |(start, time)| start.elapsed().div_duration_f64(time))
    }
}
