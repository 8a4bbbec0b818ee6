//! What the solver reads of an MDP, or of a part of one.
//!
//! Leaving only some of the actions open evaluates a policy, or finds the best reply to one.

use crate::chain::Edges;
use std::ops::Range;

pub type Allowed<'a> = &'a (dyn Fn(u32) -> Range<u32> + Sync);

pub struct Restriction<'a> {
    pub edges: Edges<'a, f64>,
    /// Holds the reward of each action of each pattern.
    pub rewards: &'a [Vec<f64>],
    /// A run that never ends counts as 0. Otherwise it is not allowed.
    pub may_stall: bool,
    /// Counts the states of the whole MDP.
    pub states: u64,
    /// Gives the actions that a node may take. Without it, each may take all.
    pub allowed: Option<Allowed<'a>>,
    /// It is -1 where the choices are the opponent's, so that more is still better for whoever chooses.
    pub sign: f64,
}

impl<'a> Restriction<'a> {
    #[inline]
    pub fn actions(&self, node: u32) -> Range<u32> {
        let count = self.edges.node(node).0.actions.len() as u32;
        self.allowed.filter(|_| count > 1).map_or(0..count, |allowed| allowed(node))
    }

    #[inline]
    pub fn successors(&self, node: u32) -> &'a [u32] {
        let (pattern, targets) = self.edges.node(node);
        if self.allowed.is_none() || pattern.actions.is_empty() {
            return targets;
        }
        let Range { start, end } = self.actions(node);
        &targets[pattern.actions[start as usize].edges.start..pattern.actions[end as usize - 1].edges.end]
    }
}
