//! Searches for a short strategy, as a decision list (Rivest, 1987): lines of an option and a few conditions.
//!
//! The search is an iterated local search. It climbs by small edits, perturbs the best list and climbs again, and
//! charges a penalty for each unit of complexity. `solved` evaluates lists exactly on a small MDP, and `sampled` by
//! rollouts on any other. Without a time limit, the result depends on the seed and not on the threads.

mod baseline;
mod climb;
mod decision_list;
mod edits;
mod induction;
mod rollouts;
mod sampled;
mod shaping;
mod solved;
mod vocabulary;

use crate::Trial;
use crate::search_rng::SearchRng;
use climb::HillClimber;
use decision_list::DecisionList;
use std::time::Duration;
use theorycraft_exact::{Mdp, Measure, Objective, Solution};
use theorycraft_ir::{ChoiceSite, Control, Diagnostic, Program, Severity, Shape};
use theorycraft_runtime::Stopwatch;
use vocabulary::Vocabulary;

/// Says what to search for.
#[derive(Clone, Debug)]
pub struct SearchOptions {
    pub objective: Objective,
    /// Lists the result's numbers and the whole tallies, which may give a slope where the goal is flat.
    pub others: Vec<Measure>,
    /// The list may have this many lines, over all places. See [`SearchOptions::lines_for`].
    pub lines: usize,
    /// Without it, the search does a fixed amount of work.
    pub time: Option<Duration>,
    pub seed: u64,
    /// A strategy is in force.
    pub has_start: bool,
    /// That strategy has this many lines, if they can be printed below new ones.
    pub start_lines: Option<usize>,
    /// The same program with better advice in it, which a sampled search begins by imitating.
    pub teacher: Option<Program>,
    /// The share of the usual work to do, where there is no time limit.
    pub effort: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// It has a decision list for each `choose` that runs reach.
    pub places: theorycraft_ir::strategy::Strategy,
    /// The starting strategy's own lines go below these.
    pub extends: bool,
    /// This is the value of the best play, if the MDP was solved.
    pub optimum: Option<f64>,
    /// A sampled score may take this many runs, in proportion to the search.
    pub scoring_runs: u64,
}

/// The program must have open choices. No run numbered below 2^60 guides a search, so those can score its result.
impl Trial {
    /// Searches with exact values. It gives nothing if the MDP is too large for that.
    pub fn improve_exactly(&self, options: &SearchOptions, control: &Control) -> Result<Option<Found>, Diagnostic> {
        // The limit on states also bounds the work of finding them, which needs more room than they do.
        let in_time = options.time.map_or(u64::MAX, |time| (time.as_secs_f64() * 3e5) as u64);
        let small = control.within_states(in_time.min(4 * SearchOptions::MOST_STATES));
        let solve = |mdp: Mdp| -> Result<Option<(Solution, Mdp)>, Diagnostic> {
            Ok(if mdp.states() <= SearchOptions::MOST_STATES { Some((mdp.solve(&small)?, mdp)) } else { None })
        };
        match Mdp::new(&self.program, &[], &options.objective, self.oracle.clone(), &small).and_then(solve) {
            Ok(Some((solution, mdp))) => solved::search(&self.program, &mdp, &solution, options, control).map(Some),
            Err(error) if error.severity != Severity::Limit => Err(error),
            _ => Ok(None),
        }
    }

    /// Searches with sampled values.
    pub fn improve_by_sampling(&self, options: &SearchOptions, control: &Control) -> Result<Found, Diagnostic> {
        sampled::search(self, options, control)
    }
}

impl SearchOptions {
    /// Up to this many states, candidates are evaluated exactly.
    pub const MOST_STATES: u64 = 400_000;
    pub const USUAL_LINES: usize = 8;

    /// Returns how many lines suit a program: 8, or 12 if it has more than 8 named options.
    pub fn lines_for(program: &Program) -> usize {
        let is_wide = |site: &ChoiceSite| matches!(&site.option, Shape::Named(options) if options.names.len() > 8);
        if program.sites.iter().any(is_wide) { 12 } else { SearchOptions::USUAL_LINES }
    }

    /// Gives a value the sign that makes more better.
    pub fn merit(&self, value: f64) -> f64 {
        crate::plan::merit(value, self.objective.maximise)
    }

    fn start(&self) -> DecisionList {
        DecisionList { lines: Vec::new(), extends: self.has_start }
    }

    fn room_above_start(&self) -> Option<usize> {
        self.lines.checked_sub(self.start_lines?).filter(|&room| room > 0)
    }

    fn room_for(&self, list: &DecisionList) -> usize {
        if list.extends { self.room_above_start().unwrap_or(0) } else { self.lines }
    }

    /// Returns the list's complexity, with the starting strategy's lines if they are kept.
    fn complexity(&self, list: &DecisionList) -> f64 {
        list.complexity() + if list.extends { 2.0 * self.start_lines.unwrap_or(self.lines) as f64 } else { 0.0 }
    }

    fn climber<'a>(&self, vocabulary: &'a Vocabulary, control: &Control) -> HillClimber<'a> {
        HillClimber {
            vocabulary,
            threads: control.threads().clone(),
            most_lines: self.lines,
            rng: SearchRng::new(self.seed, 0),
        }
    }
}

/// A search that is stopped, or far past its budget, still has its best list.
fn unless_stopped(outcome: Result<(), Diagnostic>) -> Result<(), Diagnostic> {
    outcome.or_else(|error| if error.severity == Severity::Cancelled { Ok(()) } else { Err(error) })
}

/// Limits the work or the time that a search may take.
struct Budget {
    work: u64,
    spent: u64,
    clock: Option<(Stopwatch, Duration)>,
    control: Control,
}

impl Budget {
    fn new(work: u64, options: &SearchOptions, control: &Control) -> Budget {
        let work = (work as f64 * options.effort) as u64;
        Budget { work, spent: 0, clock: options.time.map(|time| (Stopwatch::start(), time)), control: control.clone() }
    }

    fn spend(&mut self, work: u64) {
        self.spent += work;
        self.control.report((self.used().min(1.0) * 1e3) as u64, 1_000);
    }

    /// Returns all the work that there is room for. Against a clock, it goes by the pace so far.
    fn whole(&self) -> f64 {
        if self.clock.is_some() { self.spent as f64 / self.used() } else { self.work as f64 }
    }

    /// Ends a step that has run well past the end.
    fn check(&self) -> Result<(), Diagnostic> {
        const GRACE: f64 = 1.1;
        if self.used() > GRACE {
            Err(Diagnostic::new(Severity::Cancelled, "out of time"))
        } else {
            self.control.check()
        }
    }

    /// Returns the share of the budget that has been used.
    fn used(&self) -> f64 {
        self.clock.map_or(self.spent as f64 / self.work as f64, |(start, time)| start.elapsed().div_duration_f64(time))
    }
}
