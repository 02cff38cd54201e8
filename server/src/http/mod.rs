//! Every address that the server answers at.

mod artifacts;
mod console_link;
mod credential;
mod cross_site;
mod dashboard;
mod explorer;
mod graphql;
mod login;
pub(crate) mod mcp;
mod nulls;
mod sign_up;
mod socket;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
pub(crate) use console_link::{ConsoleLink, LinkToken};
use muster_domain::people::{self, logins::Logins};
use muster_domain::{Error, Store};
use muster_graphql::Api;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::SizeAbove;
use tower_sessions::cookie::SameSite;
use tower_sessions::{Expiry, SessionManagerLayer};
use url::{Url, form_urlencoded};

use crate::assets;

/// Counted from signing in, so that using a login never has to write.
const LOGIN_LIFETIME: time::Duration = time::Duration::days(30);
const MAX_FORM_BYTES: usize = 64 * 1024;

/// A page that sets its own Content-Security-Policy keeps it.
const SECURITY_HEADERS: [(HeaderName, &str); 3] = [
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
    // Keeps a link's token from other sites. With `no-referrer`, browsers would send forms with `Origin: null`.
    (header::REFERRER_POLICY, "same-origin"),
];

pub(crate) struct Site {
    store: Store,
    api: Api,
    public_url: Option<Url>,
    console_link: ConsoleLink,
}

impl Site {
    pub(crate) fn new(store: Store, api: Api, public_url: Option<Url>, console_link: ConsoleLink) -> Self {
        Self { store, api, public_url, console_link }
    }
}

/// `for_programs` has the addresses that check their callers themselves.
pub(crate) fn router(site: Site, for_programs: Router) -> Router {
    let site = Arc::new(site);
    let forms = Router::new()
        .route("/login", get(dashboard::public_page).post(login::sign_in))
        .route("/logout", post(login::sign_out))
        .route("/setup", get(sign_up::set_up_page).post(sign_up::set_up))
        .route("/join", get(sign_up::join_page).post(sign_up::join))
        .route("/demo", get(console_link::enter_demo))
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES));
    Router::new()
        .route("/graphql", get(graphql::get).post(graphql::post).layer(DefaultBodyLimit::max(graphql::MAX_BYTES)))
        .route("/explorer", get(explorer::page))
        .route("/artifacts/{id}/versions/{number}", get(artifacts::version))
        .merge(forms)
        .fallback_service(get(dashboard::page).with_state(site.clone()))
        .layer(logins(&site))
        .layer(from_fn_with_state(site.clone(), cross_site::refuse))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest).compress_when(SizeAbove::new(1400)))
        .route("/healthz", get("ok"))
        .route("/readyz", get(ready))
        .with_state(site)
        .merge(assets::router())
        .merge(for_programs)
        .layer(map_response(secure))
}

fn logins(site: &Site) -> SessionManagerLayer<Logins> {
    // Cookies ignore ports, so under one name a demo would sign its visitor out of a real server on the same host.
    let name = if matches!(site.console_link, ConsoleLink::Demo { .. }) { "muster_demo" } else { "muster_login" };
    SessionManagerLayer::new(Logins(site.store.clone()))
        .with_name(name)
        .with_same_site(SameSite::Lax)
        .with_secure(site.public_url.as_ref().is_some_and(|url| url.scheme() == "https"))
        .with_expiry(Expiry::OnInactivity(LOGIN_LIFETIME))
}

async fn ready(State(site): State<Arc<Site>>) -> (StatusCode, &'static str) {
    match people::has_owner(site.store.db()).await {
        Ok(_) => (StatusCode::OK, "ok"),
        Err(error) => {
            tracing::error!(%error, "not ready");
            (StatusCode::SERVICE_UNAVAILABLE, "The database does not answer.")
        }
    }
}

async fn secure(mut response: Response) -> Response {
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Link {
    token: String,
}

/// Leaves out the parameters that are empty.
fn redirect(path: &str, parameters: &[(&str, &str)]) -> Redirect {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    Redirect::to(format!("{path}?{query}").trim_end_matches('?'))
}

/// A failure of the server's own while it answers a browser.
struct Fault(Error);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        tracing::error!(error = %self.0, "a request failed");
        (StatusCode::INTERNAL_SERVER_ERROR, "Muster hit a fault of its own. Its log has more.").into_response()
    }
}
