use std::net::Ipv4Addr;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::task::AbortHandle;

use crate::DEADLINE;

/// An HTTP server on a free loopback port, which takes connections until it is dropped.
pub struct Loopback {
    url: String,
    task: AbortHandle,
}

impl Loopback {
    pub async fn serve(router: Router) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.expect("a free loopback port");
        let url = format!("http://{}", listener.local_addr().expect("the listener's address"));
        // Otherwise the second write of a stream waits for a delayed acknowledgement.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let server = axum::serve(listener, router.layer(DefaultBodyLimit::disable()));
        Self { url, task: tokio::spawn(server.into_future()).abort_handle() }
    }

    /// Without a trailing slash.
    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// A client for loopback servers: it uses no proxy, loads no certificates and follows no redirect.
pub(crate) fn client() -> reqwest::Client {
    let builder = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(DEADLINE);
    builder.redirect(reqwest::redirect::Policy::none()).build().expect("an HTTP client")
}
