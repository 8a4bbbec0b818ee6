//! Follows the best play forward through the parts, and records what it does.

use super::TileSolver;
use super::part::{Part, rank};
use crate::budget::Budget;
use crate::chain::Flow;
use crate::fault::Fault;
use crate::mdp::replay::{decision_at, run_to_choice, tallied};
use crate::mdp::scc::{Interval, Scc};
use crate::mdp::summary::{SAMPLED_DECISIONS, Summary, VisitedDecision, note_visits};
use crate::mdp::totals::Totals;
use crate::mdp::types::Decision;
use crate::numbers::Scale;
use crate::step::Engine;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use theorycraft_ir::set_bits;

/// Names a state by its tile and its lane.
type State = (u32, u32);

#[derive(Default)]
pub struct Occupancy {
    totals: Totals,
    /// Each template and action has one state that takes it, and the visits of all that do.
    taken: IndexMap<(u32, u32), (State, f64), FxBuildHasher>,
    commonest: Vec<(f64, State)>,
}

impl Occupancy {
    fn add(&mut self, more: Occupancy) {
        self.totals.add(more.totals);
        more.taken
            .into_iter()
            .for_each(|(key, (state, times))| self.taken.entry(key).or_insert((state, 0.0)).1 += times);
        more.commonest.into_iter().for_each(|(visits, state)| note_visits(&mut self.commonest, visits, || state));
    }
}

impl TileSolver<'_> {
    pub(super) fn follow(&self, budget: &mut Budget) -> Result<Occupancy, Fault> {
        // A part that no run has come to yet has an empty list.
        let mut arrivals: Vec<Vec<f64>> = vec![Vec::new(); self.values.len()];
        let (mut occupancy, mut onward) = (Occupancy::default(), vec![(vec![0], vec![1.0])]);
        for wave in self.schedule.waves.iter().rev() {
            for (tiles, masses) in onward.drain(..) {
                let mut masses = masses.into_iter();
                for (part, states) in tiles.into_iter().map(|tile| self.schedule.states_of(self.tiling, tile)) {
                    arrivals[part].resize(self.values[part].len(), 0.0);
                    arrivals[part][states].iter_mut().zip(&mut masses).for_each(|(sum, mass)| *sum += mass);
                }
            }
            let visited: Vec<usize> = wave.clone().filter(|&part| arrivals[part].iter().any(|&it| it > 0.0)).collect();
            let follow =
                |part: &Part, _: &mut Scc, own: &mut Budget| self.follow_part(part, &arrivals[part.number], own);
            for (found, tiles, masses) in self.side_by_side(&visited, budget, follow)? {
                occupancy.add(found);
                onward.push((tiles, masses));
            }
            arrivals.truncate(wave.start);
        }
        Ok(occupancy)
    }

    /// Also returns the tiles that the part leads to, and the probability that goes to each of their states.
    fn follow_part(
        &self,
        part: &Part,
        arrivals: &[f64],
        budget: &mut Budget,
    ) -> Result<(Occupancy, Vec<u32>, Vec<f64>), Fault> {
        let (scale, actions) = (Scale::default(), &self.actions[part.number]);
        let roots = (0..).zip(arrivals).filter(|(_, mass)| **mass > 0.0).map(|(node, _)| node).collect();
        let masses = arrivals.iter().map(|&mass| scale.mass(mass)).collect();
        let pick = |node: u32| actions[node as usize] as usize;
        let mut flow = Flow::from_roots(&part.edges(self.tiling), &pick, roots, masses, scale, budget)?;
        flow.trapped.iter().for_each(|&node| flow.masses[node as usize].weight = f64::INFINITY);
        let mut found = Occupancy::default();
        found.totals.add_flow(&flow);
        for leaf in flow.leaves.iter().map(|&leaf| leaf as usize).filter(|&leaf| leaf < actions.len()) {
            found.totals.add_end(flow.masses[leaf].weight, self.values[part.number][leaf][0]);
        }
        for &tile in &self.schedule.parts[part.number] {
            for (segment, set, _) in self.tiling.segments(tile) {
                let pattern = &self.tiling.patterns()[segment.pattern as usize];
                for lane in set_bits(set).filter(|_| pattern.advised.is_some()) {
                    let node = self.number((tile, lane)).1;
                    let visits = flow.masses[node].weight;
                    if visits > 0.0 {
                        found.taken.entry((segment.template, actions[node])).or_insert(((tile, lane), 0.0)).1 += visits;
                    }
                    if visits > 0.0 && pattern.actions.len() > 1 {
                        note_visits(&mut found.commonest, visits, || (tile, lane));
                    }
                }
            }
        }
        Ok((found, part.outside.clone(), flow.masses[actions.len()..].iter().map(|mass| mass.weight).collect()))
    }

    /// Returns a state's part, and its number there.
    fn number(&self, (tile, lane): State) -> (usize, usize) {
        let (part, states) = self.schedule.states_of(self.tiling, tile);
        (part, states.start + rank(self.tiling.tiles[tile as usize].reached, lane) as usize)
    }

    pub(super) fn summary(&self, bounds: Interval, occupancy: Occupancy, engine: &mut Engine<f64>) -> Summary {
        let Occupancy { totals, taken, commonest } = occupancy;
        let usage = taken.into_iter().map(|((_, action), (state, times))| {
            let mut decision = self.decision(state, engine);
            (decision.site, decision.offers.swap_remove(action as usize), times)
        });
        let optimum = self.objective.optimum(bounds, &totals, self.counted);
        Summary {
            states: self.tiling.states,
            usage: usage.collect(),
            commonest: commonest.into_iter().map(|(visits, state)| self.visited(state, visits, engine)).collect(),
            sample: self.sample().map(|state| self.decision(state, engine)).collect(),
            ..Summary::new(optimum, &totals, self.plan.program.tallies.len(), !self.counted.is_empty())
        }
    }

    fn sample(&self) -> impl Iterator<Item = State> {
        let tiles = (0..self.tiling.tiles.len() as u32).step_by((self.tiling.tiles.len() / SAMPLED_DECISIONS) | 1);
        tiles.flat_map(|tile| {
            let decides = |pattern: u32| self.tiling.patterns()[pattern as usize].advised.is_some();
            let deciding = self.tiling.segments(tile).filter(move |(segment, ..)| decides(segment.pattern));
            deciding.take(2).map(move |(_, set, _)| (tile, set.trailing_zeros()))
        })
    }

    fn decision(&self, (tile, lane): State, engine: &mut Engine<f64>) -> Decision {
        let (site, state) = self.tiling.state(tile, lane);
        let pc = run_to_choice(&mut engine.context, &mut engine.stepper, site, &state);
        decision_at(self.plan, &engine.stepper, pc, 0)
    }

    fn visited(&self, state: State, visits: f64, engine: &mut Engine<f64>) -> VisitedDecision {
        let (decision, (part, number), (tile, lane)) = (self.decision(state, engine), self.number(state), state);
        let before = tallied(&engine.stepper, self.counted);
        let (segment, _, links) =
            self.tiling.segments(tile).find(|(_, set, _)| set >> lane & 1 == 1).expect("a decision lies in a segment");
        let pattern = &self.tiling.patterns()[segment.pattern as usize];
        let onward = |edge: usize| {
            let (side, lane) = links[edge].target(lane);
            let (part, number) = self.number((links[edge].tiles[side], lane));
            let [lower, upper] = self.values[part][number];
            pattern.weights[edge] * lower.midpoint(upper)
        };
        let actions = pattern.actions.iter().zip(&self.rewards[segment.pattern as usize]);
        let worths = actions.map(|(action, reward)| reward + action.edges.clone().map(onward).sum::<f64>());
        let q_values = worths.map(|worth| self.objective.measured(worth) - before).collect();
        VisitedDecision { decision, visits, q_values, best: self.actions[part][number] as usize }
    }
}
