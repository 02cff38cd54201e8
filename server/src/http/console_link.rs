//! Links that the server prints. Whoever has one has shown that they can read its console.

use std::fmt;
use std::sync::Arc;

use axum::extract::{Query, State};
use axum::response::Redirect;
use muster_domain::{PersonId, random_token};
use subtle::ConstantTimeEq;

use super::login::Browser;
use super::{Fault, Link, Site};

pub(crate) enum ConsoleLink {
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

    pub(super) fn is(&self, given: &str) -> bool {
        self.0.as_bytes().ct_eq(given.as_bytes()).into()
    }
}

impl fmt::Display for LinkToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(super) async fn enter_demo(
    State(site): State<Arc<Site>>,
    browser: Browser,
    Query(link): Query<Link>,
) -> Result<Redirect, Fault> {
    if let ConsoleLink::Demo { token, owner } = &site.console_link
        && token.is(&link.token)
    {
        browser.sign_in(*owner).await?;
    }
    Ok(Redirect::to("/"))
}
