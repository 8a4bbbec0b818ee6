//! Shares work between cores, on threads of its own. A question may be asked under a lock, and a pool's thread that
//! waits there would take up other work that needs the same lock.

use std::sync::{Mutex, PoisonError};
use std::thread::{Builder, scope};

/// How many threads should help this one, with work for `threads`. Inside a pool the other cores have work already.
#[inline]
pub fn helpers(threads: usize) -> usize {
    if threads < 2 || rayon::current_thread_index().is_some() {
        0
    } else {
        rayon::current_num_threads().min(threads) - 1
    }
}

/// Does each job on this thread or on one of the helpers. One that cannot start just leaves more to the others.
pub fn share<T>(jobs: impl Iterator<Item = T> + Send, helpers: usize, work: impl Fn(T) + Sync) {
    if helpers == 0 {
        return jobs.for_each(work);
    }
    let jobs = Mutex::new(jobs);
    let drain = || std::iter::from_fn(|| jobs.lock().unwrap_or_else(PoisonError::into_inner).next()).for_each(&work);
    scope(|scope| {
        (0..helpers).for_each(|_| _ = Builder::new().spawn_scoped(scope, drain));
        drain();
    });
}
