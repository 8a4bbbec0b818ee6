//! The three passes over the stages of a game of turns.
//!
//! Each stage is cut into the same slices on any machine, and each slice has its own worker. So what a worker has
//! cached, and with it the order of every sum, does not depend on the threads.

use super::occupancy::Occupancy;
use super::transitions::Transitions;
use super::turn::{Onward, Turn, unsuited};
use crate::budget::Budget;
use crate::census::Census;
use crate::code::{Pc, Plan};
use crate::fault::Fault;
use crate::mdp::Objective;
use crate::mdp::scc::Interval;
use crate::mdp::summary::{SAMPLED_DECISIONS, Summary, note_visits};
use crate::mdp::totals::Totals;
use crate::state_estimate::{StateCost, Threshold};
use crate::step::{Engine, Rows};
use std::ops::Range;
use theorycraft_ir::{Control, Oracle};

const MOST_WORKERS: usize = 8;
const STATES_FOR_A_WORKER: usize = 64;
/// A worker may do this much work, and then some for each node. Past that the turns are too unlike.
const WORK_TO_WARM_UP: u64 = 100_000_000;
const WORK_PER_NODE: u64 = 100;
/// Among more than `FEW_STATES`, smaller turns save too little memory to pay for being built three times.
const LEAST_NODES_OF_A_TURN: u64 = 32;
const FEW_STATES: u64 = 1_000;
const WORK_BEFORE_AN_ESTIMATE: u64 = 1_000_000_000;

struct Worker<'a> {
    turn: Turn<'a>,
    /// Counts the nodes of all the turns that the search has built.
    nodes: u64,
    occupancy: Occupancy,
}

pub struct Stages<'a> {
    plan: &'a Plan,
    head: Pc,
    objective: &'a Objective,
    counted: &'a Range<usize>,
    oracle: &'a dyn Oracle,
    budget: Budget,
    workers: Vec<Worker<'a>>,
}

/// Holds the states of one stage, sorted so that neighbours have like turns.
#[derive(Default)]
struct Stage {
    site: Pc,
    states: Rows,
    values: Vec<Interval>,
}

impl Stage {
    fn new<'a>(site: Pc, states: impl Iterator<Item = &'a [i64]>) -> Stage {
        let (mut sorted, mut stage) = (states.collect::<Vec<_>>(), Stage { site, ..Stage::default() });
        sorted.sort();
        sorted.into_iter().for_each(|state| _ = stage.states.insert_unordered(state));
        stage
    }
}

impl<'a> Stages<'a> {
    pub fn new(
        plan: &'a Plan,
        head: Pc,
        objective: &'a Objective,
        counted: &'a Range<usize>,
        oracle: &'a dyn Oracle,
        control: &Control,
    ) -> Stages<'a> {
        Stages { plan, head, objective, counted, oracle, budget: Budget::for_solving(control), workers: Vec::new() }
    }

    pub fn solve(mut self, least_nodes: u64) -> Result<Option<Summary>, Fault> {
        let mut stages = self.search()?;
        if self.nodes() < least_nodes {
            return Ok(None);
        }
        self.workers.iter_mut().for_each(|worker| worker.budget().most_work = u64::MAX);
        self.induce(&mut stages)?;
        self.follow(&stages)?;
        if let Some(mut census) = Census::new(self.plan, &self.budget.control) {
            stages[1..]
                .iter()
                .flat_map(|stage| stage.states.iter())
                .for_each(|it| census.add(self.plan, self.head, it));
        }
        Ok(Some(self.summary(stages[0].values[0])))
    }

    fn engine(&self) -> Engine<'a, f64> {
        Engine::new(self.plan, &[], self.oracle, &self.budget.control)
    }

    fn nodes(&self) -> u64 {
        self.workers.iter().map(|worker| worker.nodes).sum()
    }

    /// Gives each worker a slice of a stage's states, and returns the results in order.
    fn share<R: Send>(
        &mut self,
        states: usize,
        work: impl Fn(&mut Worker<'a>, Range<usize>) -> Result<R, Fault> + Sync,
    ) -> Result<Vec<R>, Fault> {
        let count = states.div_ceil(STATES_FOR_A_WORKER).min(MOST_WORKERS);
        while self.workers.len() < count {
            let turn = Turn::new(Transitions::new(self.engine(), self.objective, self.counted)?, self.head);
            self.workers.push(Worker { turn, nodes: 0, occupancy: Occupancy::default() });
        }
        let mut results: Vec<_> = (0..count).map(|_| None).collect();
        let (jobs, stored) = (self.workers.iter_mut().zip(&mut results).enumerate(), self.budget.states);
        self.budget.control.threads().for_each(count, jobs, |(index, (worker, result))| {
            worker.budget().states = stored;
            *result = Some(work(worker, index * states / count..(index + 1) * states / count));
        });
        results.into_iter().flatten().collect()
    }

    /// Returns the start of the program, every stage, and then an empty one.
    fn search(&mut self) -> Result<Vec<Stage>, Fault> {
        let start = self.engine().start();
        let (mut stages, mut has_estimated) = (vec![Stage::new(0, [&start[..]].into_iter())], false);
        let bytes_of_a_state = 32 + 8 * self.plan.site(self.head).live.len() as u64;
        while let Some(Stage { site, states, .. }) = stages.last().filter(|stage| stage.states.len() > 0) {
            let count = states.len() as u64;
            self.budget.check_room(count, count * bytes_of_a_state)?;
            let work_of_a_turn = self.budget.work / self.budget.states.max(1);
            self.budget.check_work_ahead(count * work_of_a_turn)?;
            if !has_estimated && self.budget.work + count * work_of_a_turn > WORK_BEFORE_AN_ESTIMATE {
                let counts = |site| site == self.head;
                let cost = StateCost { states: 1.0, bytes: bytes_of_a_state as f64, work: work_of_a_turn as f64 };
                self.engine()
                    .check_state_estimate(&[(0, start.clone())], Threshold::new(&counts, &self.budget, cost))?;
                has_estimated = true;
            }
            self.budget.states += count;
            self.budget.kept += count * bytes_of_a_state;
            let found = self.share(states.len(), |worker, slice| {
                worker.successors(*site, slice.map(|index| states.get(index)), bytes_of_a_state)
            })?;
            self.budget.work = self.workers.iter_mut().map(|worker| worker.budget().work).sum();
            if self.budget.states > FEW_STATES && self.nodes() < LEAST_NODES_OF_A_TURN * self.budget.states {
                return Err(unsuited());
            }
            stages.push(Stage::new(self.head, found.iter().flat_map(Rows::iter)));
        }
        Ok(stages)
    }

    fn induce(&mut self, stages: &mut [Stage]) -> Result<(), Fault> {
        for at in (0..stages.len() - 1).rev() {
            let (stage, next) = (&stages[at], &stages[at + 1]);
            let values = self.share(stage.states.len(), |worker, slice| {
                slice.map(|index| worker.evaluate(stage, index, next)).collect::<Result<Vec<_>, _>>()
            })?;
            stages[at].values = values.concat();
        }
        Ok(())
    }

    fn follow(&mut self, stages: &[Stage]) -> Result<(), Fault> {
        let (mut masses, sampled) = (vec![1.0], SAMPLED_DECISIONS.div_ceil(MOST_WORKERS * stages.len()));
        for (stage, next) in stages.iter().zip(&stages[1..]) {
            let visited: Vec<usize> = (0..masses.len()).filter(|&index| masses[index] > 0.0).collect();
            let onward = self.share(visited.len(), |worker, slice| {
                for &index in &visited[slice.clone()] {
                    worker.evaluate(stage, index, next)?;
                    worker.occupancy.follow(&mut worker.turn, stage.states.get(index), masses[index], &next.states);
                }
                worker.occupancy.take_sample(&mut worker.turn, stage.states.get(visited[slice.end - 1]), sampled);
                Ok(std::mem::take(&mut worker.occupancy.onward))
            })?;
            masses = vec![0.0; next.states.len()];
            onward.into_iter().flatten().for_each(|(index, mass)| masses[index] += mass);
        }
        Ok(())
    }

    fn summary(self, bounds: Interval) -> Summary {
        let (mut totals, mut usage, mut commonest, mut sample) = (Totals::default(), vec![], vec![], vec![]);
        for Worker { turn, mut occupancy, .. } in self.workers {
            totals.add(occupancy.take_totals(&turn));
            usage.extend(occupancy.usage(&turn));
            occupancy.commonest.into_iter().for_each(|(visits, it)| note_visits(&mut commonest, visits, || it));
            sample.extend(occupancy.sample);
        }
        let optimum = self.objective.optimum(bounds, &totals, self.counted);
        Summary {
            states: self.budget.states - 1,
            by_turns: true,
            usage,
            commonest: commonest.into_iter().map(|(_, visited)| visited).collect(),
            sample,
            ..Summary::new(optimum, &totals, self.plan.program.tallies.len(), !self.counted.is_empty())
        }
    }
}

impl Worker<'_> {
    fn budget(&mut self) -> &mut Budget {
        &mut self.turn.transitions.engine.context.budget
    }

    /// Returns the states that the turns after these can start from.
    fn successors<'b>(
        &mut self,
        site: Pc,
        states: impl Iterator<Item = &'b [i64]>,
        bytes_of_a_state: u64,
    ) -> Result<Rows, Fault> {
        let mut found = Rows::default();
        for state in states {
            self.budget().most_work = WORK_TO_WARM_UP + WORK_PER_NODE * self.nodes;
            self.turn.build(site, state)?;
            self.nodes += self.turn.nodes.len() as u64;
            self.turn.for_each_exit(state, |_, onward| {
                if let Onward::Turn(next) = onward {
                    found.insert_unordered(next);
                }
            });
            self.budget().check_room(0, (MOST_WORKERS * found.len()) as u64 * bytes_of_a_state)?;
        }
        Ok(found)
    }

    fn evaluate(&mut self, stage: &Stage, index: usize, next: &Stage) -> Result<Interval, Fault> {
        let state = stage.states.get(index);
        self.turn.build(stage.site, state)?;
        Ok(self.turn.evaluate(state, &next.states, &next.values))
    }
}
