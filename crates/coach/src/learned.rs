//! A learned play with the model that it was learnt on.

use crate::learn::{Effort, Outset, learn};
use crate::model::{Model, State, Stepper};
use crate::policy::Policy;
use crate::saved::SavedPolicy;
use theorycraft_ir::{Control, Diagnostic, Rng};

/// A run that makes more choices than this is taken never to end.
const LONGEST_RUN: usize = 20_000;
/// The checkpoints of a play are compared on about this many choices each.
const COMPARED_CHOICES: u64 = 150_000;
/// One that dawdles is not waited for.
const MOST_COMPARED_CHOICES: usize = 600_000;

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
        let mut policies = learn(&model, seed, effort, outset, control)?;
        let mut learned = Learned { policy: policies.pop().expect("there is a last play"), model, seed };
        // In self-play a higher score may just mean a weaker opponent, so the latest play is taken.
        if learned.model.has_opponent {
            return Ok(learned);
        }
        let control = control.resumed();
        let compared = |policy: &Policy, runs| learned.runs(policy, None, runs, MOST_COMPARED_CHOICES, &control);
        let choices = compared(&learned.policy, 20)?.map_or(LONGEST_RUN, |(_, choices)| choices / 20);
        let runs = (COMPARED_CHOICES / (choices as u64 + 1)).clamp(10, 10_000);
        let all: Vec<_> = policies.iter().chain([&learned.policy]).collect();
        let total =
            |policy: &&Policy| compared(policy, runs).map(|it| it.map_or(f64::MIN, |it| it.0.iter().sum::<f64>()));
        let totals = control.threads().try_map(&all, total)?;
        // Of those that tie, the latest is taken.
        let best = (0..totals.len()).max_by(|&a, &b| totals[a].total_cmp(&totals[b]));
        if let Some(earlier) = best.and_then(|best| policies.into_iter().nth(best)) {
            learned.policy = earlier;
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
        Ok(self.runs(&self.policy, banned, runs, usize::MAX, control)?.map(|(merits, _)| merits))
    }

    /// The merits, and the number of choices in all.
    fn runs(
        &self,
        policy: &Policy,
        banned: Option<(usize, i64)>,
        runs: u64,
        most_choices: usize,
        control: &Control,
    ) -> Result<Option<(Vec<f64>, usize)>, Diagnostic> {
        let (mut stepper, mut choices) = (self.model.stepper(control), 0);
        let merit = |run: u64| {
            control.check()?;
            let played = self.run(policy, &mut stepper, banned, Rng::for_run(self.seed, (1 << 61) + run))?;
            Ok(played
                .inspect(|(_, length)| choices += length)
                .filter(|_| choices <= most_choices)
                .map(|(merit, _)| merit))
        };
        let merits = (0..runs).map(merit).collect::<Result<Option<_>, Diagnostic>>()?;
        Ok(merits.map(|merits| (merits, choices)))
    }

    fn run(
        &self,
        policy: &Policy,
        stepper: &mut Stepper<'_>,
        banned: Option<(usize, i64)>,
        mut rng: Rng,
    ) -> Result<Option<(f64, usize)>, Diagnostic> {
        let (mut state, mut next, mut inputs, mut merit) = (State::default(), State::default(), Vec::new(), 0.0);
        let mut is_sound = stepper.start(rng.word(), &mut next)?;
        for length in 0..LONGEST_RUN {
            merit += next.reward;
            if !is_sound || next.is_over() {
                return Ok(is_sound.then_some((merit, length)));
            }
            std::mem::swap(&mut state, &mut next);
            let site = self.model.site(&state);
            let allowed = state.keys.iter().copied().filter(|&key| banned != Some((site, key)));
            let key = policy.best(&policy.hidden(state.variables(), &mut inputs), site, allowed);
            let key = key.unwrap_or(state.keys[0]);
            is_sound = stepper.step(&mut state, key, rng.word(), &mut next)?;
        }
        Ok(None)
    }
}
