//! Keeps other sites from acting with a visitor's cookie. Browsers say where a request comes from, and pages cannot
//! change what they say, so forms need no hidden token.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use muster_domain::Error;
use url::Url;

use super::{Site, graphql};

const REFUSAL: &str = "This request came from another site, so it was refused.";

/// Any site may link to a page. A GET of the API is guarded too, since it may open a WebSocket.
pub(super) async fn refuse(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let api = request.uri().path() == "/graphql";
    if (request.method().is_safe() && !api) || is_own(request.headers(), site.public_url.as_ref()) {
        next.run(request).await
    } else if api {
        graphql::Refusal::from(Error::Forbidden(REFUSAL.into())).into_response()
    } else {
        (StatusCode::FORBIDDEN, REFUSAL).into_response()
    }
}

/// A client that sends neither header is not a browser, and has no cookie but the one that it was given on purpose.
fn is_own(headers: &HeaderMap, public_url: Option<&Url>) -> bool {
    if let Some(site) = headers.get("sec-fetch-site") {
        return site == "same-origin" || site == "none";
    }
    let Some(origin) = headers.get(header::ORIGIN) else { return true };
    let origin = origin.to_str().unwrap_or_default();
    let is_host = |(_, authority): (&str, &str)| headers.get(header::HOST).is_some_and(|host| host == authority);
    origin.split_once("://").is_some_and(is_host)
        || public_url.is_some_and(|url| url.origin().ascii_serialization() == origin)
}
