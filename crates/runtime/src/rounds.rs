//! Runs the same jobs round after round on one team, where a round is too short to pay for starting threads.

use crate::{Team, Threads};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::thread;

/// The first three count on through the rounds.
#[derive(Default)]
struct Counts {
    released: AtomicUsize,
    claimed: AtomicUsize,
    finished: AtomicUsize,
    /// The threads other than the leader have taken this many of the present round's jobs.
    taken_by_others: AtomicUsize,
    is_over: AtomicBool,
}

/// Ends the rounds when a thread leaves, even by a panic, so that no other waits for it.
struct Leaving<'a>(&'a AtomicBool);

impl Drop for Leaving<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

impl Threads {
    /// Gives `lead` a function that does one round, in which `work` is called once with each number below `jobs`.
    ///
    /// The other threads wait busily between rounds, so `lead` should do little else. The leader takes jobs from the
    /// first on and the others from the last back, so that a job mostly finds its memory in the same core's cache.
    pub fn in_rounds<R: Send>(
        &self,
        jobs: usize,
        work: &(dyn Fn(usize) + Sync),
        lead: impl FnOnce(&dyn Fn()) -> R + Send,
    ) -> R {
        let (counts, lead, leader) = (Counts::default(), Mutex::new(Some(lead)), thread::current().id());
        let work_until = |is_done: &dyn Fn() -> bool, next_job: &mut dyn FnMut() -> usize| {
            while !is_done() && !counts.is_over.load(SeqCst) {
                let claim = |job: usize| (job < counts.released.load(SeqCst)).then_some(job + 1);
                match counts.claimed.fetch_update(SeqCst, SeqCst, claim) {
                    Ok(_) => {
                        work(next_job());
                        counts.finished.fetch_add(1, SeqCst);
                    }
                    Err(_) => thread::yield_now(),
                }
            }
        };
        let member = |team: &Team<'_>| {
            let _leaving = Leaving(&counts.is_over);
            if thread::current().id() != leader {
                work_until(&|| false, &mut || jobs - 1 - counts.taken_by_others.fetch_add(1, SeqCst));
                return None;
            }
            let round = || {
                team.recruit();
                counts.taken_by_others.store(0, SeqCst);
                let mut own = 0..;
                let end = counts.released.fetch_add(jobs, SeqCst) + jobs;
                work_until(&|| counts.finished.load(SeqCst) == end, &mut || own.next().unwrap_or_default());
                assert!(!counts.is_over.load(SeqCst), "a job has panicked");
            };
            lead.lock().unwrap_or_else(PoisonError::into_inner).take().map(|lead| lead(&round))
        };
        self.team(jobs, member).into_iter().flatten().next().expect("the calling thread leads")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_round_does_every_job_once() {
        let (threads, done) = (Threads::new(3), [(); 5].map(|()| AtomicUsize::new(0)));
        threads.in_rounds(5, &|job| _ = done[job].fetch_add(1, SeqCst), |round| {
            for count in 1..=200 {
                round();
                assert!(done.iter().all(|times| times.load(SeqCst) == count));
            }
        });
        assert_eq!(threads.spare(), threads.count() - 1);
    }

    #[test]
    #[should_panic]
    fn a_panic_in_a_job_ends_the_rounds() {
        Threads::new(2).in_rounds(4, &|job| assert_ne!(job, 3), |round| (0..100).for_each(|_| round()));
    }
}
