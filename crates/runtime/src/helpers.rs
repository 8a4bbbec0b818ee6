//! The way to other cores on a host that has no threads, such as a browser.

/// Processes that share no memory with this one, and do a part of each round of some work.
pub trait Helpers: Send + Sync {
    /// There are cores for this many.
    fn most(&self) -> usize;

    /// Starts a helper for each job, and says whether all have started.
    fn start(&self, jobs: &[Vec<u8>]) -> bool;

    /// Gives the task to every helper, calls `own_work`, and then waits for their results, in the order of the jobs.
    fn run_round(&self, task: &[u8], own_work: &dyn Fn()) -> Vec<Vec<u8>>;

    fn stop(&self);
}

impl std::fmt::Debug for dyn Helpers {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Helpers")
    }
}
