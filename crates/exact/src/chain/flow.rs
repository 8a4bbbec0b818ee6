//! Computes a Markov chain's expected visits, absorption probabilities and mean tallies.
//!
//! It takes the strongly connected components in topological order, so all that flows into one is known when it is
//! solved. A bottom component that is not a leaf keeps its probability for ever, and those runs never end.

use super::eliminate::Equations;
use super::graph::{Edges, Graph, Pattern};
use super::visits;
use crate::budget::Budget;
use crate::components::Components;
use crate::fault::Fault;
use crate::numbers::{Channel, Mass, Scale, Tallies, Weight};

const ELSEWHERE: u32 = u32::MAX;

#[derive(Debug)]
pub struct Flow<W> {
    /// A leaf holds the probability that ends there. Each other node that is not trapped has its visits, but in
    /// fractions only if it tallies.
    pub masses: Vec<Mass<W>>,
    pub scale: Scale<W>,
    pub tallies: Tallies<W>,
    /// This probability stays in a loop for ever. It is `None` if no run can.
    pub endless: Option<Mass<W>>,
    /// These tally channels grow without end in such a loop.
    pub diverging: Vec<Channel>,
    /// These leaves can be reached.
    pub leaves: Vec<u32>,
    /// These nodes lie in bottom components, and are visited for ever.
    pub trapped: Vec<u32>,
}

/// Borrows the edges of the action that a node takes.
struct Transitions<'a, W> {
    total: &'a W,
    targets: &'a [u32],
    weights: &'a [W],
    tallies: &'a [(Channel, W)],
}

impl<W: Weight> Flow<W> {
    /// `masses` enter at the first nodes, and `pick` gives the action that each node takes.
    pub fn new(
        graph: &Graph<W>,
        pick: &dyn Fn(u32) -> usize,
        masses: Vec<Mass<W>>,
        scale: Scale<W>,
        budget: &mut Budget,
    ) -> Result<Flow<W>, Fault> {
        Flow::from_roots(&graph.edges(), pick, (0..masses.len() as u32).collect(), masses, scale, budget)
    }

    /// Follows only what `roots` lead to. No other node has any mass.
    pub fn from_roots(
        graph: &Edges<'_, W>,
        pick: &dyn Fn(u32) -> usize,
        roots: Vec<u32>,
        mut masses: Vec<Mass<W>>,
        scale: Scale<W>,
        budget: &mut Budget,
    ) -> Result<Flow<W>, Fault> {
        let transitions = |node: u32| -> Option<Transitions<W>> {
            let (Pattern { total, weights, actions, .. }, targets) = graph.node(node);
            let action = actions.get(if actions.len() > 1 { pick(node) } else { 0 })?;
            Some(Transitions {
                total,
                targets: &targets[action.edges.clone()],
                weights: &weights[action.edges.clone()],
                tallies: &action.tallies,
            })
        };
        let components = Components::new(graph.nodes, roots, |node| {
            transitions(node).map_or(&[], |transitions| transitions.targets)
        });
        masses.resize_with(graph.nodes, Mass::default);
        let (leaves, trapped) = (Vec::new(), Vec::new());
        let mut flow =
            Flow { masses, scale, tallies: Tallies::default(), endless: None, diverging: Vec::new(), leaves, trapped };
        let mut numbers = vec![ELSEWHERE; graph.nodes];
        for members in components.iter().rev() {
            let Some(first) = transitions(members[0]) else {
                flow.leaves.push(members[0]);
                continue;
            };
            if members.len() == 1 && !first.targets.contains(&members[0]) {
                flow.propagate(members[0], &first, &numbers, budget)?;
                continue;
            }
            budget.check_room(0, graph.solving_bytes(members.len()))?;
            let all_transitions: Vec<Transitions<W>> = members.iter().filter_map(|&node| transitions(node)).collect();
            (0..).zip(members).for_each(|(number, &node)| numbers[node as usize] = number);
            flow.solve_scc(members, &all_transitions, &numbers, budget)?;
            members.iter().for_each(|&node| numbers[node as usize] = ELSEWHERE);
        }
        Ok(flow)
    }

    /// Sends a node's visits along the edges that leave its component.
    fn propagate(
        &mut self,
        node: u32,
        transitions: &Transitions<W>,
        numbers: &[u32],
        budget: &mut Budget,
    ) -> Result<(), Fault> {
        let visits = &mut self.masses[node as usize];
        let visits = if W::EXACT && transitions.tallies.is_empty() { std::mem::take(visits) } else { visits.clone() };
        let mut share = self.scale.divide(visits, transitions.total);
        self.tallies.gain(&mut self.scale, &mut share, transitions.tallies);
        for (&target, weight) in transitions.targets.iter().zip(transitions.weights) {
            if numbers[target as usize] == ELSEWHERE {
                let mass = self.scale.times(&mut share, weight);
                self.scale.add(&mut self.masses[target as usize], mass);
            }
        }
        budget.check_room(0, self.masses.len() as u64 * self.scale.total.words() + self.scale.bytes())?;
        budget
            .spend((transitions.targets.len() + 2) as u64 * (4 + self.scale.work()) + self.scale.take_uncharged_work())
    }

    fn solve_scc(
        &mut self,
        members: &[u32],
        all_transitions: &[Transitions<W>],
        numbers: &[u32],
        budget: &mut Budget,
    ) -> Result<(), Fault> {
        let number = |target: u32| Some(numbers[target as usize]).filter(|&number| number != ELSEWHERE);
        let mut masses: Vec<Mass<W>> =
            members.iter().map(|&node| std::mem::take(&mut self.masses[node as usize])).collect();
        if all_transitions.iter().all(|transitions| transitions.targets.iter().all(|&target| number(target).is_some()))
        {
            masses.into_iter().for_each(|mass| self.scale.add(self.endless.get_or_insert_default(), mass));
            self.trapped.extend(members);
            return self.diverge(all_transitions, &|target| number(target).filter(|&number| number != 0), budget);
        }
        visits::solve(equations(all_transitions, &number), &mut masses, &mut self.scale, budget)?;
        for ((&node, transitions), visits) in members.iter().zip(all_transitions).zip(masses) {
            self.masses[node as usize] = visits;
            self.propagate(node, transitions, numbers, budget)?;
        }
        Ok(())
    }

    /// Where a cell both gains and loses in an endless loop, one round trip from its first state tells which prevails.
    fn diverge(
        &mut self,
        all_transitions: &[Transitions<W>],
        number: &dyn Fn(u32) -> Option<u32>,
        budget: &mut Budget,
    ) -> Result<(), Fault> {
        const CLEARLY_MORE: f64 = 1.0 + 1e-12;
        let mut channels: Vec<_> =
            all_transitions.iter().flat_map(|transitions| transitions.tallies).map(|(channel, _)| *channel).collect();
        channels.sort_unstable();
        channels.dedup();
        if channels.windows(2).any(|pair| pair[0].opposite() == pair[1]) {
            let mut scale: Scale<W> = Scale::default();
            let mut visits = vec![Mass::default(); all_transitions.len()];
            visits[0] = scale.certain();
            visits::solve(equations(all_transitions, number), &mut visits, &mut scale, budget)?;
            let mut gained: Vec<f64> = vec![0.0; Channel::count(channels[channels.len() - 1].cell() + 1)];
            for (transitions, visits) in all_transitions.iter().zip(&mut visits) {
                let visits = scale.chance([visits]);
                transitions
                    .tallies
                    .iter()
                    .for_each(|(channel, amount)| gained[channel.index()] += visits * amount.over(transitions.total));
            }
            channels.retain(|&channel| gained[channel.index()] * CLEARLY_MORE >= gained[channel.opposite().index()]);
        }
        channels.retain(|channel| !self.diverging.contains(channel));
        self.diverging.extend(channels);
        Ok(())
    }
}

fn equations<W: Weight>(
    all_transitions: &[Transitions<W>],
    number: &dyn Fn(u32) -> Option<u32>,
) -> Equations<W::Ratio> {
    let mut equations = Equations::default();
    for transitions in all_transitions {
        let (mut row, mut exit_probability) = (Vec::new(), W::default());
        for (&target, weight) in transitions.targets.iter().zip(transitions.weights) {
            match number(target) {
                Some(number) => row.push((number, weight.ratio(transitions.total))),
                None => exit_probability.add(weight),
            }
        }
        equations.rows.push(row);
        equations.exit_probabilities.push(exit_probability.ratio(transitions.total));
    }
    equations
}
