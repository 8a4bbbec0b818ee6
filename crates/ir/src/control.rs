//! The limits of one piece of work, and the means to watch and stop it from another thread.

use crate::{Diagnostic, Severity};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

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

/// Clones share one stop flag and one count of progress.
#[derive(Clone, Debug, Default)]
pub struct Control {
    pub limits: Limits,
    stopped: Arc<AtomicBool>,
    progress: Arc<[AtomicU64; 2]>,
}

impl Control {
    pub fn new(limits: Limits) -> Control {
        Control { limits, ..Control::default() }
    }

    /// For a part of the work: it stops with this one, but has its own limits and progress.
    pub fn part(&self, limits: Limits) -> Control {
        Control { limits, stopped: self.stopped.clone(), progress: Arc::default() }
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
    }

    /// What was last reported: done, and total.
    pub fn progress(&self) -> (u64, u64) {
        (self.progress[0].load(Relaxed), self.progress[1].load(Relaxed))
    }
}
