//! Computes the optimal values of an MDP one strongly connected component at a time, in reverse topological order.
//!
//! This is the scheme of topological value iteration (Dai and Goldsmith, 2007). A component without a cycle takes one
//! Bellman backup. Any other has its end components collapsed first, so that its Bellman equations have just one
//! solution. Every value is kept as a lower and an upper bound.

use super::end_components::ActionSet;
use super::gather::gather;
use super::policy_iteration;
use super::restriction::Restriction;
use super::scc::{ActionInfo, Interval, Scc, SccSolution};
use super::value_iteration::OptimisticValueIteration;
use crate::budget::Budget;
use crate::components::Components;
use crate::fault::Fault;

/// Iterating may put a value's bounds this far apart, relative to it. The components share the margin by their sizes.
const MARGIN: f64 = 2e-10;

/// Holds bounds on each node's value, with the sign that makes more better.
pub struct TopologicalSolver {
    pub values: Vec<Interval>,
    /// Holds the index of each explored node's best action.
    pub node_actions: Vec<u32>,
    /// Some end component costs nothing to stay in.
    pub can_stall: bool,
    may_stall: bool,
    states: u64,
}

impl TopologicalSolver {
    /// `values` has those of the leaves, and `scc` is scratch space.
    pub fn new(
        restriction: &Restriction<'_>,
        values: Vec<Interval>,
        scc: &mut Scc,
        budget: &mut Budget,
    ) -> Result<Self, Fault> {
        let Restriction { edges, may_stall, states, .. } = restriction;
        let (count, threads) = (edges.explored.len(), budget.control.threads().clone());
        let node_actions = vec![0; count];
        let mut solver =
            TopologicalSolver { values, node_actions, can_stall: false, may_stall: *may_stall, states: *states };
        let successors = |node: u32| restriction.successors(node);
        Components::visit(count, &threads, successors, |members| {
            if edges.pattern_number(members[0]) == 0 {
                return Ok(());
            }
            budget.check_room(0, edges.solving_bytes(members.len()))?;
            let is_whole = gather(restriction, &threads, &mut solver.values, members, scc);
            budget.states += members.len() as u64;
            budget.spend(30 + 4 * scc.sweep_work())?;
            if scc.targets.is_empty() {
                solver.pick_best(members, scc);
                return Ok(());
            }
            solver.solve_cyclic(members, scc, is_whole, budget)
        })?;
        Ok(solver)
    }

    /// Makes one Bellman backup, which solves states that do not lead to each other.
    fn pick_best(&mut self, members: &[u32], scc: &Scc) {
        for (action, info) in scc.actions.iter().zip(&scc.infos) {
            let node = members[info.state as usize] as usize;
            let [lower, upper] = self.values[node];
            if action.constant[0] > lower {
                self.node_actions[node] = info.mdp_action.unwrap_or(0);
            }
            self.values[node] = [lower.max(action.constant[0]), upper.max(action.constant[1])];
        }
    }

    /// Collapses each end component without rewards into one state, and solves the quotient.
    fn solve_cyclic(&mut self, members: &[u32], scc: &Scc, is_whole: bool, budget: &mut Budget) -> Result<(), Fault> {
        let may_stall = self.may_stall;
        let mut usable = vec![true; scc.actions.len()];
        let can_exit = is_whole && scc.infos.iter().any(|info| info.may_exit);
        if !may_stall && !can_exit {
            let mut actions = ActionSet::new(scc, usable);
            actions.keep_almost_surely_exiting(budget)?;
            usable = actions.allowed;
        }
        let is_free = |(info, usable): (&ActionInfo, &bool)| *usable && !info.may_exit && info.reward >= 0.0;
        let mut free = ActionSet::new(scc, scc.infos.iter().zip(&usable).map(is_free).collect());
        let mut classes = free.keep_end_components(budget)?;
        self.can_stall |= !classes.is_empty();
        if scc.infos.iter().zip(&free.allowed).any(|(info, &lasts)| lasts && info.reward > 0.0) {
            return Err(policy_iteration::endless_gain().into());
        }
        let loops = |(action, info): (usize, &ActionInfo)| scc.targets_of(action).contains(&info.state);
        if can_exit && classes.is_empty() && !scc.infos.iter().enumerate().any(loops) {
            let SccSolution { values, actions } = self.solve(scc, budget)?;
            for ((&node, value), action) in members.iter().zip(values).zip(actions) {
                (self.values[node as usize], self.node_actions[node as usize]) =
                    (value, scc.infos[action as usize].mdp_action.unwrap_or(0));
            }
            return Ok(());
        }
        let stalls = |state: u32| free.of(state).next().is_some();
        let acts = |state: u32| scc.states[state as usize].clone().any(|action| usable[action as usize]);
        classes
            .extend((0..members.len() as u32).filter(|&state| !stalls(state) && acts(state)).map(|state| vec![state]));
        classes.sort_by_key(|class| class[0]);
        let quotient = scc.quotient(&classes, &usable, |class| may_stall && stalls(class[0]));
        let solved = self.solve(&quotient, budget)?;
        self.lift_solution(members, &classes, &free, scc, &quotient, solved);
        Ok(())
    }

    /// Within a class, every state heads for the one that takes the class's action.
    fn lift_solution(
        &mut self,
        members: &[u32],
        classes: &[Vec<u32>],
        free: &ActionSet,
        scc: &Scc,
        quotient: &Scc,
        solved: SccSolution,
    ) {
        let mut choices: Vec<Option<u32>> = vec![None; members.len()];
        for ((class, value), action) in classes.iter().zip(solved.values).zip(solved.actions) {
            class.iter().for_each(|&state| self.values[members[state as usize] as usize] = value);
            let ActionInfo { state, mdp_action, .. } = quotient.infos[action as usize];
            let same =
                scc.states[state as usize].clone().find(|&action| scc.infos[action as usize].mdp_action == mdp_action);
            choices[state as usize] = same.or_else(|| free.of(state).next().map(|action| action as u32));
        }
        free.attract(&mut choices);
        for (&node, choice) in members.iter().zip(choices) {
            self.node_actions[node as usize] =
                choice.and_then(|action| scc.infos[action as usize].mdp_action).unwrap_or(0);
        }
    }

    /// Value iteration and policy iteration take ever longer turns, until one of them ends.
    fn solve(&self, scc: &Scc, budget: &mut Budget) -> Result<SccSolution, Fault> {
        const FIRST_SWEEPS: u64 = 256;
        let mut iteration = OptimisticValueIteration::new(scc, MARGIN * scc.states.len() as f64 / self.states as f64);
        let mut turn = FIRST_SWEEPS * scc.sweep_work().max(1);
        while !scc.states.is_empty() && !iteration.advance(turn, budget)? {
            turn = turn.saturating_mul(4);
            if let Some(solved) = policy_iteration::solve(scc, &iteration.solved.actions, turn, budget)? {
                return Ok(solved);
            }
        }
        Ok(iteration.solved)
    }
}
