//! What random play shows of a fight: its variables' ranges, its options, and which variables are running totals.

use super::{below, unit};
use crate::features::{Options, Range};
use crate::model::{Model, State, Stepper};
use crate::policy::Policy;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use theorycraft_ir::{BinaryOp, Diagnostic, Kind, Num, Rng};

const CHOICES: usize = 30_000;
const MOST_RUNS: usize = 3_000;
const LONGEST_RUN: usize = 5_000;
/// A site with more options than this has outputs for an evenly spaced part of them.
const MOST_OPTIONS: usize = 128;

/// The states and the options that have been met.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Seen {
    pub ranges: Vec<Range>,
    keys: Vec<FxHashSet<i64>>,
}

pub(super) struct Survey {
    pub seen: Seen,
    /// The values at the first choice.
    pub opening: Vec<Range>,
    /// The merit of each run that ended.
    pub merits: Vec<f64>,
    pub longest: usize,
    /// A sample of the states.
    pub states: Vec<State>,
}

impl Seen {
    pub fn new(model: &Model) -> Seen {
        let (variables, sites) = (model.layout.variables.len(), model.layout.sites.len());
        Seen { ranges: vec![Range::EMPTY; variables], keys: vec![FxHashSet::default(); sites] }
    }

    pub fn note(&mut self, model: &Model, state: &State) {
        let readable = self.ranges.iter_mut().zip(state.variables()).zip(&model.is_readable).filter(|it| *it.1);
        readable.for_each(|((range, &value), _)| range.include(value));
        self.keys[model.site(state)].extend(&state.keys);
    }

    pub fn join(&mut self, other: &Seen) {
        self.ranges.iter_mut().zip(&other.ranges).for_each(|(range, &other)| range.join(other));
        self.keys.iter_mut().zip(&other.keys).for_each(|(keys, other)| keys.extend(other));
    }

    /// Adds the ranges and the options that a play already has.
    pub fn include(&mut self, policy: &Policy) {
        policy.features.iter().for_each(|feature| self.ranges[feature.variable].join(feature.range));
        self.keys.iter_mut().zip(&policy.options.0).for_each(|(keys, known)| keys.extend(known));
    }

    pub fn options(&self) -> Options {
        let thinned = |keys: &FxHashSet<i64>| {
            let mut keys = Vec::from_iter(keys.iter().copied());
            keys.sort_unstable();
            let step = keys.len().div_ceil(MOST_OPTIONS).max(1);
            let kept = keys.iter().enumerate().filter(|(at, _)| at % step == 0 || at + 1 == keys.len());
            kept.map(|(_, &key)| key).collect()
        };
        Options(self.keys.iter().map(thinned).collect())
    }
}

impl Survey {
    pub fn new(stepper: &mut Stepper<'_>, rng: &mut Rng) -> Result<Survey, Diagnostic> {
        let model = stepper.model;
        let (mut seen, mut opening) = (Seen::new(model), Seen::new(model));
        let (mut merits, mut states, mut choices, mut longest, mut runs) = (Vec::new(), Vec::new(), 0, 0, 0);
        while choices < CHOICES && runs < MOST_RUNS {
            let (mut first, before) = (State::default(), choices);
            runs += 1;
            if !stepper.start(rng.word(), &mut first)? {
                continue;
            }
            if !first.is_over() {
                opening.note(model, &first);
            }
            let so_far = first.reward;
            let rest = random_run(stepper, first, rng.word(), |state| {
                seen.note(model, state);
                choices += 1;
                states.extend((unit(rng) < 0.02).then(|| state.clone()));
            })?;
            merits.extend(rest.map(|rest| so_far + rest));
            longest = longest.max(choices - before);
        }
        Ok(Survey { seen, opening: opening.ranges, merits, longest, states })
    }

    /// Whether nearly every run has the same merit, so that random play shows no way up.
    pub fn is_flat(&self) -> bool {
        let worst = self.merits.iter().copied().fold(f64::INFINITY, f64::min);
        self.merits.iter().filter(|&&merit| merit > worst).count() * 50 <= self.merits.len()
    }

    /// The variables that only add to the measure, each with the merit of one unit. They have no bearing on a choice.
    ///
    /// A run is repeated with the variable far higher and far lower. The merit must move in proportion every time.
    pub fn totals(&self, stepper: &mut Stepper<'_>, rng: &mut Rng) -> Result<Vec<(usize, f64)>, Diagnostic> {
        const TRIES: usize = 40;
        let model = stepper.model;
        let mut totals = Vec::new();
        let varying = self.seen.ranges.iter().enumerate().filter(|(_, range)| range.varies() && !model.is_chance());
        'variables: for (variable, range) in varying {
            let holds_it = |state: &&State| model.layout.points[state.point()].operands[variable].slot().is_some();
            let states: Vec<_> = self.states.iter().filter(holds_it).collect();
            let (mut first_slope, reach) = (None, (f64::from(range.span()) * 16.0).clamp(1e3, 1e12) as i64);
            for attempt in 0..TRIES.min(states.len()) {
                let (state, rolls) = (states[below(rng, states.len())], rng.word());
                let (mut moved, change) = (state.clone(), if attempt % 2 == 0 { reach } else { -reach });
                let value = &mut moved.variables_mut()[variable];
                *value = BinaryOp::Add.apply(Kind::Num, *value, Num::int(change)).unwrap_or(*value);
                let before = random_run(stepper, state.clone(), rolls, |_| ())?;
                let after = random_run(stepper, moved, rolls, |_| ())?;
                let slope = before.zip(after).map_or(0.0, |(before, after)| (after - before) / change as f64);
                if slope == 0.0 || (slope / *first_slope.get_or_insert(slope) - 1.0).abs() > 1e-9 {
                    continue 'variables;
                }
            }
            totals.extend(first_slope.filter(|_| states.len() > 1).map(|slope| (variable, slope)));
        }
        Ok(totals)
    }
}

/// The merit that random play gains from a state on, unless it fails or goes on too long.
pub(super) fn random_run(
    stepper: &mut Stepper<'_>,
    mut state: State,
    seed: u64,
    mut visit: impl FnMut(&State),
) -> Result<Option<f64>, Diagnostic> {
    let (mut rng, mut next, mut merit) = (Rng::for_run(seed, 0), State::default(), 0.0);
    for _ in 0..LONGEST_RUN {
        if state.is_over() {
            return Ok(Some(merit));
        }
        visit(&state);
        let key = state.keys[below(&mut rng, state.keys.len())];
        if !stepper.step(&mut state, key, rng.word(), &mut next)? {
            break;
        }
        merit += next.reward;
        std::mem::swap(&mut state, &mut next);
    }
    Ok(None)
}
