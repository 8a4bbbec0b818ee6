//! Learns a play by an actor-critic method with a generative model.
//!
//! A critic network learns each state's value by TD(λ) (Sutton, 1988). In each state that play meets, the likely options
//! are stepped through the model on the same rolls, and the critic values where they lead. An actor network is a softmax
//! policy that follows the gradient of those worths. The finished play takes the option that the actor scores highest.
//!
//! The workers are fixed in number and each has its own random stream, so the thread count does not change the play.

mod adam;
mod batch;
mod critic;
mod inputs;
mod quantised;
mod sample;
mod schedule;
mod survey;
mod update;
mod worker;

use crate::features::{Feature, Options, Range};
use crate::model::Model;
use crate::network::Row;
use crate::policy::Policy;
use crate::saved::SavedPolicy;
use adam::Adam;
use batch::Batch;
use critic::Critic;
use inputs::{features, perturbations};
use quantised::Quantised;
use schedule::{Recent, TAKING_OVER};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};
use std::time::Duration;
use survey::{Survey, random_run};
use theorycraft_ir::{Control, Diagnostic, Limits, Rng, Severity};
use theorycraft_runtime::Stopwatch;
use update::Update;
use worker::Worker;

const WORKERS: u64 = 8;
const SAMPLES_OF_A_WORKER: usize = 64;
/// The rates of learning fall from these to nearly 0.
const CRITIC_RATE: f32 = 0.014;
const ACTOR_RATE: f32 = 0.02;
/// The jobs of a round are the critic's update, the workers, and the actor's update.
const LAST_JOB: usize = WORKERS as usize + 1;
/// The usual effort ends at this much work, in rows of weights, or at this many updates if that comes first.
const WORK: f64 = 4.1e9;
const UPDATES: f64 = 22_000.0;
/// Work counts for more in fights of over this many choices, as the stages after learning take longer there.
const LONG_FIGHT: f64 = 200.0;
/// The ranges of the variables and the options are taken afresh after these shares of the work.
const REGRIDS: [f32; 4] = [0.02, 0.08, 0.2, 0.45];

/// How long to learn for.
#[derive(Clone, Copy, Debug)]
pub enum Effort {
    /// This share of the usual amount of work, which gives the same play on any number of threads.
    Share(f64),
    Time(Duration),
}

/// What learning begins with.
#[derive(Clone, Copy)]
pub enum Outset<'a> {
    /// It begins with random play.
    Afresh,
    /// It imitates the model's teacher, which gets further in a short time.
    Teacher,
    /// It goes on from the play of a similar build.
    Play(&'a SavedPolicy),
}

/// What the workers read. `schedule` sets its numbers before each batch.
struct Learner {
    features: Vec<Feature>,
    options: Options,
    actor: Quantised,
    critic: Critic,
    exploration: f32,
    temperature: f32,
    /// The recent root mean square of the advantages, which the actor's errors are measured in.
    advantage_unit: Option<f32>,
    /// How much of the next choice's error counts towards this one's.
    lambda: f32,
    /// An option with this weight, beside the preferred one's 1, is always tried if there is room.
    sure_weight: f32,
    /// How many fights begin in a perturbed state.
    perturbed_share: f32,
    /// The variables that may be changed for such a start, and to what. Wider ones are listed more often.
    perturbations: Vec<(usize, Range)>,
    /// What each choice costs, as a share of the value's scale. It rises while the play stalls.
    step_cost: f32,
    longest_fight: usize,
    is_surveying: bool,
    imitates: bool,
}

struct Training<'a> {
    model: &'a Model,
    survey: Survey,
    learner: Learner,
    /// Each has the outcome of its last batch.
    workers: Vec<Mutex<(Worker<'a>, Result<(), Diagnostic>)>>,
    /// What each worker found last, which the networks have yet to learn from.
    batches: Vec<Batch>,
    critic_update: Mutex<Update>,
    actor_update: Mutex<Update>,
    /// This share of the work is done.
    done: f32,
    outset: Outset<'a>,
    checkpoints: Vec<Policy>,
}

/// Gives the play at some points of the work, and at its end or its stop.
/// It reports its progress, and the figure of its recent fights.
pub(crate) fn learn(
    model: &Model,
    seed: u64,
    effort: Effort,
    outset: Outset<'_>,
    control: &Control,
) -> Result<Vec<Policy>, Diagnostic> {
    let clock = Stopwatch::start();
    let steps = control.part(Limits { max_steps: control.limits.max_steps.min(200_000), ..control.limits });
    let shared = RwLock::new(Training::new(model, seed, outset, &steps)?);
    let do_job = |job: usize| shared.read().unwrap_or_else(PoisonError::into_inner).do_job(job);
    let training = || shared.write().unwrap_or_else(PoisonError::into_inner);
    control.threads().in_rounds(LAST_JOB + 1, &do_job, |do_jobs| {
        let (mut work, mut updates, mut regrids, mut recent) = (0, 0, 0, Recent::default());
        loop {
            let done = match effort {
                Effort::Share(share) => (work as f64 / WORK).max(f64::from(updates) / UPDATES) / share,
                Effort::Time(time) => clock.elapsed().div_duration_f64(time),
            } as f32;
            if done >= 1.0 || control.is_stopped() {
                return Ok::<(), Diagnostic>(());
            }
            if REGRIDS.get(regrids).is_some_and(|&share| done >= share) {
                regrids += 1;
                training().regrid();
                training().learner.is_surveying = regrids < REGRIDS.len();
            }
            training().adjust(done, &recent);
            do_jobs();
            let mut training = training();
            match training.take_results() {
                Err(error) if error.severity == Severity::Cancelled => return Ok(()),
                other => other?,
            }
            for batch in &training.batches {
                work += if recent.length > LONG_FIGHT { batch.work * 3 / 2 } else { batch.work };
                batch.fights.iter().for_each(|&(merit, length)| recent.add(merit, length));
            }
            (work, updates) = (work + 12 * Feature::rows(&training.learner.features) as u64, updates + 1);
            control.report((done * 1e3) as u64, 1_000);
            if recent.weight > 0.0 {
                control.report_interim(model.in_words(recent.merit));
            }
        }
    })?;
    control.report_interim(String::new());
    let mut training = training();
    let last = training.policy();
    Ok(training.checkpoints.drain(..).chain([last]).collect())
}

fn locked<T>(part: &Mutex<T>) -> MutexGuard<'_, T> {
    part.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Training<'a> {
    fn new(model: &'a Model, seed: u64, outset: Outset<'a>, control: &'a Control) -> Result<Training<'a>, Diagnostic> {
        // These streams are numbered from the far end, so that none of them is a run that scores the play.
        let stream = |number: u64| Rng::for_run(seed, (1 << 60) + number);
        let (mut rng, mut stepper) = (stream(WORKERS), model.stepper(control));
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
        // The network is random, so its outputs need not be kept.
        critic.rescale(&gains, &mut Row::ZERO.clone());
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
        let workers =
            (0..WORKERS).map(|number| (Worker::new(model.stepper(control), stream(number)), Ok(())).into()).collect();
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

    fn policy(&self) -> Policy {
        let (features, options) = (self.learner.features.clone(), self.learner.options.clone());
        Policy { features, options, actor: locked(&self.actor_update).network.clone() }
    }

    /// Gives the workers the networks as they are now.
    fn copy_networks(&mut self) {
        self.learner.critic.network.copy_from(&locked(&self.critic_update).network);
        self.learner.actor.copy_from(&locked(&self.actor_update).network);
    }

    /// The first job and the last learn from the last batches, while each other one plays a new batch.
    fn do_job(&self, job: usize) {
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
                *outcome = worker.collect(learner, SAMPLES_OF_A_WORKER);
            }
        }
    }

    fn take_results(&mut self) -> Result<(), Diagnostic> {
        self.workers.iter().try_for_each(|worker| locked(worker).1.clone())?;
        std::mem::swap(&mut self.learner.critic.network, &mut locked(&self.critic_update).next);
        std::mem::swap(&mut self.learner.actor, &mut locked(&self.actor_update).next);
        let workers = self.workers.iter().zip(&mut self.batches);
        workers.for_each(|(worker, batch)| std::mem::swap(&mut locked(worker).0.batch, batch));
        Ok(())
    }

    /// Fits the networks to the variables' ranges and the options that better play has come to.
    fn regrid(&mut self) {
        let (policy, learner) = (self.policy(), &mut self.learner);
        let (mut critic, mut actor) = (locked(&self.critic_update), locked(&self.actor_update));
        let targets: Vec<_> = self.batches.iter().flat_map(|batch| &batch.targets).copied().collect();
        learner.critic.rescale(&targets, &mut critic.network.outputs[0]);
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

/// A number from 0 up to 1.
fn unit(rng: &mut Rng) -> f32 {
    (rng.word() >> 40) as f32 / (1 << 24) as f32
}

fn below(rng: &mut Rng, count: usize) -> usize {
    (((rng.word() >> 32) * count as u64) >> 32) as usize
}
