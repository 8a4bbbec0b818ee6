//! Chooses the counter along which states are gathered into tiles, from the part of a graph that has been explored.

use crate::chain::Graph;
use crate::code::{OFFERS, Pc, Plan, Reg};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

const SAMPLED_NODES: usize = 1_000;
const LEAST_VALUES: usize = 12;

#[derive(Default)]
struct Counter {
    values: FxHashSet<i64>,
    rises: bool,
    falls: bool,
}

/// Returns the register of a counter with many values, if there is one.
///
/// A counter that moves one way only splits the states into small components. Tiles along it would join those up, so
/// one that moves both ways comes first.
pub fn choose_axis<W>(plan: &Plan, graph: &Graph<W>) -> Option<Reg> {
    let words = |node: u32| {
        let site = plan.site(graph.states.location(node).site);
        site.live.iter().copied().zip(graph.states.state(node)).take(site.ints).filter(|(reg, _)| *reg != OFFERS)
    };
    let mut counters: BTreeMap<Reg, Counter> = BTreeMap::new();
    for node in (0..graph.explored() as u32).step_by(graph.explored() / SAMPLED_NODES + 1) {
        let (before, targets) = (words(node).collect::<Vec<_>>(), graph.node(node).1);
        for (reg, value) in targets.iter().step_by(targets.len() / 32 + 1).flat_map(|&target| words(target)) {
            if let Some(&(_, old)) = before.iter().find(|(own, _)| *own == reg) {
                let counter = counters.entry(reg).or_default();
                counter.values.insert(value);
                (counter.rises, counter.falls) = (counter.rises || value > old, counter.falls || value < old);
            }
        }
    }
    let wide = counters.into_iter().filter(|(_, counter)| counter.values.len() >= LEAST_VALUES);
    wide.max_by_key(|(_, counter)| (counter.rises && counter.falls, counter.values.len())).map(|(reg, _)| reg)
}

/// Returns the word that holds the axis in the states of a site.
pub fn axis_word(plan: &Plan, site: Pc, axis: Reg) -> Option<usize> {
    plan.site(site).live[..plan.site(site).ints].iter().position(|&reg| reg == axis)
}
