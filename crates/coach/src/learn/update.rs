//! One step of a network on a batch, which is taken while the workers play the next batch.

use super::adam::Adam;
use super::batch::{Batch, Corrections};
use crate::network::Network;

/// What changes a network. The workers are reading the network meanwhile, so the step is taken on a copy.
pub(super) struct Update {
    pub adam: Adam,
    pub next: Network,
}

impl Update {
    pub fn new(adam: Adam) -> Update {
        Update { adam, next: Network::zeroed(0, 0) }
    }

    /// `own` picks this network's part of a batch.
    pub fn teach(&mut self, network: &Network, batches: &[Batch], own: fn(&Batch) -> &Corrections, rate: f32) {
        let gradient = &mut self.adam.gradient;
        for batch in batches {
            let Corrections { states, output_gradient } = own(batch);
            gradient.outputs.iter_mut().zip(output_gradient).for_each(|(sum, part)| sum.add(1.0, part));
            for state in states {
                let inputs = &batch.inputs[state.inputs.clone()];
                network.backpropagate(inputs, &state.active, state.errors(), &mut gradient.inputs);
            }
        }
        self.next.copy_from(network);
        self.adam.step(&mut self.next, rate);
    }
}
