//! Runs each request on a thread of its own, within limits, and streams its progress.

use super::refusal;
use crate::{LIMITS, last_line, progress_line};
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde_json::Value as Json;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};
use theorycraft::{Control, Error, ErrorKind, Result, STACK_BYTES};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

pub(super) const MOST_AT_ONCE: usize = 8;
const MOST_TIME: Duration = Duration::from_secs(300);
/// How long a request waits for its turn.
const PATIENCE: Duration = Duration::from_secs(5);
/// Each beat writes a line, which also finds out whether anyone still reads.
const BEAT: Duration = Duration::from_millis(150);

#[derive(Debug)]
pub(super) struct Workers {
    pub turns: Arc<Semaphore>,
    pub most_time: Duration,
}

impl Default for Workers {
    fn default() -> Workers {
        Workers { turns: Arc::new(Semaphore::new(MOST_AT_ONCE)), most_time: MOST_TIME }
    }
}

/// Work under way. A closed connection drops it, which stops the work.
struct Running {
    control: Control,
    outcome: oneshot::Receiver<Result<Json>>,
    started: Instant,
    most_time: Duration,
}

impl Workers {
    /// The response is lines of JSON: any number with `progress`, and then the outcome.
    pub async fn start(&self, work: impl FnOnce(&Control) -> Result<Json> + Send + 'static) -> Response {
        let busy =
            || refusal(StatusCode::SERVICE_UNAVAILABLE, "the workbench is busy", "cancel the work in other tabs");
        let Ok(turn) = timeout(PATIENCE, self.turns.clone().acquire_owned()).await else { return busy() };
        let control = Control::new(LIMITS);
        let (sender, outcome) = oneshot::channel();
        let running = Running { control: control.clone(), outcome, started: Instant::now(), most_time: self.most_time };
        // A panic drops `sender`, which the reader is told of.
        let started = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            sender.send(work(&control)).ok();
            drop(turn);
        });
        if started.is_err() {
            return busy();
        }
        let lines = futures_util::stream::unfold(Some(running), |running: Option<Running>| async {
            let (line, rest) = running?.next_line().await;
            Some((Ok::<String, Infallible>(line), rest))
        });
        ([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response()
    }
}

impl Running {
    /// The line, and the work if it goes on.
    async fn next_line(mut self) -> (String, Option<Running>) {
        let outcome: Result<Json> = match timeout(BEAT, &mut self.outcome).await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(_)) => Err(Error::fault("the work failed unexpectedly", Some("see the server's terminal".into()))),
            Err(_) if self.started.elapsed() > self.most_time => {
                let message: String = format!("the work passed the limit of {} seconds", self.most_time.as_secs());
                let mut error = Error::fault(message, Some("ask for less, or use the command line".into()));
                error.kind = ErrorKind::Limit;
                Err(error)
            }
            Err(_) => return (progress_line(&self.control), Some(self)),
        };
        (last_line(outcome), None)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.control.stop();
    }
}
