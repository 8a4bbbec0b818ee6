//! Sharing fallible work between threads, with the outcome that one thread would have.

use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Maps the items on all cores, taking them in order, and gives the error of the first that fails.
pub(crate) fn in_order<T: Sync, R: Send, E: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    in_order_with(items, || (), |(), item| work(item))
}

/// As [`in_order`], with a state for each thread.
pub(crate) fn in_order_with<T: Sync, S, R: Send, E: Send>(
    items: &[T],
    start: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(items.len()));
    let drain = |_| -> Vec<(usize, Result<R, E>)> {
        let mut state: S = start();
        let indexes =
            std::iter::from_fn(|| Some(next.fetch_add(1, Relaxed)).filter(|&index| index < end.load(Relaxed)));
        let attempt = |index: usize| {
            let outcome: Result<R, E> = work(&mut state, &items[index]);
            if outcome.is_err() {
                end.fetch_min(index, Relaxed);
            }
            (index, outcome)
        };
        indexes.map(attempt).collect()
    };
    let threads: usize = rayon::current_num_threads().min(items.len());
    let mut outcomes: Vec<(usize, Result<R, E>)> = (0..threads).into_par_iter().flat_map_iter(drain).collect();
    outcomes.sort_by_key(|(index, _)| *index);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}
