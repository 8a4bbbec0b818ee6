//! Ctrl-C and the progress bar.

use crate::status::Status;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{IsTerminal, stderr};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Mutex, Once, PoisonError};
use std::time::Duration;
use theorycraft::Control;
use theorycraft::report::Report;

/// Work that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(400);
const REDRAW: Duration = Duration::from_millis(100);

static WATCHED: Mutex<Option<Control>> = Mutex::new(None);

/// While `work` runs, Ctrl-C stops `control`, and a terminal shows its progress. A second Ctrl-C ends the process.
pub fn watch<T>(control: &Control, work: impl FnOnce() -> T) -> T {
    static HANDLER: Once = Once::new();
    // Without a handler, Ctrl-C still ends the process.
    HANDLER.call_once(|| drop(ctrlc::set_handler(interrupt)));
    set_watched(Some(control.clone()));
    let result: T = std::thread::scope(|scope| {
        let (_working, finished) = channel::<()>();
        if stderr().is_terminal() {
            scope.spawn(move || show_progress(control, &finished));
        }
        work()
    });
    set_watched(None);
    result
}

fn set_watched(control: Option<Control>) -> Option<Control> {
    std::mem::replace(&mut WATCHED.lock().unwrap_or_else(PoisonError::into_inner), control)
}

fn interrupt() {
    match set_watched(None) {
        Some(control) => control.stop(),
        None => std::process::exit(Status::Interrupted as i32),
    }
}

fn show_progress(control: &Control, finished: &Receiver<()>) {
    let is_going = |wait: Duration| -> bool { finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) };
    if !is_going(PATIENCE) {
        return;
    }
    let bar = ProgressBar::no_length();
    loop {
        let (done, total) = control.progress();
        let template: &str = match (done, total) {
            (0, 0) => "{prefix}{spinner} working, {elapsed}",
            (_, 0) => "{prefix}{spinner} working, {elapsed}: {human_pos} so far",
            _ => "{prefix}{bar:30} {percent}%, {elapsed}  {msg}",
        };
        bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()));
        if let Some(mut report) = Report::so_far(control) {
            // What is taller than the terminal cannot be redrawn.
            report.assumptions.clear();
            bar.set_prefix(format!("{}\n", anstream::adapter::strip_str(&crate::draw::report(&report))));
        }
        bar.set_message(control.interim());
        bar.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
        if !is_going(REDRAW) {
            return bar.finish_and_clear();
        }
    }
}
