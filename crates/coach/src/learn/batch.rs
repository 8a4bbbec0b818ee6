//! What a worker hands on for the networks to learn from.
//!
//! Another core reads it, which is slow. So the worker itself finds the gradient of the outputs, and keeps of each hidden
//! layer only which units were active.

use super::Learner;
use super::sample::{Sample, TRIED};
use crate::features::Input;
use crate::network::{Active, OutputError, Row, add_to_outputs};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Batch {
    #[serde(with = "crate::raw")]
    pub inputs: Vec<Input>,
    pub critic: Corrections,
    pub actor: Corrections,
    /// What each sample's value should move towards.
    #[serde(with = "crate::raw")]
    pub targets: Vec<f32>,
    /// The sum over the samples of the square of the advantage, in units of the critic's spread.
    pub squared_advantages: f32,
    /// The merit and the number of choices of each fight that ended after a true start and no exploring.
    pub fights: Vec<(f64, usize)>,
    /// How many such fights went on too long.
    pub stalls: usize,
    /// In units of about one row of weights.
    pub work: u64,
}

/// How one network was wrong in a batch.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Corrections {
    #[serde(with = "crate::raw")]
    pub states: Vec<Correction>,
    /// It is all zero if there are no states.
    #[serde(with = "crate::raw")]
    pub output_gradient: Vec<Row>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Correction {
    /// Where its part of [`Batch::inputs`] starts and ends.
    inputs: [u32; 2],
    pub active: Active,
    errors: [OutputError; TRIED],
    count: u32,
}

impl Batch {
    /// Empties it, and fits it to the learner's networks.
    pub fn reset(&mut self, learner: &Learner) {
        self.inputs.clear();
        self.targets.clear();
        self.fights.clear();
        self.critic.reset(learner.critic.network.output_count());
        self.actor.reset(learner.actor.output_count());
        (self.squared_advantages, self.stalls, self.work) = (0.0, 0, 0);
    }

    /// Takes a sample whose target is final.
    pub fn add(&mut self, sample: &Sample, learner: &Learner) {
        let (critic, spread) = (&learner.critic, learner.critic.spread(sample.value));
        self.targets.push(sample.target);
        self.squared_advantages += (sample.advantage() / spread).powi(2);
        self.critic.add(
            sample,
            &sample.critic_hidden,
            &[OutputError(0, (sample.target - sample.value) / critic.scale)],
        );
        if sample.tried > 1
            && let Some(unit) = learner.advantage_unit
        {
            let errors = match learner.imitates {
                true => sample.imitation_errors(),
                false => sample.actor_errors(spread * unit, learner.temperature),
            };
            self.actor.add(sample, &sample.actor_hidden, &errors[..sample.tried]);
        }
    }
}

impl Corrections {
    fn reset(&mut self, outputs: usize) {
        self.states.clear();
        self.output_gradient.clear();
        self.output_gradient.resize(outputs, Row::ZERO);
    }

    fn add(&mut self, sample: &Sample, hidden: &Row, errors: &[OutputError]) {
        let active = add_to_outputs(&mut self.output_gradient, hidden, errors);
        let padded = std::array::from_fn(|at| errors.get(at).copied().unwrap_or_default());
        let inputs = [sample.inputs.start as u32, sample.inputs.end as u32];
        self.states.push(Correction { inputs, active, errors: padded, count: errors.len() as u32 });
    }
}

impl Correction {
    pub fn inputs<'a>(&self, batch: &'a Batch) -> &'a [Input] {
        &batch.inputs[self.inputs[0] as usize..self.inputs[1] as usize]
    }

    pub fn errors(&self) -> &[OutputError] {
        &self.errors[..self.count as usize]
    }
}
