//! What becomes of an event, a command or a press, whichever way it came. What is none of those is passed over.

use muster_domain::chats::{Address, Attachment, Button, Command, InGroup, Incoming, Origin, Platform};
use serde::Deserialize;
use serde_json::Value;

use super::{Slack, message_id};
use crate::connection::Connection;
use crate::fault::Fault;
use crate::mention;

/// The other subtypes are edits, deletions and Slack's own notes.
const FROM_PEOPLE: [&str; 3] = ["file_share", "me_message", "thread_broadcast"];

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    subtype: Option<String>,
    bot_id: Option<String>,
    edited: Option<Value>,
    user: String,
    channel: String,
    ts: String,
    thread_ts: Option<String>,
    #[serde(default)]
    text: String,
    #[serde(default)]
    files: Vec<SharedFile>,
}

#[derive(Deserialize)]
struct SharedFile {
    name: Option<String>,
    mimetype: Option<String>,
    size: Option<u64>,
    subtype: Option<String>,
    url_private_download: Option<String>,
}

impl Slack {
    /// Fails only if it could not be stored, and must not be acknowledged then.
    pub(super) async fn take_in(&self, connection: &Connection, payload: &Value) -> Result<(), Fault> {
        let Ok(event) = Event::deserialize(&payload["event"]) else {
            let Some(incoming) = command(payload).or_else(|| press(payload)) else { return Ok(()) };
            return Ok(connection.receive(incoming, "").await?);
        };
        // The event names the bot too, which saves a call before the deadline.
        let bot = match payload["authorizations"][0]["user_id"].as_str() {
            Some(id) if self.bot.get().is_none() => id,
            _ => &self.bot().await?.id,
        };
        let ts = event.ts.clone();
        let Some(incoming) = event.incoming(bot) else { return Ok(()) };
        Ok(connection.receive(incoming, &ts).await?)
    }
}

impl Event {
    fn incoming(self, bot: &str) -> Option<Incoming> {
        let is_message = matches!(&*self.kind, "message" | "app_mention") && self.edited.is_none();
        let is_from_person = self.subtype.is_none_or(|subtype| FROM_PEOPLE.contains(&&*subtype));
        if !is_message || !is_from_person || self.bot_id.is_some() || self.user == bot {
            return None;
        }
        let unmentioned = mention::without(&self.text, &[format!("<@{bot}>")]);
        let address = match self.thread_ts {
            _ if unmentioned.is_some() || self.kind == "app_mention" => Address::Bot,
            Some(_) if !self.text.contains("<@") && !self.text.contains("<!") => Address::Thread,
            _ => Address::Others,
        };
        // One mention comes as two events, so it is the message that counts.
        let key = format!("slack:{}", message_id(&self.channel, &self.ts));
        let reply_to = self.thread_ts.as_ref().map(|parent| message_id(&self.channel, parent));
        // In a channel the answer opens a thread, so that it disturbs nobody.
        let thread = self.thread_ts.or((!is_direct(&self.channel)).then_some(self.ts));
        let text = readable(unmentioned.as_deref().unwrap_or(&self.text));
        let attachments = self.files.into_iter().map(|file| Attachment {
            source: file.url_private_download.unwrap_or_default(),
            name: file.name,
            media_type: file.mimetype,
            size: file.size,
            is_voice: file.subtype.is_some_and(|subtype| subtype == "slack_audio"),
        });
        let incoming = at(&self.user, &self.channel, thread, key, text, address);
        Some(Incoming { reply_to, attachments: attachments.collect(), ..incoming })
    }
}

fn command(fields: &Value) -> Option<Incoming> {
    let [Some(_), Some(user), Some(channel), Some(trigger), text] =
        ["command", "user_id", "channel_id", "trigger_id", "text"].map(|name| fields[name].as_str())
    else {
        return None;
    };
    let text = Command::typed(&readable(text.unwrap_or_default()));
    Some(at(user, channel, None, format!("slack:{trigger}"), text, Address::Bot))
}

fn press(payload: &Value) -> Option<Incoming> {
    let button = Button::carrying(payload["actions"][0]["value"].as_str()?)?;
    let (user, channel) = (payload["user"]["id"].as_str()?, payload["channel"]["id"].as_str()?);
    // A card that has replies names itself as the thread, though it stands outside.
    let card = &payload["message"];
    let thread = card["thread_ts"].as_str().filter(|&thread| card["ts"] != thread).map(Into::into);
    let key = format!("slack:{}", payload["trigger_id"].as_str()?);
    Some(Incoming { pressed: true, ..at(user, channel, thread, key, button.command(), Address::Bot) })
}

fn at(user: &str, channel: &str, thread: Option<String>, key: String, text: String, address: Address) -> Incoming {
    let origin = Origin { platform: Platform::Slack, sender: user.into(), chat: channel.into(), thread };
    let group = (!is_direct(channel)).then_some(InGroup { name: None, address });
    Incoming { group, ..Incoming::new(origin, key, text) }
}

fn is_direct(channel: &str) -> bool {
    channel.starts_with('D')
}

/// As it was typed: Slack puts links and mentions in angle brackets, and escapes the rest.
fn readable(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut typed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, after) = piece.split_once('>').unwrap_or(("", piece));
        typed += &match inside.split_once('|') {
            Some((target, label)) if target.starts_with(['#', '@']) => format!("{}{label}", &target[..1]),
            Some((target, label)) if target.starts_with('!') || target.ends_with(label) => label.into(),
            Some((target, label)) => format!("{label} ({target})"),
            None => inside.strip_prefix('!').map_or_else(|| inside.into(), |everyone| format!("@{everyone}")),
        };
        typed += after;
    }
    typed.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
