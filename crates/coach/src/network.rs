//! A neural network with sparse inputs and one hidden layer of leaky rectified units.
//!
//! The loops are compiled for AVX2 and AVX-512 as well. They never fuse a product with a sum, so all forms give the same bits.

use crate::features::{Feature, Input};
use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;
use wide::f32x4;

pub(crate) const HIDDEN: usize = 128;
/// A unit passes on this share of a negative sum, so that none stops learning for good.
const LEAK: f32 = 0.1;

/// One number for each hidden unit.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [f32; HIDDEN]);

/// Has -1 for each hidden unit that had a positive sum, and otherwise 0. Vectors widen these faster than `bool`s.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Active([i8; HIDDEN]);

/// An output that was wrong, and by how much it should rise.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OutputError(pub u32, pub f32);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Network {
    pub inputs: Vec<Row>,
    pub outputs: Vec<Row>,
}

impl Row {
    pub const ZERO: Row = Row([0.0; HIDDEN]);

    #[inline(always)]
    pub fn add(&mut self, factor: f32, other: &Row) {
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            *own += factor * other;
        }
    }
}

impl Network {
    pub fn zeroed(inputs: usize, outputs: usize) -> Network {
        Network { inputs: vec![Row::ZERO; inputs], outputs: vec![Row::ZERO; outputs] }
    }

    /// The hidden layer. Its first unit is always 1, which gives each output a bias.
    pub fn hidden(&self, inputs: &[Input]) -> Row {
        rectified_sum(&self.inputs, inputs)
    }

    pub fn output(&self, hidden: &Row, output: usize) -> f32 {
        dot(hidden, &self.outputs[output])
    }

    /// Adds to the first layer's gradient the direction that moves each output by its error.
    pub fn backpropagate(&self, inputs: &[Input], active: &Active, errors: &[OutputError], gradient: &mut [Row]) {
        backpropagate(&self.outputs, inputs, active, errors, gradient);
    }

    /// The first layer for other knots, which gives nearly the same hidden layer.
    pub fn regridded(&self, old: &[Feature], new: &[Feature]) -> Vec<Row> {
        let mut rows = vec![Row::ZERO; Feature::rows(new)];
        rows[0] = self.inputs[0];
        for feature in new {
            let Some(before) = old.iter().find(|it| it.variable == feature.variable) else { continue };
            for knot in 0..feature.knots {
                for Input(row, share) in before.encode(feature.knot_value(knot)) {
                    rows[feature.row + knot].add(share, &self.inputs[row as usize]);
                }
            }
            if feature.is_sparse() {
                let first = rows[feature.row];
                rows[0].add(1.0, &first);
                rows[feature.row..][..feature.knots].iter_mut().for_each(|row| row.add(-1.0, &first));
            }
        }
        rows
    }
}

#[inline(always)]
pub(crate) fn rectify(sum: f32) -> f32 {
    if sum > 0.0 { sum } else { LEAK * sum }
}

/// This many sums stay in registers at once.
pub(crate) const LANES: usize = if cfg!(target_family = "wasm") { 32 } else { 64 };

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn rectified_sum(rows: &[Row], inputs: &[Input]) -> Row {
    let mut hidden = Row::ZERO;
    for start in (0..HIDDEN).step_by(LANES) {
        let mut sums = [0.0f32; LANES];
        for &Input(row, share) in inputs {
            for (sum, weight) in sums.iter_mut().zip(&rows[row as usize].0[start..start + LANES]) {
                *sum += share * weight;
            }
        }
        for (unit, sum) in hidden.0[start..start + LANES].iter_mut().zip(sums) {
            *unit = rectify(sum);
        }
    }
    hidden.0[0] = 1.0;
    hidden
}

/// The vectors are spelled out, since the compiler splits them badly for a sum across lanes.
#[inline]
pub(crate) fn dot(left: &Row, right: &Row) -> f32 {
    let mut sums = [f32x4::ZERO; 4];
    for (left, right) in left.0.as_chunks::<16>().0.iter().zip(right.0.as_chunks::<16>().0) {
        for ((sum, &left), &right) in sums.iter_mut().zip(left.as_chunks().0).zip(right.as_chunks().0) {
            *sum += f32x4::from_array(left) * f32x4::from_array(right);
        }
    }
    let fours = ((sums[0] + sums[2]) + (sums[1] + sums[3])).to_array();
    (fours[0] + fours[2]) + (fours[1] + fours[3])
}

/// Adds to the outputs' gradient the direction that moves each by its error.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn add_to_outputs(gradient: &mut [Row], hidden: &Row, errors: &[OutputError]) -> Active {
    for &OutputError(output, error) in errors {
        gradient[output as usize].add(error, hidden);
    }
    let mut active = [0; HIDDEN];
    for (is_active, &unit) in active.iter_mut().zip(&hidden.0) {
        *is_active = -i8::from(unit > 0.0);
    }
    Active(active)
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn backpropagate(outputs: &[Row], inputs: &[Input], active: &Active, errors: &[OutputError], gradient: &mut [Row]) {
    for start in (0..HIDDEN).step_by(LANES) {
        let mut back = [0.0f32; LANES];
        for &OutputError(output, error) in errors {
            for (back, weight) in back.iter_mut().zip(&outputs[output as usize].0[start..start + LANES]) {
                *back += error * weight;
            }
        }
        // This multiplies by 1 or by `LEAK`. A choice between the two is vectorised badly for WebAssembly.
        for (back, &is_active) in back.iter_mut().zip(&active.0[start..start + LANES]) {
            *back *= f32::from_bits(LEAK.to_bits() ^ (LEAK.to_bits() ^ 1f32.to_bits()) & is_active as u32);
        }
        for &Input(row, share) in inputs {
            for (sum, back) in gradient[row as usize].0[start..start + LANES].iter_mut().zip(&back) {
                *sum += share * back;
            }
        }
    }
}
