//! The messages that the bot sends and edits.

use serde_json::{Value, json};

use super::events::attachment;
use super::methods::{bad_request, integer, require};
use super::{Bot, Telegram, html};
use crate::chat::Button;
use crate::chat::api::{Fault, Refusal};
use crate::chat::call::{Call, Loose, units};
use crate::chat::ledger::Ledger;
use crate::chat::service::{merged, now};
use crate::{Ping, Sent};

/// In UTF-16 units, after the markup is parsed.
const MAX_TEXT: usize = 4096;
const MAX_CAPTION: usize = 1024;
const MAX_CALLBACK_BYTES: usize = 64;
const MAX_UPLOAD_BYTES: usize = 50 << 20;

impl Bot {
    pub(super) fn send_text(&self, ledger: &mut Ledger, parameters: &Value) -> Result<Value, Refusal> {
        self.send(ledger, parameters, text(parameters)?)
    }

    pub(super) fn send_document(&self, ledger: &mut Ledger, call: &Call) -> Result<Value, Refusal> {
        let file = call.file("document").ok_or_else(|| bad_request("there is no document in the request"))?;
        require(!file.bytes.is_empty(), "file must be non-empty")?;
        Fault::new(413, 0, "Request Entity Too Large").unless(file.bytes.len() <= MAX_UPLOAD_BYTES)?;
        let caption = content(&call.parameters, "caption")?;
        require(units(&caption.text) <= MAX_CAPTION, "message caption is too long")?;
        self.send(ledger, &call.parameters, Sent { files: vec![file.clone()], ..caption })
    }

    fn send(&self, ledger: &mut Ledger, parameters: &Value, content: Sent) -> Result<Value, Refusal> {
        let chat = integer(parameters, "chat_id")?;
        if let Some(&supergroup) = self.migrations.get(&chat) {
            let reason = "Bad Request: group chat was upgraded to a supergroup chat";
            return Err(Refusal::Unforeseeable(Fault::new(400, supergroup, reason)));
        }
        let thread = parameters["message_thread_id"].integer();
        let reply_to = parameters["reply_parameters"].unpacked()["message_id"].integer();
        Ok(shown(&ledger.send(Sent { chat, thread, reply_to, ..content })?))
    }
}

/// Like the real one, it removes the buttons unless they are given again.
pub(super) fn edit_text(ledger: &mut Ledger, parameters: &Value) -> Result<Value, Refusal> {
    let content = text(parameters)?;
    edit(ledger, parameters, |old| old.rewritten(content))
}

pub(super) fn edit_buttons(ledger: &mut Ledger, parameters: &Value) -> Result<Value, Refusal> {
    let buttons = buttons(parameters)?;
    edit(ledger, parameters, |old| Sent { buttons, ..old.clone() })
}

fn edit(ledger: &mut Ledger, parameters: &Value, change: impl FnOnce(&Sent) -> Sent) -> Result<Value, Refusal> {
    let old = ledger.find(integer(parameters, "chat_id")?, integer(parameters, "message_id")?);
    let old = old.ok_or_else(|| bad_request("message to edit not found"))?;
    let edited = change(old);
    require(edited != *old, "message is not modified")?;
    Ok(merged(shown(&ledger.edit(edited)), json!({ "edit_date": now() })))
}

/// A message of the bot's, as the API shows it.
pub(super) fn shown(sent: &Sent) -> Value {
    let content = sent.files.first().map_or_else(|| json!({ "text": sent.text }), |file| attachment(sent.id, file));
    merged(message(sent.id, sent.chat, sent.thread, bot_user()), content)
}

/// A message without its content.
pub(super) fn message(id: i64, chat: i64, thread: Option<i64>, from: Value) -> Value {
    let chat = match chat {
        0.. => json!({ "id": chat, "type": "private", "first_name": format!("User {chat}") }),
        _ => json!({ "id": chat, "type": "supergroup", "title": "Team" }),
    };
    let mut message = json!({ "message_id": id, "date": now(), "chat": chat, "from": from });
    if let Some(thread) = thread {
        message["message_thread_id"] = thread.into();
        message["is_topic_message"] = true.into();
    }
    message
}

pub(super) fn bot_user() -> Value {
    json!({ "id": 123_456, "is_bot": true, "first_name": "Muster", "username": Telegram::BOT_NAME })
}

fn text(parameters: &Value) -> Result<Sent, Refusal> {
    let content = content(parameters, "text")?;
    require(!content.text.trim().is_empty(), "message text is empty")?;
    require(units(&content.text) <= MAX_TEXT, "message is too long")?;
    Ok(content)
}

fn content(parameters: &Value, field: &str) -> Result<Sent, Refusal> {
    let source = parameters[field].text();
    let content = match parameters["parse_mode"].as_str() {
        None => Sent::saying(source),
        Some("HTML") => {
            let text = html::read(source).map_err(|why| bad_request(&format!("can't parse entities: {why}")))?;
            let blocks = source.split("<pre>").skip(1).filter_map(|rest| html::read(rest.split_once("</pre>")?.0).ok());
            Sent { html: Some(source.into()), code: blocks.collect(), ..Sent::saying(text) }
        }
        Some(_) => return Err(bad_request("this fake knows no parse_mode but HTML")),
    };
    // Telegram has no way to call on a whole group.
    let names = content.text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    let pings = names.map(|name| Ping::Person(name.into())).collect();
    Ok(Sent { buttons: buttons(parameters)?, pings, ..content })
}

fn buttons(parameters: &Value) -> Result<Vec<Button>, Refusal> {
    let rows = match parameters.get("reply_markup") {
        None => return Ok(Vec::new()),
        Some(markup) => serde_json::from_value::<Vec<Vec<Value>>>(markup.unpacked()["inline_keyboard"].clone()),
    };
    let rows = rows.map_err(|_| bad_request("reply_markup must be an object with rows in \"inline_keyboard\""))?;
    rows.iter().flatten().map(button).collect()
}

fn button(button: &Value) -> Result<Button, Refusal> {
    let [label, data, url] = ["text", "callback_data", "url"].map(|field| button[field].as_str().map(String::from));
    let label = label.filter(|label| !label.is_empty()).ok_or_else(|| bad_request("a button needs a text"))?;
    require(data.is_some() != url.is_some(), "a button needs either callback_data or a url")?;
    require(data.as_ref().is_none_or(|data| (1..=MAX_CALLBACK_BYTES).contains(&data.len())), "BUTTON_DATA_INVALID")?;
    Ok(Button { label, data, url })
}
