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
use theorycraft_exact::{self as exact, Mdp, Objective, Occupancy, Policy};
use theorycraft_ir::{Diagnostic, Num, Program};

const MOST_MISTAKES: usize = 5;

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
        let mut answer = self.solution_of(program, &[], goal, compare, &query.control).map_err(fault)?;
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
        Ok(Solution { caveats, may_lack_sides, ..answer })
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
        let mut game = Mdp::new(program, args, &objective, self.oracle().clone(), control)?;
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
            caveats: Caveats::default(),
            format: format_of(&objective.measure),
        })
    }
}
