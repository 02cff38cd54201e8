//! What people do, as events, slash commands and interactions.

use reqwest::StatusCode;
use serde_json::{Value, json};

use super::delivery::{acknowledged, kind};
use super::ids::{APP, BOT_USER, TEAM, channel, channel_type, ts, user};
use super::messages::shown;
use super::{App, Slack, files, sign};
use crate::chat::call::Loose;
use crate::chat::courier::Headers;
use crate::chat::ledger::Ledger;
use crate::chat::service::{Actor, Draft, Service, merged, now};
use crate::{Seal, Sent};

const MAX_RETRIES: u32 = 3;
/// The deprecated verification token, which is in every payload.
const TOKEN: &str = "made-up-verification-token";

impl Service for App {
    fn install(&mut self, ledger: &mut Ledger, muster: &str) -> Vec<(&'static str, String)> {
        ledger.courier.address = Some(format!("{muster}/webhooks/slack"));
        let secret = match self.sockets {
            Some(_) => ("SLACK_APP_TOKEN", Slack::APP_TOKEN.into()),
            None => ("SLACK_SIGNING_SECRET", Slack::SIGNING_SECRET.into()),
        };
        vec![("SLACK_API_URL", format!("{}/api", ledger.origin)), ("SLACK_BOT_TOKEN", Slack::BOT_TOKEN.into()), secret]
    }

    fn message(&mut self, ledger: &Ledger, actor: Actor, id: i64, draft: &Draft) -> Value {
        let text = draft.addressed(&format!("<@{BOT_USER}>"), &typed(draft.text));
        let mut event = merged(message(actor.chat, id), json!({ "user": user(actor.user), "text": text }));
        if let Some(root) = draft.reply_to.map(|sent| sent.thread.unwrap_or(sent.id)).or(actor.thread) {
            let author = ledger.said.get(&root).map_or(actor.user, |(_, author)| *author);
            let parent = if ledger.find(actor.chat, root).is_some() { BOT_USER.into() } else { user(author) };
            event = merged(event, json!({ "thread_ts": ts(root), "parent_user_id": parent }));
        }
        if let Some(file) = draft.file {
            event = merged(event, json!({ "subtype": "file_share", "files": [files::shown(ledger, id, file)] }));
        }
        self.callback(event)
    }

    fn edit(&mut self, actor: Actor, id: i64, original: &Value, text: &str) -> Value {
        let edit = json!({ "text": typed(text), "edited": { "user": user(actor.user), "ts": ts(id) } });
        self.change(actor.chat, id, &original["event"], &merged(original["event"].clone(), edit))
    }

    fn command(&mut self, ledger: &Ledger, actor: Actor, id: i64, text: &str) -> Value {
        let command = json!({
            "command": "/muster", "text": escape(text), "team_id": TEAM, "team_domain": "made-up",
            "user_id": user(actor.user), "user_name": format!("user{}", actor.user), "is_enterprise_install": "false",
            "channel_id": channel(actor.chat), "channel_name": channel_name(actor),
        });
        merged(command, invitation(ledger, actor, id))
    }

    fn press(&mut self, ledger: &Ledger, actor: Actor, id: i64, card: &Sent, data: &str) -> Value {
        let action_id = self.action_ids.get(&(card.id, data.into())).map_or("unknown", String::as_str);
        let button = card.buttons.iter().find(|button| button.data.as_deref() == Some(data));
        let label = json!({ "type": "plain_text", "text": button.map_or("Unknown", |button| &button.label) });
        let press = json!({
            "type": "block_actions", "team": { "id": TEAM, "domain": "made-up" },
            "user": { "id": user(actor.user), "username": format!("user{}", actor.user), "team_id": TEAM },
            "channel": { "id": channel(card.chat), "name": channel_name(actor) }, "message": shown(card),
            "container": { "type": "message", "message_ts": ts(card.id), "channel_id": channel(card.chat) },
            "actions": [{
                "type": "button", "block_id": "b1", "action_id": action_id, "action_ts": ts(id), "text": label,
                "value": data,
            }],
        });
        merged(press, invitation(ledger, actor, id))
    }

    fn noise(&mut self, ledger: &mut Ledger, actor: Actor) -> Vec<Value> {
        let (person, moment) = (user(actor.user), ts(ledger.next_id()));
        let mut note = |fields| merged(message(actor.chat, ledger.next_id()), fields);
        let old = note(json!({ "user": person, "text": "Hello" }));
        let events = [
            note(json!({ "subtype": "bot_message", "bot_id": "B0OTHER", "username": "Other", "text": "help" })),
            note(json!({ "user": "U0OTHER", "bot_id": "B0OTHER", "app_id": "A0OTHER", "text": "help" })),
            note(
                json!({ "subtype": "message_deleted", "hidden": true, "deleted_ts": old["ts"], "previous_message": old }),
            ),
            note(json!({ "subtype": "channel_topic", "user": person, "topic": "Ship", "text": "set the topic: Ship" })),
            json!({
                "type": "reaction_added", "user": person, "reaction": "tada", "item_user": BOT_USER, "event_ts": moment,
                "item": { "type": "message", "channel": channel(actor.chat), "ts": moment },
            }),
            json!({ "type": "not_invented_yet", "user": { "id": person }, "channel": [], "text": 7 }),
        ];
        events.map(|event| self.callback(event)).into()
    }

    /// A mention in a channel comes twice, with different event ids.
    fn deliver(&mut self, ledger: &mut Ledger, payload: Value) -> Value {
        let event = &payload["event"];
        if event["channel_type"] == "channel" && event["text"].text().contains(&format!("<@{BOT_USER}>")) {
            let mut twin = merged(event.clone(), json!({ "type": "app_mention" }));
            if let Some(fields) = twin.as_object_mut() {
                fields.retain(|field, _| field != "channel_type" && field != "subtype");
            }
            let twin = self.callback(twin);
            self.send(ledger, &twin, 0);
        }
        self.send(ledger, &payload, 0);
        payload
    }

    fn deliver_again(&mut self, ledger: &mut Ledger, payload: Value) {
        self.send(ledger, &payload, 1);
    }

    fn headers(&self, body: &str, seal: Seal, retries: u32) -> Headers {
        let timestamp = seal.timestamp();
        let signature = seal.secret(Slack::SIGNING_SECRET).map(|secret| sign(secret, timestamp, body));
        let mut headers = vec![("x-slack-request-timestamp", timestamp.to_string())];
        headers.extend(signature.map(|signature| ("x-slack-signature", signature)));
        if !body.starts_with('{') {
            headers.push(("content-type", "application/x-www-form-urlencoded".into()));
        }
        if retries > 0 {
            headers.push(("x-slack-retry-num", retries.min(MAX_RETRIES).to_string()));
            headers.push(("x-slack-retry-reason", "http_error".into()));
        }
        headers
    }

    /// Only events are tried again.
    fn answered(&mut self, ledger: &mut Ledger, payload: &Value, answer: Option<(StatusCode, String)>) -> bool {
        match answer {
            _ if kind(payload) == "events_api" => return answer.is_some_and(|(status, _)| status.is_success()),
            Some((StatusCode::OK, body)) => {
                let response = serde_json::from_str(&body).unwrap_or_else(|_| json!({ "text": body }));
                acknowledged(ledger, payload, &response);
            }
            _ => ledger.refusals.push(format!("{}: the app answered {answer:?}", kind(payload))),
        }
        true
    }

    fn is_timed(&self, payload: &Value) -> bool {
        payload["event"]["user"] != BOT_USER
    }

    fn is_settled(&self) -> bool {
        self.sockets.as_ref().is_none_or(|sockets| sockets.is_settled())
    }

    fn is_connected(&self) -> Option<bool> {
        self.sockets.as_ref().map(|sockets| sockets.is_connected())
    }

    fn drop_connection(&mut self) {
        self.sockets.iter_mut().for_each(|sockets| sockets.cut());
    }

    fn shows_typing(&self, _: &Ledger, chat: i64) -> bool {
        self.reactions.get(&chat).is_some_and(|reactions| !reactions.is_empty())
    }
}

impl App {
    pub(super) fn callback(&mut self, event: Value) -> Value {
        self.events += 1;
        json!({
            "type": "event_callback", "token": TOKEN, "team_id": TEAM, "api_app_id": APP,
            "event_id": format!("Ev{:08}", self.events), "event_time": now(), "event": event,
        })
    }

    pub(super) fn change(&mut self, chat: i64, id: i64, old: &Value, new: &Value) -> Value {
        let change = json!({ "subtype": "message_changed", "hidden": true, "message": new, "previous_message": old });
        self.callback(merged(message(chat, id), change))
    }
}

/// A message without its author and content.
pub(super) fn message(chat: i64, id: i64) -> Value {
    json!({
        "type": "message", "channel": channel(chat), "channel_type": channel_type(chat), "ts": ts(id),
        "event_ts": ts(id),
    })
}

pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The client escapes what is typed, and marks addresses.
fn typed(text: &str) -> String {
    let mark = |word: &str| if word.starts_with("https://") { format!("<{word}>") } else { word.into() };
    escape(text).split(' ').map(mark).collect::<Vec<_>>().join(" ")
}

/// The fields with which an app may respond.
fn invitation(ledger: &Ledger, actor: Actor, id: i64) -> Value {
    let response_url = format!("{}/respond/{}/{}", ledger.origin, channel(actor.chat), user(actor.user));
    json!({ "token": TOKEN, "api_app_id": APP, "response_url": response_url, "trigger_id": format!("{id}.1.abc") })
}

fn channel_name(actor: Actor) -> &'static str {
    if actor.is_in_group() { "team" } else { "directmessage" }
}
