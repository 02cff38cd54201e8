//! Signing in and out with a password.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::Form;
use axum::extract::{ConnectInfo, FromRequestParts, State};
use axum::http::header::USER_AGENT;
use axum::http::request::Parts;
use axum::response::Redirect;
use muster_domain::people::{self, Credentials, logins};
use muster_domain::{Error, PersonId, Result};
use serde::Deserialize;
use tower_sessions::Session;

use super::{Fault, Site, redirect};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct LoginForm {
    username: String,
    password: String,
    next: String,
}

pub(super) async fn sign_in(
    State(site): State<Arc<Site>>,
    browser: Browser,
    Form(LoginForm { username, password, next }): Form<LoginForm>,
) -> Result<Redirect, Fault> {
    let next = Some(next.as_str()).filter(|next| is_local(next));
    let again = |error| redirect("/login", &[("error", error), ("username", &username), ("next", next.unwrap_or(""))]);
    let credentials = Credentials { username: username.clone(), password: password.into() };
    match people::sign_in(&site.store, credentials, &browser.address.to_string()).await {
        Ok(actor) => {
            browser.sign_in(actor.person()).await?;
            Ok(Redirect::to(next.unwrap_or("/")))
        }
        Err(Error::Limit { .. }) => Ok(again("throttled")),
        Err(Error::Unauthenticated) if people::has_owner(site.store.db()).await? => Ok(again("credentials")),
        Err(Error::Unauthenticated) => Ok(again("no_owner")),
        Err(error) => Err(error.into()),
    }
}

pub(super) async fn sign_out(login: Session) -> Result<Redirect, Fault> {
    login.flush().await.map_err(Error::internal)?;
    Ok(Redirect::to("/login"))
}

/// Whoever sends a form.
pub(super) struct Browser {
    login: Session,
    address: IpAddr,
    user_agent: String,
}

impl Browser {
    pub(super) async fn sign_in(&self, person: PersonId) -> Result<()> {
        logins::begin(&self.login, person, &self.user_agent, &self.address.to_string()).await
    }
}

impl<S: Sync> FromRequestParts<S> for Browser {
    type Rejection = Fault;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Fault> {
        let (login, peer) = (request.extensions.get::<Session>(), request.extensions.get::<ConnectInfo<SocketAddr>>());
        let (login, peer) =
            login.zip(peer).ok_or_else(|| Error::internal(anyhow::anyhow!("a form is outside the logins' layer")))?;
        let user_agent = request.headers.get(USER_AGENT).and_then(|agent| agent.to_str().ok()).unwrap_or_default();
        Ok(Self { login: login.clone(), address: peer.ip().to_canonical(), user_agent: user_agent.into() })
    }
}

/// Browsers take `//host` and `/\host` for another site, and drop tabs and newlines before they look.
fn is_local(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}
