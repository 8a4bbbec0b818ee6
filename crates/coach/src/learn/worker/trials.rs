//! Picks the options that are tried in a state.
//!
//! Trying an option costs a step of the model, and one that the policy is unlikely to take adds little to the gradient.
//! So such an option is tried only now and then, with a share that is raised to make up for it. They are drawn by
//! systematic sampling (Madow, 1949), which bounds their number.

use super::Worker;
use crate::exp::exp;
use crate::learn::sample::{TRIED, Trial};
use crate::learn::{Learner, unit};
use crate::model::State;
use crate::network::Row;

impl Worker<'_> {
    /// The first is the preferred option or the teacher's. It gives their number too.
    pub(super) fn pick_trials(&mut self, learner: &Learner, state: &State, hidden: &Row) -> ([Trial; TRIED], usize) {
        let candidates = &mut self.candidates;
        let legal = learner.options.among(self.stepper.model.site(state), state.keys.iter().copied());
        candidates.clear();
        candidates.extend(legal.map(|(key, output)| Trial {
            key,
            output,
            score: learner.actor.output(hidden, output),
            ..Trial::default()
        }));
        let mut trials = [Trial::default(); TRIED];
        let advised = candidates.iter().position(|it| learner.imitates && it.key == state.advised);
        let highest = || (0..candidates.len()).max_by(|&a, &b| candidates[a].score.total_cmp(&candidates[b].score));
        let Some(first) = advised.or_else(highest) else {
            trials[0] = Trial { key: state.keys[0], share: 1.0, ..trials[0] };
            return (trials, 1);
        };
        trials[0] = Trial { share: 1.0, ..candidates.swap_remove(first) };
        let least = learner.exploration / candidates.len() as f32;
        candidates.iter_mut().for_each(|it| it.share = exp((it.score - trials[0].score).min(0.0)) + least);
        let spacing = candidates.iter().map(|it| it.share).sum::<f32>() / (TRIED - 1) as f32;
        let spacing = spacing.max(if learner.imitates { 0.0 } else { learner.sure_weight });
        let (mut ahead, mut tried) = (unit(&mut self.rng) * spacing, 1);
        for candidate in candidates.iter() {
            ahead -= candidate.share.min(spacing);
            if ahead < 0.0 && tried < TRIED {
                let share = if learner.imitates { learner.exploration / 3.0 } else { candidate.share.max(spacing) };
                trials[tried] = Trial { share, ..*candidate };
                (ahead, tried) = (ahead + spacing, tried + 1);
            }
        }
        let total: f32 = trials.iter().map(|trial| trial.share).sum();
        trials.iter_mut().for_each(|trial| trial.share /= total);
        (trials, tried)
    }
}
