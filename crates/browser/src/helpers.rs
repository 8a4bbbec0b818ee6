//! Learns a play with workers that this one starts itself.
//!
//! A round takes a few milliseconds. If the page passed its messages on, they would take as long again.

use crate::host;
use theorycraft_runtime::Helpers;

#[link(wasm_import_module = "helpers")]
unsafe extern "C" {
    safe fn start_helper() -> bool;
    fn send_to_helper(helper: usize, bytes: *const u8, length: usize);
    /// Suspends the module until that helper's reply is a waiting message. It is false if the helper failed to start.
    safe fn wait_for_helper(helper: usize) -> bool;
    safe fn helper_count() -> usize;
    safe fn stop_helpers();
    fn send_to_leader(bytes: *const u8, length: usize);
}

pub struct NestedWorkers;

impl Helpers for NestedWorkers {
    fn most(&self) -> usize {
        host::other_cores()
    }

    fn start(&self, jobs: &[Vec<u8>]) -> bool {
        if !jobs.iter().all(|_| start_helper()) {
            return false;
        }
        jobs.iter().enumerate().for_each(|(helper, job)| send(helper, job));
        (0..jobs.len()).all(|helper| receive(helper).is_some())
    }

    fn run_round(&self, task: &[u8], own_work: &dyn Fn()) -> Vec<Vec<u8>> {
        (0..helper_count()).for_each(|helper| send(helper, task));
        own_work();
        (0..helper_count()).map(|helper| receive(helper).expect("the helper has started")).collect()
    }

    fn stop(&self) {
        stop_helpers();
    }
}

/// Makes this worker a helper, until its leader ends it.
#[unsafe(no_mangle)]
extern "C" fn help_to_learn() {
    let mut messages = std::iter::repeat_with(|| {
        host::wait();
        host::receive()
    });
    let job = messages.next().unwrap_or_default();
    // The leader can compile its own model as soon as it knows that this has started.
    reply(&[]);
    theorycraft_coach::help_to_learn(&job, &mut messages, &reply, &theorycraft_jit::Jit);
}

fn send(helper: usize, message: &[u8]) {
    // SAFETY: the host only reads the message.
    unsafe { send_to_helper(helper, message.as_ptr(), message.len()) }
}

fn receive(helper: usize) -> Option<Vec<u8>> {
    wait_for_helper(helper).then(host::receive)
}

fn reply(message: &[u8]) {
    // SAFETY: the host only reads the message.
    unsafe { send_to_leader(message.as_ptr(), message.len()) }
}
