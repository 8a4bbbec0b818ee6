//! Plays fights for the learner, and tries several options in each state on the same rolls.

mod starts;
mod trials;

use super::batch::Batch;
use super::sample::{Sample, TRIED, Trial, trace_back};
use super::survey::Seen;
use super::{Learner, below, unit};
use crate::features::{Input, encode};
use crate::model::{State, Stepper};
use crate::network::Row;
use starts::Start;
use theorycraft_ir::{Diagnostic, Rng};

/// A batch has about this many.
const SAMPLES: usize = 64;
/// A worker goes round this many fights, so that the states of a batch are not all alike.
const FIGHTS: usize = 4;
/// A fight whose chance is lower than this, or very near 1, may be given up.
const LEAST_DOUBT: f32 = 0.05;

#[derive(Default)]
struct Fight {
    state: State,
    start: Start,
    length: usize,
    merit: f64,
    /// A state of the last fight that was not perturbed, picked at random.
    remembered: State,
}

/// A state's inputs, with what the critic makes of them.
struct Valued {
    state: State,
    inputs: Vec<Input>,
    /// It is boxed, since states are swapped at every step.
    hidden: Box<Row>,
    value: f32,
}

pub(super) struct Worker<'a> {
    stepper: Stepper<'a>,
    rng: Rng,
    fights: Vec<Fight>,
    successors: [Valued; TRIED],
    candidates: Vec<Trial>,
    /// The samples of the fight in hand, whose targets wait for the later ones.
    samples: Vec<Sample>,
    pub batch: Batch,
    /// What true fights have met.
    pub reached: Seen,
    /// What any fight has met.
    pub seen: Seen,
}

impl Valued {
    fn new() -> Valued {
        Valued { state: State::default(), inputs: Vec::new(), hidden: Box::new(Row::ZERO), value: 0.0 }
    }

    fn evaluate(&mut self, learner: &Learner) {
        self.value = 0.0;
        if !self.state.is_over() {
            encode(&learner.features, self.state.variables(), &mut self.inputs);
            learner.critic.network.hidden(&self.inputs, &mut self.hidden);
            self.value = learner.critic.value(&self.hidden);
        }
    }
}

impl<'a> Worker<'a> {
    pub fn new(stepper: Stepper<'a>, rng: Rng) -> Worker<'a> {
        let (reached, seen) = (Seen::new(stepper.model), Seen::new(stepper.model));
        let fights = (0..FIGHTS).map(|_| Fight::default()).collect();
        let successors = std::array::from_fn(|_| Valued::new());
        let (candidates, samples) = (Vec::new(), Vec::new());
        Worker { stepper, rng, fights, successors, candidates, samples, batch: Batch::default(), reached, seen }
    }

    /// Replaces the batch with a new one.
    pub fn collect(&mut self, learner: &Learner) -> Result<(), Diagnostic> {
        self.batch.reset(learner);
        let (mut fights, mut here) = (std::mem::take(&mut self.fights), Valued::new());
        for fight in &mut fights {
            std::mem::swap(&mut here.state, &mut fight.state);
            here.evaluate(learner);
            for _ in 0..SAMPLES / FIGHTS {
                if here.state.is_over() {
                    self.restart(learner, fight, &mut here)?;
                }
                if !here.state.is_over() {
                    self.advance(learner, fight, &mut here)?;
                }
            }
            std::mem::swap(&mut here.state, &mut fight.state);
            self.samples.last_mut().into_iter().for_each(|last| last.is_followed = false);
            trace_back(&mut self.samples, learner.lambda, learner.critic.is_chance);
            self.samples.iter().for_each(|sample| self.batch.add(sample, learner));
            self.samples.clear();
        }
        self.fights = fights;
        Ok(())
    }

    /// Tries some options in the state `here`, and goes on to where one of them led.
    fn advance(&mut self, learner: &Learner, fight: &mut Fight, here: &mut Valued) -> Result<(), Diagnostic> {
        let critic = &learner.critic;
        self.remember(learner, fight, &here.state);
        let sign = if self.stepper.model.is_opposing[self.stepper.model.site(&here.state)] { -1.0 } else { 1.0 };
        let mut actor_hidden = Row::ZERO;
        learner.actor.hidden(&here.inputs, &mut actor_hidden);
        let (mut trials, tried) = self.pick_trials(learner, &here.state, &actor_hidden);
        let (rolls, banked) = (self.rng.word(), critic.banked(&here.state));
        let failure = if critic.is_chance { 0.0 } else { here.value.min(critic.offset) - 3.0 * critic.scale };
        let mut is_sound = [false; TRIED];
        for ((trial, next), is_sound) in trials[..tried].iter_mut().zip(&mut self.successors).zip(&mut is_sound) {
            *is_sound = self.stepper.step(&mut here.state, trial.key, rolls, &mut next.state)?;
            trial.worth = failure;
            if !*is_sound {
                self.batch.work += 2_000;
                next.state.keys.clear();
                continue;
            }
            next.evaluate(learner);
            self.batch.work += (20 + next.inputs.len() + next.state.variables().len()) as u64 + next.state.rolls();
            let is_stall = next.state.rolls() == 0 && next.state.reward == 0.0 && is_same(&next.state, &here.state);
            let cost = if is_stall { 1.0 } else { learner.step_cost } * critic.spread(here.value);
            trial.worth = (next.state.reward + critic.banked(&next.state) - banked) as f32 + next.value - cost;
        }
        if fight.start == Start::Perturbed && is_sound[..tried].contains(&false) {
            // The rules need not cope with a state that they cannot reach.
            self.samples.last_mut().into_iter().for_each(|last| last.is_followed = false);
            here.state.keys.clear();
            return Ok(());
        }
        let shares = trials[..tried].iter().map(|trial| trial.share);
        let taken = if fight.start == Start::Greedy { 0 } else { draw(&mut self.rng, shares) };
        let next = &mut self.successors[taken];
        (fight.length, fight.merit) = (fight.length + 1, fight.merit + next.state.reward);
        if fight.start == Start::Greedy && is_sound[taken] {
            self.batch.fights.extend(next.state.is_over().then_some((fight.merit, fight.length)));
            self.batch.stalls += usize::from(fight.length >= learner.longest_fight);
        }
        // Little is learnt from a fight that is as good as decided.
        let doubt = if critic.is_chance { next.value.min(10.0 * (1.0 - next.value)) } else { 1.0 };
        let resigns = fight.start != Start::Greedy && doubt < LEAST_DOUBT && unit(&mut self.rng) < 0.1;
        if resigns || fight.length >= learner.longest_fight {
            next.state.keys.clear();
        }
        let inputs = self.batch.inputs.len()..self.batch.inputs.len() + here.inputs.len();
        self.batch.inputs.extend_from_slice(&here.inputs);
        self.batch.work += (40 + 4 * here.inputs.len() + 3 * here.state.keys.len()) as u64;
        let (critic_hidden, value, target) =
            (*here.hidden, here.value, trials.iter().map(|it| it.share * it.worth).sum());
        let is_followed = fight.start != Start::Greedy && !next.state.is_over();
        self.samples.push(Sample {
            inputs,
            critic_hidden,
            actor_hidden,
            value,
            target,
            trials,
            tried,
            taken,
            surprise: 0.0,
            is_followed,
            sign,
        });
        std::mem::swap(here, next);
        Ok(())
    }

    fn remember(&mut self, learner: &Learner, fight: &mut Fight, state: &State) {
        let is_true = fight.start != Start::Perturbed;
        if learner.is_surveying {
            (if is_true { &mut self.reached } else { &mut self.seen }).note(self.stepper.model, state);
        }
        if is_true && below(&mut self.rng, fight.length + 1) == 0 {
            fight.remembered.clone_from(state);
        }
    }
}

/// An index, by the weights.
fn draw(rng: &mut Rng, mut weights: impl Iterator<Item = f32> + Clone) -> usize {
    let mut left = unit(rng) * weights.clone().sum::<f32>();
    let is_drawn = |weight: f32| {
        left -= weight;
        left <= 0.0
    };
    weights.position(is_drawn).unwrap_or(0)
}

fn is_same(one: &State, other: &State) -> bool {
    !one.is_over() && one.point() == other.point() && one.variables() == other.variables()
}
