//! Fork-join parallelism with a fixed number of permits.
//!
//! A thread needs a permit to work. Parallel work starts on the calling thread, and starts a scoped thread for each
//! permit that is spare, then or later. So nested work uses the cores that outer work leaves idle, and never more.
//!
//! There is no pool, and a waiting thread takes up no other work. That makes it safe to wait while holding a lock, and
//! to fork the process between two pieces of work.

use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::thread::{self, Builder, Scope, ScopedJoinHandle};

/// The stack of a thread that does the library's work.
pub const STACK_BYTES: usize = 16 << 20;
const MOST_THREADS: usize = 1024;

/// The threads that one piece of work may use. Clones share the permits.
#[derive(Clone, Debug)]
pub struct Threads {
    count: usize,
    /// It may be negative for a moment, when a thread that has lent its permit goes on before a borrower is done.
    spare: Arc<AtomicIsize>,
}

/// Lets long work call in threads that have become free since it began.
pub struct Team<'a>(Option<&'a dyn Fn()>);

impl Team<'_> {
    /// This is cheap enough to call between any two jobs.
    #[inline]
    pub fn recruit(&self) {
        self.0.inspect(|recruit| recruit());
    }
}

struct Permit<'a>(&'a AtomicIsize);

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

impl Default for Threads {
    /// One for each core.
    fn default() -> Threads {
        static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
        Threads::new(*CORES)
    }
}

impl Threads {
    /// The calling thread is one of them.
    pub fn new(count: usize) -> Threads {
        let count = if cfg!(feature = "threads") { count.clamp(1, MOST_THREADS) } else { 1 };
        Threads { count, spare: Arc::new(AtomicIsize::new(count as isize - 1)) }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// How many could help the calling thread just now.
    #[inline]
    pub fn spare(&self) -> usize {
        self.spare.load(Relaxed).max(0) as usize
    }

    /// Runs `work` on the calling thread and on up to `most - 1` others, and gives their results in no set order.
    pub fn team<R: Send>(&self, most: usize, work: impl Fn(&Team<'_>) -> R + Sync) -> Vec<R> {
        if most.min(self.count) < 2 {
            return vec![work(&Team(None))];
        }
        let results = Mutex::new(Vec::new());
        self.run_team(most, &|team| {
            let result = work(team);
            results.lock().unwrap_or_else(PoisonError::into_inner).push(result);
        });
        results.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// This is not generic, so that the code that starts threads is compiled once.
    fn run_team(&self, most: usize, work: &(dyn Fn(&Team<'_>) + Sync)) {
        thread::scope(|scope| {
            let helpers = std::cell::RefCell::new(Vec::new());
            let recruit = || {
                while helpers.borrow().len() + 1 < most
                    && let Some(helper) = self.spawn(scope, || work(&Team(None)))
                {
                    helpers.borrow_mut().push(helper);
                }
            };
            recruit();
            work(&Team(Some(&recruit)));
            helpers.into_inner().into_iter().for_each(|helper| self.join(helper));
        });
    }

    /// Runs `background` on another thread if one is spare, and meanwhile `own`, which is told whether it is running.
    pub fn beside<R>(&self, background: impl FnOnce() + Send, own: impl FnOnce(bool) -> R) -> R {
        thread::scope(|scope| own(self.spawn(scope, background).is_some()))
    }

    /// Gives the results of two pieces of work, which run side by side if a thread is spare.
    pub fn both<A, B: Send>(&self, first: impl FnOnce() -> A, second: impl Fn() -> B + Sync) -> (A, B) {
        thread::scope(|scope| {
            let helper = self.spawn(scope, &second);
            (first(), helper.map_or_else(&second, |helper| self.join(helper)))
        })
    }

    /// A thread that the system refuses just leaves more work to the others.
    fn spawn<'scope, R: Send + 'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        work: impl FnOnce() -> R + Send + 'scope,
    ) -> Option<ScopedJoinHandle<'scope, R>> {
        self.spare.fetch_update(Relaxed, Relaxed, |spare| (spare > 0).then_some(spare - 1)).ok()?;
        let permit = Permit(&self.spare);
        let with_permit = move || {
            let _permit = permit;
            work()
        };
        Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, with_permit).ok()
    }

    /// The waiting thread lends its permit to the work that is still going on.
    fn join<R>(&self, helper: ScopedJoinHandle<'_, R>) -> R {
        self.spare.fetch_add(1, Relaxed);
        let result = helper.join();
        self.spare.fetch_sub(1, Relaxed);
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
