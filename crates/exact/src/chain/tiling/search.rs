//! Finds a program's reachable states breadth first, a tile at a time.

use super::axis::axis_word;
use super::templates::{Line, SegmentTemplate, SegmentTemplates};
use super::{BYTES_OF_A_TILED_STATE, LANE_BITS, LAST_LANE, Link, Segment, Tile, Tiling};
use crate::census::Census;
use crate::chain::Graph;
use crate::chain::states::{Location, UNKNOWN};
use crate::code::{Pc, Reg};
use crate::fault::Fault;
use crate::state_estimate::{STARTS, StateCost, Threshold};
use crate::step::{Bound, Engine};
use crate::tail::{PROBES, check_bounded};
use std::collections::VecDeque;

/// Past this many links, the search gives up unless each segment stands for more than one and a half states.
const LINKS_BEFORE_JUDGING: usize = 1 << 19;
const MOST_TILES_TO_BLAME: usize = 20_000;

struct Search<'a> {
    tiling: Tiling<'a>,
    templates: SegmentTemplates,
    queue: VecDeque<u32>,
    /// Each line remembers two tiles, which are neighbours on it, each with the tile that led there and its place.
    last_targets: Vec<[(u32, i64, u32); 2]>,
    words: Vec<i64>,
}

impl<'a> Tiling<'a> {
    /// Gives nothing if the states are too sparse along the axis. The state estimate counts those at the sites for
    /// which `counts` holds.
    pub fn new(engine: &mut Engine<'a, f64>, axis: Reg, counts: &dyn Fn(Pc) -> bool) -> Result<Option<Self>, Fault> {
        let (plan, graph, before) = (engine.context.plan, Graph::new(), engine.context.budget.states);
        let mut search = Search {
            tiling: Tiling { tiles: Vec::new(), states: 0, plan, axis, graph, segments: Vec::new(), links: Vec::new() },
            templates: SegmentTemplates::default(),
            queue: VecDeque::new(),
            last_targets: Vec::new(),
            words: Vec::new(),
        };
        let (found, mut tiling) = (search.run(engine, counts), search.tiling);
        Census::new(plan, &engine.context.budget.control).into_iter().for_each(|census| tiling.count(census));
        let is_dense = found.inspect_err(|_| tiling.blame(engine))?;
        engine.context.budget.states = before;
        tiling.graph.close();
        Ok(is_dense.then_some(tiling))
    }

    fn tile(&mut self, table: u32, words: &[i64]) -> u32 {
        let number = self.graph.states.number(table, words);
        self.tiles.resize(self.graph.len(), Tile { reached: 0, pending: 0, last_segment: UNKNOWN });
        number
    }

    fn count(&self, mut census: Census) {
        for tile in (0..self.tiles.len() as u32).filter(|&tile| self.graph.states.location(tile).window.is_none()) {
            let states = self.lanes(tile).map(|lane| self.state(tile, lane));
            states.for_each(|(site, state)| census.add(self.plan, site, &state));
        }
    }

    fn blame(&self, engine: &mut Engine<f64>) {
        let real = (0..).zip(&self.graph.states.tables).filter(|(_, table)| table.location.window.is_none());
        let Some((number, table)) = real.max_by_key(|(_, table)| table.len) else { return };
        let tiles = (0..self.tiles.len() as u32).filter(|&tile| self.graph.states.nodes[tile as usize].0 == number);
        let some = tiles.step_by(table.len / MOST_TILES_TO_BLAME + 1);
        let states: Vec<_> = some.flat_map(|tile| self.lanes(tile).map(move |lane| (tile, lane))).collect();
        let (names, span) = self.plan.variables_at(table.location.site);
        engine.context.budget.record_blame(&names, span, states.len(), |at| self.state(states[at].0, states[at].1).1);
    }
}

impl Search<'_> {
    /// Says whether it has found all the states.
    fn run(&mut self, engine: &mut Engine<f64>, counts: &dyn Fn(Pc) -> bool) -> Result<bool, Fault> {
        if axis_word(self.tiling.plan, 0, self.tiling.axis).is_some() {
            return Ok(false);
        }
        let table = self.tiling.graph.states.table_for(Location { site: 0, window: None });
        let (first, mut next_check) = (self.tiling.tile(table, &engine.start()), LINKS_BEFORE_JUDGING);
        self.reach(first, 1);
        while let Some(tile) = self.queue.pop_front() {
            if !self.advance(engine, tile)? {
                return Ok(false);
            }
            let Tiling { states, segments, links, .. } = &self.tiling;
            engine.context.budget.states = *states;
            engine.context.budget.check_graph(links.len() as u64, self.bytes())?;
            if links.len() >= next_check {
                next_check += next_check / 2;
                if 2 * states < 3 * segments.len() as u64 {
                    return Ok(false);
                }
                check_bounded(engine, self.waiting(PROBES), segments.len() / 256)?;
                if engine.is_estimate_due() {
                    let cost = StateCost { bytes: BYTES_OF_A_TILED_STATE as f64, ..StateCost::ITSELF };
                    engine.check_state_estimate(
                        &self.waiting(STARTS),
                        Threshold::new(counts, &engine.context.budget, cost),
                    )?;
                }
            }
        }
        Ok(true)
    }

    /// Reaches the successors of a tile's pending lanes. Says whether their templates could all be kept.
    fn advance(&mut self, engine: &mut Engine<f64>, tile: u32) -> Result<bool, Fault> {
        let mut pending = std::mem::take(&mut self.tiling.tiles[tile as usize].pending);
        let (mut next, mut covered) = (self.tiling.tiles[tile as usize].last_segment, 0);
        while pending != 0 && !self.tiling.is_end(tile) {
            let mut index = next as usize;
            if next == UNKNOWN {
                index = self.tiling.segments.len();
                if !self.add_segment(engine, tile, pending.trailing_zeros(), covered)? {
                    return Ok(false);
                }
            } else {
                next = self.tiling.segments[index].earlier;
            }
            let Segment { lanes, pattern, first_link, .. } = self.tiling.segments[index];
            let (moving, count) = (pending & lanes, self.tiling.graph.patterns[pattern as usize].weights.len());
            (pending, covered) = (pending & !lanes, covered | lanes);
            if moving != 0 {
                for link in first_link as usize..first_link as usize + count {
                    let (tiles, image) = (self.tiling.links[link].tiles, self.tiling.links[link].image(moving));
                    (0..2).filter(|&side| image[side] != 0).for_each(|side| self.reach(tiles[side], image[side]));
                }
                engine.context.budget.spend(10 + 6 * count as u64)?;
            }
        }
        Ok(true)
    }

    #[inline]
    fn reach(&mut self, number: u32, lanes: u64) {
        let tile = &mut self.tiling.tiles[number as usize];
        let new = lanes & !tile.reached;
        if new != 0 {
            if tile.pending == 0 {
                self.queue.push_back(number);
            }
            (tile.reached, tile.pending) = (tile.reached | new, tile.pending | new);
            self.tiling.states += u64::from(new.count_ones());
        }
    }

    /// Adds the segment of `lane`, without the `covered` lanes. Says whether its template could be kept.
    fn add_segment(&mut self, engine: &mut Engine<f64>, tile: u32, lane: u32, covered: u64) -> Result<bool, Fault> {
        let Search { tiling, templates, last_targets, words, .. } = self;
        let (site, state) = tiling.state(tile, lane);
        let Some(template) = templates.number(tiling, engine, tile, &state)? else { return Ok(false) };
        last_targets.resize(templates.lines.len(), [(UNKNOWN, 0, UNKNOWN); 2]);
        let SegmentTemplate { pattern, bound, edges } = &templates.all[template as usize];
        let (axis, mut lanes, first_link) =
            (axis_word(tiling.plan, site, tiling.axis), 1 << lane, tiling.links.len() as u32);
        if let (Some(axis), Some(Bound { low, high })) = (axis, bound) {
            let [low, high] = [low, high].map(|end| end.saturating_sub(state[axis] & !LAST_LANE).clamp(0, LAST_LANE));
            lanes = u64::MAX << low & u64::MAX >> (LAST_LANE - high) & !covered;
        }
        for (line, along) in edges {
            let follows = if axis.is_some() && along.input() == axis { u8::MAX } else { 0 };
            let origin = along.at(&state).wrapping_sub((lane & u32::from(follows)).into());
            let mut link = Link { tiles: [UNKNOWN; 2], shift: (origin & LAST_LANE) as u8, follows };
            for (side, _) in link.image(lanes).into_iter().enumerate().filter(|(_, image)| *image != 0) {
                let place = (origin >> LANE_BITS) + side as i64;
                let last = &mut last_targets[*line as usize][place as usize & 1];
                // Without a bound, the line may differ from lane to lane.
                if (last.0, last.1) != (tile, place) || bound.is_none() {
                    let Line { table, axis, words: symbolic } = &templates.lines[*line as usize];
                    words.clear();
                    words.extend(symbolic.iter().map(|word| word.at(&state)));
                    axis.iter().for_each(|&at| words[at] = place);
                    *last = (tile, place, tiling.tile(*table, words));
                }
                link.tiles[side] = last.2;
            }
            tiling.links.push(link);
        }
        let earlier = std::mem::replace(&mut tiling.tiles[tile as usize].last_segment, tiling.segments.len() as u32);
        tiling.segments.push(Segment { lanes, pattern: *pattern, template, first_link, earlier });
        let repacked = std::mem::take(&mut tiling.graph.states.repacked);
        engine.context.budget.spend(100 + edges.len() as u64 * (20 + state.len() as u64) + 4 * repacked).map(|()| true)
    }

    /// Returns the memory in use, plus what solving the tiles will take.
    fn bytes(&self) -> u64 {
        let Tiling { tiles, states, graph, segments, links, .. } = &self.tiling;
        let stored = 64 * tiles.len() + 24 * segments.len() + 14 * links.len();
        stored as u64
            + graph.pattern_bytes
            + graph.states.bytes
            + self.templates.bytes
            + BYTES_OF_A_TILED_STATE * states
    }

    /// Returns some of the states that wait to be explored, spread evenly.
    fn waiting(&self, most: usize) -> Vec<(Pc, Vec<i64>)> {
        let (tiling, tiles) = (&self.tiling, self.queue.iter().copied().step_by(self.queue.len() / (4 * most) + 1));
        let inside = tiles.filter(|&tile| !tiling.is_end(tile) && tiling.graph.states.location(tile).window.is_none());
        inside.map(|tile| tiling.state(tile, tiling.tiles[tile as usize].pending.trailing_zeros())).take(most).collect()
    }
}
