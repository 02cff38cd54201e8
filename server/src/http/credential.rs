//! How a request says who sends it.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use muster_domain::people::{logins, tokens};
use muster_domain::{Actor, Error, Result, Store};
use secrecy::{ExposeSecret, SecretString};
use tower_sessions::Session;
use tower_sessions::session::Id;

pub(super) enum Credential {
    Token(SecretString),
    Login(Id),
    None,
}

impl Credential {
    /// From the value of an `Authorization` header. Other schemes are left to whatever proxy asked for them.
    pub(super) fn bearer(authorization: &str) -> Option<Self> {
        let (scheme, token) = authorization.split_once(' ').unwrap_or((authorization, ""));
        scheme.eq_ignore_ascii_case("bearer").then(|| Self::Token(token.trim().into()))
    }

    /// Asks the database each time, so a token or login stops working as soon as it is ended.
    pub(super) async fn actor(&self, store: &Store) -> Result<Actor> {
        match self {
            Self::Token(token) => tokens::authenticate(store.db(), token.expose_secret()).await,
            Self::Login(id) => logins::authenticate(store.db(), id).await,
            Self::None => Err(Error::Unauthenticated),
        }
    }
}

/// A bearer token wins even if it is wrong: a script must never act as whoever the cookie belongs to.
impl<S: Sync> FromRequestParts<S> for Credential {
    type Rejection = Infallible;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let authorization = request.headers.get(AUTHORIZATION);
        let token = authorization.and_then(|value| Self::bearer(&String::from_utf8_lossy(value.as_bytes())));
        let login = || request.extensions.get::<Session>()?.id().map(Self::Login);
        Ok(token.or_else(login).unwrap_or(Self::None))
    }
}
