//! A learned play with the model that it was learnt on.

use crate::learn::{Effort, Outset, learn};
use crate::model::{Model, State, Stepper};
use crate::policy::Policy;
use crate::saved::SavedPolicy;
use theorycraft_ir::{Control, Diagnostic, Rng};

/// A run that makes more choices than this is taken never to end.
const LONGEST_RUN: usize = 20_000;
const COMPARED_RUNS: u64 = 1_000;

pub struct Learned {
    model: Model,
    policy: Policy,
    seed: u64,
}

impl Learned {
    /// Gives the play so far if it is stopped. Meanwhile `control` has the progress, and the figure of recent fights.
    pub fn new(
        model: Model,
        seed: u64,
        effort: Effort,
        outset: Outset<'_>,
        control: &Control,
    ) -> Result<Learned, Diagnostic> {
        let mut policies = learn(&model, seed, effort, outset, control)?.into_iter();
        let mut learned = Learned { policy: policies.next().expect("the last play comes first"), model, seed };
        // Learning on from an imitation may also have spoilt it.
        if let Some(imitation) = policies.next() {
            let control = control.resumed();
            let total = |learned: &Learned| {
                let merits = learned.merits(None, COMPARED_RUNS, &control)?;
                Ok::<_, Diagnostic>(merits.map_or(f64::NEG_INFINITY, |merits| merits.iter().sum()))
            };
            let (own, last) = (total(&learned)?, std::mem::replace(&mut learned.policy, imitation));
            if own >= total(&learned)? {
                learned.policy = last;
            }
        }
        Ok(learned)
    }

    pub fn saved(&self) -> SavedPolicy {
        SavedPolicy::new(&self.policy, &self.model.layout)
    }

    /// The merit of each of some runs, in which the play takes its second choice in place of a banned site and key.
    /// The runs have the same rolls whatever is banned. There is nothing if one fails or does not end.
    pub fn merits(
        &self,
        banned: Option<(usize, i64)>,
        runs: u64,
        control: &Control,
    ) -> Result<Option<Vec<f64>>, Diagnostic> {
        let mut stepper = self.model.stepper(control);
        let merit = |run: u64| {
            control.check()?;
            self.merit(&mut stepper, banned, Rng::for_run(self.seed, (1 << 61) + run))
        };
        (0..runs).map(merit).collect()
    }

    fn merit(
        &self,
        stepper: &mut Stepper<'_>,
        banned: Option<(usize, i64)>,
        mut rng: Rng,
    ) -> Result<Option<f64>, Diagnostic> {
        let (mut state, mut next, mut inputs, mut merit) = (State::default(), State::default(), Vec::new(), 0.0);
        let mut is_sound = stepper.start(rng.word(), &mut next)?;
        for _ in 0..LONGEST_RUN {
            merit += next.reward;
            if !is_sound || next.is_over() {
                return Ok(is_sound.then_some(merit));
            }
            std::mem::swap(&mut state, &mut next);
            let site = self.model.site(&state);
            let allowed = state.keys.iter().copied().filter(|&key| banned != Some((site, key)));
            let key = self.policy.best(&self.policy.hidden(state.variables(), &mut inputs), site, allowed);
            let key = key.unwrap_or(state.keys[0]);
            is_sound = stepper.step(&mut state, key, rng.word(), &mut next)?;
        }
        Ok(None)
    }
}
