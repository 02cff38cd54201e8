//! What becomes of a batch of messages and statuses. Each is read by itself, so one that is odd holds up no other.

use futures::future::try_join_all;
use muster_domain::Result;
use muster_domain::chats::undelivered::{self, LateFailure};
use muster_domain::chats::{Attachment, Button, Incoming, Origin, Platform};
use serde_json::Value;

use super::WhatsApp;
use super::api::WINDOW_CLOSED;
use crate::connection::Connection;
use crate::messenger::Tag;

/// What a person can send that has nothing to read. The other kinds are reactions, edits and WhatsApp's own notes.
const UNREADABLE: [&str; 3] = ["contacts", "location", "sticker"];

impl WhatsApp {
    /// Fails only if something could not be stored. The whole batch then comes again.
    pub(super) async fn take_in(&self, connection: &Connection, batch: &Value) -> Result<()> {
        let changes = list(&batch["entry"]).flat_map(|entry| list(&entry["changes"])).map(|change| &change["value"]);
        // An app may serve several numbers.
        let own: Vec<_> = changes.filter(|value| value["metadata"]["phone_number_id"] == *self.api.number).collect();
        let mut messages: Vec<_> =
            own.iter().flat_map(|&value| list(&value["messages"]).map(move |it| (it, value))).collect();
        messages.sort_by_key(|(message, _)| message["timestamp"].as_str().and_then(|time| time.parse::<u64>().ok()));
        let messages = messages
            .into_iter()
            .filter_map(|(message, value)| Some((incoming(message, value)?, message["id"].as_str()?)));
        // Begun in order, so the writes are too, and they share their commits.
        try_join_all(messages.map(|(incoming, id)| connection.receive(incoming, id))).await?;
        for status in
            own.iter().flat_map(|value| list(&value["statuses"])).filter(|status| status["status"] == "failed")
        {
            self.take_failure(connection, status).await?;
        }
        Ok(())
    }

    async fn take_failure(&self, connection: &Connection, status: &Value) -> Result<()> {
        let error = &status["errors"][0];
        let failure = match error["code"].as_u64() {
            Some(WINDOW_CLOSED) => LateFailure::WindowClosed,
            _ => {
                connection.status.note_error(self.api.cause(error));
                LateFailure::Refused(self.api.cause(error))
            }
        };
        let Some(sent) = status["biz_opaque_callback_data"].as_str().and_then(Tag::read) else { return Ok(()) };
        connection
            .store
            .write(async move |tx| undelivered::note_late_failure(&tx, Platform::WhatsApp, sent, failure).await)
            .await
    }
}

fn incoming(message: &Value, value: &Value) -> Option<Incoming> {
    let (phone, own_id) = (message["from"].as_str().filter(|from| !from.is_empty()), message["from_user_id"].as_str());
    let is_sender = |contact: &&Value| {
        [(phone, "wa_id"), (own_id, "user_id")]
            .into_iter()
            .any(|(id, field)| id.is_some() && contact[field].as_str() == id)
    };
    let contact = list(&value["contacts"]).find(is_sender).unwrap_or(&Value::Null);
    // Someone who takes a username may hide their number from then on, but keeps this id.
    let user_id = own_id.or(contact["user_id"].as_str());
    let (sender, chat) = (user_id.or(phone)?.into(), phone.or(user_id)?.into());
    if message.get("group_id").is_some() {
        return None;
    }
    let (kind, string) = (message["type"].as_str()?, |field: &Value| field.as_str().map(String::from));
    let content = &message[kind];
    let (mut attachments, mut pressed) = (Vec::new(), false);
    let text = match kind {
        "text" => string(&content["body"])?,
        "interactive" => {
            pressed = true;
            Button::carrying(content["button_reply"]["id"].as_str()?)?.command()
        }
        // A template's. Pressing it opens the window, and what is held follows.
        "button" => "/status".into(),
        "audio" | "document" | "image" | "video" => {
            let (name, media_type) = (string(&content["filename"]), string(&content["mime_type"]));
            let is_voice = content["voice"] == true;
            attachments.push(Attachment { source: string(&content["id"])?, name, media_type, size: None, is_voice });
            string(&content["caption"]).unwrap_or_default()
        }
        _ => UNREADABLE.contains(&kind).then(String::new)?,
    };
    let origin = Origin { platform: Platform::WhatsApp, sender, chat, thread: None };
    Some(Incoming {
        sender_name: string(&contact["profile"]["name"]),
        reply_to: string(&message["context"]["id"]),
        attachments,
        pressed,
        ..Incoming::new(origin, format!("whatsapp:{}", message["id"].as_str()?), text)
    })
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
