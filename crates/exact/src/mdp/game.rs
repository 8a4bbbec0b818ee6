//! Solves a two-player zero-sum stochastic game, with turns and with simultaneous choices.
//!
//! `game_values` proposes a strategy for each side. Fixing either one leaves an MDP, whose optimum is the best reply,
//! and so a proved bound on the game's value. While the two bounds are apart, the values of a best reply are the start
//! of the next proposal, as in Hoffman and Karp's strategy iteration (1966).

use super::game_values::{Decider, Strategies};
use super::model::Mdp;
use super::moment::Moment;
use super::objective::CANCELLATION;
use super::policies::budgeted;
use super::restriction::Restriction;
use super::scc::Interval;
use super::types::Solution;
use std::sync::Arc;
use theorycraft_ir::{Control, Diagnostic};

const MOST_ROUNDS: usize = 30;
/// The values are a little off, so a mix may take a bad option very rarely, and an opponent who can stall will wait for
/// that. Each round drops the shares below the next of these.
const LEAST_SHARES: [f64; 4] = [1e-10, 1e-5, 1e-2, 0.0];

fn gap(solution: &Solution) -> f64 {
    solution.upper - solution.lower
}

impl Mdp {
    /// Works as [`Mdp::solve`] does, but the other sides' choices are made against the goal. The policy has both sides'.
    pub fn solve_game(&mut self, control: &Control) -> Result<Solution, Diagnostic> {
        if !self.plan.program.has_opponent() {
            return self.solve(control);
        }
        let mut play = self.first_strategies();
        let seeker = usize::from(self.objective.may_stall() && !self.objective.maximise);
        let (mut values, mut last_gain) = (vec![[0.0; 2]; self.graph.len()], 0);
        let mut best: Option<(Solution, Vec<Moment>)> = None;
        for (round, &least_share) in LEAST_SHARES.iter().cycle().take(MOST_ROUNDS).enumerate() {
            self.with_moments(&mut play, |mdp, play| {
                budgeted(control, |budget| play.improve(mdp, &mut values, budget))
            })?;
            play.moments.iter_mut().for_each(|moment| moment.drop_shares_below(least_share, 1 - seeker));
            let (mut solution, bounds) = self.with_moments(&mut play, |mdp, play| {
                let bounds = mdp.bounds(play, control)?;
                play.moments.iter().for_each(|moment| play.node_actions[moment.root as usize] = moment.played_action());
                Ok((mdp.solution(&bounds, &play.node_actions, control)?, bounds))
            })?;
            values = bounds.iter().map(|bounds| [bounds[seeker]; 2]).collect();
            // A number that comes to 0 can only be known to the rounding of the others in the game.
            let sizes = values.iter().map(|value| &value[0]).chain(self.rewards.iter().flatten());
            let largest = sizes.map(|size| size.abs()).fold(0.0, f64::max);
            solution.is_tight |= !self.objective.may_stall()
                && solution.value.abs() <= gap(&solution)
                && gap(&solution) <= CANCELLATION * largest;
            let narrowing = best.as_ref().map_or(0.0, |(best, _)| gap(&solution) / gap(best));
            let is_done = solution.is_tight;
            last_gain = if narrowing < 0.999 { round } else { last_gain };
            if narrowing < 1.0 || is_done {
                best = Some((solution, play.moments.clone()));
            }
            if is_done || round >= last_gain + LEAST_SHARES.len() {
                break;
            }
        }
        let (mut solution, moments) = best.expect("the first round is the best so far");
        self.conclude(moments, &mut solution);
        Ok(solution)
    }

    fn first_strategies(&self) -> Strategies {
        let turns: Vec<_> = (0..self.decisions()).map(|decision| self.turn(decision)).collect();
        let moments: Vec<_> = (0..turns.len()).filter_map(|decision| Moment::at(self, decision, &turns)).collect();
        let mut deciders = vec![Decider::Side(0); self.graph.len()];
        self.decisions
            .iter()
            .zip(&turns)
            .for_each(|(&node, turn)| deciders[node as usize] = Decider::Side(turn.is_opposing.into()));
        (0..).zip(&moments).for_each(|(number, moment)| deciders[moment.root as usize] = Decider::Both(number));
        Strategies { deciders, node_actions: vec![0; self.graph.len()], moments }
    }

    /// Does some work while the root of each moment has the actions that [`Moment::node`] gives it.
    fn with_moments<T>(
        &mut self,
        play: &mut Strategies,
        work: impl FnOnce(&Mdp, &mut Strategies) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let nodes: Vec<_> = play.moments.iter().map(|moment| moment.node(self)).collect();
        let (known, reward) = (self.rewards.len(), |tallies: &[_]| self.objective.reward(&self.counted, tallies));
        let rewards: Vec<_> = nodes
            .iter()
            .map(|(_, pattern, _)| pattern.actions.iter().map(|it| reward(&it.tallies)).collect())
            .collect();
        self.rewards.extend(rewards);
        let replaced = self.graph.replace(nodes);
        let result = work(self, play);
        self.graph.restore(replaced);
        self.rewards.truncate(known);
        result
    }

    /// At each node, what the own side's strategy is sure to get, and the most that it can get against the other's.
    fn bounds(&self, play: &Strategies, control: &Control) -> Result<Vec<Interval>, Diagnostic> {
        let best_reply = |&side: &usize| {
            let allowed = |node: u32| match play.deciders[node as usize] {
                Decider::Both(moment) => play.moments[moment as usize].replies(side),
                Decider::Side(own) if usize::from(own) == side => 0..self.graph.node(node).0.actions.len() as u32,
                Decider::Side(_) => play.node_actions[node as usize]..play.node_actions[node as usize] + 1,
            };
            let sign = if side == 0 { 1.0 } else { -1.0 };
            self.optimise(Restriction { allowed: Some(&allowed), sign, ..self.unrestricted() }, control)
                .map(|it| it.values)
        };
        let replies = control.threads().try_map(&[0, 1], best_reply)?;
        Ok(replies[0].iter().zip(&replies[1]).map(|(own, other)| [-other[1], own[1]]).collect())
    }

    /// Makes the solution speak of the graph as it was explored. There a pick is worth what it gets against the mix.
    fn conclude(&self, moments: Vec<Moment>, solution: &mut Solution) {
        let (known, mut worths) = (&solution.best.values, Vec::new());
        for moment in &moments {
            let ((root, firsts), (_, pattern, targets)) = (self.graph.node(moment.root), moment.node(self));
            for (row, opening) in moment.replies(0).zip(moment.openings()) {
                let action = &pattern.actions[row as usize];
                let onward: f64 =
                    action.edges.clone().map(|edge| pattern.weights[edge] * known[targets[edge] as usize]).sum();
                let [reward, before] =
                    [action, &root.actions[0]].map(|it| self.objective.reward(&self.counted, &it.tallies));
                worths.extend(
                    firsts[root.actions[opening].edges.clone()].iter().map(|&node| (node, onward + reward - before)),
                );
            }
        }
        // Where several rows begin with one pick, the best of them is written last.
        worths.sort_by(|a, b| a.1.total_cmp(&b.1));
        worths.into_iter().for_each(|(node, worth)| Arc::make_mut(&mut solution.best.values)[node as usize] = worth);
        solution.mixtures = moments.into_iter().map(Moment::into_mixture).collect();
        for mixture in &solution.mixtures {
            let likeliest = mixture.sides[0].iter().min_by(|a, b| b.1.total_cmp(&a.1));
            solution.best.policy.0[mixture.decision] = likeliest.map_or(0, |(picks, _)| picks[0].1 as u32);
        }
    }
}
