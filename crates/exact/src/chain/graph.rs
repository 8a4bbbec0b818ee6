//! Explores states breadth first. An edge is just a node's number: nodes with the same weights share a pattern.

use super::recipe::Recipe;
use super::states::{Place, States};
use crate::budget::{Budget, Fault};
use crate::code::{Pc, Plan};
use crate::numbers::Weight;
use crate::step::Engine;
use hashbrown::HashTable;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;

/// One way on from a node: the only one, or that of one offer.
#[derive(Debug, PartialEq)]
pub struct Arm<W> {
    /// Among the node's edges.
    pub edges: Range<usize>,
    pub tallies: Vec<(u32, W)>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Pattern<W> {
    pub total: W,
    pub weights: Vec<W>,
    /// None where the node lies outside the graph's range, or has not been explored.
    pub arms: Vec<Arm<W>>,
    pub advised: Option<u32>,
}

#[derive(Debug)]
pub struct Graph<W> {
    pub states: States,
    /// The first is that of a leaf.
    pub patterns: Vec<Pattern<W>>,
    /// For each explored node, its first edge and its pattern.
    explored: Vec<(u32, u32)>,
    targets: Vec<u32>,
}

impl<W> Graph<W> {
    pub fn len(&self) -> usize {
        self.states.nodes.len()
    }

    pub fn explored(&self) -> usize {
        self.explored.len()
    }

    #[inline]
    pub fn pattern_number(&self, node: u32) -> usize {
        self.explored[node as usize].1 as usize
    }

    /// A node's pattern, and the targets of all its edges.
    #[inline]
    pub fn node(&self, node: u32) -> (&Pattern<W>, &[u32]) {
        let (first, pattern) = self.explored.get(node as usize).copied().unwrap_or_default();
        let pattern: &Pattern<W> = &self.patterns[pattern as usize];
        (pattern, &self.targets[first as usize..][..pattern.weights.len()])
    }
}

pub struct Explorer<W> {
    pub graph: Graph<W>,
    /// A state at any other site is a leaf.
    pub range: Range<Pc>,
    /// How many steps the deepest explored state is from the first ones.
    pub depth: u64,
    pub(super) known_patterns: HashTable<u32>,
    pub(super) bytes: u64,
    next_depth: usize,
    shelves: FxHashMap<Place, u32>,
    /// By the number of the template.
    recipes: Vec<Option<Rc<Recipe>>>,
    window_recipes: FxHashMap<Place, Rc<Recipe>>,
    state: Vec<i64>,
    next: Vec<i64>,
}

impl<W: Weight> Explorer<W> {
    pub fn new(range: Range<Pc>) -> Explorer<W> {
        let patterns: Vec<Pattern<W>> = vec![Pattern::default()];
        Explorer {
            graph: Graph { states: States::default(), patterns, explored: Vec::new(), targets: Vec::new() },
            range,
            depth: 0,
            known_patterns: HashTable::new(),
            bytes: 0,
            next_depth: 0,
            shelves: FxHashMap::default(),
            recipes: Vec::new(),
            window_recipes: FxHashMap::default(),
            state: Vec::new(),
            next: Vec::new(),
        }
    }

    pub(super) fn shelf(&mut self, place: Place) -> u32 {
        *self.shelves.entry(place).or_insert_with(|| self.graph.states.shelve(place))
    }

    pub fn enter(&mut self, site: Pc, state: &[i64]) -> u32 {
        let shelf: u32 = self.shelf(Place { site, window: None });
        self.graph.states.number(shelf, state)
    }

    #[inline]
    pub fn is_inside(&self, node: u32) -> bool {
        let place: Place = self.graph.states.place(node);
        place.window.is_some() || self.range.contains(&place.site)
    }

    pub fn is_done(&self) -> bool {
        self.graph.explored() == self.graph.len()
    }

    /// With what solving the graph will take.
    pub fn bytes(&self) -> u64 {
        self.bytes + self.graph.states.bytes + 48 * self.graph.len() as u64 + 5 * self.graph.targets.len() as u64
    }

    /// Some of the states that wait to be explored, spread evenly.
    pub fn waiting(&self, most: usize) -> Vec<(Pc, Vec<i64>)> {
        let nodes: Range<u32> = self.graph.explored() as u32..self.graph.len() as u32;
        let stride: usize = nodes.len() / (4 * most) + 1;
        let places = nodes.step_by(stride).map(|node| (node, self.graph.states.place(node)));
        let inside = places.filter(|(_, place)| place.window.is_none() && self.range.contains(&place.site));
        inside.map(|(node, place)| (place.site, self.graph.states.state(node).collect())).take(most).collect()
    }

    /// Until `count` nodes in all have been explored, or there are no more.
    pub fn explore(&mut self, engine: &mut Engine<W>, count: usize) -> Result<(), Fault> {
        while self.graph.explored() < count && !self.is_done() {
            self.explore_next(engine).inspect_err(|_| self.blame(engine.context.plan, &mut engine.context.budget))?;
        }
        Ok(())
    }

    pub fn blame(&self, plan: &Plan, budget: &mut Budget) {
        let real = self.graph.states.shelves.iter().filter(|shelf| shelf.place.window.is_none());
        if let Some(shelf) = real.max_by_key(|shelf| shelf.len) {
            let (names, span) = plan.place(shelf.place.site);
            budget.suspect(&names, span, shelf.len, |row| shelf.packing.unpack(shelf.key(row)).collect());
        }
    }

    fn explore_next(&mut self, engine: &mut Engine<W>) -> Result<(), Fault> {
        let node: u32 = self.graph.explored() as u32;
        if node as usize >= self.next_depth {
            (self.depth, self.next_depth) = (self.depth + 1, self.graph.len());
        }
        if !self.is_inside(node) {
            self.graph.explored.push((0, 0));
            return Ok(());
        }
        self.state.clear();
        self.state.extend(self.graph.states.state(node));
        let recipe: Rc<Recipe> = self.recipe_at(engine, self.graph.states.place(node))?;
        let (first, before) = (self.graph.targets.len(), self.graph.len());
        self.add_edges(&recipe);
        self.graph.explored.push((first as u32, recipe.pattern));
        let budget: &mut Budget = &mut engine.context.budget;
        budget.states += (self.graph.len() - before) as u64;
        // Edges and nodes are numbered in 32 bits.
        budget.admit(0, if self.graph.targets.len() < 1 << 31 { self.bytes() } else { u64::MAX })?;
        let repacked: u64 = std::mem::take(&mut self.graph.states.repacked);
        budget.spend(recipe.edges.len() as u64 * (10 + self.state.len() as u64 / 2) + 4 * repacked)
    }

    fn recipe_at(&mut self, engine: &mut Engine<W>, place: Place) -> Result<Rc<Recipe>, Fault> {
        if let Some(window) = place.window {
            if !self.window_recipes.contains_key(&place) {
                let recipe: Recipe = self.window_recipe(place, window, self.state.len());
                self.window_recipes.insert(place, Rc::new(recipe));
            }
            return Ok(self.window_recipes[&place].clone());
        }
        let (template, number) = engine.template(place.site, &self.state)?;
        let Some(number) = number.map(|number| number as usize) else { return Ok(Rc::new(self.recipe(&template))) };
        if let Some(Some(recipe)) = self.recipes.get(number) {
            return Ok(recipe.clone());
        }
        let recipe: Rc<Recipe> = Rc::new(self.recipe(&template));
        self.bytes += template.bytes();
        self.recipes.resize(self.recipes.len().max(number + 1), None);
        Ok(self.recipes[number].insert(recipe).clone())
    }

    fn add_edges(&mut self, recipe: &Recipe) {
        let (mut words, mut edges) = (&recipe.words[..], &recipe.edges[..]);
        for fan in &recipe.fans {
            self.next.clear();
            self.next.extend(words[..fan.words as usize].iter().map(|word| word.at(&self.state)));
            let start: i64 = self.next.get(fan.word as usize).copied().unwrap_or(0);
            for &(shelf, offset) in &edges[..fan.edges as usize] {
                self.next.get_mut(fan.word as usize).into_iter().for_each(|value| *value = start.wrapping_add(offset));
                self.graph.targets.push(self.graph.states.number(shelf, &self.next));
            }
            (words, edges) = (&words[fan.words as usize..], &edges[fan.edges as usize..]);
        }
    }
}
