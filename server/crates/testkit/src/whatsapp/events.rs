//! What people do, and what becomes of the bot's messages, as webhooks.

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::StatusCode;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Business, VERSION, WhatsApp, phone, read_user_id, user_id, wamid};
use crate::chat::FileKind;
use crate::chat::call::Loose;
use crate::chat::courier::{Headers, Parcel};
use crate::chat::ledger::Ledger;
use crate::chat::service::{Actor, Draft, Service, merged, now};
use crate::github::sign;
use crate::{File, Seal, Sent};

pub(super) const OWN_NUMBER: &str = "15550783881";
const ACCOUNT: &str = "102290129340398";

impl Service for Business {
    fn install(&mut self, ledger: &mut Ledger, muster: &str) -> Vec<(&'static str, String)> {
        ledger.courier.address = Some(format!("{muster}/webhooks/whatsapp"));
        vec![
            ("WHATSAPP_API_URL", format!("{}/{VERSION}", ledger.origin)),
            ("WHATSAPP_ACCESS_TOKEN", WhatsApp::ACCESS_TOKEN.into()),
            ("WHATSAPP_APP_SECRET", WhatsApp::APP_SECRET.into()),
            ("WHATSAPP_VERIFY_TOKEN", WhatsApp::VERIFY_TOKEN.into()),
            ("WHATSAPP_PHONE_NUMBER_ID", WhatsApp::PHONE_NUMBER_ID.into()),
        ]
    }

    fn message(&mut self, ledger: &Ledger, actor: Actor, id: i64, draft: &Draft) -> Value {
        let content = match draft.file {
            Some(file) => media(ledger, id, file, draft.text),
            None => json!({ "type": "text", "text": { "body": draft.text } }),
        };
        self.written(actor, id, merged(content, draft.reply_to.map(context).unwrap_or_default()))
    }

    /// The new text is not passed on.
    fn edit(&mut self, actor: Actor, id: i64, _: &Value, _: &str) -> Value {
        let errors = [error(131_051, "Message type unknown")];
        self.written(actor, id, json!({ "type": "unsupported", "unsupported": { "type": "edit" }, "errors": errors }))
    }

    fn press(&mut self, _: &Ledger, actor: Actor, id: i64, card: &Sent, data: &str) -> Value {
        let button = card.buttons.iter().find(|button| button.data.as_deref() == Some(data));
        let reply = json!({ "id": data, "title": button.map_or("Unknown", |button| &button.label) });
        let press = json!({ "type": "interactive", "interactive": { "type": "button_reply", "button_reply": reply } });
        self.written(actor, id, merged(press, context(card)))
    }

    fn noise(&mut self, ledger: &mut Ledger, actor: Actor) -> Vec<Value> {
        let reaction = json!({ "type": "reaction", "reaction": { "message_id": wamid(1), "emoji": "👍" } });
        let text = json!({ "type": "text", "text": { "body": "This is for another number of the business." } });
        let mut elsewhere = self.written(actor, ledger.next_id(), text);
        elsewhere["entry"][0]["changes"][0]["value"]["metadata"]["phone_number_id"] = "999".into();
        vec![
            self.written(actor, ledger.next_id(), reaction),
            self.status(actor.user, 1, "played", Value::Null),
            elsewhere,
            notification("not_invented_yet", json!({ "messages": "none" })),
        ]
    }

    /// Statuses go in a lane of their own, so that they hold up no message.
    fn deliver(&mut self, ledger: &mut Ledger, event: Value) -> Value {
        let value = &event["entry"][0]["changes"][0]["value"];
        let user = read_user_id(value["contacts"][0]["user_id"].text()).unwrap_or_default();
        ledger.courier.push(if is_status(&event) { -user } else { user }, Parcel::json(&event));
        ledger.emit("webhook", &event);
        event
    }

    /// One batch: the first message in an entry of its own, and the others in a second.
    fn deliver_together(&mut self, ledger: &mut Ledger, events: Vec<Value>) -> Vec<Value> {
        let entries = Vec::from_iter(events.iter().take(2).map(|event| event["entry"][0].clone()));
        let mut batch = json!({ "object": "whatsapp_business_account", "entry": entries });
        if let Some(messages) = batch.pointer_mut("/entry/1/changes/0/value/messages") {
            let each = events[1..].iter().map(|event| event["entry"][0]["changes"][0]["value"]["messages"][0].clone());
            *messages = each.collect();
        }
        self.deliver(ledger, batch);
        events
    }

    /// Meta signs as GitHub does.
    fn headers(&self, body: &str, seal: Seal, _: u32) -> Headers {
        let signature = seal.secret(WhatsApp::APP_SECRET).map(|secret| sign(secret, body.as_bytes()));
        Headers::from_iter(signature.map(|signature| ("x-hub-signature-256", signature)))
    }

    fn answered(&mut self, _: &mut Ledger, _: &Value, answer: Option<(StatusCode, String)>) -> bool {
        matches!(answer, Some((StatusCode::OK, _)))
    }

    fn is_timed(&self, event: &Value) -> bool {
        !is_status(event)
    }
}

impl Business {
    pub(super) fn status(&self, user: i64, id: i64, status: &str, more: Value) -> Value {
        let status = json!({
            "id": wamid(id), "status": status, "timestamp": now().to_string(), "recipient_user_id": user_id(user),
        });
        self.about(user, "statuses", merged(merged(status, self.number("recipient_id", user)), more))
    }

    /// Whatever a person writes opens their window.
    fn written(&mut self, Actor { user, .. }: Actor, id: i64, content: Value) -> Value {
        self.closed.remove(&user);
        let message = json!({ "id": wamid(id), "from_user_id": user_id(user), "timestamp": now().to_string() });
        self.about(user, "messages", merged(merged(message, self.number("from", user)), content))
    }

    fn about(&self, user: i64, list: &str, item: Value) -> Value {
        let contact = json!({ "profile": { "name": format!("User {user}") }, "user_id": user_id(user) });
        let metadata = json!({ "display_phone_number": OWN_NUMBER, "phone_number_id": WhatsApp::PHONE_NUMBER_ID });
        let contacts = [merged(contact, self.number("wa_id", user))];
        notification(
            "messages",
            json!({ "messaging_product": "whatsapp", "metadata": metadata, "contacts": contacts, list: [item] }),
        )
    }

    /// The field with a person's phone number, unless they hide it.
    pub(super) fn number(&self, field: &str, user: i64) -> Value {
        if self.hidden.contains(&user) { Value::Null } else { json!({ field: phone(user) }) }
    }
}

pub(super) fn error(code: i64, title: &str) -> Value {
    json!({ "code": code, "title": title, "message": title, "error_data": { "details": title } })
}

/// Only a call for the medium tells its size.
pub(super) fn medium(ledger: &Ledger, id: i64, file: &File) -> Value {
    let mime = if file.kind == FileKind::Voice { "audio/ogg; codecs=opus" } else { &file.mime };
    // Hashing all of an oversized file would take seconds in a debug build.
    let hash = BASE64_STANDARD.encode(Sha256::digest(&file.bytes[..file.bytes.len().min(1 << 16)]));
    let url = format!("{}/whatsapp_business/attachments/?mid={id}", ledger.origin);
    json!({ "id": id.to_string(), "mime_type": mime, "sha256": hash, "url": url })
}

fn media(ledger: &Ledger, id: i64, file: &File, caption: &str) -> Value {
    let (kind, mut more) = match file.kind {
        FileKind::Document => ("document", json!({ "filename": file.name })),
        FileKind::Image => ("image", json!({})),
        FileKind::Voice => ("audio", json!({ "voice": true })),
        FileKind::Sticker => ("sticker", json!({ "animated": false })),
    };
    if !caption.is_empty() {
        more["caption"] = caption.into();
    }
    json!({ "type": kind, kind: merged(medium(ledger, id, file), more) })
}

fn is_status(event: &Value) -> bool {
    event["entry"][0]["changes"][0]["value"]["statuses"].is_array()
}

fn context(sent: &Sent) -> Value {
    json!({ "context": { "from": OWN_NUMBER, "id": wamid(sent.id) } })
}

fn notification(field: &str, value: Value) -> Value {
    let entry = json!({ "id": ACCOUNT, "changes": [{ "field": field, "value": value }] });
    json!({ "object": "whatsapp_business_account", "entry": [entry] })
}
