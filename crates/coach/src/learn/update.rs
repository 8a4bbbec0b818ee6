//! One step of a network on a batch, which is taken while the workers play the next batch.

use super::adam::Adam;
use super::batch::{Batch, Corrections};
use super::quantised::Quantised;
use crate::network::Network;

/// A network, with what changes it.
pub(super) struct Update {
    pub network: Network,
    pub adam: Adam,
    /// What the workers are to read after this step.
    pub next: Quantised,
}

impl Update {
    pub fn new(network: Network, adam: Adam) -> Update {
        Update { network, adam, next: Quantised::default() }
    }

    /// `own` picks this network's part of a batch.
    pub fn teach(&mut self, batches: &[Batch], own: fn(&Batch) -> &Corrections, rate: f32) {
        let gradient = &mut self.adam.gradient;
        for batch in batches {
            let Corrections { states, output_gradient } = own(batch);
            gradient.outputs.iter_mut().zip(output_gradient).for_each(|(sum, part)| sum.add(1.0, part));
            for state in states {
                self.network.backpropagate(state.inputs(batch), &state.active, state.errors(), &mut gradient.inputs);
            }
        }
        self.adam.step(&mut self.network, rate);
        self.next.copy_from(&self.network);
    }
}
