//! Learns a play by an actor-critic method with a generative model.
//!
//! A critic network learns each state's value by TD(λ) (Sutton, 1988). In each state that play meets, the likely options
//! are stepped through the model on the same rolls, and the critic values where they lead. An actor network is a softmax
//! policy that follows the gradient of those worths. The finished play takes the option that the actor scores highest.
//!
//! The workers are fixed in number and each has its own random stream, so the play is the same on any number of threads
//! or helpers.

mod adam;
mod batch;
mod critic;
mod helpers;
mod inputs;
mod quantised;
mod sample;
mod schedule;
mod survey;
mod training;
mod update;
mod worker;

use crate::features::{Feature, Options, Range};
use crate::model::Model;
use crate::policy::Policy;
use crate::saved::SavedPolicy;
use critic::Critic;
use helpers::Delegation;
use quantised::Quantised;
use schedule::Recent;
use serde::{Deserialize, Serialize};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;
use theorycraft_ir::{Control, Diagnostic, Limits, Rng, Severity};
use theorycraft_runtime::Stopwatch;
use training::{LAST_JOB, Training};

pub use helpers::help_to_learn;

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
#[derive(Serialize, Deserialize)]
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
    let delegation = Delegation::new(model, seed, &steps);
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
                delegation.iter().for_each(|delegation| delegation.fetch_seen(&training()));
                training().regrid();
                training().learner.is_surveying = regrids < REGRIDS.len();
            }
            training().adjust(done, &recent);
            match &delegation {
                Some(delegation) => delegation.do_jobs(&training()),
                None => do_jobs(),
            }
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

/// These streams are numbered from the far end, so that none of them is a run that scores the play.
fn stream(seed: u64, number: usize) -> Rng {
    Rng::for_run(seed, (1 << 60) + number as u64)
}

/// A number from 0 up to 1.
fn unit(rng: &mut Rng) -> f32 {
    (rng.word() >> 40) as f32 / (1 << 24) as f32
}

fn below(rng: &mut Rng, count: usize) -> usize {
    (((rng.word() >> 32) * count as u64) >> 32) as usize
}
