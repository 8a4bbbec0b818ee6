//! Finds an MDP's optimal policy, and gives any policy's value, Q-values, occupancy and regrets.
//!
//! The optimal policy is evaluated a second time, by a forward flow through the Markov chain that it induces. The value
//! that is reported is that one, kept within the solver's bounds.

use super::model::{COACH_INSTEAD, Mdp};
use super::restriction::Restriction;
use super::scc::{Interval, NO_PROPER_POLICY, Scc};
use super::topological::TopologicalSolver;
use super::totals::Totals;
use super::types::{Decision, Evaluation, Loss, Occupancy, Optimum, Policy, Solution};
use crate::budget::Budget;
use crate::chain::Flow;
use crate::distribution::tally_means;
use crate::fault::Fault;
use crate::numbers::Scale;
use std::sync::Arc;
use theorycraft_ir::{Control, Diagnostic, Severity};

pub(super) fn budgeted<T>(
    control: &Control,
    work: impl FnOnce(&mut Budget) -> Result<T, Fault>,
) -> Result<T, Diagnostic> {
    let mut budget = Budget::for_solving(control);
    work(&mut budget).map_err(|fault| budget.explain(fault, COACH_INSTEAD))
}

/// The error for work that is done for one side alone.
pub fn needs_opponent() -> Diagnostic {
    Diagnostic::new(Severity::Error, "this needs the other side's play to be fixed")
        .hint("name a strategy, or `best`, with --opponent")
}

/// Takes the bounds on the first state's value.
pub(super) fn check_proper(bounds: Interval) -> Result<(), Diagnostic> {
    if bounds[0] == f64::NEG_INFINITY {
        return Err(Diagnostic::new(Severity::Error, "no way of playing is sure to end, so there is no best mean")
            .hint("`odds` tells how often a run never ends; a `Bool` result counts such a run as false"));
    }
    Ok(())
}

fn midpoints(values: &[[f64; 2]]) -> Arc<[f64]> {
    values.iter().map(|[lower, upper]| lower.midpoint(*upper)).collect()
}

impl Mdp {
    /// Returns the policy of the strategy in force.
    pub fn advised(&self) -> Policy {
        Policy(self.decisions.iter().map(|&node| self.graph.node(node).0.advised.unwrap_or(0)).collect())
    }

    /// `pick` gives the index of an offer.
    pub fn policy(&self, mut pick: impl FnMut(&Decision) -> usize) -> Policy {
        Policy((0..self.decisions()).map(|index| pick(&self.decision(index)) as u32).collect())
    }

    /// Returns the action that each node takes.
    fn node_actions(&self, policy: &Policy) -> Vec<u32> {
        let mut node_actions: Vec<u32> = vec![0; self.graph.len()];
        self.decisions.iter().zip(&policy.0).for_each(|(&node, &action)| node_actions[node as usize] = action);
        node_actions
    }

    pub(super) fn unrestricted(&self) -> Restriction<'_> {
        let (edges, may_stall) = (self.graph.edges(), self.objective.may_stall());
        Restriction { edges, rewards: &self.rewards, may_stall, states: self.states(), allowed: None, sign: 1.0 }
    }

    fn leaves(&self) -> impl Iterator<Item = u32> {
        (0..self.graph.len() as u32).filter(|&node| self.graph.edges().pattern_number(node) == 0)
    }

    pub(super) fn optimise(
        &self,
        restriction: Restriction<'_>,
        control: &Control,
    ) -> Result<TopologicalSolver, Diagnostic> {
        let mut values = vec![NO_PROPER_POLICY; self.graph.len()];
        self.leaves().for_each(|leaf| values[leaf as usize] = [restriction.sign * self.terminal_value(leaf); 2]);
        budgeted(control, |budget| TopologicalSolver::new(&restriction, values, &mut Scc::default(), budget))
    }

    /// Every choice must be the own side's. [`Mdp::solve_game`] takes any.
    pub fn solve(&self, control: &Control) -> Result<Solution, Diagnostic> {
        if self.plan.program.has_opponent() {
            return Err(needs_opponent());
        }
        let TopologicalSolver { values, node_actions, can_stall, .. } = self.optimise(self.unrestricted(), control)?;
        check_proper(values[0])?;
        Ok(Solution { can_stall, ..self.solution(&values, &node_actions, control)? })
    }

    /// `values` bound the optimum at each node.
    pub(super) fn solution(
        &self,
        values: &[Interval],
        node_actions: &[u32],
        control: &Control,
    ) -> Result<Solution, Diagnostic> {
        let (flow, mut totals) = (self.flow(node_actions, control)?, Totals::default());
        flow.leaves
            .iter()
            .for_each(|&leaf| totals.add_end(flow.masses[leaf as usize].weight, self.terminal_value(leaf)));
        totals.add_flow(&flow);
        let terminal_values = self.leaves().map(|leaf| self.terminal_value(leaf));
        let bounds = self.objective.within_evident_bounds(values[0], terminal_values, &self.rewards);
        let Optimum { value, lower, upper, is_tight, policy_value } =
            self.objective.optimum(bounds, &totals, &self.counted);
        let policy = Policy(self.decisions.iter().map(|&node| node_actions[node as usize]).collect());
        Ok(Solution {
            value,
            lower,
            upper,
            is_tight,
            best: Evaluation { policy, value: policy_value, values: midpoints(values) },
            occupancy: self.occupancy_of(flow),
            mixtures: Vec::new(),
            can_stall: true,
        })
    }

    pub fn evaluate(&self, policy: Policy, control: &Control) -> Result<Evaluation, Diagnostic> {
        let node_actions = self.node_actions(&policy);
        let only = |node: u32| node_actions[node as usize]..node_actions[node as usize] + 1;
        let values =
            midpoints(&self.optimise(Restriction { allowed: Some(&only), ..self.unrestricted() }, control)?.values);
        Ok(Evaluation { policy, value: self.objective.measured(values[0]), values })
    }

    /// Returns the Q-value of each offer: the measure's mean if it is taken and the evaluated policy is followed
    /// afterwards. A tally or a running total counts from this decision on. NaN stands for one of a run that may never
    /// end.
    pub fn q_values(&self, evaluation: &Evaluation, decision: usize) -> Vec<f64> {
        let before = if self.is_cumulative() { self.tallied_before(decision) } else { 0.0 };
        self.action_values(evaluation, decision).map(|value| self.objective.measured(value) - before).collect()
    }

    /// Returns the measure's mean over the whole run after each offer, for a program that starts with a choice.
    pub fn opening_q_values(&self, evaluation: &Evaluation) -> Option<Vec<f64>> {
        Some(
            self.action_values(evaluation, self.first_decision()?)
                .map(|value| self.objective.measured(value))
                .collect(),
        )
    }

    fn action_values(&self, evaluation: &Evaluation, decision: usize) -> impl Iterator<Item = f64> {
        let node = self.decisions[decision];
        let (pattern, targets) = self.graph.node(node);
        pattern.actions.iter().zip(&self.rewards[self.graph.edges().pattern_number(node)]).map(|(action, reward)| {
            let onward =
                action.edges.clone().map(|edge| pattern.weights[edge] * evaluation.values[targets[edge] as usize]);
            (reward + onward.sum::<f64>()).max(f64::NEG_INFINITY)
        })
    }

    fn flow(&self, node_actions: &[u32], control: &Control) -> Result<Flow<f64>, Diagnostic> {
        let scale = Scale::default();
        let pick = |node: u32| node_actions[node as usize] as usize;
        budgeted(control, |budget| Flow::new(&self.graph, &pick, vec![scale.certain()], scale, budget))
    }

    pub fn occupancy(&self, policy: &Policy, control: &Control) -> Result<Occupancy, Diagnostic> {
        self.flow(&self.node_actions(policy), control).map(|flow| self.occupancy_of(flow))
    }

    fn occupancy_of(&self, mut flow: Flow<f64>) -> Occupancy {
        flow.trapped.iter().for_each(|&node| flow.masses[node as usize].weight = f64::INFINITY);
        let channels = flow.tallies.settle(&mut flow.scale);
        Occupancy {
            visits: self.decisions.iter().map(|&node| flow.masses[node as usize].weight).collect(),
            tallies: tally_means(self.plan.program.tallies.len(), &channels, &1.0, &flow.diverging, |_| false),
            never_ends: flow.endless.map_or(0.0, |mass| mass.weight.min(1.0)),
        }
    }

    /// Returns the `most` decisions at which `policy` loses most (visits times regret), the worst first. Where it
    /// stalls for ever, the regret is all that the run could still have won.
    pub fn losses(
        &self,
        policy: &Policy,
        solution: &Solution,
        most: usize,
        control: &Control,
    ) -> Result<Vec<Loss>, Diagnostic> {
        const A_TIE: f64 = 1e-10;
        let loss = |(decision, visits): (usize, f64)| -> Option<Loss> {
            let (taken, best) = (policy.0[decision] as usize, solution.best.policy.0[decision] as usize);
            let values: Vec<f64> =
                (visits > 0.0 && taken != best).then(|| self.action_values(&solution.best, decision).collect())?;
            let stalled = if self.objective.may_stall() { 0.0 } else { f64::NEG_INFINITY };
            let regret = values[best] - if visits.is_finite() { values[taken] } else { stalled };
            (regret > A_TIE * values[best].abs()).then_some(Loss { decision, taken, best, visits, regret })
        };
        let mut losses: Vec<Loss> =
            self.occupancy(policy, control)?.visits.into_iter().enumerate().filter_map(loss).collect();
        losses.sort_by(|a, b| (b.visits * b.regret).total_cmp(&(a.visits * a.regret)));
        losses.truncate(most);
        Ok(losses)
    }
}
