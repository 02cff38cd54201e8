//! Requests to the REST API, made one at a time and only ever to the configured address.

mod cache;
mod error;
mod limits;
mod repo;

use std::time::Duration;

use axum::body::Bytes;
use muster_domain::github::Repo;
use reqwest::header::{ACCEPT, HeaderMap, IF_NONE_MATCH, LINK, LOCATION};
use reqwest::{Client, Method, Response, StatusCode, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::sync::{Mutex, OnceCell};
use tokio::time::{Instant, sleep_until, timeout};
use url::{Host, Url};

use cache::Cache;
pub(crate) use error::ApiError;
use limits::Limits;
pub(crate) use repo::RepoApi;

/// Every Enterprise Server knows this one. No field is read that `2026-03-10` removes.
const VERSION: &str = "2022-11-28";
const USER_AGENT: &str = concat!("muster/", env!("CARGO_PKG_VERSION"));
const CONNECT_LIMIT: Duration = Duration::from_secs(10);
/// GitHub itself gives a request up after ten seconds.
const ANSWER_LIMIT: Duration = Duration::from_secs(20);
/// So that a GitHub that hangs does not keep every worker waiting in line.
const TURN_LIMIT: Duration = Duration::from_secs(30);
/// What GitHub asks for between two writes.
const WRITE_PAUSE: Duration = Duration::from_secs(1);
const MAX_REDIRECTS: usize = 5;
/// Room for a page of 100 comments that are each as long as they may be.
const MAX_ANSWER_BYTES: usize = 32 << 20;

pub(crate) struct Api {
    url: Url,
    /// Built by the first call, since loading the TLS roots would slow down every start.
    client: OnceCell<Client>,
    /// Held for the whole of a request, since GitHub asks that they be made serially.
    turn: Mutex<Memory>,
    next_write: Mutex<Instant>,
}

#[derive(Default)]
struct Memory {
    cache: Cache,
    limits: Limits,
}

struct Call<'a> {
    method: Method,
    url: Url,
    token: Option<&'a SecretString>,
    body: Option<&'a Value>,
}

#[derive(Clone)]
struct Page {
    body: Bytes,
    next: Option<Url>,
}

impl Api {
    pub(crate) fn new(url: Url) -> Self {
        Self { url, client: OnceCell::new(), turn: Mutex::default(), next_write: Mutex::new(Instant::now()) }
    }

    pub(crate) fn url(&self) -> &Url {
        &self.url
    }

    pub(crate) fn of<'a>(&'a self, repo: &'a Repo) -> Result<RepoApi<'a>, ApiError> {
        RepoApi::new(self, repo)
    }

    async fn write(&self, call: Call<'_>) -> Result<Page, ApiError> {
        let mut next_write = timeout(TURN_LIMIT, self.next_write.lock()).await.map_err(|_| ApiError::Busy)?;
        sleep_until(*next_write).await;
        let page = self.send(call).await;
        *next_write = Instant::now() + WRITE_PAUSE;
        page
    }

    async fn send(&self, call: Call<'_>) -> Result<Page, ApiError> {
        let mut turn = timeout(TURN_LIMIT, self.turn.lock()).await.map_err(|_| ApiError::Busy)?;
        let Memory { cache, limits } = &mut *turn;
        limits.check(call.token)?;
        let is_read = call.method == Method::GET;
        let known = cache.get(&call.url).filter(|_| is_read);
        let mut response = self.follow(&call, known.as_ref().map(|known| known.etag.as_str())).await?;
        let body = read(&mut response).await?;
        let (status, headers) = (response.status(), response.headers());
        let page = match known {
            Some(known) if status == StatusCode::NOT_MODIFIED => known.page,
            _ if status.is_success() => Page { body, next: next_page(response.url(), headers) },
            _ => {
                let said = error::complaint(&body, call.token);
                return Err(match limits.note(call.token, status, headers, &said) {
                    Some(wait) => ApiError::Limited { wait },
                    None => ApiError::Answered { status, said, signed_in: call.token.is_some() },
                });
            }
        };
        limits.lift(call.token);
        if is_read && status.is_success() {
            cache.keep(call.url, headers, &page);
        }
        Ok(page)
    }

    /// A renamed repository redirects. Left to reqwest, a write would turn into a read on the way.
    async fn follow(&self, call: &Call<'_>, etag: Option<&str>) -> Result<Response, ApiError> {
        let mut url = call.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            if url.origin() != self.url.origin() {
                return Err(ApiError::Elsewhere(url.origin().ascii_serialization()));
            }
            let mut request = self.client().await?.request(call.method.clone(), url.clone());
            request = request.header(ACCEPT, "application/vnd.github+json").header("x-github-api-version", VERSION);
            if let Some(token) = call.token {
                request = request.bearer_auth(token.expose_secret());
            }
            if let Some(etag) = etag {
                request = request.header(IF_NONE_MATCH, etag);
            }
            if let Some(body) = call.body {
                request = request.json(body);
            }
            let response = request.send().await?;
            let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
            match location.and_then(|location| url.join(location.to_str().ok()?).ok()) {
                Some(moved) => url = moved,
                None => return Ok(response),
            }
        }
        Err(ApiError::Unreadable("it redirects without end".into()))
    }

    async fn client(&self) -> Result<&Client, ApiError> {
        let build = async || {
            let mut builder = Client::builder().user_agent(USER_AGENT).redirect(redirect::Policy::none());
            builder = builder.connect_timeout(CONNECT_LIMIT).timeout(ANSWER_LIMIT);
            if is_on_this_machine(&self.url) && self.url.scheme() == "http" {
                builder = builder.no_proxy().tls_certs_only([]);
            }
            let built = tokio::task::spawn_blocking(|| builder.build()).await;
            Ok(built.map_err(|error| ApiError::Unreachable(error.to_string()))??)
        };
        self.client.get_or_try_init(build).await
    }
}

async fn read(response: &mut Response) -> Result<Bytes, ApiError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_ANSWER_BYTES {
            return Err(ApiError::Unreadable(format!("it is over {} MiB", MAX_ANSWER_BYTES >> 20)));
        }
    }
    Ok(body.into_boxed_slice().into())
}

/// The header reads `<url>; rel="prev", <url>; rel="next"`, and a URL may have commas of its own.
fn next_page(current: &Url, headers: &HeaderMap) -> Option<Url> {
    let mut links = headers.get(LINK)?.to_str().ok()?.split('<').filter_map(|link| link.split_once('>'));
    let (next, _) = links.find(|(_, parameters)| parameters.contains(r#"rel="next""#))?;
    current.join(next).ok()
}

fn is_on_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
