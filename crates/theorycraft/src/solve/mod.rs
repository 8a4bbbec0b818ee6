//! The best play, and what a strategy loses against it.

mod decisions;
mod layout;
mod mixes;

pub use decisions::{Decision, Mistake, Usage, Worth};
pub use mixes::{Mix, Share};

use crate::coach::fixed_but_unguided;
use crate::measure::format_of;
use crate::report::Format;
use crate::{Caveats, Control, Goal, Method, Query, Result, Rules, Tallies};
use decisions::Describer;
use serde::Serialize;
use theorycraft_compiler::{Compiled, Request};
use theorycraft_exact::{self as exact, Explored, Large, Mdp, Objective, Occupancy, Optimum, Policy, Summary};
use theorycraft_ir::{Diagnostic, Num, Program};

const MOST_MISTAKES: usize = 5;
/// A smaller game is quick to solve whole, which also gives its grids.
const LARGE: Large = Large { states: 500_000, decisions: decisions::MOST_IN_GRIDS as u64 + 1 };

/// The best play, and its worth.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// `bounded` if the proved bounds are more than 1e-9 of the value apart, unless gains and losses cancel in it.
    pub method: Method,
    /// What was made best.
    pub goal: Goal,
    /// Its mean under the best play.
    pub value: f64,
    /// A proved bound below the optimum.
    pub lower: f64,
    /// A proved bound above the optimum.
    pub upper: f64,
    /// The worth of the policy that was found, evaluated by itself.
    pub policy_value: f64,
    /// How many states any play can reach.
    pub states: u64,
    /// It was solved one turn at a time, so `states` counts only those between turns.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_turns: bool,
    /// The probability that a run under the policy never ends.
    pub never_ends: f64,
    /// The means of the tallies under the policy.
    #[serde(flatten)]
    pub tallies: Tallies,
    /// How often the policy takes each option. Empty if it meets very many states.
    pub usage: Vec<Usage>,
    /// The real decisions that the policy meets most often.
    pub decisions: Vec<Decision>,
    /// The whole of the best play, for each `choose` that turns on few variables.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub grids: Vec<crate::Grid>,
    /// In a game, the commonest choices that both sides make at the same moment.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mixes: Vec<Mix>,
    /// The other sides play against the goal, so `value` is the value of the game.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_opponent: bool,
    /// The goal is a tally or a running total, so the worths in `decisions` and `mistakes` count from each decision on.
    pub worths_from_decision: bool,
    /// The worth of the query's strategy: NaN, or null in JSON, if it may never end and so has no mean. In a game it
    /// is against the opponent's best reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy_value: Option<f64>,
    /// The decisions at which that strategy loses most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mistakes: Option<Vec<Mistake>>,
    /// Where the states came from, if the query asked. The place with most comes first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub state_sources: Vec<crate::StateSource>,
    /// What shaped it without being asked for.
    #[serde(flatten)]
    pub caveats: Caveats,
    #[serde(skip)]
    pub(crate) format: Format,
    /// There are several `choose`s, and none says whose it is.
    #[serde(skip)]
    may_lack_sides: bool,
}

impl Rules {
    /// Finds the policy that is best for `goal`. If the query has a strategy, it is compared with that policy.
    pub fn solve(&self, query: impl Into<Query>, goal: &Goal) -> Result<Solution> {
        let query: Query = query.into();
        let compiled: Compiled = self.compile(
            &Request { open_choices: true, ..query.request() },
            query.goal.as_ref().or(Some(goal)),
            &query.control,
        )?;
        let (program, fault) = (&compiled.program, |found| self.error(found));
        let (has_strategy, mut caveats) = (query.strategy.is_some(), self.caveats(&compiled));
        let compare = has_strategy && !program.has_opponent();
        let work = |control: &Control| self.solution_of(program, &[], goal, compare, control);
        let (mut answer, state_sources) = self.counting_states(&query, &work)?;
        if !compare {
            caveats.unguided_choices = fixed_but_unguided(self, &compiled);
        }
        if has_strategy && !compare {
            let fixed = self.lower(
                &Request { open_choices: true, fixes_own_side: true, ..query.request() },
                None,
                &query.control,
            )?;
            let reply = self.solution_of(&fixed.program, &[], goal, false, &query.control).map_err(fault)?;
            (answer.strategy_value, answer.mistakes) = (Some(reply.value), Some(Vec::new()));
            caveats.unguided_choices = fixed.unguided_choices;
            caveats.unguided_choices.retain(|name| !fixed.unguided_opposing_choices.contains(name));
        }
        let may_lack_sides = !compiled.has_sides && program.sites.iter().any(|site| site.span != program.sites[0].span);
        Ok(Solution { state_sources, caveats, may_lack_sides, ..answer })
    }

    /// `program` has its choices open. With `compare`, the options that it advises are scored too.
    pub(crate) fn solution_of(
        &self,
        program: &Program,
        args: &[Num],
        goal: &Goal,
        compare: bool,
        control: &Control,
    ) -> std::result::Result<Solution, Diagnostic> {
        let objective: Objective = self.objective(goal, program)?;
        let large = (!compare).then_some(LARGE);
        let mut game = match Mdp::for_optimum(program, args, &objective, large, self.oracle().clone(), control)? {
            Explored::Whole(game) => *game,
            Explored::Solved(summary) => return Ok(Solution::of_summary(*summary, program, goal, &objective)),
        };
        let found: exact::Solution = game.solve_game(control)?;
        let traffic: &Occupancy = &found.occupancy;
        let mut visits = traffic.visits.clone();
        found.mixtures.iter().for_each(|mixture| visits[mixture.decision] = 0.0);
        let describer = Describer::new(program, &game, &found.best);
        let (mut strategy_value, mut mistakes) = (None, None);
        if compare {
            let advised: Policy = game.advised();
            let losses = game.losses(&advised, &found, MOST_MISTAKES, control)?;
            mistakes = Some(losses.iter().map(|loss| describer.mistake(loss)).collect());
            strategy_value = Some(game.evaluate(advised, control)?.value);
        }
        Ok(Solution {
            method: if found.is_tight { Method::Exact } else { Method::Bounded },
            goal: goal.clone(),
            value: found.value,
            lower: found.lower,
            upper: found.upper,
            policy_value: found.best.value,
            states: game.states(),
            by_turns: false,
            never_ends: traffic.never_ends,
            tallies: Tallies::new(&program.tallies, traffic.tallies.iter().map(|tally| tally.value)),
            usage: describer.usage(&visits, &found),
            decisions: describer.most_visited(&visits),
            grids: describer.grids(&found),
            mixes: describer.mixes(&found),
            has_opponent: program.has_opponent(),
            may_lack_sides: false,
            worths_from_decision: game.is_cumulative(),
            strategy_value,
            mistakes,
            state_sources: Vec::new(),
            caveats: Caveats::default(),
            format: format_of(&objective.measure),
        })
    }
}

impl Solution {
    fn of_summary(found: Summary, program: &Program, goal: &Goal, objective: &Objective) -> Solution {
        let Optimum { value, lower, upper, is_tight, policy_value } = found.optimum;
        let describe = |visited| decisions::describe(program, &found.sample, visited);
        Solution {
            method: if is_tight { Method::Exact } else { Method::Bounded },
            goal: goal.clone(),
            value,
            lower,
            upper,
            policy_value,
            states: found.states,
            by_turns: found.by_turns,
            never_ends: found.never_ends,
            tallies: Tallies::new(&program.tallies, found.tallies),
            usage: decisions::usage(program, found.usage),
            decisions: found.commonest.into_iter().map(describe).collect(),
            grids: Vec::new(),
            mixes: Vec::new(),
            has_opponent: false,
            may_lack_sides: false,
            worths_from_decision: found.is_cumulative,
            strategy_value: None,
            mistakes: None,
            state_sources: Vec::new(),
            caveats: Caveats::default(),
            format: format_of(&objective.measure),
        }
    }
}
