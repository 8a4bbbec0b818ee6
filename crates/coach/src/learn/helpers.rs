//! Moves some of the workers to other processes, where there are no threads to share a round among.
//!
//! Each round's task is the learner, and its result is a batch from each of the helper's workers. A task without a
//! learner asks what those workers have seen.

use super::batch::Batch;
use super::survey::Seen;
use super::training::{LAST_JOB, Training, WORKERS, locked};
use super::worker::Worker;
use super::{Learner, stream};
use crate::model::{Description, Model};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::ops::Range;
use std::sync::Arc;
use theorycraft_ir::{Control, Limits, NoQuestions};
use theorycraft_runtime::Helpers;
use theorycraft_sampler::Backend;

/// The first worker of each helper, for one, two and three helpers. The leader keeps any before them, and the two
/// updates. Those take about as long as three batches, so a fourth helper would gain nothing.
const FIRST_WORKERS: [&[usize]; 3] = [&[3], &[0, 4], &[0, 3, 6]];

/// The helpers of one training. They stop when it is dropped.
pub(super) struct Delegation<'a> {
    helpers: &'a dyn Helpers,
    kept_workers: usize,
}

impl<'a> Delegation<'a> {
    /// There is none if the host cannot start helpers, or the model cannot be sent.
    pub fn new(model: &Model, seed: u64, control: &'a Control) -> Option<Delegation<'a>> {
        let helpers = control.helpers()?;
        let firsts = FIRST_WORKERS.iter().take(helpers.most()).next_back()?;
        let job = |(&first, &end): (&usize, &usize)| {
            postcard::to_allocvec(&(model.description(), control.limits, seed, first..end)).ok()
        };
        let jobs = firsts.iter().zip(firsts[1..].iter().chain([&WORKERS])).map(job).collect::<Option<Vec<_>>>()?;
        Some(Delegation { helpers, kept_workers: firsts[0] }).filter(|_| helpers.start(&jobs))
    }

    /// Does each job of a round, here or by a helper.
    pub fn do_jobs(&self, training: &Training<'_>) {
        let own_work = || (0..=self.kept_workers).chain([LAST_JOB]).for_each(|job| training.do_job(job));
        let batches = self.run_round::<Batch>(Some(&training.learner), &own_work);
        for (worker, batch) in training.workers[self.kept_workers..].iter().zip(batches) {
            locked(worker).0.batch = batch;
        }
    }

    /// Tells the idle workers here what their counterparts have seen.
    pub fn fetch_seen(&self, training: &Training<'_>) {
        let all = self.run_round::<(Seen, Seen)>(None, &|| ());
        for (worker, both) in training.workers[self.kept_workers..].iter().zip(all) {
            let worker = &mut locked(worker).0;
            (worker.reached, worker.seen) = both;
        }
    }

    fn run_round<T: DeserializeOwned>(&self, learner: Option<&Learner>, own_work: &dyn Fn()) -> Vec<T> {
        self.helpers.run_round(&encode(learner), own_work).iter().flat_map(|result| decode::<Vec<T>>(result)).collect()
    }
}

impl Drop for Delegation<'_> {
    fn drop(&mut self) {
        self.helpers.stop();
    }
}

/// Works as one of the [`Helpers`] of a process that learns a play, until there are no more tasks.
pub fn help_to_learn(
    job: &[u8],
    tasks: &mut dyn Iterator<Item = Vec<u8>>,
    send_result: &dyn Fn(&[u8]),
    backend: &'static dyn Backend,
) {
    let (description, limits, seed, numbers): (Description, Limits, u64, Range<usize>) = decode(job);
    let (model, control) = (Model::described(description, Arc::new(NoQuestions), backend), Control::new(limits));
    let mut workers: Vec<_> = numbers.map(|it| Worker::new(model.stepper(&control), stream(seed, it))).collect();
    for task in tasks {
        send_result(&match decode::<Option<Learner>>(&task) {
            Some(learner) => {
                for worker in &mut workers {
                    worker.collect(&learner).expect("only stopping fails a batch");
                }
                encode(Vec::from_iter(workers.iter().map(|worker| &worker.batch)))
            }
            None => encode(Vec::from_iter(workers.iter().map(|worker| (&worker.reached, &worker.seen)))),
        });
    }
}

fn encode(message: impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(&message).expect("tasks and results hold only numbers")
}

fn decode<T: DeserializeOwned>(message: &[u8]) -> T {
    postcard::from_bytes(message).expect("a helper runs the same build as its leader")
}
