//! Having Telegram post each update. It posts again until it gets a 2xx.

use axum::body::to_bytes;
use axum::extract::Request;
use axum::response::Response;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use subtle::ConstantTimeEq;

use super::{Telegram, update};
use crate::backoff::Backoff;
use crate::connection::Connection;
use crate::status::{Direction, Status};
use crate::webhook::Rejection;

const SECRET_HEADER: &str = "x-telegram-bot-api-secret-token";
/// An update holds a few thousand characters, and files only by their id.
const MAX_UPDATE_BYTES: usize = 1 << 20;
const NO_PUBLIC_URL: &str = "Telegram has not been told where the webhook is. Start Muster with --public-url, or unset \
    TELEGRAM_WEBHOOK_SECRET to use long polling. If you have called setWebhook yourself, a message will clear this.";

impl Telegram {
    pub(super) async fn register_webhook(&self, status: &Status, secret: &SecretString) {
        let Some(url) = &self.webhook_url else { return status.fails(Direction::Receiving, NO_PUBLIC_URL.into()) };
        let webhook =
            json!({ "url": url.as_str(), "secret_token": secret.expose_secret(), "allowed_updates": update::KINDS });
        let mut backoff = Backoff::default();
        while let Err(error) = self.api.tell("setWebhook", webhook.clone()).await {
            status.fails(Direction::Receiving, format!("The webhook could not be registered. {error}"));
            backoff.wait(error.retry_after()).await;
        }
        status.works(Direction::Receiving);
    }

    pub(super) async fn take_posted(&self, connection: &Connection, request: Request) -> Result<Response, Rejection> {
        let secret = self.webhook_secret.as_ref().ok_or(Rejection::NoSecret)?.expose_secret();
        let given = request.headers().get(SECRET_HEADER).ok_or(Rejection::WrongSecret)?;
        if !bool::from(given.as_bytes().ct_eq(secret.as_bytes())) {
            return Err(Rejection::WrongSecret);
        }
        let body = to_bytes(request.into_body(), MAX_UPDATE_BYTES).await.map_err(|_| Rejection::TooLarge)?;
        let body = String::from_utf8_lossy(&body);
        self.take_in(connection, serde_json::from_str(&body).map_err(|_| Rejection::NotJson)?).await?;
        // Empty, since Telegram would carry out a method that the body named.
        Ok(Response::default())
    }
}
