//! Finds the best of some builds, and those that tie with it, by racing (Maron and Moore, 1993).
//!
//! All candidates make the same runs, in growing rounds. One drops out once its paired difference from the leader is
//! significant, so most runs go to the close contenders.

use crate::score::{GROUPS, Sums, difference};
use crate::{Build, Plan, Scored, Work};
use theorycraft_ir::{Diagnostic, Severity};

/// Lists builds from the best down. The first `tied` cannot be told from the first, which is one of them.
pub(crate) struct Ranking {
    pub order: Vec<Scored>,
    pub tied: usize,
}

/// Limits the runs that a race may take.
#[derive(Clone, Copy)]
pub(crate) struct RaceBudget {
    /// One build gets at most this many. It is a multiple of [`GROUPS`].
    pub most_runs: u64,
    /// All builds together get about this many in one round. If too many are left for that, only the leaders go on.
    pub round_runs: u64,
}

struct Candidate {
    build: Build,
    sums: Sums,
    /// Holds the merit of each group, after each round that it ran in.
    rounds: Vec<Vec<f64>>,
    merit: f64,
    beaten: bool,
}

impl Candidate {
    /// Says whether it trails on the runs that both have had, by more than `confidence` standard errors of their paired
    /// difference.
    fn is_behind(&self, leader: &Candidate, confidence: f64) -> bool {
        let round = self.rounds.len().min(leader.rounds.len()) - 1;
        let (gap, error) = difference(&leader.rounds[round], &self.rounds[round]);
        gap > confidence * error || gap == f64::INFINITY
    }
}

/// Among equals, the earlier build comes first.
pub(crate) fn rank_exact(plan: &Plan, mut order: Vec<Scored>, tolerance: f64) -> Ranking {
    let merit = |scored: &Scored| -> f64 { plan.merit(scored.figures[0].mean) };
    let best = order.iter().map(merit).fold(f64::NEG_INFINITY, f64::max);
    let floor = if best.is_finite() { best - tolerance * best.abs() } else { best };
    order.sort_by(|a, b| (merit(b).min(floor) + 0.0).total_cmp(&(merit(a).min(floor) + 0.0)));
    Ranking { tied: order.iter().take_while(|scored| merit(scored) >= floor).count(), order }
}

impl Work<'_> {
    /// Samples the builds on the same runs, in growing rounds, and drops each once it is clearly behind the leader.
    /// If the work is stopped, the ranking is that of the last whole round.
    pub(crate) fn race(&self, plan: &Plan, builds: Vec<Build>, budget: RaceBudget) -> Result<Ranking, Diagnostic> {
        // The leader is the luckiest of many, so the more candidates there are, the wider the margin must be.
        let confidence = 1.1 * (2.0 * libm::log(100.0 * builds.len() as f64)).sqrt();
        let first = (budget.round_runs / 5 / builds.len() as u64).min(budget.most_runs / 4).max(2 * GROUPS as u64);
        let enter =
            |build: Build| Candidate { build, sums: Sums::default(), rounds: Vec::new(), merit: 0.0, beaten: false };
        let mut candidates: Vec<Candidate> = builds.into_iter().map(enter).collect();
        let (mut running, mut runs) =
            (candidates.len(), 0..first.next_multiple_of(GROUPS as u64).min(budget.most_runs));
        while !runs.is_empty() && (running > 1 || runs.start == 0) {
            let survivors = &mut candidates[..running];
            match self.all_sampled(plan, survivors.iter().map(|candidate| &candidate.build), runs.clone()) {
                Err(error) if error.severity == Severity::Cancelled && runs.start > 0 => break,
                round => running = add_round(plan, survivors, round?, confidence),
            }
            runs = runs.end..budget.most_runs.min(4 * runs.end);
            running = running.min((budget.round_runs / runs.end).max(8) as usize);
        }
        let (leader, rest) = candidates.split_at_mut(1);
        rest.iter_mut().for_each(|candidate| candidate.beaten |= candidate.is_behind(&leader[0], confidence));
        candidates.sort_by_key(|candidate| candidate.beaten);
        let tied = candidates.iter().take_while(|candidate| !candidate.beaten).count();
        Ok(Ranking {
            order: candidates.into_iter().map(|candidate| candidate.sums.scored(candidate.build)).collect(),
            tied,
        })
    }
}

/// Adds a round's runs, and moves those that are not beaten to the front, the best first. Gives their number.
fn add_round(plan: &Plan, survivors: &mut [Candidate], round: Vec<Sums>, confidence: f64) -> usize {
    for (candidate, sums) in survivors.iter_mut().zip(round) {
        candidate.sums.merge(sums);
        let groups: Vec<f64> = candidate.sums.group_means().into_iter().map(|mean| plan.merit(mean)).collect();
        candidate.merit = groups.iter().map(|merit| merit / GROUPS as f64).sum::<f64>() + 0.0;
        candidate.rounds.push(groups);
    }
    survivors.sort_by(|a, b| b.merit.total_cmp(&a.merit));
    let (leader, rest) = survivors.split_at_mut(1);
    rest.iter_mut().for_each(|candidate| candidate.beaten = candidate.is_behind(&leader[0], confidence));
    survivors.sort_by_key(|candidate| candidate.beaten);
    survivors.iter().take_while(|candidate| !candidate.beaten).count()
}
