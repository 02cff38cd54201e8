//! Signing in and out with a password.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Form;
use axum::extract::{ConnectInfo, State};
use axum::response::Redirect;
use muster_domain::people::{self, Credentials, LOGIN_PERSON};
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
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    login: Session,
    Form(LoginForm { username, password, next }): Form<LoginForm>,
) -> Result<Redirect, Fault> {
    let next = Some(next.as_str()).filter(|next| is_local(next));
    let again = |error| redirect("/login", &[("error", error), ("username", &username), ("next", next.unwrap_or(""))]);
    let Some(attempt) = site.throttle.admit(peer.ip(), &username) else { return Ok(again("throttled")) };
    let credentials = Credentials { username: username.clone(), password: password.into() };
    match people::sign_in(site.store.db(), credentials).await {
        Ok(actor) => {
            site.throttle.forgive(attempt);
            begin(&login, actor.person()).await?;
            Ok(Redirect::to(next.unwrap_or("/")))
        }
        Err(Error::Unauthenticated) if people::has_owner(site.store.db()).await? => Ok(again("credentials")),
        Err(Error::Unauthenticated) => Ok(again("no_owner")),
        Err(error) => Err(error.into()),
    }
}

pub(super) async fn sign_out(login: Session) -> Result<Redirect, Fault> {
    login.flush().await.map_err(Error::internal)?;
    Ok(Redirect::to("/login"))
}

/// The login gets a new id, so a cookie that someone planted beforehand is worth nothing.
pub(super) async fn begin(login: &Session, person: PersonId) -> Result<()> {
    login.cycle_id().await.map_err(Error::internal)?;
    login.insert(LOGIN_PERSON, person).await.map_err(Error::internal)
}

/// Browsers take `//host` and `/\host` for another site, and drop tabs and newlines before they look.
fn is_local(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}
