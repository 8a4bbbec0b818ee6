//! Keeps other sites out, and tells the browser to run nothing but the workbench's own files.

use super::refusal;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-cache"),
];

pub(super) async fn guard(State(port): State<u16>, request: Request, next: Next) -> Response {
    let mut response: Response = match is_own(request.headers(), port) {
        true => next.run(request).await,
        false => {
            refusal(StatusCode::FORBIDDEN, "this request is from another site", "open the address that `serve` printed")
        }
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// A foreign Host is a name that was pointed at this machine, and a foreign Origin is another site's script.
fn is_own(headers: &HeaderMap, port: u16) -> bool {
    let all_own = |name: HeaderName, scheme: &str| -> bool {
        headers.get_all(name).iter().all(|value| {
            let Some(authority) = value.to_str().ok().and_then(|text| text.strip_prefix(scheme)) else { return false };
            let (host, given) = authority.split_once(':').unwrap_or((authority, "80"));
            (host == "127.0.0.1" || host.eq_ignore_ascii_case("localhost")) && given == port.to_string()
        })
    };
    headers.contains_key(header::HOST) && all_own(header::HOST, "") && all_own(header::ORIGIN, "http://")
}
