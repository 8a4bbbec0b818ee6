//! Finds the best build: exhaustively where the builds can be listed, and otherwise by hill climbing from several
//! starts.
//!
//! Builds are ranked exactly if they are small enough, and otherwise by racing. A sampled winner is scored again on
//! fresh runs, because the runs that chose it flatter it.

use crate::moves::BuildGenerator;
use crate::race::{RaceBudget, Ranking, rank_exact};
use crate::score::{GROUPS, difference};
use crate::{Basis, Build, Plan, Scored, Work};
use rustc_hash::FxHashSet;
use theorycraft_ir::{Diagnostic, Severity};

#[derive(Clone, Debug, PartialEq)]
pub struct Optimum {
    /// If sampled, its figures come from runs that had no part in choosing it.
    pub best: Scored,
    /// Lists the builds that are equal to the best, or that sampling cannot tell from it.
    pub ties: Vec<Scored>,
    /// Lists the next best builds, which do not tie.
    pub runners_up: Vec<Scored>,
    /// Every build was tried.
    pub exhaustive: bool,
    /// Counts how many different builds were tried.
    pub tried: u64,
    /// The work was stopped, so this is the best so far.
    pub stopped: bool,
}

/// Says how builds are compared.
#[derive(Clone, Copy)]
enum Scoring {
    /// Each is solved exactly, with this limit on states.
    Exact(u64),
    Sampled,
}

const RUNNERS_UP: usize = 5;
/// This many of the first builds are sampled afresh.
const RESCORED: usize = 11;
/// A search climbs from this many good builds.
const CLIMBS: usize = 3;

impl Work<'_> {
    pub fn optimize(&self, plan: &Plan) -> Result<Optimum, Diagnostic> {
        const MOST_PLAIN: usize = 1_000_000;
        const MOST_EXACT: usize = 100_000;
        const MOST_SAMPLED: usize = 20_000;
        let most: usize = match (&self.study.reload, self.study.trial.rolls) {
            (Some(_), _) => 2_000,
            (None, true) => MOST_EXACT,
            (None, false) => MOST_PLAIN,
        };
        let listed = self.study.space.list(most, self.control)?;
        let exact = plan.states_for(listed.as_ref().map_or(MOST_EXACT, Vec::len)).map(Scoring::Exact);
        for scoring in exact.into_iter().chain([Scoring::Sampled]) {
            let found = match &listed {
                Some(builds) if matches!(scoring, Scoring::Exact(_)) || builds.len() <= MOST_SAMPLED => {
                    let ranking = self.rank(plan, scoring, builds.clone(), final_budget(plan))?;
                    ranking.map(|ranking| (ranking, builds.len() as u64, true))
                }
                _ => self.search(plan, scoring)?.map(|(ranking, tried)| (ranking, tried, false)),
            };
            if let Some((ranking, tried, exhaustive)) = found {
                return self.conclude(plan, ranking, tried, exhaustive);
            }
        }
        unreachable!("sampling ranks any builds")
    }

    /// Finds the best of these builds by sampling.
    pub fn best_among(&self, plan: &Plan, builds: Vec<Build>) -> Result<Optimum, Diagnostic> {
        let tried = builds.len() as u64;
        self.conclude(plan, self.race(plan, builds, final_budget(plan))?, tried, true)
    }

    /// Gives `None` if the scoring is exact and a build is too large for it.
    fn rank(
        &self,
        plan: &Plan,
        scoring: Scoring,
        builds: Vec<Build>,
        budget: RaceBudget,
    ) -> Result<Option<Ranking>, Diagnostic> {
        /// Means that the exact engine reaches by different sums differ in their last digits.
        const ROUNDING: f64 = 1e-12;
        let tolerance = if self.study.trial.rolls { ROUNDING } else { 0.0 };
        match scoring {
            Scoring::Exact(states) => {
                Ok(self.all_exact(plan, &builds, states)?.map(|all| rank_exact(plan, all, tolerance)))
            }
            Scoring::Sampled => self.race(plan, builds, budget).map(Some),
        }
    }

    /// Draws builds from all over the space, climbs from the best few, and ranks the local optima with their
    /// neighbours.
    fn search(&self, plan: &Plan, scoring: Scoring) -> Result<Option<(Ranking, u64)>, Diagnostic> {
        let (width, climbs) = match (&self.study.reload, self.study.trial.rolls) {
            (Some(_), _) => (50, 1),
            (None, true) => (400, CLIMBS),
            (None, false) => (10_000, 4 * CLIMBS),
        };
        let most_runs = (plan.runs / 16).clamp(400.min(plan.runs), plan.runs).max(1).next_multiple_of(GROUPS as u64);
        let budget = RaceBudget { most_runs, round_runs: 20 * most_runs };
        let generator = BuildGenerator::new(&self.study.space, plan.seed, self.control);
        let mut search = Search { work: self, plan, scoring, budget, width, generator, tried: FxHashSet::default() };
        let random = search.generator.random_builds(4 * width)?;
        let Some(mut ranking) = search.rank(random, budget)? else { return Ok(None) };
        let mut finalists: Vec<Build> = Vec::new();
        let starts: Vec<Build> = ranking.order.iter().take(climbs).map(|start| start.build.clone()).collect();
        let climb_all = || -> Result<bool, Diagnostic> {
            for start in starts {
                let Some(top) = search.climb(start)? else { return Ok(false) };
                finalists.extend(top.order.iter().take(top.tied.clamp(RUNNERS_UP + 1, 30)).map(|it| it.build.clone()));
                if plan.merit(top.order[0].figures[0].mean) > plan.merit(ranking.order[0].figures[0].mean) {
                    ranking = top;
                }
            }
            finalists.sort_unstable();
            finalists.dedup();
            Ok(search.rank(finalists, final_budget(plan))?.map(|last| ranking = last).is_some())
        };
        match { climb_all }() {
            Ok(false) => Ok(None),
            Err(error) if error.severity != Severity::Cancelled => Err(error),
            _ => Ok(Some((ranking, search.tried.len() as u64))),
        }
    }

    fn conclude(&self, plan: &Plan, ranking: Ranking, tried: u64, exhaustive: bool) -> Result<Optimum, Diagnostic> {
        let Ranking { order: mut ties, tied } = ranking;
        let mut runners_up = ties.split_off(tied);
        if matches!(ties[0].basis, Basis::Sampled { .. }) {
            match self.rescore(plan, &mut ties) {
                Err(error) if error.severity == Severity::Cancelled => {}
                behind => drop(runners_up.splice(0..0, behind?)),
            }
        }
        runners_up.truncate(RUNNERS_UP);
        Ok(Optimum { best: ties.remove(0), ties, runners_up, exhaustive, tried, stopped: self.control.is_stopped() })
    }

    /// Scores the first few builds on fresh runs, and takes out those that are then clearly behind the first.
    fn rescore(&self, plan: &Plan, tied: &mut Vec<Scored>) -> Result<Vec<Scored>, Diagnostic> {
        const CONFIDENCE: f64 = 3.5;
        let runs = plan.grouped_runs();
        let fresh = self.all_sampled(plan, tied.iter().take(RESCORED).map(|it| &it.build), runs..2 * runs)?;
        tied.iter_mut().zip(&fresh).for_each(|(it, sums)| *it = sums.scored(it.build.clone()));
        let mut behind = fresh.iter().map(|sums| {
            let (gap, error) = difference(&fresh[0].group_means(), &sums.group_means());
            plan.merit(gap) > CONFIDENCE * error
        });
        Ok(tied.extract_if(.., |_| behind.next() == Some(true)).collect())
    }
}

fn final_budget(plan: &Plan) -> RaceBudget {
    RaceBudget { most_runs: plan.grouped_runs(), round_runs: plan.grouped_runs().saturating_mul(50) }
}

struct Search<'a> {
    work: &'a Work<'a>,
    plan: &'a Plan,
    scoring: Scoring,
    budget: RaceBudget,
    /// One step tries this many neighbours.
    width: usize,
    generator: BuildGenerator<'a>,
    tried: FxHashSet<Build>,
}

impl Search<'_> {
    fn rank(&mut self, builds: Vec<Build>, budget: RaceBudget) -> Result<Option<Ranking>, Diagnostic> {
        self.tried.extend(builds.iter().cloned());
        self.work.rank(self.plan, self.scoring, builds, budget)
    }

    /// Moves to the best neighbour until that stops helping, and gives the last ranking.
    fn climb(&mut self, mut centre: Build) -> Result<Option<Ranking>, Diagnostic> {
        const MOST_STEPS: usize = 200;
        /// Neighbours are drawn at random, so one step without a clear gain does not end the climb.
        const PATIENCE: usize = 3;
        let (mut steps, mut idle) = (0, 0);
        loop {
            let mut builds = self.generator.neighbours(&centre, self.width)?;
            builds.insert(0, centre.clone());
            let Some(ranking) = self.rank(builds, self.budget)? else { return Ok(None) };
            let no_clear_gain = ranking.order[..ranking.tied].iter().any(|scored| scored.build == centre);
            (steps, idle) = (steps + 1, if no_clear_gain { idle + 1 } else { 0 });
            if idle == PATIENCE || steps == MOST_STEPS {
                return Ok(Some(ranking));
            }
            centre = ranking.order[0].build.clone();
        }
    }
}
