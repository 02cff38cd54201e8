//! The door that platforms post to, and what is said to a request that is turned away.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use hmac::{Hmac, KeyInit, Mac};
use muster_domain::chats::Platform;
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;
use subtle::ConstantTimeEq;
use url::Url;

use crate::Chats;
use crate::fault::Fault;
use crate::repeats::Repeats;
use crate::status::Direction;

/// A message holds a few thousand characters, and files only by their id.
pub(crate) const USUAL_MAX_BYTES: usize = 1 << 20;
const READ_LIMIT: Duration = Duration::from_secs(30);
/// Slack's own, and it allows for a clock that is a little off.
const MAX_AGE_SECONDS: u64 = 300;

/// Why a request is turned away. The sentence is for its sender and for the log, so it quotes nothing.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("This webhook has no secret set, so it accepts nothing.")]
    NoSecret,
    #[error("The webhook secret or signature is missing or wrong.")]
    WrongSecret,
    #[error("The signature is more than five minutes old, or this server's clock is wrong.")]
    Stale,
    #[error("The body is too large, or it did not arrive whole.")]
    TooLarge,
    #[error("The body is not JSON.")]
    NotJson,
    #[error("The message could not be stored. Send it again.")]
    NotStored(#[from] Fault),
}

impl From<muster_domain::Error> for Rejection {
    fn from(error: muster_domain::Error) -> Self {
        Self::NotStored(error.into())
    }
}

struct Door {
    chats: Chats,
    platform: Platform,
    logged: Repeats<String>,
}

pub(crate) fn route(chats: Chats, platform: Platform) -> Router {
    let methods = if platform == Platform::WhatsApp { post(answer).get(answer) } else { post(answer) };
    Router::new().route(&path(platform), methods).with_state(Arc::new(Door {
        chats,
        platform,
        logged: Repeats::default(),
    }))
}

/// Where the platform's route is when the server is reached at `base`.
pub(crate) fn url(mut base: Url, platform: Platform) -> Url {
    base.set_path(&format!("{}{}", base.path().trim_end_matches('/'), path(platform)));
    base
}

pub(crate) async fn read(body: Body, max_bytes: usize) -> Result<Bytes, Rejection> {
    tokio::time::timeout(READ_LIMIT, to_bytes(body, max_bytes))
        .await
        .ok()
        .and_then(Result::ok)
        .ok_or(Rejection::TooLarge)
}

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Result<&'a str, Rejection> {
    headers.get(name).and_then(|value| value.to_str().ok()).ok_or(Rejection::WrongSecret)
}

/// The bytes of a header that has them in hex, after a prefix.
pub(crate) fn signature(headers: &HeaderMap, name: &str, prefix: &str) -> Result<Vec<u8>, Rejection> {
    header(headers, name)?
        .strip_prefix(prefix)
        .and_then(|digits| hex::decode(digits).ok())
        .ok_or(Rejection::WrongSecret)
}

/// In constant time.
pub(crate) fn verify_secret(secret: &SecretString, given: &str) -> Result<(), Rejection> {
    bool::from(given.as_bytes().ct_eq(secret.expose_secret().as_bytes())).then_some(()).ok_or(Rejection::WrongSecret)
}

/// HMAC-SHA256 of the pieces together, in constant time.
pub(crate) fn verify_hmac(secret: &SecretString, pieces: &[&[u8]], signature: &[u8]) -> Result<(), Rejection> {
    let mac = Hmac::<Sha256>::new_from_slice(secret.expose_secret().as_bytes()).map_err(|_| Rejection::NoSecret)?;
    pieces.iter().fold(mac, Mac::chain_update).verify_slice(signature).map_err(|_| Rejection::WrongSecret)
}

/// For a signed time, in seconds since 1970.
pub(crate) fn verify_fresh(timestamp: &str) -> Result<(), Rejection> {
    let age = timestamp.parse::<i64>().map(|then| chrono::Utc::now().timestamp().abs_diff(then));
    age.is_ok_and(|age| age <= MAX_AGE_SECONDS).then_some(()).ok_or(Rejection::Stale)
}

fn path(platform: Platform) -> String {
    format!("/webhooks/{platform}").to_lowercase()
}

async fn answer(State(door): State<Arc<Door>>, request: Request) -> Response {
    let Some(connection) = door.chats.connection(door.platform) else { return door.turn_away(&Rejection::NoSecret) };
    let answer = connection.messenger.answer_webhook(&connection, request).await;
    match &answer {
        // Discord's webhook says nothing of its Gateway, by which the messages come.
        Ok(_) if door.platform == Platform::Discord => {}
        Ok(_) => connection.status.works(Direction::Receiving),
        Err(Rejection::NotStored(fault)) => connection.status.fails(Direction::Receiving, fault.to_string()),
        // Anyone can cause these, so they say nothing about the platform's health.
        Err(_) => {}
    }
    answer.unwrap_or_else(|rejection| door.turn_away(&rejection))
}

impl Door {
    fn turn_away(&self, rejection: &Rejection) -> Response {
        let why = rejection.to_string();
        if self.logged.is_first(why.clone()) {
            tracing::warn!(platform = %self.platform, why, "a webhook request was refused; repeats are not logged");
        }
        let status = match rejection {
            Rejection::NoSecret | Rejection::WrongSecret | Rejection::Stale => StatusCode::UNAUTHORIZED,
            Rejection::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Rejection::NotJson => StatusCode::BAD_REQUEST,
            Rejection::NotStored(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, why).into_response()
    }
}
