//! The networks and the workers while a play is learnt, and the jobs that make up a round.

use super::adam::Adam;
use super::batch::Batch;
use super::critic::Critic;
use super::inputs::{features, perturbations};
use super::quantised::Quantised;
use super::schedule::TAKING_OVER;
use super::survey::{Survey, random_run};
use super::update::Update;
use super::worker::Worker;
use super::{Learner, Outset, stream};
use crate::features::{Feature, Options};
use crate::model::Model;
use crate::policy::Policy;
use std::sync::{Mutex, MutexGuard, PoisonError};
use theorycraft_ir::{Control, Diagnostic};

pub(super) const WORKERS: usize = 8;
/// The rates of learning fall from these to nearly 0.
const CRITIC_RATE: f32 = 0.014;
const ACTOR_RATE: f32 = 0.02;
/// The jobs of a round are the critic's update, the workers, and the actor's update.
pub(super) const LAST_JOB: usize = WORKERS + 1;

pub(super) struct Training<'a> {
    model: &'a Model,
    survey: Survey,
    pub learner: Learner,
    /// Each has the outcome of its last batch.
    pub workers: Vec<Mutex<(Worker<'a>, Result<(), Diagnostic>)>>,
    /// What each worker found last, which the networks have yet to learn from.
    pub batches: Vec<Batch>,
    critic_update: Mutex<Update>,
    actor_update: Mutex<Update>,
    /// This share of the work is done.
    pub done: f32,
    pub outset: Outset<'a>,
    pub checkpoints: Vec<Policy>,
}

pub(super) fn locked<T>(part: &Mutex<T>) -> MutexGuard<'_, T> {
    part.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Training<'a> {
    pub fn new(
        model: &'a Model,
        seed: u64,
        outset: Outset<'a>,
        control: &'a Control,
    ) -> Result<Training<'a>, Diagnostic> {
        let (mut rng, mut stepper) = (stream(seed, WORKERS), model.stepper(control));
        let survey = Survey::new(&mut stepper, &mut rng)?;
        let totals = survey.totals(&mut stepper, &mut rng)?;
        let perturbations = perturbations(&survey.seen, &survey, &totals);
        let known = if let Outset::Play(saved) = outset { saved.for_layout(&model.layout) } else { None };
        let mut seen = survey.seen.clone();
        known.iter().for_each(|policy| seen.include(policy));
        let (features, options) = (features(&seen, &perturbations, &totals), seen.options());
        let (critic_adam, actor_adam) = optimisers(model, &features, &options);
        let (network, actor) = (critic_adam.random_network(&mut rng), actor_adam.random_network(&mut rng));
        let actor = known.map_or(actor, |known| known.regridded(features.clone(), options.clone()).actor);
        let mut critic =
            Critic { network: Quantised::default(), is_chance: model.is_chance(), offset: 0.0, scale: 1.0, totals };
        let mut gains = Vec::new();
        for state in survey.states.iter().take(200) {
            let gain = random_run(&mut stepper, state.clone(), rng.word(), |_| ())?;
            gains.extend(gain.map(|gain| (gain - critic.banked(state)) as f32));
        }
        critic.fit(&gains);
        let learner = Learner {
            features,
            options,
            actor: Quantised::default(),
            critic,
            exploration: 0.0,
            temperature: 0.0,
            advantage_unit: None,
            lambda: 0.0,
            sure_weight: 0.0,
            perturbed_share: 0.0,
            perturbations,
            step_cost: 0.0,
            longest_fight: (4 * survey.longest).clamp(300, 10_000),
            is_surveying: true,
            imitates: false,
        };
        let workers = (0..WORKERS)
            .map(|number| (Worker::new(model.stepper(control), stream(seed, number)), Ok(())).into())
            .collect();
        let (critic_update, actor_update) =
            (Update::new(network, critic_adam).into(), Update::new(actor, actor_adam).into());
        let batches = (0..WORKERS).map(|_| Batch::default()).collect();
        let mut training = Training {
            model,
            survey,
            learner,
            workers,
            batches,
            critic_update,
            actor_update,
            done: 0.0,
            outset,
            checkpoints: Vec::new(),
        };
        training.copy_networks();
        Ok(training)
    }

    pub fn policy(&self) -> Policy {
        let (features, options) = (self.learner.features.clone(), self.learner.options.clone());
        Policy { features, options, actor: locked(&self.actor_update).network.clone() }
    }

    /// Gives the workers the networks as they are now.
    fn copy_networks(&mut self) {
        self.learner.critic.network.copy_from(&locked(&self.critic_update).network);
        self.learner.actor.copy_from(&locked(&self.actor_update).network);
    }

    /// The first job and the last learn from the last batches, while each other one plays a new batch.
    pub fn do_job(&self, job: usize) {
        let Training { learner, batches, done, .. } = self;
        let pace = 1.01 - done;
        // A critic that knows nothing yet would spoil a good play.
        let is_kept = matches!(self.outset, Outset::Play(_)) && *done < TAKING_OVER;
        let actor_rate = if is_kept { 0.0 } else { ACTOR_RATE * pace };
        match job {
            0 => locked(&self.critic_update).teach(batches, |batch| &batch.critic, CRITIC_RATE * pace),
            LAST_JOB => locked(&self.actor_update).teach(batches, |batch| &batch.actor, actor_rate),
            _ => {
                let (worker, outcome) = &mut *locked(&self.workers[job - 1]);
                *outcome = worker.collect(learner);
            }
        }
    }

    pub fn take_results(&mut self) -> Result<(), Diagnostic> {
        self.workers.iter().try_for_each(|worker| locked(worker).1.clone())?;
        std::mem::swap(&mut self.learner.critic.network, &mut locked(&self.critic_update).next);
        std::mem::swap(&mut self.learner.actor, &mut locked(&self.actor_update).next);
        let workers = self.workers.iter().zip(&mut self.batches);
        workers.for_each(|(worker, batch)| std::mem::swap(&mut locked(worker).0.batch, batch));
        Ok(())
    }

    /// Fits the networks to the variables' ranges and the options that better play has come to.
    pub fn regrid(&mut self) {
        let (policy, learner) = (self.policy(), &mut self.learner);
        let (mut critic, mut actor) = (locked(&self.critic_update), locked(&self.actor_update));
        let targets: Vec<_> = self.batches.iter().flat_map(|batch| &batch.targets).copied().collect();
        learner.critic.refit(&targets, &mut critic.network.outputs[0]);
        self.workers.iter().for_each(|worker| self.survey.seen.join(&locked(worker).0.reached));
        learner.perturbations = perturbations(&self.survey.seen, &self.survey, &learner.critic.totals);
        let mut seen = self.survey.seen.clone();
        self.workers.iter().for_each(|worker| seen.join(&locked(worker).0.seen));
        seen.include(&policy);
        let (features, options) = (features(&seen, &learner.perturbations, &learner.critic.totals), seen.options());
        if features != policy.features || options != policy.options {
            critic.network.inputs = critic.network.regridded(&policy.features, &features);
            (critic.adam, actor.adam) = optimisers(self.model, &features, &options);
            let regridded = policy.regridded(features, options);
            (learner.features, learner.options, actor.network) =
                (regridded.features, regridded.options, regridded.actor);
            // Their inputs are rows of the old networks.
            self.batches.fill_with(Batch::default);
        }
        drop((critic, actor));
        self.copy_networks();
    }
}

fn optimisers(model: &Model, features: &[Feature], options: &Options) -> (Adam, Adam) {
    (Adam::for_value(features), Adam::for_options(features, options, |site| model.layout.is_numeric[site]))
}
