//! Estimates a stochastic game's values by Shapley's value iteration (1953), and reads both sides' strategies off them.
//!
//! A probability is iterated from below, since an endless run counts as false. The side that wants `true` could tie with
//! a move that gets nowhere, so it changes its play only where that raises the value (Chatterjee, de Alfaro and
//! Henzinger, 2013). For any other side, a play that is greedy for the true values is optimal.

use super::end_components::ActionSet;
use super::gather::gather;
use super::matrix::Matrix;
use super::model::Mdp;
use super::moment::Moment;
use super::restriction::Restriction;
use super::scc::{Interval, Scc, span};
use crate::budget::Budget;
use crate::components::Components;
use crate::fault::Fault;
use std::ops::Range;
use theorycraft_ir::{Diagnostic, Severity};

/// A change in a value that is smaller than this share of it may be rounding.
const ROUNDING: f64 = 4e-15;
/// A component is left once no sweep changes a value by this share.
const CONVERGED: f64 = 1e-12;
const MOST_SWEEPS: usize = 1_000;
const WORK_OF_A_CELL: u64 = 1_000;

/// Who decides at a node. Side 0 owns the goal, and side 1 stands for all the others.
#[derive(Clone, Copy, PartialEq)]
pub enum Decider {
    Side(u8),
    /// It is the root of the moment with this number.
    Both(u32),
}

/// Both sides' play.
pub struct Strategies {
    pub deciders: Vec<Decider>,
    pub node_actions: Vec<u32>,
    pub moments: Vec<Moment>,
}

impl Strategies {
    /// Improves the play, starting from `values`, which the side that wants a `Bool` to be true must be sure of.
    pub fn improve(&mut self, mdp: &Mdp, values: &mut [Interval], budget: &mut Budget) -> Result<(), Fault> {
        let (deciders, cells): (_, Vec<_>) =
            (self.deciders.clone(), self.moments.iter().map(Moment::cell_actions).collect());
        let allowed = |node: u32| match deciders[node as usize] {
            Decider::Both(moment) => cells[moment as usize].clone(),
            Decider::Side(_) => 0..mdp.graph.node(node).0.actions.len() as u32,
        };
        let restriction = Restriction { allowed: (!cells.is_empty()).then_some(&allowed), ..mdp.unrestricted() };
        let (threads, mut scc, mut own) = (budget.control.threads().clone(), Scc::default(), Vec::new());
        Components::visit(
            values.len(),
            &threads,
            |node| restriction.successors(node),
            |members| {
                if mdp.graph.node(members[0]).0.actions.is_empty() {
                    values[members[0] as usize] = [mdp.terminal_value(members[0]); 2];
                    return Ok(());
                }
                own.clear();
                own.extend(members.iter().map(|&node| values[node as usize][0]));
                budget.check_room(0, restriction.edges.solving_bytes(members.len()))?;
                gather(&restriction, &threads, values, members, &mut scc);
                self.improve_component(mdp, (&scc, members), &mut own, budget)?;
                members.iter().zip(&own).for_each(|(&node, &value)| values[node as usize] = [value; 2]);
                Ok(())
            },
        )
    }

    fn improve_component(
        &mut self,
        mdp: &Mdp,
        component: (&Scc, &[u32]),
        values: &mut [f64],
        budget: &mut Budget,
    ) -> Result<(), Fault> {
        let (scc, members) = component;
        if scc.targets.is_empty() {
            return self.sweep(component, values, None, [true; 2], budget).map(drop);
        }
        let seeker = mdp.objective.may_stall().then_some(usize::from(!mdp.objective.maximise));
        let mut lasting =
            || ActionSet::new(scc, scc.infos.iter().map(|info| !info.may_exit).collect()).keep_end_components(budget);
        if seeker.is_none() && !lasting()?.is_empty() {
            let error =
                Diagnostic::new(Severity::Error, "this game can be stalled for ever, so a number has no value in it");
            return Err(error
                .hint("limit the rounds, or ask for a `Bool`, which counts an endless game as false")
                .into());
        }
        budget.states += members.len() as u64;
        for _ in 0..MOST_SWEEPS {
            if self.sweep(component, values, seeker, [0, 1].map(|side| Some(side) == seeker), budget)? {
                break;
            }
        }
        self.sweep(component, values, seeker, [0, 1].map(|side| Some(side) != seeker), budget).map(drop)
    }

    /// Makes one Bellman backup at each state, and lets the sides that are `updated` change their play. A value moves
    /// only the way that the `seeker` wants. Says whether the values have converged.
    fn sweep(
        &mut self,
        (scc, members): (&Scc, &[u32]),
        values: &mut [f64],
        seeker: Option<usize>,
        updated: [bool; 2],
        budget: &mut Budget,
    ) -> Result<bool, Fault> {
        budget.spend(30 + scc.sweep_work())?;
        let (mut worths, mut has_converged) = (Vec::new(), true);
        let sign_of = |side: usize| if side == 0 { 1.0 } else { -1.0 };
        for (state, (&node, actions)) in members.iter().zip(&scc.states).enumerate() {
            let (old, worth) = (values[state], |action: usize| worth_of(scc, action, values));
            let is_gain = |new: f64| seeker.is_none_or(|side| sign_of(side) * (new - old) > ROUNDING * old.abs());
            let changes = |side: usize, new: f64| updated[side] && (seeker != Some(side) || is_gain(new));
            let new = match self.deciders[node as usize] {
                Decider::Side(side) => {
                    let (action, new) = best_of(span(actions), sign_of(side.into()), worth);
                    if changes(side.into(), new) {
                        self.node_actions[node as usize] = action;
                    }
                    new
                }
                Decider::Both(moment) => {
                    budget.spend(WORK_OF_A_CELL * actions.len() as u64)?;
                    worths.clear();
                    worths.extend(span(actions).map(worth));
                    let (mixes, lead) = (&mut self.moments[moment as usize].mixes, seeker.unwrap_or(0));
                    let matrix = Matrix { payoffs: &worths, columns: mixes[1].len() };
                    let mix = matrix.optimal_mix(lead);
                    let new = sign_of(lead) * matrix.guarantee(lead, &mix);
                    if changes(lead, new) {
                        mixes[lead] = mix;
                    }
                    if updated[1 - lead] {
                        mixes[1 - lead] = matrix.optimal_mix(1 - lead);
                    }
                    new
                }
            };
            // The seeker's play must keep up with the values, so they rest while only the other side's changes.
            if is_gain(new) && seeker.is_none_or(|side| updated[side]) {
                has_converged &= (new - old).abs() <= CONVERGED * new.abs();
                values[state] = new;
            }
        }
        Ok(has_converged)
    }
}

#[inline]
fn worth_of(scc: &Scc, action: usize, values: &[f64]) -> f64 {
    let action = &scc.actions[action];
    scc.edges(action)
        .fold(action.constant[0].midpoint(action.constant[1]), |sum, (target, chance)| sum + chance * values[target])
}

/// The first action with the best worth, counted from the start of the range, and that worth.
#[inline]
fn best_of(actions: Range<usize>, sign: f64, worth: impl Fn(usize) -> f64) -> (u32, f64) {
    let better = |best: (u32, f64), next: (u32, f64)| if sign * next.1 > sign * best.1 { next } else { best };
    (0..).zip(actions.map(worth)).reduce(better).unwrap_or_default()
}
