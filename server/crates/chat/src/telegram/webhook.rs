//! Having Telegram post each update. It posts again until it gets a 2xx.

use axum::extract::Request;
use axum::response::Response;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

use super::{Telegram, update};
use crate::backoff::persist;
use crate::connection::Connection;
use crate::fault::Fault;
use crate::status::{Direction, Status};
use crate::webhook::{self, Rejection};

const SECRET_HEADER: &str = "x-telegram-bot-api-secret-token";
const NO_PUBLIC_URL: &str = "Telegram has not been told where the webhook is. Start Muster with --public-url, or unset \
    TELEGRAM_WEBHOOK_SECRET to use long polling. If you have called setWebhook yourself, a message will clear this.";

impl Telegram {
    pub(super) async fn register_webhook(&self, status: &Status, secret: &SecretString) {
        let Some(url) = &self.webhook_url else { return status.fails(Direction::Receiving, NO_PUBLIC_URL.into()) };
        let webhook =
            json!({ "url": url.as_str(), "secret_token": secret.expose_secret(), "allowed_updates": update::KINDS });
        let register = || async {
            self.api.tell("setWebhook", webhook.clone()).await.map_err(|fault| match fault {
                Fault::Limited { .. } => fault,
                _ => Fault::Passing(format!("The webhook could not be registered. {fault}")),
            })
        };
        persist(status, Direction::Receiving, register).await;
    }

    pub(super) async fn take_posted(&self, connection: &Connection, request: Request) -> Result<Response, Rejection> {
        let secret = self.webhook_secret.as_ref().ok_or(Rejection::NoSecret)?;
        webhook::verify_secret(secret, webhook::header(request.headers(), SECRET_HEADER)?)?;
        let body = webhook::read(request.into_body(), webhook::USUAL_MAX_BYTES).await?;
        let body = String::from_utf8_lossy(&body);
        self.take_in(connection, serde_json::from_str(&body).map_err(|_| Rejection::NotJson)?).await?;
        // Empty, since Telegram would carry out a method that the body named.
        Ok(Response::default())
    }
}
