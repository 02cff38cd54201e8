//! The webhook and its handshake. No time is signed, so only a message's id keeps a replay from counting.

use std::collections::HashMap;

use axum::extract::Request;
use axum::http::Method;
use axum::response::{IntoResponse, Response};

use super::WhatsApp;
use crate::connection::Connection;
use crate::webhook::{self, Rejection};

/// A batch may have 3 MB.
const MAX_BYTES: usize = 4 << 20;

impl WhatsApp {
    pub(super) async fn take_request(&self, connection: &Connection, request: Request) -> Result<Response, Rejection> {
        let secret = self.app_secret.as_ref().ok_or(Rejection::NoSecret)?;
        if request.method() != Method::POST {
            return self.shake_hands(request.uri().query().unwrap_or_default());
        }
        let signature = webhook::signature(request.headers(), "x-hub-signature-256", "sha256=")?;
        let body = webhook::read(request.into_body(), MAX_BYTES).await?;
        webhook::verify_hmac(secret, &[&body], &signature)?;
        self.take_in(connection, &serde_json::from_slice(&body).map_err(|_| Rejection::NotJson)?).await?;
        Ok(Response::default())
    }

    fn shake_hands(&self, query: &str) -> Result<Response, Rejection> {
        let fields: HashMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).collect();
        let field = |name: &str| fields.get(name).map_or("", |value| value);
        webhook::verify_secret(self.verify_token.as_ref().ok_or(Rejection::NoSecret)?, field("hub.verify_token"))?;
        if field("hub.mode") != "subscribe" {
            return Err(Rejection::WrongSecret);
        }
        Ok(field("hub.challenge").to_owned().into_response())
    }
}
