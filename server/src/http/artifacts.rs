//! An artifact's bytes. Anyone who may work can have written them, so a browser must never run them as Muster's.

use std::sync::Arc;

use axum::extract::{Path, RawQuery, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use muster_domain::artifacts::{self, Kind, versions};
use muster_domain::{ArtifactId, Error, Result};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::credential::Credential;
use super::{Fault, Site};

/// Were it opened as a page all the same, it would have an origin of its own, and could neither run nor load anything.
const POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

pub(super) async fn version(
    State(site): State<Arc<Site>>,
    credential: Credential,
    Path((id, number)): Path<(ArtifactId, i32)>,
    RawQuery(query): RawQuery,
) -> Result<Response, Fault> {
    match serve(&site, credential, id, number, query.is_some_and(|query| query.starts_with("download"))).await {
        Err(error @ Error::Unauthenticated) => Ok((StatusCode::UNAUTHORIZED, error.to_string()).into_response()),
        Err(error @ Error::NotFound(_)) => Ok((StatusCode::NOT_FOUND, error.to_string()).into_response()),
        served => Ok(served?),
    }
}

async fn serve(site: &Site, credential: Credential, id: ArtifactId, number: i32, download: bool) -> Result<Response> {
    let (db, missing) = (site.store.db(), || Error::NotFound("There is no such version of an artifact.".into()));
    let artifact = artifacts::find(db, &credential.actor(&site.store).await?, id).await?.ok_or_else(missing)?;
    let version = versions::find(db, id, number).await?.ok_or_else(missing)?;
    let media_type = version.kind.media_type(&artifact.path);
    let charset = if version.kind.is_text() { "; charset=utf-8" } else { "" };
    let place = if download || version.kind == Kind::Binary { "attachment" } else { "inline" };
    let name = utf8_percent_encode(artifact.file_name(), NON_ALPHANUMERIC);
    let headers = [
        (header::CONTENT_TYPE, format!("{media_type}{charset}")),
        (header::CONTENT_DISPOSITION, format!("{place}; filename*=UTF-8''{name}")),
        (header::CONTENT_SECURITY_POLICY, POLICY.into()),
        // A version never changes, but who may see it does.
        (header::CACHE_CONTROL, "private, max-age=300".into()),
        (header::VARY, "cookie, authorization".into()),
    ];
    Ok((headers, versions::bytes(db, &version).await?).into_response())
}
