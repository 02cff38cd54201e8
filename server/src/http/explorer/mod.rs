//! `/explorer`: a console for the API beside its reference. It is no part of the WASM: `frontend/explorer.js` drives it.

mod example;
mod reference;

use std::sync::{Arc, LazyLock};

use axum::extract::State;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use leptos::prelude::*;
use muster_domain::Error;

use super::credential::Credential;
use super::{Fault, Site, redirect};
use crate::assets::{EXPLORER_SCRIPT, ICON, STYLESHEET};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const FIRST_QUERY: &str = "{
  viewer {
    username
  }
  tasks(first: 5) {
    nodes {
      number
      title
      status
    }
  }
}";

/// The same for every reader.
static PAGE: LazyLock<String> = LazyLock::new(|| document().to_html());

pub(super) async fn page(State(site): State<Arc<Site>>, credential: Credential) -> Result<Response, Fault> {
    let headers = [(header::CONTENT_SECURITY_POLICY, POLICY), (header::CACHE_CONTROL, "no-store")];
    match credential.actor(&site.store).await {
        Ok(_) => Ok((headers, Html(PAGE.as_str())).into_response()),
        Err(Error::Unauthenticated) => Ok(redirect("/login", &[("next", "/explorer")]).into_response()),
        Err(error) => Err(error.into()),
    }
}

fn document() -> impl IntoView {
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>"API explorer · Muster"</title>
                <link rel="stylesheet" href=STYLESHEET.url />
                <link rel="icon" href=ICON.url />
                <script type="module" blocking="render" src=EXPLORER_SCRIPT.url></script>
            </head>
            <body class="explorer">
                <header class="page-header">
                    <img src=ICON.url alt="" width="20" height="20" />
                    <nav class="crumb" aria-label="Main"><a href="/">"Muster"</a></nav>
                    <h1>"API explorer"</h1>
                    <kbd class="muted wide-only">"Ctrl Enter"</kbd>
                    <button class="button primary" id="run" type="button">"Run"</button>
                </header>
                <main>{console()} {reference::view()}</main>
            </body>
        </html>
    }
}

fn console() -> impl IntoView {
    view! {
        <section class="request" aria-label="Request">
            <label for="query">"Operation"</label>
            <textarea id="query" autocapitalize="none" spellcheck="false">{FIRST_QUERY}</textarea>
            <label for="variables">"Variables"</label>
            <textarea id="variables" autocapitalize="none" spellcheck="false" placeholder=r#"{ "id": "1" }"#></textarea>
        </section>
        <section class="response" aria-label="Response">
            <h2>"Response" <span id="outcome" role="status"></span></h2>
            <pre id="result" tabindex="0">
                <span class="muted">"Operations run as you, on your real data."</span>
            </pre>
        </section>
    }
}
