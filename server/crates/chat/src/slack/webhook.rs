//! The Events API. Commands and buttons come to the same address, as forms.

use axum::Json;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};

use super::Slack;
use crate::connection::Connection;
use crate::webhook::{self, Rejection};

impl Slack {
    pub(super) async fn take_posted(&self, connection: &Connection, request: Request) -> Result<Response, Rejection> {
        let secret = self.signing_secret.as_ref().ok_or(Rejection::NoSecret)?;
        let (head, body) = request.into_parts();
        let body = webhook::read(body, webhook::USUAL_MAX_BYTES).await?;
        // Slack tries the certificate with an unsigned request, which asks for nothing.
        if body.len() < 200 && body.split(|&byte| byte == b'&').any(|field| field == b"ssl_check=1") {
            return Ok(Response::default());
        }
        let time = webhook::header(&head.headers, "x-slack-request-timestamp")?;
        let signature = webhook::signature(&head.headers, "x-slack-signature", "v0=")?;
        webhook::verify_hmac(secret, &[b"v0:", time.as_bytes(), b":", &body], &signature)?;
        webhook::verify_fresh(time)?;

        let kind = webhook::header(&head.headers, "content-type").unwrap_or_default();
        let payload = if kind.starts_with("application/x-www-form-urlencoded") {
            form(&body)
        } else {
            serde_json::from_slice(&body).ok()
        };
        let payload: Value = payload.ok_or(Rejection::NotJson)?;
        if payload["type"] == "url_verification" {
            return Ok(Json(json!({ "challenge": payload["challenge"] })).into_response());
        }
        self.take_in(connection, &payload).await?;
        Ok(Response::default())
    }
}

/// As Socket Mode gives it: a command's fields, or the JSON in an interaction's only field.
fn form(body: &[u8]) -> Option<Value> {
    let fields: Map<_, _> =
        url::form_urlencoded::parse(body).map(|(name, value)| (name.into(), value.into())).collect();
    match fields.get("payload").and_then(Value::as_str) {
        Some(json) => serde_json::from_str(json).ok(),
        None => Some(fields.into()),
    }
}
