//! Git over HTTP, for those who have the token.

use std::path::PathBuf;
use std::process::Stdio;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::any;
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::GitHub;
use crate::repo::PATH;

pub(super) fn router(repository: PathBuf) -> Router {
    Router::new().route(&format!("/{}.git/{{*path}}", GitHub::REPO), any(answer)).with_state(repository)
}

async fn answer(
    State(repository): State<PathBuf>,
    (method, Path(path), RawQuery(query), headers): (Method, Path<String>, RawQuery, HeaderMap),
    body: Bytes,
) -> Response {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let login = header("authorization").strip_prefix("Basic ").and_then(|login| BASE64_STANDARD.decode(login).ok());
    if !login.is_some_and(|login| login.ends_with(format!(":{}", GitHub::TOKEN).as_bytes())) {
        return (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=\"GitHub\"")]).into_response();
    }
    let mut backend = Command::new("git");
    backend.arg("http-backend").env_clear().env("GIT_PROJECT_ROOT", repository).envs([
        ("PATH", PATH),
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", GitHub::WRITER),
        ("REQUEST_METHOD", method.as_str()),
        ("PATH_INFO", &format!("/{path}")),
        ("QUERY_STRING", &query.unwrap_or_default()),
        ("CONTENT_TYPE", header("content-type")),
        ("HTTP_CONTENT_ENCODING", header("content-encoding")),
        ("HTTP_GIT_PROTOCOL", header("git-protocol")),
    ]);
    let mut backend = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("git to be installed");
    let mut input = backend.stdin.take().expect("a pipe to git");
    let (_, output) = tokio::join!(async move { input.write_all(&body).await }, backend.wait_with_output());

    let mut head = output.expect("git's answer").stdout;
    let body = head.split_off(head.windows(4).position(|bytes| bytes == b"\r\n\r\n").expect("a CGI answer") + 4);
    let head = String::from_utf8_lossy(&head);
    let content_type = head.lines().find_map(|line| line.strip_prefix("Content-Type: "));
    (AppendHeaders(content_type.map(|value| ("content-type", value))), axum::body::Body::from(body)).into_response()
}
