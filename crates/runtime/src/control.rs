//! The limits of one piece of work, and the means to watch and stop it from another thread.

use crate::{Helpers, Threads};
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use theorycraft_diagnostics::{Diagnostic, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// States that the exact engine may hold.
    pub max_states: u64,
    /// Bytes that the exact engine may hold.
    pub max_memory: u64,
    /// Loop iterations in one run.
    pub max_steps: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { max_states: 50_000_000, max_memory: 4 << 30, max_steps: 10_000_000 }
    }
}

/// Clones share one stop flag, one count of progress and one set of threads.
#[derive(Clone, Debug, Default)]
pub struct Control {
    pub limits: Limits,
    stopped: Arc<AtomicBool>,
    progress: Arc<[AtomicU64; 2]>,
    interim: Arc<Mutex<Interim>>,
    threads: Threads,
    helpers: Option<Arc<dyn Helpers>>,
    watcher: Option<fn(&Control)>,
    recorder: Option<Arc<dyn Any + Send + Sync>>,
}

/// The answer so far.
#[derive(Debug, Default)]
struct Interim {
    words: String,
    /// The parts that are finished, in a type that only the work's own crate knows.
    parts: Option<Arc<dyn Any + Send + Sync>>,
}

impl Control {
    pub fn new(limits: Limits) -> Control {
        Control { limits, ..Control::default() }
    }

    /// For a part of the work: it stops with this one, but has its own limits and progress.
    pub fn part(&self, limits: Limits) -> Control {
        Control {
            limits,
            stopped: self.stopped.clone(),
            progress: Arc::default(),
            interim: Arc::default(),
            threads: self.threads.clone(),
            helpers: self.helpers.clone(),
            watcher: None,
            recorder: self.recorder.clone(),
        }
    }

    /// For an attempt at an exact answer that gives up early.
    pub fn within_states(&self, most: u64) -> Control {
        self.part(Limits { max_states: self.limits.max_states.min(most), ..self.limits })
    }

    /// For the finishing touches to work that has been stopped: it has the same limits and threads, but goes on.
    pub fn resumed(&self) -> Control {
        Control { stopped: Arc::default(), ..self.part(self.limits) }
    }

    /// The same control with this many threads, if a number is given. By default there is one for each core.
    #[must_use]
    pub fn with_threads(&self, count: Option<usize>) -> Control {
        let threads = count.filter(|&count| count > 0).map_or_else(|| self.threads.clone(), Threads::new);
        Control { threads, ..self.clone() }
    }

    /// The same control, whose work may use `helpers` in place of threads.
    #[must_use]
    pub fn helped_by(&self, helpers: Arc<dyn Helpers>) -> Control {
        Control { helpers: Some(helpers), ..self.clone() }
    }

    /// The same control, which calls `watcher` after each report. That serves a host with no thread to watch from.
    #[must_use]
    pub fn watched_by(&self, watcher: fn(&Control)) -> Control {
        Control { watcher: Some(watcher), ..self.clone() }
    }

    /// The same control, through which the work and all its parts can reach `recorder`.
    #[must_use]
    pub fn recorded_by(&self, recorder: Arc<dyn Any + Send + Sync>) -> Control {
        Control { recorder: Some(recorder), ..self.clone() }
    }

    /// The recorder, if there is one of this type.
    pub fn recorder<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.recorder.clone()?.downcast().ok()
    }

    #[inline]
    pub fn threads(&self) -> &Threads {
        &self.threads
    }

    pub fn helpers(&self) -> Option<&dyn Helpers> {
        self.helpers.as_deref()
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// Long work calls this every few milliseconds.
    #[inline]
    pub fn check(&self) -> Result<(), Diagnostic> {
        if self.is_stopped() { Err(Diagnostic::new(Severity::Cancelled, "stopped")) } else { Ok(()) }
    }

    /// A `total` of 0 means that it is not known.
    pub fn report(&self, done: u64, total: u64) {
        self.progress[0].store(done, Relaxed);
        self.progress[1].store(total, Relaxed);
        self.tell_watcher();
    }

    /// What was last reported: done, and total.
    pub fn progress(&self) -> (u64, u64) {
        (self.progress[0].load(Relaxed), self.progress[1].load(Relaxed))
    }

    /// Tells whoever watches what the answer is so far.
    pub fn report_interim(&self, words: String) {
        self.locked_interim().words = words;
        self.tell_watcher();
    }

    /// The answer so far, in a few words. It is empty for work that has none to tell.
    pub fn interim(&self) -> String {
        self.locked_interim().words.clone()
    }

    /// Hands over the parts of the answer that are finished.
    pub fn report_parts(&self, parts: impl Any + Send + Sync) {
        self.locked_interim().parts = Some(Arc::new(parts));
        self.tell_watcher();
    }

    /// What was last handed over, if it is of this type.
    pub fn parts<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.locked_interim().parts.clone()?.downcast().ok()
    }

    fn tell_watcher(&self) {
        self.watcher.inspect(|watcher| watcher(self));
    }

    fn locked_interim(&self) -> MutexGuard<'_, Interim> {
        self.interim.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
