//! Loops over many items, with the outcome that one thread would have.

use crate::{Team, Threads};
use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

impl Threads {
    /// Gives the results in the order of the items.
    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let Ok(results) = self.try_map(items, |item| Ok::<R, Infallible>(work(item)));
        results
    }

    /// As [`Threads::map`], but it gives the error of the first item that fails, and may skip the later ones.
    pub fn try_map<T: Sync, R: Send, E: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        self.try_map_with(items, || (), |(), item| work(item))
    }

    /// As [`Threads::try_map`], with a state for each thread.
    pub fn try_map_with<T: Sync, S, R: Send, E: Send>(
        &self,
        items: &[T],
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(items.len()));
        let drain = |team: &Team<'_>| {
            let (mut state, mut results) = (start(), Vec::new());
            while let Some(index) = Some(next.fetch_add(1, Relaxed)).filter(|&index| index < end.load(Relaxed)) {
                team.recruit();
                let result = work(&mut state, &items[index]);
                if result.is_err() {
                    end.fetch_min(index, Relaxed);
                }
                results.push((index, result));
            }
            results
        };
        let mut ordered: Vec<_> = items.iter().map(|_| None).collect();
        for (index, result) in self.team(items.len(), drain).into_iter().flatten() {
            ordered[index] = Some(result);
        }
        ordered.into_iter().flatten().collect()
    }

    /// Does each job on one of at most `most` threads. A job may hold a mutable borrow.
    pub fn for_each<T>(&self, most: usize, jobs: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        if most < 2 || self.spare() == 0 {
            return jobs.for_each(work);
        }
        let jobs = Mutex::new(jobs);
        let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.team(most, |_| std::iter::from_fn(next).for_each(&work));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_the_first_error_wins() {
        let (threads, items) = (Threads::new(4), (0..1000).collect::<Vec<u32>>());
        assert_eq!(threads.map(&items, |item| item * 2), (0..1000).map(|item| item * 2).collect::<Vec<_>>());
        assert_eq!(threads.try_map(&items, |&item| if item % 300 == 299 { Err(item) } else { Ok(()) }), Err(299));
        assert_eq!(threads.spare(), threads.count() - 1);
    }

    #[test]
    fn two_pieces_of_work_give_both_results_on_any_number_of_threads() {
        for threads in [1, 2].map(Threads::new) {
            assert_eq!(threads.both(|| 1, || "two"), (1, "two"));
            assert_eq!(threads.spare(), threads.count() - 1);
        }
    }

    #[test]
    #[cfg(feature = "threads")]
    fn work_inside_a_single_job_gets_the_other_threads() {
        let (threads, meeting) = (Threads::new(3), std::sync::Barrier::new(3));
        assert_eq!(threads.map(&[()], |()| threads.team(8, |_| meeting.wait()).len()), [3]);
    }

    #[test]
    fn nested_work_under_a_lock_does_not_wait_for_itself() {
        let (threads, lock, items) = (Threads::new(3), Mutex::new(0), [1; 20]);
        threads.map(&items, |_| {
            let mut total = lock.lock().unwrap();
            *total += threads.map(&items, |item| *item).iter().sum::<i32>();
        });
        assert_eq!(lock.into_inner().unwrap(), 400);
    }
}
