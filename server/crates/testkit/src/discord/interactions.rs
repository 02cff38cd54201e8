//! Commands and presses, each of which wants exactly one response.

use serde_json::{Value, json};

use super::Application;
use super::ids::{self, APPLICATION, GUILD, read_channel, read_message, read_user};
use super::messages::{MAX_UPLOAD_BYTES, content, edited};
use super::methods::{invalid, require};
use super::objects::{channel, member, user};
use crate::Sent;
use crate::chat::api::{Fault, Refusal};
use crate::chat::call::Loose;
use crate::chat::ledger::Ledger;
use crate::chat::service::{Actor, merged};

const EPHEMERAL: i64 = 1 << 6;
const PERMISSIONS: &str = "274878024704";

pub(super) fn event(actor: Actor, id: i64, fields: Value) -> Value {
    let interaction = json!({
        "id": ids::message(id), "application_id": APPLICATION, "token": token(&ids::message(id)), "version": 1,
        "channel_id": ids::channel(actor.chat, actor.thread), "channel": channel(actor.chat, actor.thread),
        "app_permissions": PERMISSIONS, "locale": "en-US", "entitlements": [],
        "authorizing_integration_owners": { "0": GUILD }, "attachment_size_limit": MAX_UPLOAD_BYTES,
    });
    let who = if actor.is_in_group() {
        let member = merged(member(), json!({ "user": user(actor.user), "permissions": PERMISSIONS }));
        json!({ "context": 0, "guild_id": GUILD, "member": member })
    } else {
        json!({ "context": 1, "user": user(actor.user) })
    };
    json!({ "t": "INTERACTION_CREATE", "d": merged(merged(interaction, who), fields) })
}

pub(super) fn token(id: &str) -> String {
    format!("token-{id}")
}

impl Application {
    pub(super) fn respond(&mut self, ledger: &mut Ledger, id: &str, response: &Value) -> Result<(), Refusal> {
        let interaction = self.interactions.get(id);
        let interaction =
            interaction.ok_or_else(|| Fault::new(400, 40_060, "Interaction has already been acknowledged."))?;
        let (chat, thread) = read_channel(interaction["channel_id"].text()).unwrap_or_default();
        let card = read_message(interaction["message"]["id"].text()).and_then(|id| ledger.find(chat, id));
        let data = &response["data"];
        match (response["type"].as_i64(), card) {
            (Some(4), _) => {
                let user = interaction["member"].get("user").unwrap_or(&interaction["user"]);
                let is_ephemeral = data["flags"].as_i64().unwrap_or_default() & EPHEMERAL != 0;
                let only_for = read_user(user["id"].text()).filter(|_| is_ephemeral);
                let content = content(data)?;
                require(!content.text.trim().is_empty(), "a message needs content")?;
                let sent = ledger.show(Sent { chat, thread, only_for, ..content });
                self.echo(ledger, "MESSAGE_CREATE", &sent);
            }
            (Some(6), _) if interaction["type"] == 3 => {}
            (Some(7), Some(card)) => {
                let sent = ledger.edit(edited(card, data)?);
                self.echo(ledger, "MESSAGE_UPDATE", &sent);
            }
            // After a 5, "thinking…" stays until a follow-up, which this fake does not take.
            _ => return Err(invalid("that type of response does not settle this interaction")),
        }
        self.interactions.remove(id);
        Ok(())
    }
}

/// Checks a bulk overwrite of the commands, and returns them as registered.
pub(super) fn register(commands: &Value) -> Result<Value, Refusal> {
    let is_named = |part: &Value| {
        let is_plain = part["name"].text().chars().all(|c| c.is_lowercase() || c.is_numeric() || "-_".contains(c));
        is_plain && part["name"].fits(32) && part["description"].fits(100)
    };
    let register = |command: &Value| {
        let options = command["options"].items();
        require(is_named(command) && options.iter().all(is_named), "a name or a description is not valid")?;
        require(
            options.iter().all(|option| matches!(option["type"].as_i64(), Some(1..=11))),
            "an option needs a type",
        )?;
        let added = json!({
            "id": ids::message(1), "application_id": APPLICATION, "version": ids::message(2), "type": 1,
            "default_member_permissions": null,
        });
        Ok(merged(added, command.clone()))
    };
    commands.as_array().ok_or_else(|| invalid("the commands must be an array"))?.iter().map(register).collect()
}
