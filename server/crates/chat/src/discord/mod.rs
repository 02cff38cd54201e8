//! Discord. Messages come by the Gateway, and commands and buttons by that or by a signed webhook.

mod api;
mod gateway;
mod intake;
mod interactions;
mod settings;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use api::Api;
use async_trait::async_trait;
use axum::extract::Request;
use axum::response::Response;
use ed25519_dalek::VerifyingKey;
use muster_domain::chats::{Attachment, Origin};
use reqwest::multipart::Form;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
pub(crate) use settings::KIT;
use tokio::sync::Mutex;

use crate::backoff::keep_connected;
use crate::connection::Connection;
use crate::fault::Fault;
use crate::http::{FILE_LIMIT, text};
use crate::messenger::{File, Messenger, Part, Tag};
use crate::render::Capacity;
use crate::webhook::Rejection;

const FILE_DOMAINS: [&str; 2] = ["discordapp.com", "discordapp.net"];
/// For a preview Discord would fetch the address, which a model may have filled with what it has read.
const SUPPRESS_EMBEDS: u32 = 1 << 2;

struct Discord {
    api: Arc<Api>,
    public_key: Option<VerifyingKey>,
    /// Those in which the bot has been addressed, by id.
    channels: Mutex<HashMap<String, intake::Channel>>,
    session: Mutex<Option<gateway::Session>>,
}

#[async_trait]
impl Messenger for Discord {
    fn capacity(&self) -> Capacity {
        Capacity::DISCORD
    }

    async fn introduce(&self) -> Result<String, Fault> {
        text(&self.api.get(&["users", "@me"]).await?["username"])
    }

    async fn register_commands(&self) -> Result<(), Fault> {
        let application = text(&self.api.get(&["applications", "@me"]).await?["id"])?;
        let option = json!({ "type": 3, "name": "text", "description": "A command such as status, or a message" });
        let command = json!({ "name": "muster", "description": "Talk to Muster", "options": [option] });
        let request = self.api.request(Method::PUT, &["applications", &application, "commands"]).await?;
        self.api.call(request.json(&[command])).await.map(drop)
    }

    async fn listen(&self, connection: &Connection) {
        self.recall_session(connection).await;
        keep_connected(&connection.status, || self.stay_on_gateway(connection)).await;
    }

    async fn answer_webhook(&self, connection: &Connection, request: Request) -> Result<Response, Rejection> {
        self.take_posted(connection, request).await
    }

    async fn send(&self, to: &Origin, part: Part<'_>) -> Result<String, Fault> {
        let message = once(content(part), part.tag);
        text(&self.api.call_for(to, self.post(to, "messages").await?.json(&message)).await?["id"])
    }

    async fn edit(&self, to: &Origin, id: &str, part: Part<'_>) -> Result<String, Fault> {
        let request = self.api.request(Method::PATCH, &["channels", channel(to), "messages", id]).await?;
        self.api.call_for(to, request.json(&content(part))).await.map(|_| id.into())
    }

    async fn send_file(&self, to: &Origin, file: &File, tag: Tag) -> Result<Option<String>, Fault> {
        let message =
            json!({ "allowed_mentions": { "parse": [] }, "attachments": [{ "id": 0, "filename": file.name }] });
        let form = Form::new().percent_encode_noop().text("payload_json", once(message, tag).to_string());
        let file = File { name: file.name.replace(['"', '\\'], "_"), bytes: file.bytes.clone(), ..*file };
        let request = self.post(to, "messages").await?.multipart(form.part("files[0]", file.form_part()?));
        text(&self.api.call_for(to, request.timeout(FILE_LIMIT)).await?["id"]).map(Some)
    }

    async fn download(&self, _: &Origin, attachment: &Attachment) -> Result<Vec<u8>, Fault> {
        let http = &self.api.http;
        Ok(http
            .download(http.request(Method::GET, http.trusted(&attachment.source, &FILE_DOMAINS)?).await?)
            .await?
            .body)
    }

    async fn show_typing(&self, to: &Origin, _: &str) -> Result<Duration, Fault> {
        self.api.call(self.post(to, "typing").await?.header("content-length", 0)).await.map(|_| Duration::from_secs(10))
    }

    async fn name_of_group(&self, of: &Origin) -> Result<Option<String>, Fault> {
        Ok(self.api.get(&["channels", &of.chat]).await?["name"].as_str().map(|name| format!("#{name}")))
    }
}

impl Discord {
    async fn post(&self, to: &Origin, what: &str) -> Result<RequestBuilder, Fault> {
        self.api.request(Method::POST, &["channels", channel(to), what]).await
    }
}

/// A thread is a channel of its own.
fn channel(to: &Origin) -> &str {
    to.thread.as_deref().unwrap_or(&to.chat)
}

fn content(part: Part<'_>) -> Value {
    let buttons = part.buttons.iter().enumerate().map(|(place, button)| {
        let style = if place == 0 { 1 } else { 2 };
        json!({ "type": 2, "style": style, "label": button.label(), "custom_id": button.command() })
    });
    let row = (!part.buttons.is_empty()).then(|| json!({ "type": 1, "components": buttons.collect::<Value>() }));
    json!({
        "content": part.text.to_discord(),
        // Left out, this would let the text ping everyone.
        "allowed_mentions": { "parse": [] },
        "flags": SUPPRESS_EMBEDS,
        "components": row.into_iter().collect::<Value>(),
    })
}

/// Discord then posts it only once, even if a crash has Muster send it again.
fn once(mut message: Value, tag: Tag) -> Value {
    (message["nonce"], message["enforce_nonce"]) = (tag.to_string().into(), true.into());
    message
}
