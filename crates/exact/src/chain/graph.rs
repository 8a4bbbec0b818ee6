//! The explicit state graph of a Markov chain or an MDP, stored in compressed sparse rows.
//!
//! An edge is only its target's number. Its weight is in a [`Pattern`], which all nodes with the same weights share.
//! Pattern 0 has no actions, and marks a leaf.

use super::states::States;
use crate::numbers::{Channel, Weight};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::ops::Range;

/// An action is one distribution over a node's successors. A decision has one for each offer, and any other node has
/// one.
#[derive(Debug, PartialEq)]
pub struct Action<W> {
    /// These are positions among the node's edges.
    pub edges: Range<usize>,
    pub tallies: Vec<(Channel, W)>,
}

/// A pattern is all of a node but its targets: the weights of its edges over `total`, grouped into actions.
#[derive(Debug, Default, PartialEq)]
pub struct Pattern<W> {
    pub total: W,
    pub weights: Vec<W>,
    /// This is empty where the node lies outside the graph's range, or has not been explored.
    pub actions: Vec<Action<W>>,
    pub advised: Option<u32>,
}

#[derive(Debug)]
pub struct Graph<W> {
    pub states: States,
    /// The first is that of a leaf.
    pub patterns: Vec<Pattern<W>>,
    /// Each explored node has its first edge and its pattern.
    pub(super) explored: Vec<(u32, u32)>,
    pub(super) targets: Vec<u32>,
    known_patterns: HashTable<u32>,
    pub(super) pattern_bytes: u64,
}

/// Borrows a graph's edges, without its states.
pub struct Edges<'a, W> {
    pub patterns: &'a [Pattern<W>],
    /// Each of the first nodes has its first edge and its pattern. The others are leaves.
    pub explored: &'a [(u32, u32)],
    pub targets: &'a [u32],
    pub nodes: usize,
}

impl<'a, W> Edges<'a, W> {
    /// Returns a node's pattern, and the targets of all its edges.
    #[inline]
    pub fn node(&self, node: u32) -> (&'a Pattern<W>, &'a [u32]) {
        let (first, pattern) = self.explored.get(node as usize).copied().unwrap_or_default();
        let pattern = &self.patterns[pattern as usize];
        (pattern, &self.targets[first as usize..][..pattern.weights.len()])
    }

    #[inline]
    pub fn pattern_number(&self, node: u32) -> usize {
        self.explored[node as usize].1 as usize
    }

    /// Returns roughly the memory that it takes to solve a component with this many nodes.
    pub fn solving_bytes(&self, nodes: usize) -> u64 {
        nodes as u64 * (200 + 24 * self.targets.len() as u64 / self.nodes as u64)
    }
}

/// How a graph was before some of its nodes were replaced.
pub struct Replaced {
    patterns: usize,
    targets: usize,
    nodes: Vec<(u32, (u32, u32))>,
}

impl<W> Graph<W> {
    pub fn len(&self) -> usize {
        self.states.nodes.len()
    }

    pub fn explored(&self) -> usize {
        self.explored.len()
    }

    #[inline]
    pub fn edges(&self) -> Edges<'_, W> {
        Edges { patterns: &self.patterns, explored: &self.explored, targets: &self.targets, nodes: self.len() }
    }

    /// Gives some nodes other edges, until the result is passed to [`Graph::restore`].
    pub fn replace(&mut self, nodes: impl IntoIterator<Item = (u32, Pattern<W>, Vec<u32>)>) -> Replaced {
        let mut replaced = Replaced { patterns: self.patterns.len(), targets: self.targets.len(), nodes: Vec::new() };
        for (node, pattern, targets) in nodes {
            let place = (self.targets.len() as u32, self.patterns.len() as u32);
            replaced.nodes.push((node, std::mem::replace(&mut self.explored[node as usize], place)));
            self.patterns.push(pattern);
            self.targets.extend(targets);
        }
        replaced
    }

    pub fn restore(&mut self, Replaced { patterns, targets, nodes }: Replaced) {
        self.patterns.truncate(patterns);
        self.targets.truncate(targets);
        nodes.into_iter().for_each(|(node, place)| self.explored[node as usize] = place);
    }

    #[inline]
    pub fn node(&self, node: u32) -> (&Pattern<W>, &[u32]) {
        self.edges().node(node)
    }
}

impl<W: Weight> Graph<W> {
    pub(super) fn new() -> Graph<W> {
        Graph {
            states: States::default(),
            patterns: vec![Pattern::default()],
            explored: Vec::new(),
            targets: Vec::new(),
            known_patterns: HashTable::new(),
            pattern_bytes: 0,
        }
    }

    /// Frees the hash tables, after which no state or pattern can be added.
    pub(super) fn close(&mut self) {
        self.states.close();
        self.known_patterns = HashTable::new();
    }

    /// Returns the pattern's number, which it shares with any equal pattern.
    pub(super) fn add_pattern(&mut self, pattern: Pattern<W>) -> u32 {
        let patterns = &mut self.patterns;
        let hash = |pattern: &Pattern<W>| -> u64 {
            let tallies = pattern.actions.iter().flat_map(|action| &action.tallies).map(|(_, amount)| amount);
            let mix = |hash: u64, weight: &W| FxBuildHasher.hash_one((hash, weight.over(&pattern.total).to_bits()));
            pattern.weights.iter().chain(tallies).fold(0, mix)
        };
        if let Some(&number) = self.known_patterns.find(hash(&pattern), |&number| patterns[number as usize] == pattern)
        {
            return number;
        }
        let number = patterns.len() as u32;
        self.known_patterns.insert_unique(hash(&pattern), number, |&number| hash(&patterns[number as usize]));
        self.pattern_bytes +=
            200 + 100 * pattern.actions.len() as u64 + pattern.weights.len() as u64 * (16 + 8 * pattern.total.words());
        patterns.push(pattern);
        number
    }
}
