//! Telegram's Bot API, by long polling or by webhook.

mod api;
mod intake;
mod polling;
mod sending;
mod settings;
mod update;
mod webhook;

use std::sync::{Arc, OnceLock};

use api::Api;
use async_trait::async_trait;
use axum::extract::Request;
use axum::response::Response;
use muster_domain::chats::{Command, Origin};
use muster_domain::models::Variables;
use secrecy::SecretString;
use serde_json::json;
use settings::Settings;
use update::User;
use url::Url;

use crate::BadVariable;
use crate::backoff::Backoff;
use crate::connection::Connection;
use crate::messenger::{Body, Button, Messenger, SendError};
use crate::repeats::Repeats;
use crate::webhook::Rejection;

const MAX_TEXT: usize = 4096;

struct Telegram {
    api: Arc<Api>,
    webhook_secret: Option<SecretString>,
    webhook_url: Option<Url>,
    bot_name: OnceLock<String>,
    groups_told: Repeats<i64>,
}

pub(crate) fn set_up(
    variables: &Variables,
    webhook_url: Option<Url>,
) -> Result<Option<Arc<dyn Messenger>>, BadVariable> {
    let Some(Settings { token, webhook_secret, api_url }) = Settings::read(variables)? else { return Ok(None) };
    let (api, (bot_name, groups_told)) = (Arc::new(Api::new(api_url, token)), Default::default());
    Ok(Some(Arc::new(Telegram { api, webhook_secret, webhook_url, bot_name, groups_told })))
}

#[async_trait]
impl Messenger for Telegram {
    fn max_text(&self) -> usize {
        MAX_TEXT
    }

    async fn listen(&self, connection: &Connection) {
        let receive = async {
            match &self.webhook_secret {
                Some(secret) => self.register_webhook(&connection.status, secret).await,
                None => self.poll(connection).await,
            }
        };
        tokio::join!(receive, self.introduce(connection));
    }

    async fn answer_webhook(&self, connection: &Connection, request: Request) -> Result<Response, Rejection> {
        self.take_posted(connection, request).await
    }

    async fn send(&self, to: &Origin, body: Body<'_>, buttons: &[Button]) -> Result<(), SendError> {
        Ok(self.api.tell("sendMessage", sending::message(to, body, buttons)).await?)
    }

    fn show_typing(&self, to: &Origin) {
        self.api.tell_aside("sendChatAction", sending::typing(to));
    }
}

impl Telegram {
    /// Learns the bot's name and sets its command menu. What stops this stops receiving too, and is reported there.
    async fn introduce(&self, connection: &Connection) {
        let mut backoff = Backoff::default();
        let bot: User = loop {
            match self.api.ask("getMe", json!({})).await {
                Ok(bot) => break bot,
                Err(error) => backoff.wait(error.retry_after()).await,
            }
        };
        connection.status.name_bot(self.bot_name.get_or_init(|| bot.username.unwrap_or(bot.first_name)));
        let commands = Command::MENU.map(|(name, what)| json!({ "command": name, "description": what }));
        self.api.tell_aside("setMyCommands", json!({ "commands": commands, "scope": { "type": "all_private_chats" } }));
    }
}
