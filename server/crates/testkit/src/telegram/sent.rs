//! The messages that the bot sends and edits.

use std::collections::VecDeque;
use std::time::{Instant, SystemTime};

use serde_json::{Value, json};

use super::methods::{Refusal, bad_request, bot_user, integer, require};
use super::{SendFailure, html};

/// In UTF-16 units, after the markup is parsed.
const MAX_TEXT: usize = 4096;
const MAX_CALLBACK_BYTES: usize = 64;

/// A message from the bot.
#[derive(Clone, Debug, PartialEq)]
pub struct Sent {
    pub id: i64,
    pub chat: i64,
    pub thread: Option<i64>,
    /// The id of the message that it answers.
    pub reply_to: Option<i64>,
    /// What a person reads.
    pub text: String,
    /// The markup that it was sent as, if any.
    pub html: Option<String>,
    pub buttons: Vec<Button>,
    pub edits: usize,
    pub arrived: Instant,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub label: String,
    /// Either this or `url` is set.
    pub data: Option<String>,
    pub url: Option<String>,
}

impl Sent {
    /// The first button whose label holds this text.
    pub fn button(&self, label: &str) -> Option<&Button> {
        self.buttons.iter().find(|button| button.label.contains(label))
    }

    pub(super) fn to_json(&self) -> Value {
        message(self.id, self.chat, self.thread, bot_user(), &self.text)
    }
}

#[derive(Default)]
pub(super) struct Messages {
    pub sent: Vec<Sent>,
    pub failures: VecDeque<SendFailure>,
    newest_id: i64,
}

impl Messages {
    pub(super) fn next_id(&mut self) -> i64 {
        self.newest_id += 1;
        self.newest_id
    }

    pub(super) fn send(&mut self, parameters: &Value) -> Result<Value, Refusal> {
        let (chat, (text, html), buttons) = (integer(parameters, "chat_id")?, text(parameters)?, buttons(parameters)?);
        if let Some(failure) = self.failures.pop_front() {
            return Err(Refusal::Staged(failure));
        }
        let thread = integer(parameters, "message_thread_id").ok();
        let reply_to = integer(&parameters["reply_parameters"], "message_id").ok();
        let sent =
            Sent { id: self.next_id(), chat, thread, reply_to, text, html, buttons, edits: 0, arrived: Instant::now() };
        let result = sent.to_json();
        self.sent.push(sent);
        Ok(result)
    }

    /// Like the real one, it removes the buttons unless they are given again.
    pub(super) fn edit_text(&mut self, parameters: &Value) -> Result<Value, Refusal> {
        let ((text, html), buttons) = (text(parameters)?, buttons(parameters)?);
        self.edit(parameters, |old| Sent { text, html, buttons, ..old })
    }

    pub(super) fn edit_buttons(&mut self, parameters: &Value) -> Result<Value, Refusal> {
        let buttons = buttons(parameters)?;
        self.edit(parameters, |old| Sent { buttons, ..old })
    }

    fn edit(&mut self, parameters: &Value, change: impl FnOnce(Sent) -> Sent) -> Result<Value, Refusal> {
        let place = (integer(parameters, "chat_id")?, integer(parameters, "message_id")?);
        let sent = self.sent.iter_mut().find(|sent| (sent.chat, sent.id) == place);
        let sent = sent.ok_or_else(|| bad_request("message to edit not found"))?;
        let edited = change(sent.clone());
        require(edited != *sent, "message is not modified")?;
        *sent = Sent { edits: sent.edits + 1, ..edited };
        Ok(sent.to_json())
    }
}

/// A message as the API shows it. Groups have negative ids.
pub(super) fn message(id: i64, chat: i64, thread: Option<i64>, from: Value, text: &str) -> Value {
    let chat = match chat {
        0.. => json!({ "id": chat, "type": "private", "first_name": format!("User {chat}") }),
        _ => json!({ "id": chat, "type": "supergroup", "title": "Team" }),
    };
    let date = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let mut message = json!({ "message_id": id, "date": date, "chat": chat, "from": from, "text": text });
    if let Some(thread) = thread {
        message["message_thread_id"] = thread.into();
        message["is_topic_message"] = true.into();
    }
    message
}

/// The text as it reads, and the HTML that it came from.
fn text(parameters: &Value) -> Result<(String, Option<String>), Refusal> {
    let source = parameters["text"].as_str().unwrap_or_default();
    let (text, html) = match parameters["parse_mode"].as_str() {
        None => (source.to_owned(), None),
        Some("HTML") => {
            let text = html::read(source).map_err(|why| bad_request(&format!("can't parse entities: {why}")))?;
            (text, Some(source.to_owned()))
        }
        Some(_) => return Err(bad_request("this fake knows no parse_mode but HTML")),
    };
    require(!text.trim().is_empty(), "message text is empty")?;
    require(text.encode_utf16().count() <= MAX_TEXT, "message is too long")?;
    Ok((text, html))
}

fn buttons(parameters: &Value) -> Result<Vec<Button>, Refusal> {
    let rows = match parameters.get("reply_markup") {
        None => return Ok(Vec::new()),
        Some(markup) => serde_json::from_value::<Vec<Vec<Value>>>(markup["inline_keyboard"].clone()),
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
