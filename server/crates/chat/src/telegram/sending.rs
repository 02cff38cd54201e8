//! The parameters of what the bot says.

use muster_domain::chats::Origin;
use reqwest::multipart::Form;
use serde_json::{Value, json};

use crate::fault::Fault;
use crate::messenger::{File, Part};

/// What `sendMessage` and `editMessageText` share.
pub(super) fn content(part: Part<'_>) -> Value {
    // For a preview Telegram would fetch the address, which a model may have filled with what it has read.
    let mut message = json!({ "link_preview_options": { "is_disabled": true }, "text": part.text.text() });
    if !part.plain {
        message["text"] = part.text.to_telegram_html().into();
        message["parse_mode"] = "HTML".into();
    }
    if !part.buttons.is_empty() {
        let row =
            part.buttons.iter().map(|button| json!({ "text": button.label(), "callback_data": button.command() }));
        message["reply_markup"] = json!({ "inline_keyboard": [row.collect::<Value>()] });
    }
    message
}

pub(super) fn addressed(to: &Origin, mut parameters: Value) -> Value {
    parameters["chat_id"] = number(&to.chat);
    if let Some(thread) = &to.thread {
        parameters["message_thread_id"] = number(thread);
    }
    parameters
}

pub(super) fn edit(to: &Origin, id: &str, part: Part<'_>) -> Value {
    let mut edit = content(part);
    edit["chat_id"] = number(&to.chat);
    edit["message_id"] = number(id.rsplit(':').next().unwrap_or_default());
    edit
}

pub(super) fn document(to: &Origin, file: &File) -> Result<Form, Fault> {
    let form = Form::new().text("chat_id", to.chat.clone());
    let form = to.thread.iter().fold(form, |form, thread| form.text("message_thread_id", thread.clone()));
    Ok(form.part("document", file.form_part()?))
}

/// Each chat counts its own messages.
pub(super) fn message_id(chat: impl std::fmt::Display, number: impl std::fmt::Display) -> String {
    format!("{chat}:{number}")
}

fn number(text: &str) -> Value {
    text.parse::<i64>().map_or_else(|_| text.into(), Value::from)
}
