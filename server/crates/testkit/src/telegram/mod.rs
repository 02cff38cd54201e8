//! A Telegram Bot API that refuses what the real one would.

mod events;
mod html;
mod messages;
mod methods;
mod updates;

use std::collections::HashMap;

use axum::Router;
use axum::routing::any;
use reqwest::StatusCode;
use serde_json::Value;

pub use html::read as read_html;
pub use updates::Webhook;

use crate::chat::service::State;
use crate::chat::{courier, is_a_chat};
use crate::wait::Watched;
use crate::{Chat, Mode};

/// Updates reach the bot by long polling until it sets a webhook.
pub struct Telegram {
    chat: Chat,
    state: Watched<State<Bot>>,
}

is_a_chat!(Telegram);

/// What Telegram knows of the bot.
#[derive(Default)]
struct Bot {
    wants_webhook: bool,
    updates: updates::Queue,
    /// The id of each button press, with the bot's answer once it has given one.
    presses: HashMap<String, Option<String>>,
    /// The new id of each group that has become a supergroup.
    migrations: HashMap<i64, i64>,
}

impl Telegram {
    /// The only token that is accepted.
    pub const TOKEN: &str = "123456:made-up-bot-token";
    pub const BOT_NAME: &str = "muster_bot";
    pub const WEBHOOK_SECRET: &str = "made-up-webhook-secret";

    pub async fn start() -> Self {
        Self::start_in(Mode::TelegramPolling).await
    }

    /// The mode decides only which variables [`Chat::install`] gives.
    pub async fn start_in(mode: Mode) -> Self {
        let bot = Bot { wants_webhook: mode == Mode::TelegramWebhook, ..Bot::default() };
        let (chat, state) = Chat::start(mode, bot, Router::new().route("/{bot}/getUpdates", any(methods::poll))).await;
        Self { chat, state }
    }

    /// The webhook that is set now.
    pub fn webhook(&self) -> Option<Webhook> {
        self.state.read(|state| state.service.updates.webhook.clone())
    }

    pub async fn await_webhook(&self) -> Webhook {
        let webhook = |state: &State<Bot>| state.service.updates.webhook.clone();
        self.state.expect("a webhook to be set", webhook, |state| state.ledger.summary(self.mode)).await
    }

    /// Posts anything straight to the webhook, once, with a secret of the test's choosing.
    pub async fn post(&self, body: impl ToString, secret: Option<&str>) -> StatusCode {
        let (client, webhook) = (crate::loopback::client(), self.await_webhook().await);
        let answer = courier::post(&client, &webhook.url, events::proof(secret), body.to_string()).await;
        answer.expect("the webhook to answer").0
    }

    /// Makes a group a supergroup, which has another id. Returns the update that tells of it.
    pub fn migrate(&self, group: i64, supergroup: i64) -> Value {
        let id = self.state.change(|state| {
            state.service.migrations.insert(group, supergroup);
            state.ledger.next_id()
        });
        self.offer(events::migration(id, group, supergroup))
    }
}
