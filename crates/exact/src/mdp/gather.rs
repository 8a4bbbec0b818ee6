//! Turns a strongly connected component of an MDP into an [`Scc`], from the values of the states beyond it.
//!
//! Those states must have been solved. The result is the same for any number of threads.

use super::restriction::Restriction;
use super::scc::{ActionInfo, Interval, NO_PROPER_POLICY, Scc, rounding};
use std::hint::black_box;
use theorycraft_ir::Threads;

/// Fewer members do not pay for starting a thread.
const MEMBERS_FOR_A_THREAD: usize = 2048;

/// Fills `scc` with the actions of `members` that the restriction allows.
/// Leaves out the actions that may lead to a state with no proper policy, and says whether there were none.
pub fn gather(
    restriction: &Restriction<'_>,
    threads: &Threads,
    values: &mut [Interval],
    members: &[u32],
    scc: &mut Scc,
) -> bool {
    // A member is marked in its value, which spares each edge a second wait for memory.
    (0u32..).zip(members).for_each(|(number, &node)| values[node as usize] = [f64::NAN, number.into()]);
    let helpers = threads.spare().min((members.len() / MEMBERS_FOR_A_THREAD).saturating_sub(1));
    let gatherer = Gatherer { restriction, threads, values };
    let is_whole = if helpers == 0 {
        gatherer.gather_some(members, 0, scc)
    } else {
        gatherer.gather_shared(members, helpers, scc)
    };
    members.iter().for_each(|&node| values[node as usize] = NO_PROPER_POLICY);
    is_whole
}

struct Gatherer<'a> {
    restriction: &'a Restriction<'a>,
    threads: &'a Threads,
    values: &'a [Interval],
}

impl Gatherer<'_> {
    fn gather_shared(&self, members: &[u32], helpers: usize, scc: &mut Scc) -> bool {
        let size = members.len().div_ceil(helpers + 1);
        let (mut others, mut are_whole) = (vec![Scc::default(); helpers], vec![true; helpers + 1]);
        let outputs = [&mut *scc].into_iter().chain(&mut others).zip(&mut are_whole);
        self.threads.for_each(
            helpers + 1,
            members.chunks(size).enumerate().zip(outputs),
            |((index, some), (scc, is_whole))| {
                *is_whole = self.gather_some(some, (index * size) as u32, scc);
            },
        );
        others.into_iter().for_each(|other| scc.append(other));
        !are_whole.contains(&false)
    }

    /// `first` is the number of the first of these among the members.
    fn gather_some(&self, members: &[u32], first: u32, scc: &mut Scc) -> bool {
        const BATCH: usize = 32;
        scc.clear();
        let mut is_whole = true;
        for batch in members.chunks(BATCH) {
            self.prefetch(batch);
            for &node in batch {
                let (state, node_actions) = (first + scc.states.len() as u32, self.restriction.actions(node));
                node_actions.for_each(|mdp_action| is_whole &= self.gather_action(node, state, mdp_action, scc));
                scc.end_state();
            }
        }
        is_whole
    }

    /// Reads what these nodes will need, with no test on what is read, so that the waits for memory overlap.
    fn prefetch(&self, nodes: &[u32]) {
        let targets = || nodes.iter().map(|&node| self.restriction.edges.node(node).1);
        black_box(
            targets().fold(0, |read, targets| read ^ targets.first().unwrap_or(&0) ^ targets.last().unwrap_or(&0)),
        );
        black_box(targets().flatten().fold(0, |read, &target| read ^ self.values[target as usize][0].to_bits()));
    }

    #[inline]
    fn gather_action(&self, node: u32, state: u32, mdp_action: u32, scc: &mut Scc) -> bool {
        let (pattern, targets) = self.restriction.edges.node(node);
        let edges = pattern.actions[mdp_action as usize].edges.clone();
        let rewards = &self.restriction.rewards[self.restriction.edges.pattern_number(node)];
        let reward = self.restriction.sign * rewards[mdp_action as usize];
        let (first, share) = (scc.targets.len(), pattern.total.recip());
        let (mut sum, mut size, mut exit_probability, mut exits) = ([reward; 2], reward.abs(), 0.0, 0);
        for (&target, weight) in targets[edges.clone()].iter().zip(&pattern.weights[edges]) {
            let (value, chance) = (self.values[target as usize], weight * share);
            if !value[0].is_nan() {
                let terms = value.map(|bound| chance * bound);
                sum = [sum[0] + terms[0], sum[1] + terms[1]];
                (size, exit_probability, exits) = (size + terms[0].abs(), exit_probability + chance, exits + 1);
            } else {
                scc.targets.push(value[1] as u32);
                scc.chances.push(chance);
            }
        }
        if size.is_finite() {
            let error = rounding(exits) * size;
            scc.end_action(
                [sum[0] - error, sum[1] + error],
                exit_probability,
                ActionInfo { state, mdp_action: Some(mdp_action), reward, may_exit: exits > 0 },
            );
        } else {
            scc.targets.truncate(first);
            scc.chances.truncate(first);
        }
        size.is_finite()
    }
}
