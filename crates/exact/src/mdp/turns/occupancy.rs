//! Follows the best play forward through turns, and records what it does.

use super::transitions::{Position, channels};
use super::turn::{Edge, Kind, Onward, Turn, number_in};
use crate::code::Op;
use crate::mdp::summary::note_visits;
use crate::mdp::totals::Totals;
use crate::mdp::{Decision, VisitedDecision};
use crate::step::Rows;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use theorycraft_ir::Offer;

/// Holds sums over the turns that one worker has followed, each weighted by its probability.
#[derive(Default)]
pub struct Occupancy {
    pub commonest: Vec<(f64, VisitedDecision)>,
    /// Some decisions from every stage, which show what varies.
    pub sample: Vec<Decision>,
    /// The probability that goes to each state of the next stage.
    pub onward: Vec<(usize, f64)>,
    totals: Totals,
    payments: Vec<f64>,
    /// Counts each index of an offer in each list at each site.
    taken: IndexMap<(u32, u32, u32), f64, FxBuildHasher>,
    masses: Vec<f64>,
}

impl Occupancy {
    /// Takes a turn that has been evaluated, and the probability of its start.
    pub fn follow(&mut self, turn: &mut Turn, inputs: &[i64], mass: f64, next: &Rows) {
        let mut masses = std::mem::take(&mut self.masses);
        masses.clear();
        masses.resize(turn.nodes.len(), 0.0);
        masses[turn.root()] = mass;
        self.payments.resize(turn.transitions.payments.len(), 0.0);
        for node in turn.order().into_iter().flatten().rev() {
            let mass = masses[node];
            if mass == 0.0 {
                continue;
            }
            let mut taken = 0..turn.edges_of(node).len();
            if turn.nodes[node].kind == Kind::Decision {
                let best = self.decide(turn, node, inputs, mass);
                taken = best..best + 1;
            }
            for edge in &turn.edges_of(node)[taken] {
                masses[edge.target as usize] += mass * edge.chance;
                self.payments[edge.payment as usize] += mass * edge.chance;
            }
        }
        turn.for_each_exit(inputs, |exit, onward| match (masses[exit], onward) {
            (0.0, _) => {}
            (mass, Onward::Turn(state)) => self.onward.push((number_in(next, state), mass)),
            (mass, Onward::End(value)) => self.totals.add_end(mass, value),
        });
        self.masses = masses;
    }

    /// Returns the index of the best option.
    fn decide(&mut self, turn: &mut Turn, node: usize, inputs: &[i64], visits: f64) -> usize {
        let (position, edges) = (turn.nodes[node].position, turn.edges_of(node));
        let worth = |edge: &Edge| turn.worth(edge, &turn.values);
        let better =
            |best: usize, index: usize| if worth(&edges[index])[0] > worth(&edges[best])[0] { index } else { best };
        let best = (1..edges.len()).fold(0, better);
        *self.taken.entry((turn.transitions.site(position), position.offers, best as u32)).or_default() += visits;
        if edges.len() > 1 {
            note_visits(&mut self.commonest, visits, || {
                let measured = |[lower, upper]: [f64; 2]| turn.transitions.objective.measured(lower.midpoint(upper));
                let q_values =
                    turn.edges_of(node).iter().map(|edge| measured(turn.worth(edge, &turn.values))).collect();
                VisitedDecision { decision: turn.transitions.decision(position, inputs), visits, q_values, best }
            });
        }
        best
    }

    /// Adds about `count` of a turn's decisions to the sample.
    pub fn take_sample(&mut self, turn: &mut Turn, inputs: &[i64], count: usize) {
        let decisions = turn.nodes.iter().filter(|node| node.kind == Kind::Decision);
        let positions: Vec<Position> = decisions.map(|node| node.position).collect();
        let some = positions.iter().rev().step_by((positions.len() / count) | 1);
        self.sample.extend(some.map(|&position| turn.transitions.decision(position, inputs)));
    }

    pub fn take_totals(&mut self, turn: &Turn) -> Totals {
        for (payment, mass) in turn.transitions.payments.iter().zip(&self.payments) {
            channels(payment).for_each(|(channel, amount)| self.totals.add_tally(channel, mass * amount));
        }
        std::mem::take(&mut self.totals)
    }

    /// Yields a site of the program, an offer there, and how often it is taken. An offer may come several times.
    pub fn usage(&self, turn: &Turn) -> impl Iterator<Item = (usize, Offer, f64)> {
        let engine = &turn.transitions.engine;
        self.taken.iter().map(|(&(pc, offers, index), &times)| {
            let Op::Choose { site, .. } = engine.context.plan.op(pc) else { unreachable!("a decision is a choice") };
            (*site as usize, engine.stepper.offers.nth(offers.into(), index as usize), times)
        })
    }
}
