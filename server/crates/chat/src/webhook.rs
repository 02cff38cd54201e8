//! The door that platforms post to, and what is said to a request that is turned away.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use muster_domain::chats::Platform;
use url::Url;

use crate::connection::Connection;
use crate::repeats::Repeats;
use crate::status::Direction;

/// Why a request is turned away. The sentence is for its sender and for the log, so it quotes nothing.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("This webhook has no secret set, so it accepts nothing.")]
    NoSecret,
    #[error("The webhook secret is missing or wrong.")]
    WrongSecret,
    #[error("The body is too large, or it did not arrive whole.")]
    TooLarge,
    #[error("The body is not JSON.")]
    NotJson,
    #[error("The message could not be stored. Send it again.")]
    NotStored(#[from] muster_domain::Error),
}

struct Door {
    platform: Platform,
    connection: Option<Connection>,
    logged: Repeats<String>,
}

pub(crate) fn route(platform: Platform, connection: Option<Connection>) -> Router {
    let door = Door { platform, connection, logged: Repeats::default() };
    Router::new().route(&path(platform), post(answer)).with_state(Arc::new(door))
}

/// Where the platform's route is when the server is reached at `base`.
pub(crate) fn url(mut base: Url, platform: Platform) -> Url {
    base.set_path(&format!("{}{}", base.path().trim_end_matches('/'), path(platform)));
    base
}

fn path(platform: Platform) -> String {
    format!("/webhooks/{platform}").to_lowercase()
}

async fn answer(State(door): State<Arc<Door>>, request: Request) -> Response {
    let Some(connection) = &door.connection else { return door.turn_away(&Rejection::NoSecret) };
    let answer = connection.messenger.answer_webhook(connection, request).await;
    match &answer {
        Ok(_) => connection.status.works(Direction::Receiving),
        Err(Rejection::NotStored(error)) => {
            connection.status.fails(Direction::Receiving, format!("A message could not be stored: {error}"));
        }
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
            Rejection::NoSecret | Rejection::WrongSecret => StatusCode::UNAUTHORIZED,
            Rejection::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Rejection::NotJson => StatusCode::BAD_REQUEST,
            Rejection::NotStored(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, why).into_response()
    }
}
