//! Cuts the tiles into parts that can be solved one after another, and numbers the states within each part.
//!
//! A part is made of whole strongly connected components of the graph of tiles, so no cycle of states leaves it.

use crate::chain::Tiling;
use crate::components::Components;
use std::ops::Range;

/// A component with this many states is worth a thread. Smaller ones are joined into parts of about this size.
const STATES_OF_A_PART: u32 = 4_096;

pub struct Schedule {
    /// Lists the tiles of each part.
    pub parts: Vec<Vec<u32>>,
    /// A wave is a range of parts. They lead only to those of earlier waves.
    pub waves: Vec<Range<usize>>,
    /// Each tile has its part, and the number there of its first state.
    places: Vec<(u32, u32)>,
}

impl Schedule {
    pub fn new(tiling: &Tiling<'_>) -> Schedule {
        let (count, (starts, targets)) = (tiling.tiles.len(), successors(tiling));
        let successors = |tile: u32| &targets[starts[tile as usize]..starts[tile as usize + 1]];
        let size = |tile: &u32| tiling.tiles[*tile as usize].reached.count_ones();
        let (components, mut levels) = (Components::new(count, [0], successors), vec![0_u64; count]);
        for members in components.iter() {
            let onward = members.iter().flat_map(|&tile| successors(tile)).map(|&next| levels[next as usize]);
            let mut level = onward.max().unwrap_or(0) + 1;
            // A large component waits for all the small ones that can go first, so that large ones meet in one wave.
            if members.iter().map(|tile| u64::from(size(tile))).sum::<u64>() >= STATES_OF_A_PART.into() {
                level |= u64::from(u32::MAX);
            }
            members.iter().for_each(|&tile| levels[tile as usize] = level);
        }
        let mut ordered: Vec<&[u32]> = components.iter().collect();
        ordered.sort_by_key(|members| levels[members[0] as usize]);
        let mut schedule = Schedule { parts: Vec::new(), waves: Vec::new(), places: vec![(0, 0); count] };
        for wave in ordered.chunk_by(|a, b| levels[a[0] as usize] == levels[b[0] as usize]) {
            let (first, mut states) = (schedule.parts.len(), STATES_OF_A_PART);
            for members in wave {
                if states >= STATES_OF_A_PART {
                    schedule.parts.push(Vec::new());
                    states = 0;
                }
                let part = schedule.parts.len() - 1;
                for tile in *members {
                    schedule.places[*tile as usize] = (part as u32, states);
                    states = states.saturating_add(size(tile));
                }
                schedule.parts[part].extend_from_slice(members);
            }
            schedule.waves.push(first..schedule.parts.len());
        }
        schedule
    }

    /// Returns a tile's part, and the numbers there of its reached lanes.
    #[inline]
    pub fn states_of(&self, tiling: &Tiling<'_>, tile: u32) -> (usize, Range<usize>) {
        let ((part, first), count) = (self.places[tile as usize], tiling.tiles[tile as usize].reached.count_ones());
        (part as usize, first as usize..first as usize + count as usize)
    }
}

/// Returns the graph of tiles in compressed sparse rows.
fn successors(tiling: &Tiling<'_>) -> (Vec<usize>, Vec<u32>) {
    let (mut starts, mut targets, mut last_source) = (vec![0], Vec::new(), vec![u32::MAX; tiling.tiles.len()]);
    for tile in 0..tiling.tiles.len() as u32 {
        for (_, lanes, links) in tiling.segments(tile) {
            for (target, image) in links.iter().flat_map(|link| link.tiles.into_iter().zip(link.image(lanes))) {
                if image != 0 && std::mem::replace(&mut last_source[target as usize], tile) != tile {
                    targets.push(target);
                }
            }
        }
        starts.push(targets.len());
    }
    (starts, targets)
}
