//! Links that the server prints. Whoever has one has shown that they can read its console.

use std::fmt;
use std::sync::Arc;

use axum::Form;
use axum::extract::{Query, Request, State};
use axum::response::{IntoResponse, Redirect, Response};
use muster_domain::people::{self, Credentials};
use muster_domain::{Error, PersonId, random_token};
use serde::Deserialize;
use subtle::ConstantTimeEq;
use tower_sessions::Session;

use super::{Fault, Site, dashboard, login, redirect};

pub(crate) enum Invitation {
    None,
    /// Creates the owner. It works once, because there can be only one.
    SetUp(LinkToken),
    /// Signs in as the owner of a demo, for as long as that runs.
    Demo {
        token: LinkToken,
        owner: PersonId,
    },
}

/// Kept only in memory, so each start makes a new one.
pub(crate) struct LinkToken(String);

impl LinkToken {
    pub(crate) fn new() -> Self {
        Self(random_token())
    }

    fn is(&self, given: &str) -> bool {
        self.0.as_bytes().ct_eq(given.as_bytes()).into()
    }
}

impl fmt::Display for LinkToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SetupForm {
    token: String,
    username: String,
    password: String,
}

/// Without a token, the page says that the link is no good.
pub(super) async fn set_up_page(
    site: State<Arc<Site>>,
    Query(link): Query<Link>,
    request: Request,
) -> Result<Response, Fault> {
    if link.token.is_empty() || invites_owner(&site, &link.token).await? {
        return Ok(dashboard::public_page(site, request).await);
    }
    Ok(Redirect::to("/setup").into_response())
}

pub(super) async fn set_up(
    State(site): State<Arc<Site>>,
    login: Session,
    Form(SetupForm { token, username, password }): Form<SetupForm>,
) -> Result<Redirect, Fault> {
    let again = |error| redirect("/setup", &[("token", &token), ("error", error), ("username", &username)]);
    if !invites_owner(&site, &token).await? {
        return Ok(again("link"));
    }
    let credentials = Credentials { username: username.clone(), password: password.into() };
    match people::create_owner(&site.store, credentials).await {
        Ok(owner) => {
            login::begin(&login, owner.person()).await?;
            Ok(Redirect::to("/setup/model"))
        }
        Err(Error::Invalid { field, .. }) => Ok(again(field)),
        Err(Error::Conflict(_)) => Ok(again("link")),
        Err(error) => Err(error.into()),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Link {
    token: String,
}

pub(super) async fn enter_demo(
    State(site): State<Arc<Site>>,
    login: Session,
    Query(link): Query<Link>,
) -> Result<Redirect, Fault> {
    if let Invitation::Demo { token, owner } = &site.invitation
        && token.is(&link.token)
    {
        login::begin(&login, *owner).await?;
    }
    Ok(Redirect::to("/"))
}

async fn invites_owner(site: &Site, token: &str) -> Result<bool, Error> {
    Ok(matches!(&site.invitation, Invitation::SetUp(link) if link.is(token))
        && !people::has_owner(site.store.db()).await?)
}
