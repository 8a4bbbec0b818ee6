//! Counts distinct hashes in little memory, by Wegman's adaptive sampling (Flajolet, 1990).

use rustc_hash::FxHashSet;

/// A count is exact up to this, and past it has a standard error of about 4%.
const MOST_KEPT: usize = 1_024;

#[derive(Default)]
pub struct Distinct {
    /// A hash is kept if it starts with this many zeros.
    level: u32,
    kept: FxHashSet<u64>,
}

/// Scatters a value's bits, as SplitMix64 does.
#[inline]
pub fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

impl Distinct {
    #[inline]
    pub fn add(&mut self, value: u64) {
        let hash = mix(value);
        if hash.leading_zeros() >= self.level && self.kept.insert(hash) && self.kept.len() > MOST_KEPT {
            self.level += 1;
            self.kept.retain(|hash| hash.leading_zeros() >= self.level);
        }
    }

    pub fn count(&self) -> u64 {
        (self.kept.len() as u64) << self.level
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_are_counted_exactly_and_many_closely() {
        for (count, tolerance) in [(1_000, 0), (1_000_000, 120_000)] {
            let mut distinct = Distinct::default();
            (0..3 * count).for_each(|value| distinct.add(value % count));
            assert!(distinct.count().abs_diff(count) <= tolerance, "{} for {count}", distinct.count());
        }
    }
}
