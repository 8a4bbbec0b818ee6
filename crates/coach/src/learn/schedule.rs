//! How the settings of the learner change as the work goes on.

use super::Outset;
use super::training::Training;
use std::ops::Range;

/// The other options have at least this weight in all beside the preferred one, however low they score.
const EXPLORATION: f32 = 0.01;
/// In a short fight the critic is soon right, so trying many options teaches most. In a long one, playing on does.
/// These settings go from their first to their last value as fights grow from the one length to the other.
const LENGTHS: Range<f32> = 8.0..30.0;
const LAMBDA: Range<f32> = 0.5..0.93;
const SURE_WEIGHT: Range<f32> = 0.02..0.2;
/// The weight of the policy's entropy, in units of a typical advantage. It keeps the play from settling early.
const TEMPERATURE: Range<f32> = 0.045..0.08;
/// How many fights begin in a perturbed state at first. For a chance, those states are picked to be in doubt.
const PERTURBED_FOR_A_CHANCE: f32 = 0.93;
const PERTURBED_FOR_A_MEAN: f32 = 0.45;
/// A play that has been taken over explores less.
const TEMPERATURE_AFTER_TAKING_OVER: f32 = 0.04;
/// A play that does not begin afresh spends this share of the work on taking over what is known.
pub(super) const TAKING_OVER: f32 = 0.12;

/// A play can get worse as well as better, so it is kept at these shares of the work.
const CHECKPOINTS: [f32; 5] = [TAKING_OVER, 0.5, 0.75, 0.87, 0.94];

/// The means over recent fights, in which older ones count for less.
#[derive(Default)]
pub(super) struct Recent {
    pub merit: f64,
    pub length: f64,
    pub weight: f64,
}

impl Recent {
    pub fn add(&mut self, merit: f64, length: usize) {
        self.weight = 0.997 * self.weight + 1.0;
        self.merit += (merit - self.merit) / self.weight;
        self.length += (length as f64 - self.length) / self.weight;
    }
}

impl Training<'_> {
    /// Sets how the next batch is played, from the share of the work that is done and from recent fights.
    pub(super) fn adjust(&mut self, done: f32, &Recent { merit, length, .. }: &Recent) {
        self.done = done;
        if CHECKPOINTS.get(self.checkpoints.len()).is_some_and(|&share| done >= share) {
            self.checkpoints.push(self.policy());
        }
        let learner = &mut self.learner;
        learner.imitates = matches!(self.outset, Outset::Teacher) && done < TAKING_OVER;
        let has_taken_over = !matches!(self.outset, Outset::Afresh) && done >= TAKING_OVER;
        let samples: usize = self.batches.iter().map(|batch| batch.targets.len()).sum();
        if samples > 0 {
            let squares: f32 = self.batches.iter().map(|batch| batch.squared_advantages).sum();
            let latest = (squares / samples as f32).sqrt().max(1e-9);
            learner.advantage_unit = Some(learner.advantage_unit.map_or(latest, |unit| unit + 0.02 * (latest - unit)));
        }
        let stalls: usize = self.batches.iter().map(|batch| batch.stalls).sum();
        learner.step_cost = (learner.step_cost * if stalls > 0 { 1.3 } else { 0.998 }).clamp(1e-4, 0.02);
        learner.exploration = EXPLORATION * (1.0 - 0.7 * done);
        let place = ((length as f32 - LENGTHS.start) / (LENGTHS.end - LENGTHS.start)).clamp(0.0, 1.0);
        let between = |ends: Range<f32>| ends.start + place * (ends.end - ends.start);
        (learner.lambda, learner.sure_weight) = (between(LAMBDA), between(SURE_WEIGHT));
        let temperature = if has_taken_over { TEMPERATURE_AFTER_TAKING_OVER } else { between(TEMPERATURE) };
        learner.temperature = temperature * (1.0 - 0.6 * done);
        learner.perturbed_share = match learner.critic.is_chance {
            true if merit < 0.05 => PERTURBED_FOR_A_CHANCE,
            true => PERTURBED_FOR_A_CHANCE * (1.0 - 0.5 * done),
            false => PERTURBED_FOR_A_MEAN * (1.0 - 0.5 * done),
        };
    }
}
