//! What a worker finds out in one state, and the errors that the actor is corrected by.

use crate::exp::exp;
use crate::network::{OutputError, Row};
use std::ops::Range;

/// The most options that are tried in one state.
pub(super) const TRIED: usize = 4;

/// One state, and what was found out there.
pub(super) struct Sample {
    /// Its part of the batch's inputs.
    pub inputs: Range<usize>,
    pub critic_hidden: Row,
    pub actor_hidden: Row,
    pub value: f32,
    /// What the value should move towards.
    pub target: f32,
    /// The first is the one that the policy prefers.
    pub trials: [Trial; TRIED],
    pub tried: usize,
    /// The trial that play went on from.
    pub taken: usize,
    /// How much better that went than the critic expected, over the next few choices.
    pub surprise: f32,
    /// The next sample is of the state that it led to.
    pub is_followed: bool,
    /// It is -1 where the opponent chooses, who wants less.
    pub sign: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Trial {
    pub key: i64,
    pub output: usize,
    /// What the actor gave it.
    pub score: f32,
    /// The chance that it is taken.
    pub share: f32,
    /// Its reward, plus the value of the state that it led to.
    pub worth: f32,
}

/// TD(λ): a target takes in part of the next one's error.
pub(super) fn trace_back(samples: &mut [Sample], lambda: f32, is_chance: bool) {
    let mut surprise = 0.0;
    for sample in samples.iter_mut().rev() {
        sample.surprise = if sample.is_followed { lambda * surprise } else { 0.0 };
        sample.target += sample.surprise;
        if is_chance {
            sample.target = sample.target.clamp(0.0, 1.0);
        }
        surprise = sample.target - sample.value;
    }
}

impl Sample {
    /// How much better the option that was taken went than the state's value.
    pub fn advantage(&self) -> f32 {
        self.trials[self.taken].worth + self.surprise - self.value
    }

    /// The gradient of the cross-entropy between the trials' shares and the actor's softmax.
    pub fn imitation_errors(&self) -> [OutputError; TRIED] {
        let highest = self.trials[..self.tried].iter().map(|trial| trial.score).fold(f32::MIN, f32::max);
        let liking = |trial: &Trial| exp((trial.score - highest).min(0.0));
        let total: f32 = self.trials[..self.tried].iter().map(liking).sum();
        self.trials.map(|trial| OutputError(trial.output as u32, trial.share - liking(&trial) / total))
    }

    /// The gradient of an entropy-regularised softmax policy over the options that were tried, for each one's output.
    ///
    /// The critic's worths give every option a part. The surprise adds what the critic has yet to learn, for the option
    /// that was taken, as in generalised advantage estimation (Schulman and others, 2016).
    pub fn actor_errors(&self, spread: f32, temperature: f32) -> [OutputError; TRIED] {
        let trials = &self.trials;
        let gains = trials.map(|trial| self.sign * (trial.worth - self.value) / spread - temperature * trial.score);
        let mean: f32 = trials.iter().zip(gains).map(|(trial, gain)| trial.share * gain).sum();
        std::array::from_fn(|at| {
            let (share, taken) = (trials[at].share, f32::from(at == self.taken));
            let error = share * (gains[at] - mean) + self.sign * self.surprise / spread * (taken - share);
            OutputError(trials[at].output as u32, error)
        })
    }
}
