//! The messages that the bot sends and edits, each of which comes back to it as an event.

use serde_json::Value;

use super::Application;
use super::events::about_message;
use super::ids::read_message;
use super::methods::{invalid, require};
use super::objects::shown;
use crate::chat::api::{Fault, Refusal};
use crate::chat::call::{Call, Loose, are_distinct, units};
use crate::chat::ledger::Ledger;
use crate::chat::service::Service;
use crate::chat::{Button, Dialect};
use crate::{Ping, Sent};

pub(super) const MAX_UPLOAD_BYTES: usize = 10 << 20;
const MAX_CONTENT: usize = 2000;
const MAX_NONCE: usize = 25;
/// Both of rows and of buttons in a row.
const MAX_COMPONENTS: usize = 5;
const MAX_LABEL: usize = 80;
const MAX_CUSTOM_ID: usize = 100;
const LINK_STYLE: i64 = 5;

type Place = (i64, Option<i64>);

/// What a person would read, given the body of a new message, or why it would be refused.
pub fn read(parameters: &Value) -> Result<Sent, String> {
    content(parameters).map_err(Refusal::reason)
}

impl Application {
    pub(super) fn send(&mut self, ledger: &mut Ledger, (chat, thread): Place, call: &Call) -> Result<Value, Refusal> {
        let parameters = call.parameters.get("payload_json").map_or_else(|| call.parameters.clone(), Loose::unpacked);
        let files: Vec<_> = (0..).map_while(|index| call.file(&format!("files[{index}]")).cloned()).collect();
        let fits = files.iter().all(|file| file.bytes.len() <= MAX_UPLOAD_BYTES);
        Fault::new(413, 40_005, "Request entity too large").unless(fits)?;
        let content = content(&parameters)?;
        let is_empty = parameters["content"].text().trim().is_empty() && files.is_empty() && content.buttons.is_empty();
        Fault::new(400, 50_006, "Cannot send an empty message").unless(!is_empty)?;

        let reference = &parameters["message_reference"];
        let reply_to = read_message(reference["message_id"].text()).filter(|&id| ledger.knows_message(chat, id));
        let may_dangle = reference.is_null() || reference["fail_if_not_exists"] == false;
        require(reply_to.is_some() || may_dangle, "message_reference is to an unknown message")?;

        let nonce = parameters.get("nonce").map(|nonce| nonce.as_str().map_or_else(|| nonce.to_string(), String::from));
        require(nonce.as_ref().is_none_or(|nonce| units(nonce) <= MAX_NONCE), "nonce is too long")?;
        // A nonce is the author's, whichever channel it was used in.
        let first =
            nonce.as_ref().and_then(|nonce| self.nonces.get(nonce)).filter(|_| parameters["enforce_nonce"] == true);
        if let Some(first) = first.and_then(|&(chat, id)| ledger.find(chat, id)) {
            return Ok(shown(first));
        }
        let sent = ledger.send(Sent { chat, thread, reply_to, files, ..content })?;
        self.nonces.extend(nonce.map(|nonce| (nonce, (chat, sent.id))));
        Ok(self.echo(ledger, "MESSAGE_CREATE", &sent))
    }

    pub(super) fn edit_message(
        &mut self,
        ledger: &mut Ledger,
        (chat, thread): Place,
        id: &str,
        parameters: &Value,
    ) -> Result<Value, Refusal> {
        let old = read_message(id).and_then(|id| ledger.find(chat, id)).filter(|old| old.thread == thread);
        let old = old.ok_or_else(|| Fault::new(404, 10_008, "Unknown Message"))?;
        let sent = ledger.edit(edited(old, parameters)?);
        Ok(self.echo(ledger, "MESSAGE_UPDATE", &sent))
    }

    /// Returns the message as the API shows it.
    pub(super) fn echo(&mut self, ledger: &mut Ledger, event: &str, sent: &Sent) -> Value {
        self.deliver(ledger, about_message(event, shown(sent)));
        shown(sent)
    }
}

/// Like the real one, it keeps what is not given: buttons go only if `components` is empty.
pub(super) fn edited(old: &Sent, parameters: &Value) -> Result<Sent, Refusal> {
    let new = content(parameters)?;
    let buttons = if parameters.get("components").is_some() { new.buttons.clone() } else { old.buttons.clone() };
    Ok(Sent { buttons, ..if parameters.get("content").is_some() { old.rewritten(new) } else { old.clone() } })
}

pub(super) fn content(parameters: &Value) -> Result<Sent, Refusal> {
    let source = parameters["content"].text();
    require(units(source) <= MAX_CONTENT, "content must be 2000 or fewer in length")?;
    let (buttons, pings) = (buttons(parameters["components"].items())?, pings(source, &parameters["allowed_mentions"]));
    Ok(Sent { buttons, pings, ..Dialect::Discord.read(source.trim()) })
}

/// Without `allowed_mentions`, every mention pings.
fn pings(source: &str, allowed: &Value) -> Vec<Ping> {
    let allows = |kind: &str, id: &str| {
        allowed.is_null()
            || allowed["parse"].items().contains(&kind.into())
            || allowed[kind].items().contains(&id.into())
    };
    let everyone = ["@everyone", "@here"].into_iter().filter(|name| source.contains(name) && allows("everyone", ""));
    let named = source.split("<@").skip(1).filter_map(|rest| {
        let id = rest.split_once('>')?.0.trim_start_matches('!');
        match id.strip_prefix('&') {
            Some(role) => allows("roles", role).then(|| Ping::Crowd(role.into())),
            None => allows("users", id).then(|| Ping::Person(id.into())),
        }
    });
    everyone.map(|name| Ping::Crowd(name.into())).chain(named).collect()
}

fn buttons(rows: &[Value]) -> Result<Vec<Button>, Refusal> {
    let is_row = |row: &Value| row["type"] == 1 && (1..=MAX_COMPONENTS).contains(&row["components"].items().len());
    require(rows.len() <= MAX_COMPONENTS && rows.iter().all(is_row), "components must be up to 5 rows of 1 to 5")?;
    let buttons = rows.iter().flat_map(|row| row["components"].items()).map(button).collect::<Result<Vec<_>, _>>()?;
    require(are_distinct(buttons.iter().filter_map(|button| button.data.as_ref())), "custom_id cannot be duplicated")?;
    Ok(buttons)
}

fn button(button: &Value) -> Result<Button, Refusal> {
    require(button["type"] == 2 && button["label"].fits(MAX_LABEL), "a button needs type 2 and a label of up to 80")?;
    let [data, url] = ["custom_id", "url"].map(|field| button[field].as_str().map(String::from));
    match button["style"].as_i64() {
        Some(LINK_STYLE) => require(url.is_some() && data.is_none(), "a link button needs a url and no custom_id")?,
        Some(1..LINK_STYLE) => {
            require(button["custom_id"].fits(MAX_CUSTOM_ID) && url.is_none(), "custom_id is not valid")?
        }
        _ => return Err(invalid("a button needs a style")),
    }
    Ok(Button { label: button["label"].text().into(), data, url })
}
