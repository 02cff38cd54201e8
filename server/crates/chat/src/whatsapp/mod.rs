//! WhatsApp's Cloud API. It has neither groups nor threads here, and cannot edit.

mod api;
mod intake;
mod settings;
mod webhook;

use std::time::Duration;

use api::Api;
use async_trait::async_trait;
use axum::extract::Request;
use axum::response::Response;
use muster_domain::chats::{Attachment, Origin};
use reqwest::Method;
use reqwest::multipart::Form;
use secrecy::SecretString;
use serde_json::{Value, json};
pub(crate) use settings::KIT;

use crate::connection::Connection;
use crate::fault::Fault;
use crate::http::{FILE_LIMIT, text};
use crate::messenger::{File, MAX_FILE_BYTES, Messenger, Part, Tag};
use crate::render::Capacity;
use crate::status::Direction;
use crate::webhook::Rejection;

const FILE_DOMAINS: [&str; 4] = ["facebook.com", "fbcdn.net", "fbsbx.com", "whatsapp.net"];

struct WhatsApp {
    api: Api,
    app_secret: Option<SecretString>,
    verify_token: Option<SecretString>,
    template: Option<Template>,
}

/// The one kind of message that may be sent outside the window.
struct Template {
    name: String,
    language: String,
}

#[async_trait]
impl Messenger for WhatsApp {
    fn capacity(&self) -> Capacity {
        Capacity::WHATSAPP
    }

    async fn introduce(&self) -> Result<String, Fault> {
        match self.api.get(&self.api.number).await {
            Err(Fault::Refused(cause)) => Err(Fault::Settings(format!("{cause} Check WHATSAPP_PHONE_NUMBER_ID."))),
            number => text(&number?["display_phone_number"]),
        }
    }

    async fn listen(&self, connection: &Connection) {
        if self.app_secret.is_none() {
            connection.status.fails(Direction::Receiving, "No message can arrive. Set WHATSAPP_APP_SECRET.".into());
        }
    }

    async fn answer_webhook(&self, connection: &Connection, request: Request) -> Result<Response, Rejection> {
        self.take_request(connection, request).await
    }

    async fn send(&self, to: &Origin, part: Part<'_>) -> Result<String, Fault> {
        let words = part.text.to_whatsapp();
        if part.buttons.is_empty() {
            return self.post(to, "text", json!({ "body": words, "preview_url": false }), Some(part.tag)).await;
        }
        let buttons = part
            .buttons
            .iter()
            .map(|button| json!({ "type": "reply", "reply": { "id": button.command(), "title": button.label() } }));
        let card =
            json!({ "type": "button", "body": { "text": words }, "action": { "buttons": buttons.collect::<Value>() } });
        self.post(to, "interactive", card, Some(part.tag)).await
    }

    async fn edit(&self, _: &Origin, _: &str, _: Part<'_>) -> Result<String, Fault> {
        Err(Fault::Refused("WhatsApp cannot edit a message.".into()))
    }

    async fn send_file(&self, to: &Origin, file: &File, tag: Tag) -> Result<Option<String>, Fault> {
        // It knows few media types, and of all the kinds of text only the plain one.
        let is_text = file.media_type.starts_with("text/") || file.media_type == "application/json";
        let media_type = if is_text { "text/plain" } else { file.media_type };
        let part = File { name: file.name.clone(), media_type, bytes: file.bytes.clone() }.form_part()?;
        let form = Form::new().text("messaging_product", "whatsapp").text("type", media_type).part("file", part);
        let id = &self.api.read(self.api.post("media").await?.multipart(form).timeout(FILE_LIMIT)).await?["id"];
        self.post(to, "document", json!({ "id": id, "filename": file.name }), Some(tag)).await.map(Some)
    }

    async fn download(&self, _: &Origin, attachment: &Attachment) -> Result<Vec<u8>, Fault> {
        let media = self.api.get(&attachment.source).await?;
        if text(&media["file_size"]).is_ok_and(|size| size.parse().is_ok_and(|size: usize| size > MAX_FILE_BYTES)) {
            return Err(Fault::TooLarge);
        }
        let url = self.api.http.trusted(&text(&media["url"])?, &FILE_DOMAINS)?;
        match self.api.http.download(self.api.request(Method::GET, url).await?).await {
            // The address lasts five minutes, and the next attempt asks for a new one.
            Err(Fault::Refused(cause)) => Err(Fault::Passing(cause)),
            reply => Ok(reply?.body),
        }
    }

    async fn show_typing(&self, _: &Origin, message: &str) -> Result<Duration, Fault> {
        let read = json!({ "status": "read", "message_id": message, "typing_indicator": { "type": "text" } });
        self.api.post_message(read).await.map(|_| Duration::from_secs(25))
    }

    async fn knock(&self, to: &Origin) -> Result<bool, Fault> {
        let Some(Template { name, language }) = &self.template else { return Ok(false) };
        self.post(to, "template", json!({ "name": name, "language": { "code": language } }), None).await.map(|_| true)
    }
}

impl WhatsApp {
    /// The tag comes back with each status, which may be here before the message's id is stored.
    async fn post(&self, to: &Origin, kind: &str, content: Value, tag: Option<Tag>) -> Result<String, Fault> {
        let mut message = json!({ "type": kind, kind: content });
        if to.chat.bytes().all(|byte| byte.is_ascii_digit()) {
            // Without the plus, the bot's own country code may be put in front.
            message["to"] = format!("+{}", to.chat).into();
        } else {
            message["recipient"] = to.chat.as_str().into();
        }
        if let Some(tag) = tag {
            message["biz_opaque_callback_data"] = tag.to_string().into();
        }
        text(&self.api.post_message(message).await?["messages"][0]["id"])
    }
}
