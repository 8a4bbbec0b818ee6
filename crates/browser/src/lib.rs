//! The library as a WebAssembly module, which answers the workbench's requests in a worker.
//!
//! `crates/web/assets/site/worker.js` is the script around it. Every message to or from the page is JSON. A trap, as
//! on running out of memory or stack, ends the worker, so nothing here has to recover from one.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code)]

mod crew;
mod helpers;
mod home;
mod host;

use home::Browser;
use serde_json::json;
use std::cell::{Cell, RefCell};
use theorycraft::{Control, Error};
use theorycraft_web::{Ask, LIMITS, last_line, progress_line};

const MILLISECONDS_BETWEEN_REPORTS: f64 = 100.0;
/// Memory grows slowly, and never shrinks. So this much is taken at once, for the allocator to share out.
const FIRST_HEAP_BYTES: usize = 64 << 20;

thread_local! {
    static BROWSER: RefCell<Browser> = RefCell::default();
    static LAST_REPORT: Cell<f64> = const { Cell::new(0.0) };
}

#[unsafe(no_mangle)]
extern "C" fn start() {
    std::panic::set_hook(Box::new(|panic| host::note_panic(&panic.to_string())));
    drop(std::hint::black_box(Vec::<u8>::with_capacity(FIRST_HEAP_BYTES)));
}

/// Takes the user's files, in place of any before.
#[unsafe(no_mangle)]
extern "C" fn open_files() {
    BROWSER.set(Browser::new(serde_json::from_slice(&host::receive()).unwrap_or_default()));
}

/// Takes a page's question, and sends the lines of its reply.
#[unsafe(no_mangle)]
extern "C" fn answer() {
    let ask = Ask::parse(&host::receive()).map_err(|cause| {
        Error::fault(format!("cannot read the request: {cause}"), Some("check the link's values".into()))
    });
    let control = Control::new(LIMITS).watched_by(report_progress);
    host::send(&last_line(ask.and_then(|ask| BROWSER.with_borrow(|browser| ask.answer(browser, &control)))));
}

/// Takes a job and one of its tasks, for another worker. That worker does the task again if it fails here.
#[unsafe(no_mangle)]
extern "C" fn help() {
    let (job, task) = (host::receive(), host::receive());
    let result = theorycraft::run_task(&job, &task, &Control::new(LIMITS)).ok();
    host::send(&json!({ "answer": result.as_deref().map(String::from_utf8_lossy) }).to_string());
}

fn report_progress(control: &Control) {
    let now = host::milliseconds();
    if now - LAST_REPORT.get() >= MILLISECONDS_BETWEEN_REPORTS {
        LAST_REPORT.set(now);
        host::send(&progress_line(control));
    }
}
