//! What is the same for every endpoint: headers, signing in, redirects, paging, ETags and failures.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use axum::body::Bytes;
use axum::extract::{self, Path, Query};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Json, Router};
use reqwest::Url;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{GitHub, State};
use crate::wait::Watched;

pub(super) const BASE: &str = "/api/v3";
pub(super) const REPOSITORY_ID: i64 = 7;

#[derive(Clone, Debug)]
pub struct Call {
    pub method: Method,
    /// Decoded, and without the query.
    pub path: String,
    pub status: u16,
}

/// A way for a request to fail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// 429 with `retry-after`.
    TooManyRequests { retry_after: u64 },
    /// 403 with no quota left.
    QuotaSpent { resets_in: u64 },
    /// 403 that says so only in words.
    SecondaryLimit,
    /// 502 in HTML.
    BadGateway,
    /// The next pull request is opened, and the answer is 504.
    LateAnswer,
    /// The next pull request is opened, and no answer comes.
    NoAnswer,
    /// Someone opens the same pull request just before the next one.
    Overtaken,
}

pub(super) enum Answer {
    One(Value),
    Created(Value),
    /// Paged, and perhaps under a key of an object.
    List(Option<&'static str>, Vec<Value>),
}

/// A status, and the body that goes with it.
pub(super) struct Refusal(pub u16, pub Value);

pub(super) struct Request {
    method: Method,
    path: String,
    query: BTreeMap<String, String>,
    headers: HeaderMap,
    pub body: Value,
}

pub(super) fn router(state: Watched<State>) -> Router {
    Router::new().route(&format!("{BASE}/{{*path}}"), any(answer)).with_state(state)
}

async fn answer(
    extract::State(state): extract::State<Watched<State>>,
    Path(path): Path<String>,
    Query(query): Query<BTreeMap<String, String>>,
    (method, headers): (Method, HeaderMap),
    body: Bytes,
) -> Response {
    let request = Request { method, path, query, headers, body: serde_json::from_slice(&body).unwrap_or_default() };
    let (failure, response) = state.change(|state| {
        let failure = state.failures.pop_front_if(|failure| failure.befalls(&request));
        let response = state.answer(&request, failure).unwrap_or_else(IntoResponse::into_response);
        state.calls.push(Call { method: request.method, path: request.path, status: response.status().as_u16() });
        (failure, response)
    });
    if failure == Some(Failure::NoAnswer) {
        std::future::pending::<()>().await;
    }
    response
}

impl State {
    fn answer(&mut self, request: &Request, failure: Option<Failure>) -> Result<Response, Refusal> {
        request.admit()?;
        let segments: Vec<_> = request.path.split('/').collect();
        let endpoint = match &segments[..] {
            ["repositories", id, endpoint @ ..] if *id == REPOSITORY_ID.to_string() => endpoint,
            ["repos", owner, name, endpoint @ ..] => {
                let is_asked = |known: &String| known.eq_ignore_ascii_case(&format!("{owner}/{name}"));
                if self.names.iter().rposition(is_asked).ok_or_else(Refusal::not_found)? + 1 < self.names.len() {
                    let status = if request.method == Method::GET { 301 } else { 307 };
                    return Ok((code(status), [("location", request.url(endpoint, None))]).into_response());
                }
                endpoint
            }
            _ => return Err(Refusal::not_found()),
        };
        if let Some(failure) = failure {
            if failure.is_at_creation() {
                self.route(request, endpoint)?;
            }
            if let Some(response) = failure.response() {
                return Ok(response);
            }
        }
        Ok(request.respond(endpoint, self.route(request, endpoint)?))
    }

    fn route(&mut self, request: &Request, endpoint: &[&str]) -> Result<Answer, Refusal> {
        let needed = match endpoint {
            _ if request.method != Method::GET => "write",
            ["collaborators", ..] => "write",
            ["commits", _, "check-runs"] | ["check-runs", ..] => "checks",
            ["commits", _, "status"] => "statuses",
            _ => endpoint.first().copied().unwrap_or_default(),
        };
        if self.denied.contains(&needed) {
            return Err(Refusal::new(403, "Resource not accessible by personal access token"));
        }
        let id = |text: &str| text.parse::<i64>().map_err(|_| Refusal::not_found());
        match (request.method.as_str(), endpoint) {
            ("GET", []) => Ok(Answer::One(self.repository())),
            ("GET", ["branches", name @ ..]) => {
                self.branch(&name.join("/")).map(Answer::One).ok_or(Refusal::new(404, "Branch not found"))
            }
            ("GET", ["rules", "branches", name @ ..]) => {
                let rules = self.rules.get(&name.join("/")).into_iter().flatten();
                Ok(Answer::List(None, rules.map(|rule| json!({ "type": rule })).collect()))
            }
            ("GET", ["collaborators", login, "permission"]) => super::reviews::permission(login),
            ("GET", ["pulls"]) => Ok(self.list_pulls(request)),
            ("POST", ["pulls"]) => self.create_pull(&request.body),
            ("GET", ["pulls", number]) => self.show_pull(id(number)?),
            ("PATCH", ["pulls", number]) => self.update_pull(id(number)?, &request.body),
            ("GET", ["pulls", number, "reviews"]) => self.list_reviews(id(number)?),
            ("GET", ["pulls", number, "comments"]) => self.list_comments(id(number)?),
            ("GET", ["commits", commit, "check-runs"]) => self.list_checks(commit, request),
            ("GET", ["check-runs", run, "annotations"]) => self.list_annotations(id(run)?),
            ("GET", ["commits", commit, "status"]) => Ok(self.list_statuses(commit)),
            ("GET", ["actions", "runs"]) => Ok(self.list_workflow_runs(request)),
            ("GET", ["actions", "runs", run, "jobs"]) => self.list_jobs(id(run)?),
            _ => Err(Refusal::not_found()),
        }
    }
}

impl Request {
    pub(super) fn parameter(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str)
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// It is stricter than GitHub in wanting the two headers that the docs only recommend.
    fn admit(&self) -> Result<(), Refusal> {
        if self.header("user-agent").is_none() {
            return Err(Refusal::new(403, "Please make sure your request has a User-Agent header"));
        }
        if !matches!(self.header("x-github-api-version"), Some("2022-11-28" | "2026-03-10")) {
            return Err(Refusal::new(400, "Not a supported version"));
        }
        if self.header("accept") != Some("application/vnd.github+json") {
            return Err(Refusal::new(415, "Unsupported 'Accept' header"));
        }
        match self.header("authorization").map(|header| header.strip_prefix("Bearer ")) {
            Some(Some(GitHub::TOKEN)) => Ok(()),
            Some(_) => Err(Refusal::new(401, "Bad credentials")),
            None => Err(Refusal::not_found()),
        }
    }

    /// An ETag is of the body alone, and a 304 has no `Link`.
    fn respond(&self, endpoint: &[&str], answer: Answer) -> Response {
        let (body, link) = match answer {
            Answer::Created(body) => return (StatusCode::CREATED, Json(body)).into_response(),
            Answer::One(body) => (body, None),
            Answer::List(key, items) => self.page(endpoint, key, &items),
        };
        let etag = format!("W/\"{}\"", hex::encode(Sha256::digest(body.to_string())));
        if self.header("if-none-match") == Some(&etag) {
            return StatusCode::NOT_MODIFIED.into_response();
        }
        ([("etag", etag)], link.map(|link| [("link", link)]), Json(body)).into_response()
    }

    fn page(&self, endpoint: &[&str], key: Option<&str>, items: &[Value]) -> (Value, Option<String>) {
        let number = |name, default: usize| self.parameter(name).and_then(|it| it.parse().ok()).unwrap_or(default);
        let (size, page) = (number("per_page", 30).clamp(1, 100), number("page", 1).max(1));
        let last = items.len().div_ceil(size);
        let link = |page, relation| format!("<{}>; rel=\"{relation}\"", self.url(endpoint, Some(page)));
        let links = [(page > 1, page - 1, "prev"), (page < last, page + 1, "next"), (page < last, last, "last")];
        let links: Vec<_> = links.into_iter().filter(|link| link.0).map(|(_, page, name)| link(page, name)).collect();
        let shown = items.chunks(size).nth(page - 1).unwrap_or_default();
        let body = key.map_or_else(|| json!(shown), |key| json!({ "total_count": items.len(), key: shown }));
        (body, (!links.is_empty()).then(|| links.join(", ")))
    }

    /// By the repository's id, as in GitHub's own links.
    fn url(&self, endpoint: &[&str], page: Option<usize>) -> String {
        let host = self.header("host").unwrap_or_default();
        let mut url = Url::parse(&format!("http://{host}{BASE}/repositories/{REPOSITORY_ID}")).expect("a URL");
        url.path_segments_mut().expect("a URL with a path").extend(endpoint);
        let mut query = self.query.clone();
        query.extend(page.map(|page| ("page".into(), page.to_string())));
        url.query_pairs_mut().extend_pairs(query);
        url.into()
    }
}

impl Failure {
    fn is_at_creation(self) -> bool {
        matches!(self, Self::LateAnswer | Self::NoAnswer | Self::Overtaken)
    }

    fn befalls(self, request: &Request) -> bool {
        !self.is_at_creation() || request.method == Method::POST
    }

    fn response(self) -> Option<Response> {
        let limit = |status| Refusal::new(status, "You have exceeded a secondary rate limit.");
        Some(match self {
            Self::TooManyRequests { retry_after } => ([("retry-after", retry_after)], limit(429)).into_response(),
            Self::QuotaSpent { resets_in } => {
                let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
                let headers = [("x-ratelimit-remaining", 0), ("x-ratelimit-reset", now + resets_in)];
                (headers, Refusal::new(403, "API rate limit exceeded for user ID 1.")).into_response()
            }
            Self::SecondaryLimit => limit(403).into_response(),
            Self::BadGateway => (StatusCode::BAD_GATEWAY, "<html>Unicorn!</html>").into_response(),
            Self::LateAnswer | Self::NoAnswer => Refusal::new(504, "We couldn't respond in time.").into_response(),
            Self::Overtaken => return None,
        })
    }
}

impl Refusal {
    pub(super) fn new(status: u16, message: &str) -> Self {
        Self(status, json!({ "message": message, "documentation_url": "https://docs.github.com/rest" }))
    }

    pub(super) fn not_found() -> Self {
        Self::new(404, "Not Found")
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (code(self.0), Json(self.1)).into_response()
    }
}

fn code(status: u16) -> StatusCode {
    StatusCode::from_u16(status).expect("an HTTP status")
}
