//! Solves a large MDP from its [`Tiling`], a part at a time, and never holds all its edges.
//!
//! `schedule` cuts the tiles into parts, and the parts into waves whose parts do not lead to each other. `part` makes one
//! part's edges, which gives a small explicit MDP. Values go through the waves from the last to the first, and then
//! `occupancy` follows the best play the other way. The parts of a wave are worked on side by side, and their results
//! are merged in order, so no figure depends on the threads.

mod occupancy;
mod part;
mod schedule;

use super::policies::check_proper;
use super::restriction::Restriction;
use super::scc::{Interval, NO_PROPER_POLICY, Scc};
use super::summary::Summary;
use super::topological::TopologicalSolver;
use super::types::Objective;
use crate::budget::Budget;
use crate::chain::Tiling;
use crate::code::Plan;
use crate::fault::Fault;
use crate::step::Engine;
use part::Part;
use schedule::Schedule;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

struct TileSolver<'a> {
    plan: &'a Plan,
    tiling: &'a Tiling<'a>,
    objective: &'a Objective,
    counted: &'a Range<usize>,
    schedule: Schedule,
    rewards: Vec<Vec<f64>>,
    /// Each part that has been solved has its states' values, and their best actions.
    values: Vec<Vec<Interval>>,
    actions: Vec<Vec<u32>>,
    /// Scratch space is used again, since fresh memory would cost a fifth of the time.
    spare: Mutex<Vec<(Part, Scc)>>,
}

pub fn decisions(tiling: &Tiling<'_>) -> u64 {
    let segments = (0..tiling.tiles.len() as u32).flat_map(|tile| tiling.segments(tile));
    let deciding = segments.filter(|(segment, ..)| tiling.patterns()[segment.pattern as usize].advised.is_some());
    deciding.map(|(_, lanes, _)| u64::from(lanes.count_ones())).sum()
}

/// `engine` is the one that made the tiling.
pub fn solve(
    tiling: &Tiling<'_>,
    objective: &Objective,
    counted: &Range<usize>,
    engine: &mut Engine<f64>,
) -> Result<Summary, Fault> {
    let (plan, control) = (engine.context.plan, engine.context.budget.control.clone());
    let (schedule, rewards) = (Schedule::new(tiling), objective.rewards(counted, tiling.patterns()));
    let mut solver = TileSolver {
        plan,
        tiling,
        objective,
        counted,
        schedule,
        rewards,
        values: vec![],
        actions: vec![],
        spare: Mutex::default(),
    };
    solver.optimise(&mut Budget::for_solving(&control))?;
    let bounds = solver.values_of(0)[0];
    check_proper(bounds)?;
    let ends = (0..tiling.tiles.len() as u32).filter(|&tile| tiling.is_end(tile));
    let terminal_values = ends.flat_map(|tile| solver.values_of(tile)).map(|value| value[0]);
    let bounds = objective.within_evident_bounds(bounds, terminal_values, &solver.rewards);
    let occupancy = solver.follow(&mut Budget::for_solving(&control))?;
    engine.context.budget.most_work = u64::MAX;
    Ok(solver.summary(bounds, occupancy, engine))
}

impl TileSolver<'_> {
    /// Returns the values of the lanes that can be reached.
    fn values_of(&self, tile: u32) -> &[Interval] {
        let (part, states) = self.schedule.states_of(self.tiling, tile);
        if states.is_empty() { &[] } else { &self.values[part][states] }
    }

    /// Expands each of these parts and works on it, with a budget of its own. Their work is then charged to `budget`.
    fn side_by_side<R: Send>(
        &self,
        parts: &[usize],
        budget: &mut Budget,
        work: impl Fn(&Part, &mut Scc, &mut Budget) -> Result<R, Fault> + Sync,
    ) -> Result<Vec<R>, Fault> {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let results = budget.control.threads().try_map(parts, |&number| {
            let (mut part, mut scc) = spare().pop().unwrap_or_default();
            let mut own = Budget::for_solving(&budget.control);
            (own.states, own.most_work) = (budget.states, budget.most_work.saturating_sub(budget.work));
            part.expand(self.tiling, &self.schedule, number, &mut own)?;
            let done = work(&part, &mut scc, &mut own).map(|result| (result, own.work, part.explored.len()));
            spare().push((part, scc));
            done
        })?;
        budget.states += results.iter().map(|(.., states)| *states as u64).sum::<u64>();
        budget.spend(results.iter().map(|(_, work, _)| work).sum())?;
        Ok(results.into_iter().map(|(result, ..)| result).collect())
    }

    fn optimise(&mut self, budget: &mut Budget) -> Result<(), Fault> {
        for wave in self.schedule.waves.clone() {
            let solved = self
                .side_by_side(&wave.collect::<Vec<_>>(), budget, |part, scc, own| self.optimise_part(part, scc, own))?;
            for (values, actions) in solved {
                self.values.push(values);
                self.actions.push(actions);
            }
        }
        Ok(())
    }

    fn optimise_part(
        &self,
        part: &Part,
        scc: &mut Scc,
        budget: &mut Budget,
    ) -> Result<(Vec<Interval>, Vec<u32>), Fault> {
        let (edges, mut values) = (part.edges(self.tiling), Vec::with_capacity(part.nodes));
        for &tile in &self.schedule.parts[part.number] {
            if self.tiling.is_end(tile) {
                let states = self.tiling.lanes(tile).map(|lane| self.tiling.state(tile, lane).1);
                values.extend(states.map(|state| [self.objective.terminal_value(self.plan, &state); 2]));
            } else {
                values.resize(values.len() + self.schedule.states_of(self.tiling, tile).1.len(), NO_PROPER_POLICY);
            }
        }
        part.outside.iter().for_each(|&tile| values.extend_from_slice(self.values_of(tile)));
        let (may_stall, states) = (self.objective.may_stall(), self.tiling.states);
        let restriction = Restriction { edges, rewards: &self.rewards, may_stall, states, allowed: None, sign: 1.0 };
        let TopologicalSolver { values, node_actions, .. } = TopologicalSolver::new(&restriction, values, scc, budget)?;
        Ok((values[..node_actions.len()].to_vec(), node_actions))
    }
}
