//! The messages that the bot sends, and the window in which it may.

use serde_json::{Value, json};

use super::events::error;
use super::methods::{invalid, require};
use super::{Business, Closed, WhatsApp, read_phone, read_user_id, read_wamid, wamid};
use crate::chat::api::{Fault, Refusal};
use crate::chat::call::{Loose, are_distinct};
use crate::chat::ledger::Ledger;
use crate::chat::service::{Service, merged};
use crate::chat::{Button, Dialect};
use crate::{File, Sent};

const MAX_TEXT: usize = 4096;
/// Also of a caption.
const MAX_CARD_TEXT: usize = 1024;
const MAX_BUTTONS: usize = 3;
const MAX_LABEL: usize = 20;
const MAX_BUTTON_ID: usize = 256;
const WINDOW_CLOSED: i64 = 131_047;

/// What a person would read, given the body of a message, or why it would be refused.
pub fn read(parameters: &Value) -> Result<Sent, String> {
    content(&Ledger::default(), parameters).map_err(Refusal::reason)
}

impl Business {
    pub(super) fn send(&mut self, ledger: &mut Ledger, parameters: &Value) -> Result<Value, Refusal> {
        let (user, content) = (recipient(parameters)?, content(ledger, parameters)?);
        let reply_to = match &parameters["context"] {
            Value::Null => None,
            context => {
                let id = read_wamid(context["message_id"].text()).filter(|&id| ledger.knows_message(user, id));
                Some(id.ok_or_else(|| invalid("Param context['message_id'] is not valid."))?)
            }
        };
        let tracker =
            parameters.get("biz_opaque_callback_data").map(|data| json!({ "biz_opaque_callback_data": data }));
        let closed = if ledger.knows_chat(user) { self.closed.get(&user).copied() } else { Some(Closed::ByStatus) };
        let (id, statuses, more): (_, &[_], _) = match closed.filter(|_| parameters["type"] != "template") {
            None => {
                (ledger.send(Sent { chat: user, reply_to, ..content })?.id, &["sent", "delivered", "read"], json!({}))
            }
            Some(Closed::ByStatus) => {
                (ledger.next_id(), &["failed"], json!({ "errors": [error(WINDOW_CLOSED, "Re-engagement message")] }))
            }
            Some(Closed::AtOnce) => {
                return Err(Refusal::Unforeseeable(Fault::new(400, WINDOW_CLOSED, "Re-engagement message")));
            }
        };
        let more = merged(more, tracker.unwrap_or_default());
        for status in statuses {
            self.deliver(ledger, self.status(user, id, status, more.clone()));
        }
        let input = parameters.get("to").unwrap_or(&parameters["recipient"]);
        let contact = merged(json!({ "input": input }), self.number("wa_id", user));
        Ok(json!({ "messaging_product": "whatsapp", "contacts": [contact], "messages": [{ "id": wamid(id) }] }))
    }
}

/// The real one may put the business's own country code before a number that has no plus.
fn recipient(parameters: &Value) -> Result<i64, Refusal> {
    let user = match parameters.get("to") {
        Some(to) => to.text().strip_prefix('+').and_then(read_phone),
        None => read_user_id(parameters["recipient"].text()),
    };
    user.ok_or_else(|| invalid("Param to must be a phone number with a plus, or recipient a user id."))
}

fn content(ledger: &Ledger, parameters: &Value) -> Result<Sent, Refusal> {
    let kind = parameters["type"].as_str().unwrap_or("text");
    let content = &parameters[kind];
    match kind {
        "text" => text(&content["body"], MAX_TEXT),
        "interactive" => {
            require(content["type"] == "button", "This fake knows no interactive type but button.")?;
            let buttons = buttons(content["action"]["buttons"].items())?;
            Ok(Sent { buttons, ..text(&content["body"]["text"], MAX_CARD_TEXT)? })
        }
        "document" => {
            let file = content["id"].integer().and_then(|id| ledger.files.get(&id));
            let file = file.ok_or_else(|| invalid("Param document['id'] is not a valid media attachment ID."))?;
            let file = File { name: content["filename"].as_str().unwrap_or("Untitled").into(), ..file.clone() };
            let caption =
                content.get("caption").map_or(Ok(Sent::saying("")), |caption| text(caption, MAX_CARD_TEXT))?;
            Ok(Sent { files: vec![file], ..caption })
        }
        "template" => {
            let exists = content["name"] == WhatsApp::TEMPLATE && content["language"]["code"].text().starts_with("en");
            Fault::new(404, 132_001, "Template name does not exist in the translation").unless(exists)?;
            Fault::new(400, 132_000, "Number of parameters does not match")
                .unless(content["components"].items().is_empty())?;
            Ok(Sent::saying(WhatsApp::TEMPLATE))
        }
        _ => Err(invalid("This fake does not know that type of message.")),
    }
}

fn text(source: &Value, most: usize) -> Result<Sent, Refusal> {
    require(
        source.fits(most) && !source.text().trim().is_empty(),
        &format!("The text must be 1 to {most} characters."),
    )?;
    Ok(Dialect::WhatsApp.read(source.text()))
}

fn buttons(buttons: &[Value]) -> Result<Vec<Button>, Refusal> {
    let check = |holds, otherwise| Fault::new(400, 131_009, otherwise).unless(holds);
    check((1..=MAX_BUTTONS).contains(&buttons.len()), "Invalid buttons count. Min 1, max 3.")?;
    for (field, most) in [("title", MAX_LABEL), ("id", MAX_BUTTON_ID)] {
        let values = || buttons.iter().map(|button| &button["reply"][field]);
        check(values().all(|value| value.fits(most)), "A button's title or id is empty or too long.")?;
        check(are_distinct(values().map(Loose::text)), "Duplicate button title or id.")?;
    }
    check(buttons.iter().all(|button| button["type"] == "reply"), "A button's type must be reply.")?;
    let button = |button: &Value| {
        let [label, id] = ["title", "id"].map(|field| button["reply"][field].text().to_owned());
        Button { label, data: Some(id), url: None }
    };
    Ok(buttons.iter().map(button).collect())
}
