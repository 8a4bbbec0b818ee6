//! The workbench's server: its routes, on 127.0.0.1.

mod folder;
mod guard;
#[cfg(test)]
mod tests;
mod work;

use crate::{Ask, assets, last_line};
use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use theorycraft::Error;
use work::Workers;

const MOST_REQUEST_BYTES: usize = 1 << 20;
const JSON: &str = "application/json";

/// A server that has its port, and is ready to run.
#[derive(Debug)]
pub struct Workbench {
    listener: TcpListener,
    site: Site,
}

/// What every request shares.
#[derive(Debug)]
struct Site {
    folder: PathBuf,
    port: u16,
    workers: Workers,
}

impl Workbench {
    /// Takes a port of 127.0.0.1, or any free one for 0. Rules can load nothing outside `folder`.
    pub fn bind(folder: impl Into<PathBuf>, port: u16) -> io::Result<Workbench> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let (folder, port): (PathBuf, u16) = (folder.into().canonicalize()?, listener.local_addr()?.port());
        Ok(Workbench { listener, site: Site { folder, port, workers: Workers::default() } })
    }

    /// The address to open in a browser.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/", self.site.port)
    }

    /// Answers requests until the process ends.
    pub fn run(self) -> io::Result<()> {
        let site: Arc<Site> = Arc::new(self.site);
        let routes: Router = Router::new()
            .route("/", get(|| asset(Path("index.html".into()))))
            .route("/assets/{*path}", get(asset))
            .route("/api/v1/ask", post(ask))
            .layer(DefaultBodyLimit::max(MOST_REQUEST_BYTES))
            .layer(axum::middleware::from_fn_with_state(site.port, guard::guard))
            .with_state(site);
        self.listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes).await })
    }
}

async fn asset(Path(path): Path<String>) -> Response {
    let kind: &str = match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    match assets::site::texts().remove(&path) {
        Some(text) => ([(CONTENT_TYPE, kind)], text).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn ask(State(site): State<Arc<Site>>, headers: HeaderMap, body: Result<Bytes, BytesRejection>) -> Response {
    // Another site's form cannot send this type.
    if !headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(JSON.as_bytes())) {
        return refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, "the request is not JSON", "send it as application/json");
    }
    let Ok(body) = body else {
        let message: String = format!("the request is larger than the limit of {} MiB", MOST_REQUEST_BYTES >> 20);
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, &message, "keep long rules in a file of the folder");
    };
    match Ask::parse(&body) {
        Ok(request) => {
            let folder = folder::Served(site.folder.clone());
            site.workers.start(move |control| request.answer(&folder, control)).await
        }
        Err(cause) => {
            refusal(StatusCode::BAD_REQUEST, &format!("cannot read the request: {cause}"), "check the link's values")
        }
    }
}

/// An error in the same form as those of the work itself.
fn refusal(status: StatusCode, message: &str, hint: &str) -> Response {
    let line: String = last_line(Err(Error::fault(message, Some(hint.into()))));
    (status, [(CONTENT_TYPE, JSON)], line).into_response()
}
