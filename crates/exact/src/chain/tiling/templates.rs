//! Spells the engine's templates out for segments.
//!
//! A *line* is the set of states that differ only in the axis. Most edges of a tile lead to the same few lines, whichever
//! template they belong to, so each line is looked up once.

use super::Tiling;
use super::axis::axis_word;
use crate::chain::edge_template::EdgeTemplate;
use crate::fault::Fault;
use crate::step::{Bound, Engine, Word};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Names a line in terms of the state that leads to it.
#[derive(PartialEq, Eq, Hash)]
pub struct Line {
    pub table: u32,
    /// This word is the axis, and is left at 0.
    pub axis: Option<usize>,
    pub words: Box<[Word]>,
}

pub struct SegmentTemplate {
    pub pattern: u32,
    /// It holds for these values of the axis. It is `None` if each lane needs links of its own.
    pub bound: Option<Bound>,
    /// Each edge has the number of its line, and its target's value on the axis.
    pub edges: Vec<(u32, Word)>,
}

#[derive(Default)]
pub struct SegmentTemplates {
    pub all: Vec<SegmentTemplate>,
    pub lines: IndexSet<Line, FxBuildHasher>,
    pub bytes: u64,
    /// Finds one by its state table and by the engine's number, which a window does not have.
    numbers: FxHashMap<(u32, Option<u32>), u32>,
}

impl SegmentTemplates {
    /// Takes a state of `tile`. Gives nothing if the engine does not keep its template.
    pub fn number(
        &mut self,
        tiling: &mut Tiling<'_>,
        engine: &mut Engine<f64>,
        tile: u32,
        state: &[i64],
    ) -> Result<Option<u32>, Fault> {
        let (location, mut found) = (tiling.graph.states.location(tile), None);
        if location.window.is_none() {
            found = engine.look_up(location.site, state)?;
            if found.is_none() {
                engine.new_template(location.site, state)?;
                found = engine.template_lookup().find(location.site, state);
            }
            if found.is_none() {
                return Ok(None);
            }
        }
        let key = (tiling.graph.states.nodes[tile as usize].0, found);
        if let Some(&number) = self.numbers.get(&key) {
            return Ok(Some(number));
        }
        let own_axis = axis_word(tiling.plan, location.site, tiling.axis);
        let (edge_template, mut bound) = match found.map(|number| &engine.templates[number as usize]) {
            Some(template) => (EdgeTemplate::new(template, &mut tiling.graph), own_axis.map(|at| template.bounds[at])),
            None => (EdgeTemplate::of_window(location, state.len(), &mut tiling.graph), Some(Bound::OPEN)),
        };
        let mut edges = Vec::with_capacity(edge_template.edges.len());
        edge_template.for_each_edge(|table, words| {
            let axis = axis_word(tiling.plan, tiling.graph.states.tables[table as usize].location.site, tiling.axis);
            let mut words = Box::<[Word]>::from(words);
            let along = axis.map_or(Word::free(0), |at| std::mem::replace(&mut words[at], Word::free(0)));
            bound = bound.filter(|_| words.iter().all(|word| word.input() != own_axis));
            let (line, is_new) = self.lines.insert_full(Line { table, axis, words });
            self.bytes += 24 + if is_new { 80 + 16 * state.len() as u64 } else { 0 };
            edges.push((line as u32, along));
        });
        self.all.push(SegmentTemplate { pattern: edge_template.pattern, bound, edges });
        self.numbers.insert(key, self.all.len() as u32 - 1);
        Ok(Some(self.all.len() as u32 - 1))
    }
}
