//! Creating an account by a link: the owner's from the console, and anyone else's from an invitation.

use std::sync::Arc;

use axum::Form;
use axum::extract::{Query, Request, State};
use axum::response::{IntoResponse, Redirect, Response};
use muster_domain::people::{self, Credentials, invitations};
use muster_domain::{Actor, Error, Result};
use serde::Deserialize;

use super::login::Browser;
use super::{ConsoleLink, Fault, Link, Site, dashboard, redirect};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SignUp {
    token: String,
    username: String,
    password: String,
}

pub(super) async fn set_up_page(
    site: State<Arc<Site>>,
    Query(link): Query<Link>,
    request: Request,
) -> Result<Response, Fault> {
    Ok(page(invites_owner(&site, &link.token).await?, site, link, request).await)
}

pub(super) async fn join_page(
    site: State<Arc<Site>>,
    Query(link): Query<Link>,
    request: Request,
) -> Result<Response, Fault> {
    Ok(page(invitations::find(site.store.db(), &link.token).await?.is_some(), site, link, request).await)
}

pub(super) async fn set_up(
    State(site): State<Arc<Site>>,
    browser: Browser,
    Form(form): Form<SignUp>,
) -> Result<Redirect, Fault> {
    let owner = match invites_owner(&site, &form.token).await? {
        true => people::create_owner(&site.store, form.credentials()).await,
        false => Err(Error::Unauthenticated),
    };
    form.finish(owner, &browser, ["/setup", "/setup/model"]).await
}

pub(super) async fn join(
    State(site): State<Arc<Site>>,
    browser: Browser,
    Form(form): Form<SignUp>,
) -> Result<Redirect, Fault> {
    form.finish(invitations::accept(&site.store, &form.token, form.credentials()).await, &browser, ["/join", "/"]).await
}

impl SignUp {
    fn credentials(&self) -> Credentials {
        Credentials { username: self.username.clone(), password: self.password.as_str().into() }
    }

    async fn finish(
        &self,
        created: Result<Actor>,
        browser: &Browser,
        [form, next]: [&str; 2],
    ) -> Result<Redirect, Fault> {
        let fault = match created {
            Ok(person) => return Ok(browser.sign_in(person.person()).await.map(|()| Redirect::to(next))?),
            Err(Error::Invalid { field, .. }) => field,
            Err(Error::Unauthenticated | Error::Conflict(_)) => "link",
            Err(error) => return Err(error.into()),
        };
        Ok(redirect(form, &[("token", &self.token), ("error", fault), ("username", &self.username)]))
    }
}

/// Without a token, the page says that the link is no good.
async fn page(valid: bool, site: State<Arc<Site>>, link: Link, request: Request) -> Response {
    if valid || link.token.is_empty() {
        return dashboard::public_page(site, request).await;
    }
    Redirect::to(request.uri().path()).into_response()
}

async fn invites_owner(site: &Site, token: &str) -> Result<bool> {
    Ok(matches!(&site.console_link, ConsoleLink::SetUp(link) if link.is(token))
        && !people::has_owner(site.store.db()).await?)
}
