//! The value function: what is still to be gained from a state on, under the best play known.

use super::quantised::Quantised;
use crate::exp::exp;
use crate::model::State;
use crate::network::Row;
use serde::{Deserialize, Serialize};

/// Even a fight that is as good as decided is taken to be this much in doubt.
const LEAST_VARIANCE: f32 = 0.002;

#[derive(Serialize, Deserialize)]
pub(super) struct Critic {
    pub network: Quantised,
    /// A chance is the logistic function of the network's output. A mean is `offset` plus `scale` times the output.
    pub is_chance: bool,
    pub offset: f32,
    pub scale: f32,
    /// The running totals, each with the merit of one unit. What they gain is a reward, and no part of a value.
    pub totals: Vec<(usize, f64)>,
}

impl Critic {
    pub fn value(&self, hidden: &Row) -> f32 {
        let output = self.network.output(hidden, 0);
        if self.is_chance { 1.0 / (1.0 + exp(-output.clamp(-20.0, 20.0))) } else { self.offset + self.scale * output }
    }

    /// The merit that the running totals hold.
    pub fn banked(&self, state: &State) -> f64 {
        self.totals.iter().map(|&(variable, slope)| slope * state.variables()[variable].to_f64()).sum()
    }

    /// About how far the worths of options may lie apart in a state of this value.
    pub fn spread(&self, value: f32) -> f32 {
        if self.is_chance { (value * (1.0 - value) + LEAST_VARIANCE).sqrt() } else { self.scale }
    }

    /// Fits the offset and the scale to some values.
    pub fn fit(&mut self, values: &[f32]) {
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32;
        if !self.is_chance && variance.is_normal() {
            (self.offset, self.scale) = (mean, variance.sqrt());
        }
    }

    /// Fits them again, and changes the weights of the output so that each state's value stays as it was (van Hasselt
    /// and others, 2016).
    pub fn refit(&mut self, values: &[f32], Row(output): &mut Row) {
        let (old_offset, old_scale) = (self.offset, self.scale);
        self.fit(values);
        output.iter_mut().for_each(|weight| *weight *= old_scale / self.scale);
        output[0] += (old_offset - self.offset) / self.scale;
    }
}
