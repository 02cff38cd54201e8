//! Requests to one service. A credential may be in a URL or be repeated in an answer, so every error is made here.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use muster_domain::abridge;
use reqwest::header::HeaderMap;
use reqwest::multipart::Part;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::sync::OnceCell;
use url::{Host, Url};

use crate::fault::Fault;
use crate::messenger::{File, MAX_FILE_BYTES};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
pub(crate) const ANSWER_LIMIT: Duration = Duration::from_secs(30);
pub(crate) const FILE_LIMIT: Duration = Duration::from_secs(120);
/// Room for a file in base64, and for a batch of 100 of Telegram's updates.
const MAX_ANSWER_BYTES: usize = 32 << 20;
const MAX_QUOTED_CHARS: usize = 300;
/// Discord refuses any other form.
const USER_AGENT: &str = concat!("DiscordBot (muster, ", env!("CARGO_PKG_VERSION"), ")");

/// Shared by all services, and built by the first call, since loading the TLS roots would slow down every start.
#[derive(Default)]
pub(crate) struct Clients {
    for_this_machine: OnceCell<Client>,
    for_others: OnceCell<Client>,
}

pub(crate) struct Http {
    /// The service's, for sentences.
    pub name: &'static str,
    pub base: Url,
    pub clients: Arc<Clients>,
    pub secrets: Vec<SecretString>,
}

pub(crate) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Http {
    /// Each segment is escaped, so an id from outside cannot lead elsewhere.
    pub(crate) fn url<'a>(&self, path: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        url
    }

    /// An address that the service has named, if it is the service's own or lies in one of these domains.
    pub(crate) fn trusted(&self, address: &str, domains: &[&str]) -> Result<Url, Fault> {
        let lies_in = |host: &str| domains.iter().any(|domain| format!(".{host}").ends_with(&format!(".{domain}")));
        let is_own = |url: &Url| {
            url.origin() == self.base.origin() || (url.scheme() == "https" && url.host_str().is_some_and(lies_in))
        };
        Url::parse(address)
            .ok()
            .filter(is_own)
            .ok_or_else(|| Fault::Refused(format!("It is not kept by {}.", self.name)))
    }

    pub(crate) async fn request(&self, method: Method, url: Url) -> Result<RequestBuilder, Fault> {
        Ok(self.client(&url).await?.request(method, url).timeout(ANSWER_LIMIT))
    }

    pub(crate) async fn exchange(&self, request: RequestBuilder) -> Result<Reply, Fault> {
        self.read(request, MAX_ANSWER_BYTES).await
    }

    pub(crate) async fn download(&self, request: RequestBuilder) -> Result<Reply, Fault> {
        let reply = self.read(request.timeout(FILE_LIMIT), MAX_FILE_BYTES).await?;
        let cause = format!("{} did not hand it over ({}).", self.name, reply.status);
        match reply.status {
            status if status.is_success() => Ok(reply),
            status if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => Err(Fault::Passing(cause)),
            _ => Err(Fault::Refused(cause)),
        }
    }

    /// The start of an answer that has no end.
    pub(crate) async fn stream(&self, url: Url) -> Result<Response, Fault> {
        let request = self.client(&url).await?.get(url).send();
        tokio::time::timeout(ANSWER_LIMIT, request)
            .await
            .map_err(|silence| self.unreachable(&silence))?
            .map_err(|error| self.lost(error))
    }

    pub(crate) fn json(&self, reply: &Reply) -> Result<Value, Fault> {
        serde_json::from_slice(&reply.body).map_err(|_| self.unreadable(reply))
    }

    pub(crate) fn unreadable(&self, reply: &Reply) -> Fault {
        Fault::Passing(format!("{} gave an answer that is not its API's, with status {}.", self.name, reply.status))
    }

    /// The service's words on one short line. A proxy's complaint may repeat the URL.
    pub(crate) fn quote(&self, said: &str) -> String {
        let said = self.secrets.iter().fold(said.to_owned(), |said, secret| said.replace(secret.expose_secret(), "…"));
        abridge(&said.replace(char::is_control, " "), MAX_QUOTED_CHARS)
    }

    pub(crate) fn lost(&self, error: reqwest::Error) -> Fault {
        self.unreachable(&error.without_url())
    }

    pub(crate) fn unreachable(&self, error: &dyn Error) -> Fault {
        // The outer layers only say that a request failed.
        error.source().map_or_else(
            || Fault::Passing(format!("{} cannot be reached: {}", self.name, self.quote(&error.to_string()))),
            |cause| self.unreachable(cause),
        )
    }

    pub(crate) async fn client(&self, url: &Url) -> Result<&Client, Fault> {
        let is_local = is_on_this_machine(url) && matches!(url.scheme(), "http" | "ws");
        let build = async || {
            // A WebSocket cannot be opened over HTTP/2.
            let builder = Client::builder().http1_only().user_agent(USER_AGENT);
            let builder = builder.connect_timeout(CONNECT_LIMIT).redirect(redirect::Policy::none());
            let builder = if is_local { builder.no_proxy().tls_certs_only([]) } else { builder };
            let built = tokio::task::spawn_blocking(|| builder.build()).await;
            built.map_err(|error| self.unreachable(&error))?.map_err(|error| self.unreachable(&error))
        };
        if is_local { &self.clients.for_this_machine } else { &self.clients.for_others }.get_or_try_init(build).await
    }

    async fn read(&self, request: RequestBuilder, max_bytes: usize) -> Result<Reply, Fault> {
        let mut response = request.send().await.map_err(|error| self.lost(error))?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.lost(error))? {
            body.extend_from_slice(&chunk);
            if body.len() > max_bytes {
                return Err(Fault::TooLarge);
            }
        }
        Ok(Reply { status: response.status(), headers: std::mem::take(response.headers_mut()), body })
    }
}

impl Reply {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(crate) fn seconds(&self, header: &str) -> Option<f64> {
        self.header(header)?.parse().ok()
    }
}

impl File {
    pub(crate) fn form_part(&self) -> Result<Part, Fault> {
        let part = Part::stream(self.bytes.clone()).file_name(self.name.clone());
        part.mime_str(self.media_type).map_err(|error| Fault::Refused(error.to_string()))
    }
}

/// A field that an answer must have.
pub(crate) fn text(field: &Value) -> Result<String, Fault> {
    match field {
        Value::String(text) => Ok(text.clone()),
        Value::Number(number) => Ok(number.to_string()),
        // Not a passing fault, since the call has had its effect, and would have it again.
        _ => Err(Fault::Refused("The answer lacks a field that the platform's API promises.".into())),
    }
}

fn is_on_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
