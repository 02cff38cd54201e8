//! `/mcp`. Each request needs a bearer token, and a cookie counts for nothing.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use muster_agents::mcp::{self, Visitor};
use muster_domain::{Error, Store};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::Fault;
use super::credential::Credential;

const REFUSAL: &str = "Send a token that is still valid, as Authorization: Bearer TOKEN. Settings makes them.";

pub(crate) fn router(store: Store, public_url: Option<&Url>, stop: CancellationToken) -> Router {
    let service = mcp::service(store.clone(), public_url, stop);
    Router::new().route_service("/mcp", service).route_layer(from_fn_with_state(store, admit))
}

async fn admit(State(store): State<Store>, credential: Credential, mut request: Request, next: Next) -> Response {
    let visitor = match credential {
        Credential::Token(token) => Visitor::authenticate(store.db(), token).await,
        _ => Err(Error::Unauthenticated),
    };
    match visitor {
        Ok(visitor) => {
            request.extensions_mut().insert(visitor);
            next.run(request).await
        }
        Err(error) if error.is_refusal() => {
            (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer realm=\"muster\"")], REFUSAL).into_response()
        }
        Err(error) => Fault(error).into_response(),
    }
}
