//! The parameters of what the bot says, and what a refusal of it means.

use muster_domain::chats::Origin;
use serde_json::{Value, json};

use super::api::ApiError;
use crate::messenger::{Body, Button, SendError};

pub(super) fn message(to: &Origin, body: Body<'_>, buttons: &[Button]) -> Value {
    // For a preview Telegram would fetch the address, which a model may have filled with what it has read.
    let mut message = addressed(to, json!({ "link_preview_options": { "is_disabled": true } }));
    match body {
        Body::Plain(text) => message["text"] = text.into(),
        Body::Rich(text) => {
            message["text"] = text.to_telegram_html().into();
            message["parse_mode"] = "HTML".into();
        }
    }
    if !buttons.is_empty() {
        let row = buttons.iter().map(|button| json!({ "text": button.label, "callback_data": button.command }));
        message["reply_markup"] = json!({ "inline_keyboard": [row.collect::<Value>()] });
    }
    message
}

pub(super) fn typing(to: &Origin) -> Value {
    addressed(to, json!({ "action": "typing" }))
}

fn addressed(to: &Origin, mut parameters: Value) -> Value {
    let id = |text: &str| text.parse::<i64>().map_or_else(|_| text.into(), Value::from);
    parameters["chat_id"] = id(&to.chat);
    if let Some(thread) = &to.thread {
        parameters["message_thread_id"] = id(thread);
    }
    parameters
}

impl From<ApiError> for SendError {
    fn from(error: ApiError) -> Self {
        let cause = error.to_string();
        match error {
            ApiError::WrongToken => Self::Settings(cause),
            // Its complaints about markup have many wordings, none of them documented.
            ApiError::Refused { code: 400 | 413, .. } => Self::Markup(cause),
            ApiError::Refused { code: 403, .. } => Self::Undeliverable(cause),
            _ => Self::Passing { cause, retry_after: error.retry_after() },
        }
    }
}
