//! Turns a state into the network's inputs, and an option into its output.
//!
//! Each variable has a table of weights with a row for each of its knots. A value between two knots mixes their rows,
//! so the first layer is a sum of piecewise-linear functions. Small whole numbers get a knot each.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use theorycraft_ir::Num;

/// Whole numbers that span up to this much get a knot for each value.
const MOST_EXACT_SPAN: f32 = 64.0;
const SPACED_KNOTS: usize = 41;
/// With up to this many knots, the first has no weights, which makes a flag or a timer at 0 free.
const MOST_SPARSE_KNOTS: usize = 25;

/// A row of the first layer, and how much of it to add.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Input(pub u32, pub f32);

/// The values that a variable has been seen to take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Range {
    pub low: f32,
    pub high: f32,
    pub is_whole: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Feature {
    /// Its place among the values that are encoded.
    pub variable: usize,
    pub range: Range,
    /// The row of its first knot.
    pub row: usize,
    pub knots: usize,
    knots_per_unit: f32,
    whole: Option<WholeKnots>,
}

/// The knots of a variable that has one for every whole number, in the form that is quickest to encode by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct WholeKnots {
    least: i64,
    most: i64,
    /// A value plus this is its row.
    row_offset: i64,
    /// Only a value above this is an input.
    idle: i64,
}

impl Range {
    pub const EMPTY: Range = Range { low: f32::MAX, high: f32::MIN, is_whole: true };

    #[inline]
    pub fn include(&mut self, value: Num) {
        let point = as_f32(value);
        self.join(Range { low: point, high: point, is_whole: value.is_int() });
    }

    #[inline]
    pub fn join(&mut self, other: Range) {
        // WebAssembly calls a function for `min` and `max`.
        self.low = if other.low < self.low { other.low } else { self.low };
        self.high = if other.high > self.high { other.high } else { self.high };
        self.is_whole &= other.is_whole;
    }

    pub fn varies(&self) -> bool {
        self.low < self.high
    }

    pub fn has_a_knot_each(&self) -> bool {
        self.is_whole && self.span() <= MOST_EXACT_SPAN
    }

    pub fn span(&self) -> f32 {
        self.high - self.low
    }
}

#[inline]
fn as_f32(value: Num) -> f32 {
    const FARTHEST: f64 = 1e30;
    if value.is_int() { value.as_int() as f32 } else { value.to_f64().clamp(-FARTHEST, FARTHEST) as f32 }
}

impl Feature {
    /// Lays out variables one after another. Row 0 is the layer's bias.
    pub fn lay_out(ranges: impl Iterator<Item = (usize, Range)>) -> Vec<Feature> {
        let mut row = 1;
        let feature = |(variable, range): (usize, Range)| {
            let knots = if range.has_a_knot_each() { (range.span() as usize + 1).max(2) } else { SPACED_KNOTS };
            row += knots;
            let knots_per_unit = (knots - 1) as f32 / range.span();
            let plain = Feature { variable, range, row: row - knots, knots, knots_per_unit, whole: None };
            Feature { whole: plain.whole_knots(), ..plain }
        };
        ranges.map(feature).collect()
    }

    fn whole_knots(&self) -> Option<WholeKnots> {
        (self.range.has_a_knot_each() && self.range.low.abs() < 1e6).then(|| {
            let least = self.range.low as i64;
            let idle = if self.is_sparse() { least } else { least - 1 };
            WholeKnots { least, most: least + self.knots as i64 - 1, row_offset: self.row as i64 - least, idle }
        })
    }

    pub fn rows(features: &[Feature]) -> usize {
        features.last().map_or(1, |last| last.row + last.knots)
    }

    /// Whether its first row stays 0.
    pub fn is_sparse(&self) -> bool {
        self.knots <= MOST_SPARSE_KNOTS
    }

    pub fn knot_value(&self, knot: usize) -> f32 {
        self.range.low + knot as f32 / self.knots_per_unit
    }

    /// The two knots that a value lies between, and the share of each.
    #[inline]
    pub fn encode(&self, value: f32) -> [Input; 2] {
        let place = ((value - self.range.low) * self.knots_per_unit).clamp(0.0, (self.knots - 1) as f32);
        let knot = (place as u32).min(self.knots as u32 - 2);
        let (row, share) = (self.row as u32 + knot, place - knot as f32);
        [Input(row, if knot == 0 && self.is_sparse() { 0.0 } else { 1.0 - share }), Input(row + 1, share)]
    }
}

/// Replaces `inputs` with those of a state's variables.
///
/// A branch on each value would be mispredicted often, so every input is written and only the count depends on it.
pub(crate) fn encode(features: &[Feature], variables: &[Num], inputs: &mut Vec<Input>) {
    inputs.resize(2 * features.len() + 1, Input(0, 0.0));
    let (written, mut count) = (&mut inputs[..], 1);
    written[0] = Input(0, 1.0);
    for feature in features {
        let value = variables[feature.variable];
        match &feature.whole {
            Some(knots) if value.is_int() => {
                let value = value.as_int().max(knots.least).min(knots.most);
                written[count] = Input((value + knots.row_offset) as u32, 1.0);
                count += usize::from(value > knots.idle);
            }
            _ => {
                for input in feature.encode(as_f32(value)) {
                    written[count] = input;
                    count += usize::from(input.1 > 0.0);
                }
            }
        }
    }
    inputs.truncate(count);
}

/// The options that the policy has an output for: the sorted keys of each site.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Options(pub Vec<Vec<i64>>);

impl Options {
    pub fn count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    pub fn first_output(&self, site: usize) -> usize {
        self.0[..site].iter().map(Vec::len).sum()
    }

    /// Each of the keys that has an output, with that output.
    pub fn among(&self, site: usize, keys: impl Iterator<Item = i64>) -> impl Iterator<Item = (i64, usize)> {
        let (first, known) = (self.first_output(site), &self.0[site]);
        keys.filter_map(move |key| {
            // Keys mostly follow each other without gaps.
            let guess = key.wrapping_sub(*known.first()?) as usize;
            let place = if known.get(guess) == Some(&key) { guess } else { known.binary_search(&key).ok()? };
            Some((key, first + place))
        })
    }
}
