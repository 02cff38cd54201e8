//! GraphQL over HTTP. Whatever goes wrong, the answer is JSON with an error that has a code.

use std::fmt::Display;
use std::sync::Arc;

use async_graphql::{Value, Variables};
use axum::Json;
use axum::body::Bytes;
use axum::extract::ws::WebSocketUpgrade;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{FromRequest, Query, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use muster_domain::Error;
use serde::Deserialize;
use serde_json::json;

use super::credential::Credential;
use super::nulls::Nulls;
use super::{Site, socket};
use crate::negotiation::weight;

/// The largest artifact fits, in base64.
pub(super) const MAX_BYTES: usize = 16 * 1024 * 1024;
const JSON: &str = "application/json";
/// A client that asks for this type can tell by the status whether its request was run.
const GRAPHQL_RESPONSE: &str = "application/graphql-response+json";

/// The body is read only once the caller is known.
pub(super) async fn post(
    State(site): State<Arc<Site>>,
    credential: Credential,
    request: Request,
) -> Result<Response, Refusal> {
    let actor = credential.actor(&site.store).await?;
    let wanted = media_type(request.headers());
    if weight(request.headers(), header::CONTENT_TYPE, &[JSON]).is_none() {
        let refusal = Refusal(Error::invalid("", format!("Send the header Content-Type: {JSON}.")));
        return Ok((StatusCode::UNSUPPORTED_MEDIA_TYPE, refusal).into_response());
    }
    let body = Bytes::from_request(request, &()).await.map_err(|rejection| match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            let message = format!("The request is too large. The limit is {} MiB.", MAX_BYTES >> 20);
            Error::Limit { field: "", message }
        }
        _ => malformed(rejection),
    })?;
    let request: async_graphql::Request = serde_json::from_slice(&body).map_err(malformed)?;
    run(&site, request.data(actor), wanted).await
}

pub(super) async fn get(
    State(site): State<Arc<Site>>,
    credential: Credential,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    if let Ok(upgrade) = upgrade {
        return socket::accept(site, credential, upgrade).await;
    }
    let actor = credential.actor(&site.store).await?;
    let Query(Parameters { query, operation_name, variables }) = Query::try_from_uri(&uri).map_err(malformed)?;
    let variables = variables.map(|json| serde_json::from_str::<Variables>(&json)).transpose().map_err(malformed)?;
    let mut request = async_graphql::Request::new(query).variables(variables.unwrap_or_default()).data(actor);
    request.operation_name = operation_name;
    if muster_graphql::mutates(&mut request) {
        let refusal = Refusal(Error::invalid("", "A mutation must be sent with POST."));
        return Ok((StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "POST")], refusal).into_response());
    }
    run(&site, request, media_type(&headers)).await
}

async fn run(site: &Site, request: async_graphql::Request, media_type: &'static str) -> Result<Response, Refusal> {
    if request.query.is_empty() {
        return Err(malformed("it has no query").into());
    }
    let nulls = Nulls::of(&request);
    Ok(answer(nulls.fill(site.api.execute(request).await), media_type))
}

fn media_type(request: &HeaderMap) -> &'static str {
    let [json, graphql] = [JSON, GRAPHQL_RESPONSE].map(|name| weight(request, header::ACCEPT, &[name]).unwrap_or(0.0));
    if graphql > 0.0 && graphql >= json { GRAPHQL_RESPONSE } else { JSON }
}

/// Why a request was not run at all.
pub(super) struct Refusal(Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self.0 {
            Error::Unauthenticated => StatusCode::UNAUTHORIZED,
            Error::Forbidden(_) => StatusCode::FORBIDDEN,
            Error::Limit { .. } => StatusCode::PAYLOAD_TOO_LARGE,
            Error::LeaseLost | Error::Internal(_) => StatusCode::INTERNAL_SERVER_ERROR,
            Error::Invalid { .. } | Error::NotFound(_) | Error::Conflict(_) => StatusCode::BAD_REQUEST,
        };
        let mut response = (status, answer(muster_graphql::refusal(self.0), JSON)).into_response();
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    query: String,
    operation_name: Option<String>,
    /// As JSON.
    variables: Option<String>,
}

/// A request that was not run has no `data`, not even null.
fn answer(response: async_graphql::Response, media_type: &'static str) -> Response {
    let headers = [(header::CACHE_CONTROL, "no-store"), (header::CONTENT_TYPE, media_type)];
    let errors = &response.errors;
    if response.data != Value::Null || errors.is_empty() || errors.iter().any(|error| !error.path.is_empty()) {
        return (headers, Json(response)).into_response();
    }
    let status = if media_type == JSON { StatusCode::OK } else { StatusCode::BAD_REQUEST };
    (status, headers, Json(json!({ "errors": errors }))).into_response()
}

fn malformed(cause: impl Display) -> Error {
    let example = r#"{"query": "{ viewer { username } }"}"#;
    Error::invalid("", format!("This is not a GraphQL request ({cause}). POST one JSON object, such as {example}."))
}
