//! Makes the edges of one part's states, as an explicit graph.
//!
//! The part's own states come first. Those of the other tiles that it leads to follow, as leaves.

use super::schedule::Schedule;
use crate::budget::Budget;
use crate::chain::{Edges, Tiling};
use crate::fault::Fault;
use rustc_hash::FxHashMap;
use theorycraft_ir::set_bits;

#[derive(Default)]
pub struct Part {
    pub number: usize,
    pub explored: Vec<(u32, u32)>,
    /// Lists the tiles of the leaves, in order.
    pub outside: Vec<u32>,
    pub nodes: usize,
    targets: Vec<u32>,
    /// Finds the first node of each tile in `outside`.
    firsts: FxHashMap<u32, u32>,
}

/// Returns how many of the reached lanes come before this one.
#[inline]
pub fn rank(reached: u64, lane: u32) -> u32 {
    (reached & ((1 << lane) - 1)).count_ones()
}

impl Part {
    pub fn expand(
        &mut self,
        tiling: &Tiling<'_>,
        schedule: &Schedule,
        number: usize,
        budget: &mut Budget,
    ) -> Result<(), Fault> {
        let tiles = &schedule.parts[number];
        let segments = tiles.iter().flat_map(|&tile| tiling.segments(tile));
        let edges: u64 = segments.map(|(_, lanes, links)| u64::from(lanes.count_ones()) * links.len() as u64).sum();
        let own = tiles.last().map_or(0, |&tile| schedule.states_of(tiling, tile).1.end);
        budget.kept = 4 * edges + 64 * own as u64;
        budget.check_graph(edges, 0)?;
        budget.spend(2 * edges)?;
        (self.number, self.nodes) = (number, own);
        self.explored.clear();
        self.explored.resize(own, (0, 0));
        self.targets.clear();
        self.targets.reserve(edges as usize);
        self.outside.clear();
        self.firsts.clear();
        let mut places: Vec<[(u32, u64); 2]> = Vec::new();
        for &tile in tiles {
            let (first, reached) = self.place(tiling, schedule, tile);
            for (segment, set, links) in tiling.segments(tile) {
                places.clear();
                for link in links {
                    let image = link.image(set);
                    let mut place =
                        |side| if image[side] == 0 { (0, 0) } else { self.place(tiling, schedule, link.tiles[side]) };
                    places.push([place(0), place(1)]);
                }
                for lane in set_bits(set) {
                    self.explored[(first + rank(reached, lane)) as usize] =
                        (self.targets.len() as u32, segment.pattern);
                    self.targets.extend(links.iter().zip(&places).map(|(link, places)| {
                        let (side, lane) = link.target(lane);
                        places[side].0 + rank(places[side].1, lane)
                    }));
                }
            }
        }
        Ok(())
    }

    /// Returns a tile's first node, and its reached lanes.
    #[inline]
    fn place(&mut self, tiling: &Tiling<'_>, schedule: &Schedule, tile: u32) -> (u32, u64) {
        let (part, states) = schedule.states_of(tiling, tile);
        let add = || {
            self.outside.push(tile);
            self.nodes += states.len();
            (self.nodes - states.len()) as u32
        };
        let first =
            if part == self.number { states.start as u32 } else { *self.firsts.entry(tile).or_insert_with(add) };
        (first, tiling.tiles[tile as usize].reached)
    }

    pub fn edges<'a>(&'a self, tiling: &'a Tiling<'_>) -> Edges<'a, f64> {
        Edges { patterns: tiling.patterns(), explored: &self.explored, targets: &self.targets, nodes: self.nodes }
    }
}
