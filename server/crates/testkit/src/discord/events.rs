//! What people do, as the Gateway's events: `{ t, d }`.

use chrono::Utc;
use ed25519_dalek::Signer;
use reqwest::StatusCode;
use serde_json::{Value, json};

use super::ids::{self, BOT, GUILD, OTHER_BOT, read_channel};
use super::objects::{attachment, bot, member, message, shown, user};
use super::{Application, Discord, SEED, interactions, key};
use crate::chat::call::Loose;
use crate::chat::courier::{Headers, Parcel};
use crate::chat::ledger::Ledger;
use crate::chat::service::{Actor, Draft, Service, merged};
use crate::{Seal, Sent};

impl Service for Application {
    fn install(&mut self, ledger: &mut Ledger, muster: &str) -> Vec<(&'static str, String)> {
        ledger.courier.address = Some(format!("{muster}/webhooks/discord"));
        let url = format!("{}/api/v10", ledger.origin);
        let mut variables = vec![("DISCORD_API_URL", url), ("DISCORD_BOT_TOKEN", Discord::TOKEN.into())];
        variables.extend(self.has_endpoint.then(|| ("DISCORD_PUBLIC_KEY", Discord::public_key())));
        variables
    }

    /// A reply mentions the author of what it answers, unless that is switched off.
    fn message(&mut self, ledger: &Ledger, actor: Actor, id: i64, draft: &Draft) -> Value {
        let mut message = by(actor, id, &draft.addressed(&format!("<@{BOT}>"), draft.text));
        if draft.mention || draft.reply_to.is_some() {
            message["mentions"] = json!([bot()]);
        }
        if let Some(sent) = draft.reply_to {
            let reference =
                json!({ "type": 0, "message_id": ids::message(sent.id), "channel_id": message["channel_id"] });
            message = merged(
                message,
                json!({ "type": 19, "message_reference": reference, "referenced_message": shown(sent) }),
            );
        }
        about_message(
            "MESSAGE_CREATE",
            merged(message, draft.file.map(|file| attachment(ledger, id, file)).unwrap_or_default()),
        )
    }

    fn edit(&mut self, _: Actor, _: i64, original: &Value, text: &str) -> Value {
        let edit = json!({ "content": text, "edited_timestamp": Utc::now().to_rfc3339() });
        about_message("MESSAGE_UPDATE", merged(original["d"].clone(), edit))
    }

    fn command(&mut self, _: &Ledger, actor: Actor, id: i64, text: &str) -> Value {
        let options = [json!({ "type": 3, "name": "text", "value": text })];
        let data = json!({ "id": ids::message(1), "name": "muster", "type": 1, "options": options });
        interactions::event(actor, id, json!({ "type": 2, "data": data }))
    }

    fn press(&mut self, _: &Ledger, actor: Actor, id: i64, card: &Sent, data: &str) -> Value {
        let press = json!({ "type": 3, "data": { "component_type": 2, "custom_id": data }, "message": shown(card) });
        interactions::event(Actor { chat: card.chat, thread: card.thread, ..actor }, id, press)
    }

    fn noise(&mut self, ledger: &mut Ledger, actor: Actor) -> Vec<Value> {
        let other_bot = merged(bot(), json!({ "id": OTHER_BOT, "username": "Other" }));
        let from_bot = merged(by(actor, ledger.next_id(), "help"), json!({ "author": other_bot, "mentions": [bot()] }));
        let pin = merged(by(actor, ledger.next_id(), ""), json!({ "type": 6 }));
        let deleted = json!({ "id": ids::message(1), "channel_id": ids::channel(actor.chat, actor.thread) });
        vec![
            about_message("MESSAGE_CREATE", from_bot),
            about_message("MESSAGE_CREATE", pin),
            about_message("MESSAGE_DELETE", deleted),
            json!({ "t": "NOT_INVENTED_YET", "d": ["Hello"] }),
        ]
    }

    fn deliver(&mut self, ledger: &mut Ledger, event: Value) -> Value {
        let (name, data) = (event["t"].text(), &event["d"]);
        if name == "INTERACTION_CREATE" {
            self.interactions.insert(data["id"].text().into(), data.clone());
        }
        if name == "INTERACTION_CREATE" && self.has_endpoint {
            let (chat, _) = read_channel(data["channel_id"].text()).unwrap_or_default();
            ledger.emit("interaction", data);
            ledger.courier.push(chat, Parcel::json(data));
        } else {
            self.gateway.dispatch(ledger, name, data.clone());
        }
        event
    }

    fn headers(&self, body: &str, seal: Seal, _: u32) -> Headers {
        let timestamp = seal.timestamp();
        let signature = seal.secret(SEED).map(|seed| key(seed).sign(format!("{timestamp}{body}").as_bytes()));
        let mut headers = vec![("x-signature-timestamp", timestamp.to_string())];
        headers.extend(signature.map(|signature| ("x-signature-ed25519", hex::encode(signature.to_bytes()))));
        headers
    }

    /// An interaction is tried once. A 202 says that the response goes to the callback.
    fn answered(&mut self, ledger: &mut Ledger, interaction: &Value, answer: Option<(StatusCode, String)>) -> bool {
        let id = interaction["id"].text();
        let response = answer.as_ref().filter(|(status, _)| *status == StatusCode::OK);
        let response = response.and_then(|(_, body)| serde_json::from_str(body).ok());
        let is_taken = response.is_some_and(|response| self.respond(ledger, id, &response).is_ok());
        if !is_taken && !matches!(answer, Some((StatusCode::ACCEPTED, _))) {
            self.interactions.remove(id);
            ledger.refusals.push(format!("interaction: the application answered {answer:?}"));
        }
        true
    }

    fn is_settled(&self) -> bool {
        self.interactions.is_empty() && self.gateway.is_settled()
    }

    fn is_connected(&self) -> Option<bool> {
        Some(self.gateway.is_connected())
    }

    fn drop_connection(&mut self) {
        self.gateway.cut();
    }
}

/// The Gateway adds where a message is.
pub(super) fn about_message(name: &str, mut message: Value) -> Value {
    if read_channel(message["channel_id"].text()).is_some_and(|(chat, _)| chat < 0) {
        message["guild_id"] = GUILD.into();
        if name != "MESSAGE_DELETE" {
            message["member"] = member();
        }
    }
    json!({ "t": name, "d": message })
}

fn by(actor: Actor, id: i64, content: &str) -> Value {
    message(id, actor.chat, actor.thread, user(actor.user), content)
}
