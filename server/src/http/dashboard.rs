//! Who gets which page. What a page shows is decided by the API, which it calls as its reader.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use futures::FutureExt;
use muster_app::Executor;
use muster_domain::{Actor, Error, people};
use muster_graphql::{Api, refusal};
use serde_json::Value;

use super::credential::Credential;
use super::{Fault, Site, redirect};
use crate::pages;

pub(super) async fn page(
    State(site): State<Arc<Site>>,
    credential: Credential,
    request: Request,
) -> Result<Response, Fault> {
    let parameter = match credential.actor(&site.store).await {
        Ok(reader) => return Ok(pages::render(request, executor(site.api.clone(), Some(reader))).await),
        Err(Error::Unauthenticated) if people::has_owner(site.store.db()).await? => {
            ("next", request.uri().path_and_query().map_or("/", |wanted| wanted.as_str()))
        }
        Err(Error::Unauthenticated) => ("error", "no_owner"),
        Err(error) => return Err(error.into()),
    };
    Ok(redirect("/login", &[parameter]).into_response())
}

/// The forms that come before signing in.
pub(super) async fn public_page(State(site): State<Arc<Site>>, request: Request) -> Response {
    pages::render(request, executor(site.api.clone(), None)).await
}

fn executor(api: Api, reader: Option<Actor>) -> Executor {
    Executor::new(move |request| execute(api.clone(), reader.clone(), request).boxed())
}

async fn execute(api: Api, reader: Option<Actor>, request: Value) -> Value {
    let response = match (reader, serde_json::from_value::<async_graphql::Request>(request)) {
        (Some(reader), Ok(request)) => api.execute(request.data(reader)).await,
        (Some(_), Err(cause)) => refusal(Error::internal(cause)),
        (None, _) => refusal(Error::Unauthenticated),
    };
    serde_json::to_value(response).unwrap_or_default()
}
