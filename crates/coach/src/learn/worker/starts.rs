//! Where a worker's fights begin.

use super::{Fight, Valued, Worker};
use crate::learn::{Learner, below, unit};
use crate::model::State;
use theorycraft_ir::{Diagnostic, Num};

/// A start whose outcome is in doubt is drawn from this many.
const PERTURBED_CANDIDATES: usize = 8;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Start {
    /// The fight begins as the rules say, and the policy is followed throughout.
    #[default]
    Greedy,
    /// It begins as the rules say.
    Exploring,
    /// It begins in a state with some variables changed at random.
    Perturbed,
}

impl Worker<'_> {
    pub(super) fn restart(
        &mut self,
        learner: &Learner,
        fight: &mut Fight,
        here: &mut Valued,
    ) -> Result<(), Diagnostic> {
        const GREEDY_SHARE: f32 = 0.06;
        let start = match unit(&mut self.rng) {
            draw if draw < GREEDY_SHARE => Start::Greedy,
            draw if draw > 1.0 - learner.perturbed_share && !learner.perturbations.is_empty() => Start::Perturbed,
            _ => Start::Exploring,
        };
        let is_sound = self.stepper.start(self.rng.word(), &mut here.state)?;
        (fight.start, fight.length, fight.merit) = (start, 0, here.state.reward);
        if !is_sound {
            here.state.keys.clear();
        } else if here.state.is_over() {
            self.batch.fights.extend((start == Start::Greedy).then_some((fight.merit, 0)));
        } else if start == Start::Perturbed {
            if !fight.remembered.is_over() && unit(&mut self.rng) < 0.5 {
                here.state.clone_from(&fight.remembered);
            }
            self.perturb(learner, here)?;
        }
        here.evaluate(learner);
        Ok(())
    }

    /// Exploring starts: moves to a state near this one, and prefers one whose outcome is in doubt.
    ///
    /// Where random play never wins, it does win against a foe that is nearly dead. The doubtful states then move back
    /// towards the true start as the play improves, which is a reverse curriculum (Florensa and others, 2017).
    fn perturb(&mut self, learner: &Learner, here: &mut Valued) -> Result<(), Diagnostic> {
        let (model, origin) = (self.stepper.model, here.state.clone());
        let (mut changed, mut total) = (State::default(), 0.0);
        here.state.keys.clear();
        for _ in 0..if model.is_chance() { PERTURBED_CANDIDATES } else { 1 } {
            changed.clone_from(&origin);
            self.batch.work += 100;
            for _ in 0..1 + below(&mut self.rng, 3) {
                let (variable, range) = learner.perturbations[below(&mut self.rng, learner.perturbations.len())];
                if model.layout.points[origin.point()].operands[variable].slot().is_some() {
                    let value = range.low + unit(&mut self.rng) * range.span();
                    changed.variables_mut()[variable] = Num::int(value.round() as i64);
                }
            }
            // The legal options are those of the old state, so one step is taken to find true ones.
            let (key, next) = (origin.keys[below(&mut self.rng, origin.keys.len())], &mut self.successors[0]);
            if self.stepper.step(&mut changed, key, self.rng.word(), &mut next.state)? && !next.state.is_over() {
                next.evaluate(learner);
                let doubt = if model.is_chance() { (next.value * (1.0 - next.value)).powi(2) + 1e-9 } else { 1.0 };
                total += doubt;
                if unit(&mut self.rng) * total <= doubt {
                    std::mem::swap(here, next);
                }
            }
        }
        Ok(())
    }
}
