//! Explores the reachable states breadth first, and builds their [`Graph`].
//!
//! Nodes are explored in the order of their numbers, and exploring can stop and go on at any point. The nodes that
//! still wait count as leaves, so a partial graph can be solved too. Numbers do not depend on the threads.

use super::edge_batch::{BatchInputs, EdgeBatch};
use super::edge_template::EdgeTemplate;
use super::graph::Graph;
use super::key_formula::{EdgeSource, KeyFormulas};
use super::states::{Keys, Location};
use super::tiling::BYTES_OF_A_TILED_STATE;
use crate::budget::Budget;
use crate::census::Census;
use crate::code::{Pc, Plan};
use crate::fault::Fault;
use crate::numbers::Weight;
use crate::state_estimate::{STARTS, StateCost, Threshold};
use crate::step::{Bound, Engine};
use crate::tail::{PROBES, check_bounded};
use std::ops::Range;

const NODES_IN_A_BATCH: usize = 256;
/// This many are filled at once. It is the same on any machine, as it decides the numbers that nodes get.
const MOST_BATCHES: usize = 32;
/// Fewer batches do not pay for starting a thread.
const BATCHES_FOR_A_THREAD: usize = 2;

pub struct Explorer<W> {
    pub graph: Graph<W>,
    /// A state at any other site is a leaf.
    pub range: Range<Pc>,
    /// The deepest explored state is this many steps from the first ones.
    pub depth: u64,
    next_depth: usize,
    formulas: KeyFormulas,
    batches: Vec<EdgeBatch>,
    waiting: Keys,
    state: Vec<i64>,
}

impl<W: Weight> Explorer<W> {
    pub fn new(range: Range<Pc>) -> Explorer<W> {
        Explorer {
            graph: Graph::new(),
            range,
            depth: 0,
            next_depth: 0,
            formulas: KeyFormulas::default(),
            batches: Vec::new(),
            waiting: Keys::default(),
            state: Vec::new(),
        }
    }

    pub fn of_program(engine: &Engine<W>) -> Explorer<W> {
        let mut explorer = Explorer::new(0..engine.context.plan.end());
        explorer.enter(0, &engine.start());
        explorer
    }

    /// Explores half as many nodes again, and says whether the program's graph is whole. The state estimate counts the
    /// states at the sites for which `counts` holds.
    pub fn explore_portion(&mut self, engine: &mut Engine<W>, counts: &dyn Fn(Pc) -> bool) -> Result<bool, Fault> {
        let size = (self.graph.explored() * 3 / 2).max(1 << 14);
        self.check_state_estimate(engine, counts)?;
        self.explore(engine, size)?;
        if self.is_done() {
            self.graph.close();
        } else {
            check_bounded(engine, self.waiting(PROBES), size / 1024)
                .inspect_err(|_| self.blame(engine.context.plan, &mut engine.context.budget))?;
        }
        Ok(self.is_done())
    }

    pub fn enter(&mut self, site: Pc, state: &[i64]) -> u32 {
        let table = self.graph.states.table_for(Location { site, window: None });
        self.graph.states.number(table, state)
    }

    #[inline]
    pub fn is_inside(&self, node: u32) -> bool {
        self.graph.states.location(node).is_inside(&self.range)
    }

    pub fn is_done(&self) -> bool {
        self.graph.explored() == self.graph.len()
    }

    /// Returns the memory in use, plus what solving the graph will take.
    pub fn bytes(&self) -> u64 {
        self.graph.pattern_bytes
            + self.formulas.bytes()
            + self.graph.states.bytes
            + 48 * self.graph.len() as u64
            + 5 * self.graph.targets.len() as u64
    }

    /// Returns some of the states that wait to be explored, spread evenly.
    pub fn waiting(&self, most: usize) -> Vec<(Pc, Vec<i64>)> {
        let nodes = self.graph.explored() as u32..self.graph.len() as u32;
        let stride = nodes.len() / (4 * most) + 1;
        let locations = nodes.step_by(stride).map(|node| (node, self.graph.states.location(node)));
        let inside = locations.filter(|(_, location)| location.window.is_none() && self.range.contains(&location.site));
        inside.map(|(node, location)| (location.site, self.graph.states.state(node).collect())).take(most).collect()
    }

    /// Goes on until `count` nodes in all have been explored, or there are no more.
    pub fn explore(&mut self, engine: &mut Engine<W>, count: usize) -> Result<(), Fault> {
        while self.graph.explored() < count && !self.is_done() {
            if self.graph.explored() >= self.next_depth {
                (self.depth, self.next_depth) = (self.depth + 1, self.graph.len());
            }
            let end = (self.graph.explored() + MOST_BATCHES * NODES_IN_A_BATCH).min(count).min(self.next_depth);
            let (known, explored) = (self.graph.len(), self.explore_until(engine, end));
            if let Some(census) = &mut engine.census {
                self.count(known..self.graph.len(), engine.context.plan, census);
            }
            explored.inspect_err(|_| self.blame(engine.context.plan, &mut engine.context.budget))?;
        }
        Ok(())
    }

    fn count(&self, nodes: Range<usize>, plan: &Plan, census: &mut Census) {
        for node in nodes.map(|node| node as u32).filter(|&node| self.is_inside(node)) {
            if let Location { site, window: None } = self.graph.states.location(node) {
                census.add(plan, site, &self.graph.states.state(node).collect::<Vec<_>>());
            }
        }
    }

    /// Fails if an estimate is due and shows too many states at the sites for which `counts` holds.
    pub fn check_state_estimate(&self, engine: &mut Engine<W>, counts: &dyn Fn(Pc) -> bool) -> Result<(), Fault> {
        if !engine.is_estimate_due() {
            return Ok(());
        }
        let windows = if self.graph.explored() > 0 { self.window_sizes(engine)? } else { 0 };
        // Later nodes are more often shared, so only half of those that have come with each state are counted on.
        let nodes = (self.nodes_per_counted_state(counts).max(1.0 + windows as f64) / 2.0).max(1.0);
        // Before anything is explored, the states may yet turn out to fit in tiles.
        let edges = self.graph.targets.len().checked_div(self.graph.explored());
        let bytes = edges.map_or(BYTES_OF_A_TILED_STATE, |edges| 100 + 5 * edges as u64);
        let threshold = Threshold::new(
            counts,
            &engine.context.budget,
            StateCost { states: nodes, bytes: nodes * bytes as f64, work: 0.0 },
        );
        engine
            .check_state_estimate(&self.waiting(STARTS), threshold)
            .inspect_err(|_| self.blame(engine.context.plan, &mut engine.context.budget))
    }

    fn nodes_per_counted_state(&self, counts: &dyn Fn(Pc) -> bool) -> f64 {
        let is_counted = |&node: &u32| {
            let Location { site, window } = self.graph.states.location(node);
            self.graph.node(node).0.advised.is_some() || window.is_none() && counts(site)
        };
        let sample = (0..self.graph.explored() as u32).step_by(self.graph.explored() / 1_000 + 1);
        let counted = sample.clone().filter(is_counted).count();
        sample.len() as f64 / (counted + sample.len() / 128 + 1) as f64
    }

    /// Returns how many sizes of window a short exploration from a waiting state meets. Wide rolls bring each state about
    /// one of each size, long before the search as a whole has come to them.
    fn window_sizes(&self, engine: &mut Engine<W>) -> Result<usize, Fault> {
        const NODES: usize = 256;
        let (mut pilot, states, census) =
            (Explorer::new(self.range.clone()), engine.context.budget.states, engine.census.take());
        self.waiting(1).into_iter().for_each(|(site, state)| _ = pilot.enter(site, &state));
        let explored = pilot.explore(engine, NODES);
        (engine.context.budget.states, engine.census) = (states, census);
        explored.map(|()| pilot.graph.states.tables.iter().filter(|table| table.location.window.is_some()).count())
    }

    pub fn blame(&self, plan: &Plan, budget: &mut Budget) {
        let real = self.graph.states.tables.iter().filter(|table| table.location.window.is_none());
        if let Some(table) = real.max_by_key(|table| table.len) {
            let (names, span) = plan.variables_at(table.location.site);
            budget.record_blame(&names, span, table.len, |row| table.packing.unpack(table.key(row)).collect());
        }
    }

    /// Does the nodes that have key formulas in parallel batches, and then the others one by one.
    fn explore_until(&mut self, engine: &mut Engine<W>, end: usize) -> Result<(), Fault> {
        const NODES_BETWEEN_CHECKS: usize = 16;
        let start = self.graph.explored();
        let mut before = (self.graph.len(), self.graph.targets.len());
        let count = self.fill_batches(engine, start as u32..end as u32);
        let mut left: Vec<u32> = Vec::new();
        for batch in &mut self.batches[..count] {
            let offset = self.graph.targets.len() as u32;
            self.graph.targets.extend_from_slice(batch.complete(&mut self.graph.states));
            for result in &batch.nodes {
                let node = self.graph.explored.len() as u32;
                let location = self.graph.states.location(node);
                self.graph.explored.push(result.map_or((0, 0), |(first, pattern)| (offset + first, pattern)));
                if result.is_none() {
                    left.push(node);
                } else if location.window.is_none() && location.is_inside(&self.range) {
                    engine.count_look_up(location.site, true)?;
                }
            }
        }
        for nodes in left.chunks(NODES_BETWEEN_CHECKS) {
            for &node in nodes {
                let first = (self.graph.targets.len() + self.waiting.len()) as u32;
                self.graph.explored[node as usize] = (first, self.add_edges(engine, node)?);
            }
            self.flush();
            self.account(&mut before, &mut engine.context.budget)?;
        }
        self.account(&mut before, &mut engine.context.budget)
    }

    /// Returns how many batches it has filled.
    fn fill_batches(&mut self, engine: &Engine<W>, nodes: Range<u32>) -> usize {
        let count = nodes.len().div_ceil(NODES_IN_A_BATCH);
        self.batches.resize_with(self.batches.len().max(count), EdgeBatch::default);
        let (states, template_lookup) = (&self.graph.states, engine.template_lookup());
        let inputs = BatchInputs { states, formulas: &self.formulas, template_lookup, range: &self.range };
        let jobs = self.batches.iter_mut().zip(nodes.clone().step_by(NODES_IN_A_BATCH));
        engine.context.budget.control.threads().for_each(count / BATCHES_FOR_A_THREAD, jobs, |(batch, first)| {
            batch.fill(first..nodes.end.min(first + NODES_IN_A_BATCH as u32), &inputs);
        });
        count
    }

    /// Charges for the nodes and edges that have come since `before`.
    fn account(&mut self, before: &mut (usize, usize), budget: &mut Budget) -> Result<(), Fault> {
        let (nodes, edges) = std::mem::replace(before, (self.graph.len(), self.graph.targets.len()));
        budget.states += (self.graph.len() - nodes) as u64;
        budget.check_graph(self.graph.targets.len() as u64, self.bytes())?;
        let repacked = std::mem::take(&mut self.graph.states.repacked);
        budget.spend((self.graph.targets.len() - edges) as u64 * (16 + self.state.len() as u64 / 4) + 4 * repacked)
    }

    fn flush(&mut self) {
        self.graph.states.number_keys(&self.waiting, &mut self.graph.targets);
        self.waiting.clear();
    }

    /// Adds or queues the node's edges, and returns its pattern.
    fn add_edges(&mut self, engine: &mut Engine<W>, node: u32) -> Result<u32, Fault> {
        if !self.is_inside(node) {
            return Ok(0);
        }
        let location = self.graph.states.location(node);
        self.state.clear();
        self.state.extend(self.graph.states.state(node));
        let source = match location.window {
            Some(_) => EdgeSource::of_window(&self.graph.states, node),
            None => match engine.look_up(location.site, &self.state)? {
                Some(template) => EdgeSource::Template(template),
                None => {
                    let template = engine.new_template(location.site, &self.state)?;
                    let edge_template = EdgeTemplate::new(&template, &mut self.graph);
                    return self.follow(&edge_template, &mut engine.context.budget);
                }
            },
        };
        if let Some(pattern) = self.formulas.write_keys(source, &self.state, &self.graph.states, &mut self.waiting) {
            return Ok(pattern);
        }
        let open = vec![Bound::OPEN; self.state.len()];
        let (edge_template, bounds) = match source {
            EdgeSource::Window(_) => (EdgeTemplate::of_window(location, open.len(), &mut self.graph), &open),
            EdgeSource::Template(number) => {
                let template = &engine.templates[number as usize];
                (EdgeTemplate::new(template, &mut self.graph), &template.bounds)
            }
        };
        self.follow(&edge_template, &mut engine.context.budget)?;
        self.formulas.compile(source, &edge_template, bounds, &self.state, &self.graph.states);
        Ok(edge_template.pattern)
    }

    fn follow(&mut self, edge_template: &EdgeTemplate, budget: &mut Budget) -> Result<u32, Fault> {
        self.flush();
        let mut next: Vec<i64> = Vec::with_capacity(self.state.len());
        edge_template.for_each_edge(|table, words| {
            next.clear();
            next.extend(words.iter().map(|word| word.at(&self.state)));
            self.graph.targets.push(self.graph.states.number(table, &next));
        });
        budget.spend(300 + edge_template.edges.len() as u64 * (40 + 4 * self.state.len() as u64))?;
        Ok(edge_template.pattern)
    }
}
