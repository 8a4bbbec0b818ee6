//! The graph of one turn, and its values.
//!
//! The part that reads no input, such as rolling and rerolling a hand of dice, is *shared*: it is built once and kept
//! from one starting state to the next. The rest is built for each, mostly from transitions that are already known.

use super::transitions::{Position, Successor, Transitions};
use crate::code::{Op, Pc};
use crate::fault::Fault;
use crate::mdp::scc::{Interval, rounding};
use crate::step::{Rows, is_cacheable};
use std::ops::Range;
use theorycraft_ir::Diagnostic;

/// A cycle inside a turn shows as a path that is longer than this.
const DEEPEST: usize = 1_000;
const MOST_NODES: usize = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Chance,
    Decision,
    /// The next turn starts here, or the run ends.
    Exit,
}

pub struct Node {
    pub position: Position,
    pub kind: Kind,
    pub edges: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub target: u32,
    pub payment: u32,
    pub chance: f64,
}

#[derive(Default)]
struct Shared {
    /// It holds for every start whose first step is this.
    first_step: Option<Successor>,
    nodes: usize,
    edges: usize,
    exits: usize,
    /// Each of these nodes has one edge, which leads to its own position in the rest of the turn.
    links: Vec<u32>,
}

/// Tells which node a symbolic state had in one build.
#[derive(Clone, Copy, Default)]
struct Met {
    build: u64,
    offers: u32,
    node: u32,
}

pub struct Turn<'a> {
    pub transitions: Transitions<'a>,
    /// The shared nodes come first. Within each part, a node comes after all that it leads to.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Holds bounds on each node's value, with the sign that makes more better.
    pub values: Vec<Interval>,
    head: Pc,
    exits: Vec<u32>,
    shared: Shared,
    met: Vec<Met>,
    build: u64,
    /// The successors of the nodes under construction, and the nodes that they have been given.
    pending: Vec<Successor>,
    targets: Vec<u32>,
    row: Vec<i64>,
}

/// Where an exit leads.
pub enum Onward<'a> {
    Turn(&'a [i64]),
    /// The run ends, and is worth this.
    End(f64),
}

/// The error for a program that is better solved whole.
pub fn unsuited() -> Fault {
    Diagnostic::limit("this cannot be solved turn by turn").into()
}

impl<'a> Turn<'a> {
    /// A turn ends at `head`.
    pub fn new(transitions: Transitions<'a>, head: Pc) -> Turn<'a> {
        Turn {
            transitions,
            nodes: Vec::new(),
            edges: Vec::new(),
            values: Vec::new(),
            head,
            exits: Vec::new(),
            shared: Shared::default(),
            met: Vec::new(),
            build: 0,
            pending: Vec::new(),
            targets: Vec::new(),
            row: Vec::new(),
        }
    }

    /// Makes this the turn that starts at `site` with these words.
    pub fn build(&mut self, site: Pc, inputs: &[i64]) -> Result<(), Fault> {
        if !is_cacheable(self.transitions.engine.context.plan, site, inputs) {
            return Err(unsuited());
        }
        if self.transitions.states() > MOST_NODES {
            self.transitions.forget();
            self.shared.first_step = None;
        }
        let start = self.transitions.start(site);
        self.transitions.successors(start, inputs, false, &mut self.pending)?;
        let first_step = self.pending.pop();
        if self.shared.first_step != first_step {
            self.shared = Shared { first_step, ..Shared::default() };
            self.keep_shared();
            self.add(start, inputs, 0, true)?;
            (self.shared.nodes, self.shared.edges) = (self.nodes.len(), self.edges.len());
            self.shared.exits = self.exits.len();
        }
        self.keep_shared();
        for index in 0..self.shared.links.len() {
            let link = &self.nodes[self.shared.links[index] as usize];
            let edge = link.edges.start as usize;
            self.edges[edge].target = self.add(link.position, inputs, 1, false)?;
        }
        self.transitions.engine.context.budget.spend(self.edges.len() as u64)
    }

    fn keep_shared(&mut self) {
        self.nodes.truncate(self.shared.nodes);
        self.edges.truncate(self.shared.edges);
        self.exits.truncate(self.shared.exits);
        self.build += 1;
    }

    #[inline]
    fn add(&mut self, position: Position, inputs: &[i64], depth: usize, is_shared: bool) -> Result<u32, Fault> {
        match self.met.get(position.state as usize) {
            Some(met) if (met.build, met.offers) == (self.build, position.offers) => Ok(met.node),
            _ => self.add_new(position, inputs, depth, is_shared),
        }
    }

    /// Adds a node after all that it leads to.
    fn add_new(&mut self, position: Position, inputs: &[i64], depth: usize, is_shared: bool) -> Result<u32, Fault> {
        if depth > DEEPEST || self.nodes.len() > MOST_NODES {
            return Err(unsuited());
        }
        let (site, first) = (self.transitions.site(position), self.pending.len());
        let mut kind = match self.transitions.engine.context.plan.op(site) {
            Op::End => Kind::Exit,
            _ if site == self.head && depth > 0 => Kind::Exit,
            Op::Choose { .. } => Kind::Decision,
            _ => Kind::Chance,
        };
        let may_link = is_shared && depth > 0;
        let is_fixed = kind == Kind::Exit
            || !(may_link && self.transitions.is_test(position))
                && self.transitions.successors(position, inputs, may_link, &mut self.pending)?;
        if may_link && !is_fixed {
            kind = Kind::Chance;
            self.pending.truncate(first);
            self.pending.push(Successor { position, chance: 1.0, payment: 0 });
            self.targets.push(0);
            self.shared.links.push(self.nodes.len() as u32);
        } else {
            for index in first..self.pending.len() {
                let target = self.add(self.pending[index].position, inputs, depth + 1, is_shared)?;
                self.targets.push(target);
            }
        }
        let (node, first_edge) = (self.nodes.len() as u32, self.edges.len() as u32);
        let targets = self.targets.drain(self.targets.len() - (self.pending.len() - first)..);
        let edge = |(Successor { payment, chance, .. }, target)| Edge { target, payment, chance };
        self.edges.extend(self.pending.drain(first..).zip(targets).map(edge));
        self.nodes.push(Node { position, kind, edges: first_edge..self.edges.len() as u32 });
        self.exits.extend((kind == Kind::Exit).then_some(node));
        self.met.resize(self.met.len().max(self.transitions.states()), Met::default());
        self.met[position.state as usize] = Met { build: self.build, offers: position.offers, node };
        Ok(node)
    }

    pub fn root(&self) -> usize {
        self.shared.nodes - 1
    }

    /// Lists the nodes in two runs, so that each comes after all that it leads to.
    pub fn order(&self) -> [Range<usize>; 2] {
        [self.shared.nodes..self.nodes.len(), 0..self.shared.nodes]
    }

    #[inline]
    pub fn edges_of(&self, node: usize) -> &[Edge] {
        let Range { start, end } = self.nodes[node].edges;
        &self.edges[start as usize..end as usize]
    }

    pub fn for_each_exit(&mut self, inputs: &[i64], mut visit: impl FnMut(usize, Onward<'_>)) {
        let Transitions { engine, objective, .. } = &self.transitions;
        for &exit in &self.exits {
            let position = self.nodes[exit as usize].position;
            self.transitions.concrete(position, inputs, &mut self.row);
            let onward = if self.transitions.site(position) == self.head {
                Onward::Turn(&self.row)
            } else {
                Onward::End(objective.terminal_value(engine.context.plan, &self.row))
            };
            visit(exit as usize, onward);
        }
    }

    /// Makes a Bellman backup at each node, given the states that the next turn can start from and their values.
    pub fn evaluate(&mut self, inputs: &[i64], next: &Rows, next_values: &[Interval]) -> Interval {
        let mut values = std::mem::take(&mut self.values);
        values.resize(self.nodes.len(), [0.0; 2]);
        self.for_each_exit(inputs, |exit, onward| {
            values[exit] = match onward {
                Onward::Turn(state) => next_values[number_in(next, state)],
                Onward::End(value) => [value; 2],
            };
        });
        for run in self.order() {
            for node in run {
                let edges = self.edges_of(node).iter();
                values[node] = match self.nodes[node].kind {
                    Kind::Exit => continue,
                    Kind::Decision => edges.map(|edge| self.worth(edge, &values)).fold([f64::NEG_INFINITY; 2], larger),
                    Kind::Chance => self.mean(edges.as_slice(), &values),
                };
            }
        }
        self.values = values;
        self.values[self.root()]
    }

    /// Bounds an edge's reward plus its target's value.
    #[inline]
    pub fn worth(&self, edge: &Edge, values: &[Interval]) -> Interval {
        let [lower, upper] = values[edge.target as usize];
        if edge.payment == 0 {
            return [lower, upper];
        }
        let reward = self.transitions.rewards[edge.payment as usize];
        let error = rounding(1) * (reward.abs() + lower.abs());
        [lower + reward - error, upper + reward + error]
    }

    #[inline]
    fn mean(&self, edges: &[Edge], values: &[Interval]) -> Interval {
        let (mut sum, mut size) = ([0.0; 2], 0.0);
        for edge in edges {
            let terms = self.worth(edge, values).map(|bound| edge.chance * bound);
            (sum, size) = ([sum[0] + terms[0], sum[1] + terms[1]], size + terms[0].abs());
        }
        let error = rounding(edges.len()) * size;
        [sum[0] - error, sum[1] + error]
    }
}

pub fn number_in(states: &Rows, state: &[i64]) -> usize {
    states.find_unordered(state).expect("the search has met every state that a turn leads to")
}

/// No value is NaN, so this can be quicker than `f64::max`.
#[inline]
fn larger(a: Interval, b: Interval) -> Interval {
    [0, 1].map(|side| if a[side] > b[side] { a[side] } else { b[side] })
}
