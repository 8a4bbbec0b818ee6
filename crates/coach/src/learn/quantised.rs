//! The copy of a network that the workers read, whose first layer is rounded to 16-bit integers.
//!
//! Summing its rows takes a quarter of the instructions, and half as much memory passes between cores at each update.
//! Learning moves the network's own weights, so the rounding never builds up.

use crate::features::Input;
use crate::network::{HIDDEN, LANES, Network, Row, dot, rectify};
use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;
use serde::{Deserialize, Serialize};

/// The largest weight becomes this, so a sum saturates only past eight times that weight.
const LARGEST: f32 = 4096.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct WholeRow([i16; HIDDEN]);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Quantised {
    #[serde(with = "crate::raw")]
    inputs: Vec<WholeRow>,
    /// The weight that 1 stands for.
    unit: f32,
    #[serde(with = "crate::raw")]
    outputs: Vec<Row>,
}

impl Quantised {
    /// This keeps its memory.
    pub fn copy_from(&mut self, network: &Network) {
        self.inputs.resize(network.inputs.len(), WholeRow([0; HIDDEN]));
        self.unit = round_rows(&network.inputs, &mut self.inputs);
        self.outputs.clone_from(&network.outputs);
    }

    pub fn output_count(&self) -> usize {
        self.outputs.len()
    }

    /// Writes nearly what [`Network::hidden`] gives.
    pub fn hidden(&self, inputs: &[Input], hidden: &mut Row) {
        rectified_sum(&self.inputs, self.unit, inputs, hidden);
    }

    pub fn output(&self, hidden: &Row, output: usize) -> f32 {
        dot(hidden, &self.outputs[output])
    }
}

/// Gives the unit.
#[multiversion(targets("x86_64+avx2"))]
fn round_rows(rows: &[Row], rounded: &mut [WholeRow]) -> f32 {
    /// After this is added, a float's lowest bits are its nearest integer. A cast would not be vectorised.
    const ROUNDER: f32 = (3 << 22) as f32;
    let mut largest = f32::EPSILON.to_bits();
    for row in rows {
        largest = row.0.iter().map(|weight| weight.abs().to_bits()).fold(largest, u32::max);
    }
    let scale = LARGEST / f32::from_bits(largest);
    for (row, rounded) in rows.iter().zip(rounded) {
        for (weight, rounded) in row.0.iter().zip(&mut rounded.0) {
            *rounded = (weight * scale + ROUNDER).to_bits() as i16;
        }
    }
    1.0 / scale
}

#[multiversion(targets("x86_64+avx2"))]
fn rectified_sum(rows: &[WholeRow], unit: f32, inputs: &[Input], hidden: &mut Row) {
    const UNITS: usize = 2 * LANES;
    for start in (0..HIDDEN).step_by(UNITS) {
        let mut sums = [0i16; UNITS];
        for &Input(row, share) in inputs {
            let weights = &rows[row as usize].0[start..start + UNITS];
            if share == 1.0 {
                for (sum, &weight) in sums.iter_mut().zip(weights) {
                    *sum = sum.saturating_add(weight);
                }
            } else {
                // The high half of a product takes one instruction. A direct cast would check the range of `i16`.
                let share = i32::from((share * 32_768.0) as i32 as i16);
                for (sum, &weight) in sums.iter_mut().zip(weights) {
                    *sum = sum.saturating_add(((i32::from(weight << 1) * share) >> 16) as i16);
                }
            }
        }
        for (hidden, sum) in hidden.0[start..start + UNITS].iter_mut().zip(sums) {
            *hidden = rectify(f32::from(sum) * unit);
        }
    }
    hidden.0[0] = 1.0;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::{OutputError, add_to_outputs};
    use theorycraft_ir::Rng;

    const INPUTS: [Input; 4] = [Input(0, 1.0), Input(2, 0.3), Input(3, 0.7), Input(5, 1.0)];

    fn random_network() -> Network {
        let mut rng = Rng::for_run(1, 0);
        let mut row = |_| Row(std::array::from_fn(|_| 2.0 * crate::learn::unit(&mut rng) - 1.0));
        Network { inputs: (0..6).map(&mut row).collect(), outputs: (0..2).map(&mut row).collect() }
    }

    #[test]
    fn the_rounded_hidden_layer_is_within_a_step_for_each_input() {
        let (network, mut rounded, mut hidden) = (random_network(), Quantised::default(), Row::ZERO);
        rounded.copy_from(&network);
        rounded.hidden(&INPUTS, &mut hidden);
        for (rounded, exact) in hidden.0.iter().zip(network.hidden(&INPUTS).0) {
            assert!((rounded - exact).abs() <= INPUTS.len() as f32 / LARGEST, "{rounded} is not {exact}");
        }
    }

    #[test]
    fn backpropagation_agrees_with_finite_differences() {
        const STEP: f32 = 1.0 / 256.0;
        let (network, mut gradient) = (random_network(), Network::zeroed(6, 2));
        let errors = [OutputError(0, 0.5), OutputError(1, -2.0)];
        let hidden = network.hidden(&INPUTS);
        let active = add_to_outputs(&mut gradient.outputs, &hidden, &errors);
        network.backpropagate(&INPUTS, &active, &errors, &mut gradient.inputs);
        let gain = |network: &Network| -> f32 {
            let hidden = network.hidden(&INPUTS);
            errors.iter().map(|&OutputError(output, error)| error * network.output(&hidden, output as usize)).sum()
        };
        // The first unit is constant, and a unit near 0 could change its slope within the step.
        for unit in (1..HIDDEN).filter(|&unit| hidden.0[unit].abs() > STEP) {
            let (mut input_moved, mut output_moved) = (network.clone(), network.clone());
            input_moved.inputs[3].0[unit] += STEP;
            output_moved.outputs[1].0[unit] += STEP;
            for (moved, slope) in [(input_moved, gradient.inputs[3]), (output_moved, gradient.outputs[1])] {
                assert!(((gain(&moved) - gain(&network)) / STEP - slope.0[unit]).abs() < 0.005, "unit {unit}");
            }
        }
    }
}
