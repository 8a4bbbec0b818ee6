//! Generates builds for a local search: at random, and near a known build.
//!
//! The filter can only be asked yes or no, so a build that fails it is repaired by scanning along one axis.

use crate::search_rng::SearchRng;
use crate::space::BuildFilter;
use crate::{Build, Dimension, Space};
use rustc_hash::FxHashSet;
use theorycraft_ir::{Control, Diagnostic, Shape};

pub(crate) struct BuildGenerator<'a> {
    axes: &'a [Dimension],
    build_filter: BuildFilter<'a>,
    control: &'a Control,
    rng: SearchRng,
    asked: u64,
}

/// At most this many values of one axis are tried in a row.
const LONGEST_SCAN: u32 = 512;

impl<'a> BuildGenerator<'a> {
    pub fn new(space: &'a Space, seed: u64, control: &'a Control) -> BuildGenerator<'a> {
        BuildGenerator {
            axes: &space.axes,
            build_filter: space.build_filter(control),
            control,
            rng: SearchRng::new(seed, 0),
            asked: 0,
        }
    }

    /// Returns up to `count` different builds, from all over the space.
    pub fn random_builds(&mut self, count: usize) -> Result<Vec<Build>, Diagnostic> {
        const MOST_ASKED: u64 = 30_000_000;
        let mut found: Vec<Build> = Vec::new();
        let mut seen: FxHashSet<Build> = FxHashSet::default();
        let mut repeats: usize = 0;
        while found.len() < count && repeats < 20 * count && self.asked < MOST_ASKED {
            self.control.check()?;
            let (mut build, axis) = (self.random_build(), self.below(self.axes.len() as u32) as usize);
            // Half of them start from an end, which puts them on the edge of a budget, where the best builds are.
            if self.below(2) == 0 {
                build[axis] = self.below(2) * self.last(axis);
            }
            match self.repair(build, axis)? {
                Some(build) if seen.insert(build.clone()) => found.push(build),
                Some(_) => repeats += 1,
                None => {}
            }
        }
        if found.is_empty() {
            Err(Space::nothing_passes("the search found no build that meets the condition"))
        } else {
            Ok(found)
        }
    }

    /// Values lean low or high together by a random amount, as a tight budget leaves only a corner of the space.
    fn random_build(&mut self) -> Build {
        let (squeeze, from_top) = (self.below(16).saturating_sub(6), self.below(3) == 0);
        let (ends, count) = (self.below(4), self.axes.len());
        let value = |axis: usize| -> u32 {
            let last = self.last(axis);
            if !self.is_ordered(axis) {
                return self.below(last + 1);
            }
            let reach = (f64::from(last) / 1.6f64.powi(squeeze as i32)).ceil() as u32;
            let offset: u32 = if self.below(4) < ends { reach * self.below(2) } else { self.below(reach + 1) };
            if from_top { last - offset } else { offset }
        };
        (0..count).map(value).collect()
    }

    /// Returns up to `most` builds that differ from `centre` on one axis, or on two: one moves, and the other makes up
    /// for it.
    pub fn neighbours(&mut self, centre: &Build, most: usize) -> Result<Vec<Build>, Diagnostic> {
        let count = self.axes.len();
        let per_axis = (most / (count * count)).max(2);
        let mut found: Vec<Build> = Vec::new();
        for axis in 0..count {
            for value in self.steps(axis, centre[axis], per_axis) {
                self.control.check()?;
                let mut moved = centre.clone();
                moved[axis] = value;
                let allowed = self.allows(&moved)?;
                for other in (0..count).filter(|&other| other != axis) {
                    let mut traded = moved.clone();
                    if allowed {
                        let shifted = i64::from(centre[other]) + i64::from(centre[axis]) - i64::from(value);
                        traded[other] = shifted.clamp(0, self.last(other).into()) as u32;
                    }
                    found.extend(self.repair(traded, other)?);
                }
                found.extend(allowed.then_some(moved));
            }
        }
        found.sort_unstable();
        found.dedup();
        found.retain(|build| build != centre);
        Ok(self.some_of(found, most))
    }

    /// Returns about `count` other values of an axis: all if they are few, and otherwise the next ones, the ends and
    /// some at every distance between.
    fn steps(&mut self, axis: usize, from: u32, count: usize) -> Vec<u32> {
        let last = self.last(axis);
        if last as usize <= count || !self.is_ordered(axis) {
            return self.some_of((0..=last).filter(|&value| value != from).collect(), count.max(LONGEST_SCAN as usize));
        }
        let mut distances: Vec<u32> = vec![1, last];
        let rungs = (count / 2).saturating_sub(2).max(2);
        for rung in 0..rungs {
            let height = (rung as f64 + f64::from(self.below(1000)) / 1000.0) / rungs as f64;
            distances.push((libm::pow(last.into(), height) as u32).max(rung as u32 + 2));
        }
        let mut values: Vec<u32> = distances
            .iter()
            .flat_map(|&distance| [from.saturating_sub(distance), (from + distance).min(last)])
            .collect();
        values.sort_unstable();
        values.dedup();
        values.retain(|&value| value != from);
        values
    }

    /// Returns the nearest build along `axis` that passes the filter.
    fn repair(&mut self, mut build: Build, axis: usize) -> Result<Option<Build>, Diagnostic> {
        let (from, last) = (build[axis], self.last(axis));
        for distance in 0..=from.max(last - from).min(200 * LONGEST_SCAN) {
            let above: Option<u32> = Some(from + distance).filter(|&value| distance > 0 && value <= last);
            for value in from.checked_sub(distance).into_iter().chain(above) {
                build[axis] = value;
                if self.allows(&build)? {
                    return Ok(Some(build));
                }
            }
        }
        Ok(None)
    }

    fn some_of<T>(&mut self, mut items: Vec<T>, most: usize) -> Vec<T> {
        while items.len() > most {
            items.swap_remove(self.below(items.len() as u32) as usize);
        }
        items
    }

    fn allows(&mut self, build: &Build) -> Result<bool, Diagnostic> {
        self.asked += 1;
        self.build_filter.allows(build)
    }

    fn is_ordered(&self, axis: usize) -> bool {
        matches!(self.axes[axis].shape, Shape::Int | Shape::Num)
    }

    fn last(&self, axis: usize) -> u32 {
        self.axes[axis].values.len() as u32 - 1
    }

    fn below(&mut self, size: u32) -> u32 {
        self.rng.below(size as usize) as u32
    }
}
