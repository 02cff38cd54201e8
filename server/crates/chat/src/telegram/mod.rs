//! Telegram's Bot API, by long polling or by webhook.

mod api;
mod intake;
mod polling;
mod sending;
mod settings;
mod update;
mod webhook;

use std::sync::Arc;
use std::time::Duration;

use api::Api;
use async_trait::async_trait;
use axum::extract::Request;
use axum::response::Response;
use muster_domain::chats::{Attachment, Command, Origin};
use secrecy::SecretString;
use serde_json::{Value, json};
pub(crate) use settings::KIT;
use tokio::sync::OnceCell;
use update::User;
use url::Url;

use crate::connection::Connection;
use crate::fault::Fault;
use crate::http::text;
use crate::messenger::{File, Messenger, Part, Tag};
use crate::render::Capacity;
use crate::webhook::Rejection;

struct Telegram {
    api: Arc<Api>,
    /// With one, updates come by webhook. Without, by long polling.
    webhook_secret: Option<SecretString>,
    webhook_url: Option<Url>,
    bot_name: OnceCell<String>,
}

#[async_trait]
impl Messenger for Telegram {
    fn capacity(&self) -> Capacity {
        Capacity::TELEGRAM
    }

    async fn introduce(&self) -> Result<String, Fault> {
        let ask =
            async || self.api.ask("getMe", json!({})).await.map(|bot: User| bot.username.unwrap_or(bot.first_name));
        self.bot_name.get_or_try_init(ask).await.cloned()
    }

    async fn register_commands(&self) -> Result<(), Fault> {
        let commands = Command::MENU.map(|(name, takes, what)| {
            let description = if takes.is_empty() { what.into() } else { format!("{what}: /{name} {takes}") };
            json!({ "command": name, "description": description })
        });
        self.api.tell("setMyCommands", json!({ "commands": &commands[..] })).await
    }

    async fn listen(&self, connection: &Connection) {
        match &self.webhook_secret {
            Some(secret) => self.register_webhook(&connection.status, secret).await,
            None => self.poll(connection).await,
        }
    }

    async fn answer_webhook(&self, connection: &Connection, request: Request) -> Result<Response, Rejection> {
        self.take_posted(connection, request).await
    }

    async fn send(&self, to: &Origin, part: Part<'_>) -> Result<String, Fault> {
        let sent: Value = self.api.ask("sendMessage", sending::addressed(to, sending::content(part))).await?;
        Ok(sending::message_id(&to.chat, &sent["message_id"]))
    }

    async fn edit(&self, to: &Origin, id: &str, part: Part<'_>) -> Result<String, Fault> {
        match self.api.tell("editMessageText", sending::edit(to, id, part)).await {
            Err(Fault::Markup(cause)) if cause.contains("not modified") => Ok(id.into()),
            edited => edited.map(|()| id.into()),
        }
    }

    async fn send_file(&self, to: &Origin, file: &File, _: Tag) -> Result<Option<String>, Fault> {
        let sent = self.api.upload("sendDocument", sending::document(to, file)?).await?;
        Ok(Some(sending::message_id(&to.chat, &sent["message_id"])))
    }

    async fn download(&self, _: &Origin, attachment: &Attachment) -> Result<Vec<u8>, Fault> {
        match self.api.ask::<Value>("getFile", json!({ "file_id": attachment.source })).await {
            Err(Fault::Markup(cause)) if cause.contains("too big") => Err(Fault::TooLarge),
            file => self.api.download(&text(&file?["file_path"])?).await,
        }
    }

    async fn show_typing(&self, to: &Origin, _: &str) -> Result<Duration, Fault> {
        self.api.tell("sendChatAction", sending::addressed(to, json!({ "action": "typing" }))).await?;
        Ok(Duration::from_secs(5))
    }
}
