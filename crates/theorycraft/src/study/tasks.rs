//! Sending the work of `sim`, `sweep` and `optimize` to other processes.

use super::{Prepared, Subject, without_places};
use crate::{Control, Error, Limits, Result, Rules, Snapshot};
use serde::de::DeserializeOwned;
use std::sync::{Arc, Mutex, PoisonError};
use theorycraft_ir::Diagnostic;
use theorycraft_trials::{Deliver, Partial, Study, Task, Workers};

/// Runs tasks somewhere, such as on a cluster. The answer is the same as without one, to the byte.
pub trait Executor: Send + Sync {
    /// Has [`run_task`] called with `job` and each of `tasks`, and hands each result to `deliver` with its task's
    /// index, in any order. The job holds what all the tasks share, such as the rules. A task may safely be run twice.
    ///
    /// It returns early with an error from `deliver`, or with `Ok` once `control` is stopped.
    /// One request may call this several times.
    fn run(
        &self,
        job: &[u8],
        tasks: Vec<Vec<u8>>,
        control: &Control,
        deliver: &mut dyn FnMut(usize, &[u8]) -> Result<()>,
    ) -> Result<()>;

    /// An executor that also does tasks on the calling thread replaces this. `do_here` does one as [`run_task`]
    /// would, but has nothing to load or compile.
    fn run_with_caller(
        &self,
        job: &[u8],
        tasks: Vec<Vec<u8>>,
        control: &Control,
        _do_here: &dyn Fn(&[u8]) -> Result<Vec<u8>>,
        deliver: &mut dyn FnMut(usize, &[u8]) -> Result<()>,
    ) -> Result<()> {
        self.run(job, tasks, control, deliver)
    }

    /// The fewest runs that are worth sending as one task. It is from 1 to 5,000,000.
    fn least_runs(&self) -> u64 {
        100_000
    }
}

impl std::fmt::Debug for dyn Executor {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Executor")
    }
}

pub(super) struct Remote<'a> {
    pub executor: &'a dyn Executor,
    pub job: Vec<u8>,
    pub study: &'a Study,
}

impl Workers for Remote<'_> {
    fn run(
        &self,
        tasks: Vec<Task>,
        control: &Control,
        deliver: &mut Deliver<'_>,
    ) -> std::result::Result<(), Diagnostic> {
        let placeless = |found: Diagnostic| Error::new(&[Diagnostic { span: None, ..found }], &Default::default());
        let do_here = |task: &[u8]| {
            Ok(encode(&self.study.run_task(&decode(task)?, &control.part(control.limits)).map_err(placeless)?))
        };
        let mut awaited: Vec<bool> = vec![true; tasks.len()];
        let mut receive = |index: usize, bytes: &[u8]| -> Result<()> {
            if !awaited.get_mut(index).is_some_and(std::mem::take) {
                return Ok(());
            }
            deliver(index, decode(bytes)?).map_err(placeless)
        };
        let tasks: Vec<Vec<u8>> = tasks.iter().map(encode).collect();
        let outcome = self.executor.run_with_caller(&self.job, tasks, control, &do_here, &mut receive);
        outcome.map_err(|error| without_places(&error))?;
        if !awaited.contains(&true) {
            return Ok(());
        }
        control.check()?;
        Err(without_places(&Error::fault("the executor did not return every task's result", None)))
    }

    fn least_runs(&self) -> u64 {
        self.executor.least_runs().clamp(1, 5_000_000)
    }
}

/// A job, and the study that it was compiled to.
type Loaded = Arc<(Vec<u8>, Rules, Prepared, Limits)>;

/// Does one of an [`Executor`]'s tasks on one thread, without reading the disk. The process keeps its last few jobs
/// compiled.
pub fn run_task(job: &[u8], task: &[u8], control: &Control) -> Result<Vec<u8>> {
    let control = &control.with_threads(Some(1));
    let loaded: Loaded = load(job, control)?;
    let (_, rules, prepared, limits) = &*loaded;
    let partial: Partial =
        prepared.study.run_task(&decode(task)?, &control.part(*limits)).map_err(|found| rules.error(found))?;
    Ok(encode(&partial))
}

fn load(job: &[u8], control: &Control) -> Result<Loaded> {
    const KEPT: usize = 4;
    static RECENT: Mutex<Vec<Loaded>> = Mutex::new(Vec::new());
    let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = recent.iter().find(|known| known.0 == job) {
        return Ok(known.clone());
    }
    let (snapshot, subject, limits): (Snapshot, Subject, Limits) = decode(job)?;
    let rules: Rules = snapshot.load(&control.part(limits))?;
    let prepared: Prepared = rules.prepare(subject, &control.part(limits))?;
    recent.insert(0, Arc::new((job.to_vec(), rules, prepared, limits)));
    recent.truncate(KEPT);
    Ok(recent[0].clone())
}

fn encode(message: &impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("tasks and their results hold no maps")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let hint = || Some("install the same version on every machine".to_owned());
    serde_json::from_slice(bytes)
        .map_err(|cause| Error::fault(format!("cannot read a task or its result: {cause}"), hint()))
}
