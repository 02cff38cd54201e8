//! The door that GitHub posts to. A delivery only wakes the tasks that it is about, which then read the truth for
//! themselves. So one that is lost, late, repeated or replayed does no harm.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use hmac::{Hmac, KeyInit, Mac};
use muster_domain::{Store, pulls};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use sha2::Sha256;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use url::form_urlencoded;

/// GitHub sends nothing larger.
const MAX_PAYLOAD_BYTES: usize = 25 << 20;
/// A body has to be read before it can be verified, so this bounds the memory that strangers can take.
const MAX_READING: usize = 4;
/// No GitHub waits longer for an answer.
const READ_LIMIT: Duration = Duration::from_secs(30);

const EVENTS: [&str; 7] = [
    "check_run",
    "check_suite",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "status",
    "workflow_run",
];

/// Why a request is turned away. The sentence is for its sender and for the log, so it quotes nothing.
#[derive(Debug, thiserror::Error)]
enum Rejection {
    #[error("GITHUB_WEBHOOK_SECRET is not set, so this webhook accepts nothing.")]
    NoSecret,
    #[error("The signature is missing or wrong. The webhook's secret must be the same as GITHUB_WEBHOOK_SECRET.")]
    WrongSignature,
    #[error("The body is too large, or it did not arrive whole.")]
    TooLarge,
    #[error("The body took too long to arrive.")]
    TooSlow,
    #[error("The body is not the JSON of a GitHub event.")]
    Unreadable,
    #[error("The event could not be stored. Send it again.")]
    NotStored(#[from] muster_domain::Error),
}

struct Door {
    store: Store,
    secret: Option<SecretString>,
    reading: Semaphore,
    /// Anyone can cause a refusal, so the log has only the first after each delivery that was taken.
    is_refusing: AtomicBool,
}

/// The parts of all the events that say what they are about.
#[derive(Deserialize)]
struct Payload {
    repository: Repository,
    pull_request: Option<Numbered>,
    check_run: Option<Run>,
    check_suite: Option<Run>,
    workflow_run: Option<Run>,
    /// These two are a commit status's.
    sha: Option<String>,
    state: Option<String>,
}

#[derive(Deserialize)]
struct Repository {
    full_name: String,
}

#[derive(Deserialize)]
struct Numbered {
    number: i64,
}

#[derive(Deserialize)]
struct Run {
    head_sha: String,
    /// `None` until it has ended.
    conclusion: Option<String>,
    pull_requests: Option<Vec<Option<Numbered>>>,
}

struct Hint {
    repository: String,
    numbers: Vec<i64>,
    commit: Option<String>,
}

pub(crate) fn route(store: Store, secret: Option<SecretString>) -> Router {
    let door = Door { store, secret, reading: Semaphore::new(MAX_READING), is_refusing: AtomicBool::new(false) };
    Router::new().route("/webhooks/github", post(answer)).with_state(Arc::new(door))
}

async fn answer(State(door): State<Arc<Door>>, headers: HeaderMap, body: Body) -> Response {
    let taken = door.take(&headers, body).await;
    let was_refusing = door.is_refusing.swap(taken.is_err(), Ordering::Relaxed);
    let Err(rejection) = taken else { return StatusCode::NO_CONTENT.into_response() };
    if !was_refusing {
        tracing::warn!(why = %rejection, "a request to the GitHub webhook was refused; repeats are not logged");
    }
    (rejection.status(), rejection.to_string()).into_response()
}

impl Door {
    async fn take(&self, headers: &HeaderMap, body: Body) -> Result<(), Rejection> {
        let body = self.verified(headers, body).await?;
        // A ping, like any event that is of no use, needs only an answer.
        if !EVENTS.contains(&text(headers, "x-github-event")) {
            return Ok(());
        }
        let Some(Hint { repository, numbers, commit }) = Payload::read(headers, &body)?.hint() else { return Ok(()) };
        self.store
            .write(move |tx| async move { pulls::wake(&tx, &repository, &numbers, commit.as_deref()).await })
            .await?;
        Ok(())
    }

    async fn verified(&self, headers: &HeaderMap, body: Body) -> Result<Bytes, Rejection> {
        let secret = self.secret.as_ref().ok_or(Rejection::NoSecret)?.expose_secret();
        let signature = text(headers, "x-hub-signature-256").strip_prefix("sha256=");
        let signature = signature.and_then(|digits| hex::decode(digits).ok()).ok_or(Rejection::WrongSignature)?;
        let read = async {
            let _place = self.reading.acquire().await;
            to_bytes(body, MAX_PAYLOAD_BYTES).await.map_err(|_| Rejection::TooLarge)
        };
        let body = timeout(READ_LIMIT, read).await.map_err(|_| Rejection::TooSlow)??;
        let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).map_err(|_| Rejection::NoSecret)?;
        mac.chain_update(&body).verify_slice(&signature).map_err(|_| Rejection::WrongSignature)?;
        Ok(body)
    }
}

impl Payload {
    fn read(headers: &HeaderMap, body: &[u8]) -> Result<Self, Rejection> {
        let json = if text(headers, header::CONTENT_TYPE.as_str()).starts_with("application/x-www-form-urlencoded") {
            form_urlencoded::parse(body).find(|(name, _)| name == "payload").map_or(Cow::default(), |(_, json)| json)
        } else {
            String::from_utf8_lossy(body)
        };
        serde_json::from_str(&json).map_err(|_| Rejection::Unreadable)
    }

    /// `None` for CI that is still running, which would only wake a task for nothing.
    fn hint(self) -> Option<Hint> {
        let repository = self.repository.full_name;
        if let Some(run) = self.check_run.or(self.check_suite).or(self.workflow_run) {
            let numbers = run.pull_requests.into_iter().flatten().flatten().map(|pull| pull.number).collect();
            return run.conclusion.map(|_| Hint { repository, numbers, commit: Some(run.head_sha) });
        }
        let numbers = self.pull_request.map(|pull| pull.number).into_iter().collect();
        (self.state.as_deref() != Some("pending")).then_some(Hint { repository, numbers, commit: self.sha })
    }
}

impl Rejection {
    fn status(&self) -> StatusCode {
        match self {
            Self::NoSecret | Self::WrongSignature => StatusCode::UNAUTHORIZED,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::Unreadable => StatusCode::BAD_REQUEST,
            Self::NotStored(_) => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
