//! Users, channels and messages, as the API shows them.

use chrono::Utc;
use serde_json::{Value, json};

use super::ids::{self, BOT, GUILD};
use crate::chat::FileKind;
use crate::chat::ledger::Ledger;
use crate::chat::service::{merged, now};
use crate::{File, Sent};

pub(super) fn user(id: i64) -> Value {
    let (username, name) = (format!("user{id}"), format!("User {id}"));
    json!({ "id": ids::user(id), "username": username, "global_name": name, "discriminator": "0", "avatar": null })
}

pub(super) fn bot() -> Value {
    json!({ "id": BOT, "username": "Muster", "global_name": null, "discriminator": "4242", "avatar": null, "bot": true })
}

/// Without the user.
pub(super) fn member() -> Value {
    json!({ "roles": [], "joined_at": "2026-01-01T00:00:00+00:00", "deaf": false, "mute": false, "flags": 0 })
}

pub(super) fn channel(chat: i64, thread: Option<i64>) -> Value {
    let about = match (chat, thread) {
        (0.., _) => json!({ "type": 1, "name": null, "recipients": [user(chat)] }),
        (_, None) => {
            json!({ "type": 0, "guild_id": GUILD, "name": "team", "position": 0, "parent_id": ids::channel(-999, None) })
        }
        (_, Some(_)) => {
            json!({ "type": 11, "guild_id": GUILD, "name": "Thread", "parent_id": ids::channel(chat, None) })
        }
    };
    merged(json!({ "id": ids::channel(chat, thread) }), about)
}

pub(super) fn message(id: i64, chat: i64, thread: Option<i64>, author: Value, content: &str) -> Value {
    json!({
        "id": ids::message(id), "channel_id": ids::channel(chat, thread), "type": 0, "author": author,
        "content": content, "timestamp": Utc::now().to_rfc3339(), "edited_timestamp": null, "tts": false,
        "mention_everyone": false, "mentions": [], "mention_roles": [], "attachments": [], "embeds": [], "pinned": false,
    })
}

/// A message of the bot's.
pub(super) fn shown(sent: &Sent) -> Value {
    message(sent.id, sent.chat, sent.thread, bot(), &sent.text)
}

/// The fields that carry a file.
pub(super) fn attachment(ledger: &Ledger, id: i64, file: &File) -> Value {
    let url = format!("{}/attachments/{id}/file?ex={:x}&hm=signed", ledger.origin, now() + 86_400);
    let attachment = json!({
        "id": ids::message(id), "filename": file.name, "content_type": file.mime, "size": file.bytes.len(),
        "url": url, "proxy_url": url,
    });
    match file.kind {
        FileKind::Document => json!({ "attachments": [attachment] }),
        FileKind::Image => json!({ "attachments": [merged(attachment, json!({ "width": 1, "height": 1 }))] }),
        FileKind::Sticker => json!({ "sticker_items": [{ "id": ids::message(id), "name": "Wave", "format_type": 1 }] }),
        FileKind::Voice => {
            let sound = json!({ "duration_secs": 2.5, "waveform": "AAAA" });
            json!({ "flags": 1 << 13, "attachments": [merged(attachment, sound)] })
        }
    }
}
