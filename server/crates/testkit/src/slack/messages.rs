//! The messages that the bot sends and edits, each of which comes back to it as an event.

use serde_json::{Value, json};

use super::events::{escape, message};
use super::ids::{APP, BOT, BOT_USER, channel, read_ts, read_user, ts};
use super::methods::{chat, error, require};
use super::{App, blocks};
use crate::chat::Dialect;
use crate::chat::api::Refusal;
use crate::chat::call::{Loose, units};
use crate::chat::ledger::Ledger;
use crate::chat::service::{Service, merged};
use crate::{Ping, Sent};

/// The real one cuts the text there.
const MAX_TEXT: usize = 40_000;
const MAX_UPDATED_TEXT: usize = 4000;

/// What a person would read, given the arguments of `chat.postMessage`, or why it would be refused.
pub fn read(parameters: &Value) -> Result<Sent, String> {
    content(parameters).map_err(Refusal::reason)
}

impl App {
    pub(super) fn post(&mut self, ledger: &mut Ledger, parameters: &Value) -> Result<Value, Refusal> {
        // A user's id stands for their direct messages.
        let chat = read_user(parameters["channel"].text()).map_or_else(|| chat(ledger, &parameters["channel"]), Ok)?;
        let sent = self.publish(ledger, chat, parameters, content(parameters)?)?;
        Ok(json!({ "channel": channel(chat), "ts": ts(sent.id), "message": shown(&sent) }))
    }

    /// Like the real one, it removes the blocks unless they are given again.
    pub(super) fn update(&mut self, ledger: &mut Ledger, parameters: &Value) -> Result<Value, Refusal> {
        let chat = chat(ledger, &parameters["channel"])?;
        let old = read_ts(parameters["ts"].text()).and_then(|id| ledger.find(chat, id)).cloned();
        let old = old.ok_or_else(|| error("message_not_found"))?;
        require(units(parameters["text"].text()) <= MAX_UPDATED_TEXT, "msg_too_long")?;
        let new = ledger.edit(old.rewritten(content(parameters)?));
        self.keep_action_ids(new.id, parameters);
        let change = self.change(chat, ledger.next_id(), &echo(&old), &echo(&new));
        self.deliver(ledger, change);
        Ok(json!({ "channel": channel(chat), "ts": ts(new.id), "text": escape(&new.text) }))
    }

    pub(super) fn publish(
        &mut self,
        ledger: &mut Ledger,
        chat: i64,
        parameters: &Value,
        content: Sent,
    ) -> Result<Sent, Refusal> {
        let is_there = |&root: &i64| ledger.knows_message(chat, root) || ledger.places.contains(&(chat, Some(root)));
        let thread = match &parameters["thread_ts"] {
            Value::Null => None,
            root => Some(read_ts(root.text()).filter(is_there).ok_or_else(|| error("invalid_thread_ts"))?),
        };
        let reply_to = thread.filter(|&root| ledger.knows_message(chat, root));
        let sent = ledger.send(Sent { chat, thread, reply_to, ..content })?;
        self.keep_action_ids(sent.id, parameters);
        let echo = self.callback(echo(&sent));
        self.deliver(ledger, echo);
        Ok(sent)
    }

    fn keep_action_ids(&mut self, message: i64, parameters: &Value) {
        for button in parameters["blocks"].unpacked().items().iter().flat_map(|block| block["elements"].items()) {
            if let Some((value, action_id)) = button["value"].as_str().zip(button["action_id"].as_str()) {
                self.action_ids.insert((message, value.into()), action_id.into());
            }
        }
    }
}

/// Shows the response to a command or a press.
pub(super) fn respond(ledger: &mut Ledger, chat: i64, user: i64, response: &Value) -> Result<(), Refusal> {
    let only_for = (response["response_type"] != "in_channel").then_some(user);
    ledger.show(Sent { chat, only_for, ..content(response)? });
    Ok(())
}

/// A message of the bot's, as the API shows it.
pub(super) fn shown(sent: &Sent) -> Value {
    let mut message = json!({
        "type": "message", "user": BOT_USER, "bot_id": BOT, "app_id": APP, "ts": ts(sent.id), "text": escape(&sent.text),
    });
    if let Some(root) = sent.thread {
        message["thread_ts"] = ts(root).into();
    }
    message
}

fn echo(sent: &Sent) -> Value {
    merged(message(sent.chat, sent.id), shown(sent))
}

/// With blocks, the text is only what notifications show, but it can still ping.
fn content(parameters: &Value) -> Result<Sent, Refusal> {
    let (text, blocks) = (parameters["text"].text(), parameters["blocks"].unpacked());
    require(units(text) <= MAX_TEXT, "msg_too_long")?;
    require(blocks.is_null() || blocks.is_array(), "invalid_blocks_format")?;
    let mut plain = read_text(text, parameters["mrkdwn"].unpacked() != false);
    if parameters["link_names"].unpacked() == true || parameters["parse"] == "full" {
        let names = ["@channel", "@here", "@everyone"].into_iter().filter(|name| text.contains(name));
        plain.pings.extend(names.map(|name| Ping::Crowd(name.into())));
    }
    if blocks.items().is_empty() {
        return require(!text.trim().is_empty(), "no_text").map(|()| plain);
    }
    let mut content = blocks::read(blocks.items())?;
    content.pings.extend(plain.pings);
    Ok(content)
}

/// What stands between angle brackets is a link or a mention, with or without the other markup.
pub(super) fn read_text(source: &str, mrkdwn: bool) -> Sent {
    let (mut text, mut pings, mut rest) = (String::new(), Vec::new(), source);
    while let Some((before, (inside, after))) = rest.split_once('<').and_then(|(a, b)| Some((a, b.split_once('>')?))) {
        let (target, label) = inside.split_once('|').unwrap_or((inside, inside));
        match target.split_at_checked(1) {
            Some(("!", crowd)) if !crowd.starts_with("date^") => pings.push(Ping::Crowd(crowd.into())),
            Some(("@", person)) => pings.push(Ping::Person(person.into())),
            _ => {}
        }
        text.extend([before, label]);
        rest = after;
    }
    text.push_str(rest);
    let read = if mrkdwn { Dialect::WhatsApp.read(&text) } else { Sent::saying(text) };
    let code = read.code.iter().map(|block| unescape(block)).collect();
    Sent { text: unescape(&read.text), code, pings, ..read }
}

fn unescape(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
