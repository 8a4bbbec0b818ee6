//! Leaves only some of an MDP's actions open, which evaluates a policy or finds the best reply to one.

use super::model::Mdp;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Restriction<'a> {
    /// Gives the actions that a node may take. Without it, each may take all.
    pub allowed: Option<&'a (dyn Fn(u32) -> Range<u32> + Sync)>,
    /// It is -1 where the choices are the opponent's, so that more is still better for whoever chooses.
    pub sign: f64,
}

impl Restriction<'_> {
    pub const NONE: Restriction<'static> = Restriction { allowed: None, sign: 1.0 };

    #[inline]
    pub fn actions(&self, mdp: &Mdp, node: u32) -> Range<u32> {
        let count = mdp.graph.node(node).0.actions.len() as u32;
        self.allowed.filter(|_| count > 1).map_or(0..count, |allowed| allowed(node))
    }

    #[inline]
    pub fn successors<'m>(&self, mdp: &'m Mdp, node: u32) -> &'m [u32] {
        let (pattern, targets) = mdp.graph.node(node);
        if self.allowed.is_none() || pattern.actions.is_empty() {
            return targets;
        }
        let Range { start, end } = self.actions(mdp, node);
        &targets[pattern.actions[start as usize].edges.start..pattern.actions[end as usize - 1].edges.end]
    }
}
