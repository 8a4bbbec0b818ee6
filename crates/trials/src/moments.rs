//! Accumulates means and variances that merge exactly, in any order.
//!
//! A batch is summed in doubles as offsets from its first value, which avoids cancellation. Batches add without
//! rounding.

use crate::dyadic::{Dyadic, square_root};
use serde::{Deserialize, Serialize};
use theorycraft_ir::{BigRatio, Num};

/// Within this range, a sum of squares has neither overflowed nor lost its small terms.
const SAFE_SQUARES: std::ops::Range<f64> = 1e-250..1e250;
/// Several partial sums let the processor overlap the additions.
const LANES: usize = 8;

/// An estimate is a sampled mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub mean: f64,
    /// This is the standard deviation of one run.
    pub stddev: f64,
    /// This is the standard error of the mean.
    pub stderr: f64,
}

impl Estimate {
    /// A chance that came up in all of `runs` or in none is not certain, so it gets the error of one run going the
    /// other way.
    pub(crate) fn as_chance(self, runs: u64) -> Estimate {
        if self.stderr > 0.0 { self } else { Estimate { stderr: 1.0 / runs.max(1) as f64, ..self } }
    }
}

/// Holds the count, sum and sum of squares of some values. Only the sums within one batch are rounded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Moments {
    count: u64,
    sum: Dyadic,
    squares: Dyadic,
    /// Records whether there was a value of minus infinity, and one of infinity. Only a tally can overflow.
    infinite: [bool; 2],
}

impl Moments {
    pub fn add_numbers(&mut self, values: impl Iterator<Item = Num> + Clone, doubles: &mut Vec<f64>) {
        doubles.clear();
        match values.clone().next() {
            Some(first) if values.clone().all(Num::is_int) => {
                let offset = |value: Num| -> f64 {
                    let rounded = || -> f64 { value.as_int() as f64 - first.as_int() as f64 };
                    value.as_int().checked_sub(first.as_int()).map_or_else(rounded, |offset| offset as f64)
                };
                doubles.extend(values.map(offset));
                self.add_around(first.into(), doubles.len(), sums_around(0.0, doubles));
            }
            _ => {
                doubles.extend(values.map(Num::to_f64));
                self.add_doubles(doubles);
            }
        }
    }

    pub fn add_doubles(&mut self, values: &[f64]) {
        let Some(&first) = values.first() else { return };
        // Most cells of a keyed tally stay at 0, and this test has no branch to slow it.
        if values.iter().fold(0, |bits, value| bits | value.to_bits()) == 0 {
            return self.count += values.len() as u64;
        }
        let (sum, squares) = sums_around(first, values);
        if SAFE_SQUARES.contains(&squares) || first.is_finite() && values.iter().all(|&value| value == first) {
            return self.add_around(first.into(), values.len(), (sum, squares));
        }
        for &value in values {
            self.infinite[usize::from(value > 0.0)] |= !value.is_finite();
            self.add_around(value.into(), 1, (0.0, 0.0));
        }
    }

    /// Matches [`Moments::add_doubles`] to the last bit, for `count` values that are 0 but at the given places, in
    /// order.
    pub fn add_sparse(&mut self, nonzero: &[(usize, f64)], count: usize) {
        // The first value is the pivot. If it is 0, the other zeros add nothing to their lanes.
        if nonzero.first().is_some_and(|&(place, _)| place > 0) {
            let (mut sums, mut squares) = ([0.0; LANES], [0.0; LANES]);
            for &(place, value) in nonzero {
                sums[place % LANES] += value;
                squares[place % LANES] += value * value;
            }
            let (sum, squares): (f64, f64) = (sums.iter().sum(), squares.iter().sum());
            if SAFE_SQUARES.contains(&squares) {
                self.count += count as u64;
                self.sum += sum.into();
                self.squares += squares.into();
                return;
            }
        }
        let mut values = vec![0.0; count];
        nonzero.iter().for_each(|&(place, value)| values[place] = value);
        self.add_doubles(&values);
    }

    /// Adds zeros until there are `count` values.
    pub fn pad_with_zeros(&mut self, count: u64) {
        self.count = self.count.max(count);
    }

    /// Adds `count` values, given the sums of their offsets from `pivot` and of those offsets' squares.
    fn add_around(&mut self, pivot: Dyadic, count: usize, (offsets, squares): (f64, f64)) {
        let mut sum = &pivot * &Dyadic::from(count as i64);
        sum += offsets.into();
        self.count += count as u64;
        self.sum += sum.clone();
        sum += offsets.into();
        self.squares += &pivot * &sum;
        self.squares += squares.into();
    }

    pub fn merge(&mut self, other: Moments) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
        self.infinite = [0, 1].map(|side| self.infinite[side] || other.infinite[side]);
    }

    /// With one value, the spread is unknown, and given as 0.
    pub fn estimate(&self) -> Estimate {
        let unbounded = |mean: f64| Estimate { mean, stddev: f64::INFINITY, stderr: f64::INFINITY };
        match self.infinite {
            [true, true] => return unbounded(f64::NAN),
            [true, false] => return unbounded(f64::NEG_INFINITY),
            [false, true] => return unbounded(f64::INFINITY),
            [false, false] => {}
        }
        let sum = self.sum.to_ratio();
        let mean = &sum / BigRatio::from(self.count.max(1));
        let variance = (self.squares.to_ratio() - sum * &mean) / BigRatio::from(self.count.max(2) - 1);
        let stddev = square_root(&variance);
        Estimate { mean: mean.to_f64().value(), stddev, stderr: stddev / (self.count.max(1) as f64).sqrt() }
    }
}

/// Returns the sum of the offsets from `pivot`, and of their squares.
fn sums_around(pivot: f64, values: &[f64]) -> (f64, f64) {
    let (mut sums, mut squares) = ([0.0; LANES], [0.0; LANES]);
    let mut add = |chunk: &[f64]| {
        for ((sum, square), value) in sums.iter_mut().zip(&mut squares).zip(chunk) {
            *sum += value - pivot;
            *square += (value - pivot) * (value - pivot);
        }
    };
    let (chunks, rest) = values.as_chunks::<LANES>();
    chunks.iter().for_each(|chunk| add(chunk));
    add(rest);
    (sums.iter().sum(), squares.iter().sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_doubles(values: &[f64]) -> Estimate {
        let mut moments = Moments::default();
        values.chunks(2).for_each(|batch| moments.add_doubles(batch));
        moments.estimate()
    }

    #[test]
    fn a_large_offset_does_not_hide_the_spread() {
        let mut moments = Moments::default();
        moments.add_numbers([1, 2, 3].into_iter().map(|face| Num::int((1 << 62) + face)), &mut Vec::new());
        assert_eq!(moments.estimate().stddev, 1.0);
        assert_eq!(of_doubles(&[1e15 + 1.0, 1e15 + 2.0, 1e15 + 3.0]).stddev, 1.0);
    }

    #[test]
    fn huge_and_tiny_values_keep_their_mean_and_spread() {
        for unit in [1e-300, 1e-160, 1.0, 1e160, 5e307] {
            let estimate = of_doubles(&[-unit, unit, 3.0 * unit]);
            assert!((estimate.mean / unit - 1.0).abs() < 1e-14, "{estimate:?}");
            assert!((estimate.stddev / unit - 2.0).abs() < 1e-14, "{estimate:?}");
        }
    }

    #[test]
    fn sparse_values_round_as_dense_ones_do() {
        for unit in [0.1, -1e-200, 1e200, f64::INFINITY] {
            for (start, step) in [(0, 1), (0, 7), (1, 1), (3, 5), (249, 1)] {
                let nonzero: Vec<_> = (start..250).step_by(step).map(|at| (at, unit * (at + 1) as f64 / 7.0)).collect();
                let mut values = [0.0; 250];
                nonzero.iter().for_each(|&(at, value)| values[at] = value);
                let (mut dense, mut sparse) = (Moments::default(), Moments::default());
                dense.add_doubles(&values);
                dense.add_doubles(&[0.0; 250]);
                sparse.add_sparse(&nonzero, 250);
                sparse.pad_with_zeros(500);
                assert_eq!(sparse.estimate(), dense.estimate(), "{unit} from {start} by {step}");
            }
        }
    }

    #[test]
    fn a_constant_has_no_spread() {
        assert_eq!(of_doubles(&[0.1; 7]), Estimate { mean: 0.1, stddev: 0.0, stderr: 0.0 });
    }

    #[test]
    fn a_tally_that_overflows_is_infinite() {
        assert_eq!(of_doubles(&[1.0, f64::INFINITY]).mean, f64::INFINITY);
    }
}
