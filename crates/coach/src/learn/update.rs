//! One step of each network on a batch, which is taken while the workers play the next batch.

use super::Learner;
use super::adam::Adam;
use super::batch::{Batch, Sample};
use crate::features::Input;
use crate::network::Network;

/// The rates of learning fall from these to nearly 0.
const CRITIC_RATE: f32 = 0.014;
const ACTOR_RATE: f32 = 0.02;

/// What changes a network. The workers are reading the network meanwhile, so the step is taken on a copy.
pub(super) struct Update {
    pub adam: Adam,
    pub next: Network,
    /// The recent root mean square of the estimated advantages, which the actor's errors are measured in.
    advantage_unit: f32,
}

impl Update {
    pub fn new(adam: Adam) -> Update {
        Update { adam, next: Network::zeroed(0, 0), advantage_unit: 0.0 }
    }

    /// `pace` is the share of the full rate of learning.
    pub fn teach_critic(&mut self, Learner { critic, .. }: &Learner, batches: &[Batch], pace: f32) {
        for (sample, inputs) in samples(batches) {
            let error = [(0, (sample.target - sample.value) / critic.scale)];
            critic.network.backpropagate(inputs, &sample.critic_hidden, &error, &mut self.adam.gradient);
        }
        self.next.copy_from(&critic.network);
        self.adam.step(&mut self.next, CRITIC_RATE * pace);
    }

    pub fn teach_actor(&mut self, learner: &Learner, batches: &[Batch], pace: f32) {
        let Learner { policy, critic, imitates, temperature, .. } = learner;
        let error =
            |(it, _): (&Sample, _)| (it.trials[it.taken].worth + it.surprise - it.value) / critic.spread(it.value);
        let count: usize = batches.iter().map(|batch| batch.samples.len()).sum();
        let unit = (samples(batches).map(error).map(|error| error * error).sum::<f32>() / count.max(1) as f32).sqrt();
        self.advantage_unit += (unit - self.advantage_unit) * if self.advantage_unit > 0.0 { 0.02 } else { 1.0 };
        for (sample, inputs) in samples(batches).filter(|(sample, _)| sample.tried > 1) {
            let spread = critic.spread(sample.value) * self.advantage_unit.max(1e-9);
            let errors = if *imitates { sample.imitation_errors() } else { sample.actor_errors(spread, *temperature) };
            policy.actor.backpropagate(inputs, &sample.actor_hidden, &errors[..sample.tried], &mut self.adam.gradient);
        }
        self.next.copy_from(&policy.actor);
        self.adam.step(&mut self.next, ACTOR_RATE * pace);
    }
}

fn samples(batches: &[Batch]) -> impl Iterator<Item = (&Sample, &[Input])> {
    batches.iter().flat_map(|batch| batch.samples.iter().map(|it| (it, &batch.inputs[it.inputs.clone()])))
}
