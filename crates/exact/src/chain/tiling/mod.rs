//! Holds a program's reachable states as bit sets, with what it takes to make their edges again.
//!
//! A *tile* holds the states that differ only in the low six bits of one counter, the *axis*. Each is a *lane* of the
//! tile. The lanes that share a template form a *segment*. An edge moves all the lanes of a segment alike, so one look-up
//! and one shift serve them all.

mod axis;
mod search;
mod templates;

pub use axis::choose_axis;

use super::graph::{Graph, Pattern};
use crate::code::{Pc, Plan, Reg};
use axis::axis_word;
use theorycraft_ir::set_bits;

const LANE_BITS: u32 = 6;
const LAST_LANE: i64 = (1 << LANE_BITS) - 1;
/// A state's value, action and probability take this much while the tiles are solved.
pub const BYTES_OF_A_TILED_STATE: u64 = 24;

#[derive(Clone, Copy)]
pub struct Tile {
    pub reached: u64,
    /// These lanes' successors have yet to be reached.
    pending: u64,
    last_segment: u32,
}

pub struct Segment {
    /// Some of these may never be reached.
    pub lanes: u64,
    pub pattern: u32,
    /// All the states of one template make the same offers.
    pub template: u32,
    first_link: u32,
    earlier: u32,
}

/// A link is one edge of all the lanes of a segment.
#[derive(Clone, Copy)]
pub struct Link {
    /// A lane that is shifted past the first of these lands in the second.
    pub tiles: [u32; 2],
    shift: u8,
    /// It is all ones where the target's lane follows the source's, and 0 where all lanes lead to one.
    follows: u8,
}

impl Link {
    /// Returns an index into `tiles`, and the lane there.
    #[inline]
    pub fn target(&self, lane: u32) -> (usize, u32) {
        let moved = (lane & u32::from(self.follows)) + u32::from(self.shift);
        ((moved >> LANE_BITS) as usize & 1, moved & LAST_LANE as u32)
    }

    /// Returns the lanes of each of `tiles` that these lanes, of which there is at least one, lead to.
    #[inline]
    pub fn image(&self, lanes: u64) -> [u64; 2] {
        let moved = u128::from(if self.follows == 0 { 1 } else { lanes }) << self.shift;
        [moved as u64, (moved >> u64::BITS) as u64]
    }
}

/// The first state is the one lane of tile 0.
pub struct Tiling<'a> {
    pub tiles: Vec<Tile>,
    pub states: u64,
    plan: &'a Plan,
    axis: Reg,
    /// Its states are the tiles, with the axis shifted right. It has patterns, but no edges.
    graph: Graph<f64>,
    segments: Vec<Segment>,
    links: Vec<Link>,
}

impl Tiling<'_> {
    pub fn patterns(&self) -> &[Pattern<f64>] {
        &self.graph.patterns
    }

    pub fn is_end(&self, tile: u32) -> bool {
        !self.graph.states.location(tile).is_inside(&(0..self.plan.end()))
    }

    /// Yields the lanes that can be reached.
    pub fn lanes(&self, tile: u32) -> impl Iterator<Item = u32> {
        set_bits(self.tiles[tile as usize].reached)
    }

    pub fn state(&self, tile: u32, lane: u32) -> (Pc, Vec<i64>) {
        let (site, mut state) =
            (self.graph.states.location(tile).site, self.graph.states.state(tile).collect::<Vec<_>>());
        axis_word(self.plan, site, self.axis)
            .into_iter()
            .for_each(|at| state[at] = state[at] << LANE_BITS | i64::from(lane));
        (site, state)
    }

    /// Yields each segment of a tile with its reached lanes, of which there is at least one, and its links.
    pub fn segments(&self, tile: u32) -> impl Iterator<Item = (&Segment, u64, &[Link])> {
        let Tile { reached, last_segment, .. } = self.tiles[tile as usize];
        let all = std::iter::successors(self.segments.get(last_segment as usize), |it| {
            self.segments.get(it.earlier as usize)
        });
        all.map(move |segment| {
            let count = self.graph.patterns[segment.pattern as usize].weights.len();
            (segment, segment.lanes & reached, &self.links[segment.first_link as usize..][..count])
        })
    }
}
