//! Streamable HTTP.

use std::sync::Arc;
use std::time::Duration;

use muster_domain::Store;
use reqwest::Url;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::CancellationToken;

use super::Source;
use super::handler::Handler;
use super::local::Local;

/// Room for the largest artifact or patch, with JSON's escapes.
pub const MAX_BYTES: usize = 24 << 20;
/// Some clients do not start a new session by themselves, and a person leaves theirs open overnight.
const IDLE_SESSION: Duration = Duration::from_secs(24 * 3600);
const LOOPBACK: [&str; 3] = ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"];

pub type Service = StreamableHttpService<Handler, LocalSessionManager>;

/// Each request must come with a [`Visitor`](super::Visitor) among its extensions. A session carries no rights.
pub fn service(store: Store, public_url: Option<&Url>, stop: CancellationToken) -> Service {
    let public =
        public_url.and_then(|url| Some(format!("{}://{}:{}", url.scheme(), url.host()?, url.port_or_known_default()?)));
    // A page that has rebound its name to this address is refused by its origin, and has no token.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_allowed_origins(LOOPBACK.map(String::from).into_iter().chain(public))
        .with_max_request_body_bytes(MAX_BYTES)
        .with_json_response(true)
        .with_cancellation_token(stop);
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(IDLE_SESSION);
    let source: Arc<dyn Source> = Arc::new(Local(store));
    Service::new(move || Ok(Handler::new(source.clone())), Arc::new(sessions), config)
}
