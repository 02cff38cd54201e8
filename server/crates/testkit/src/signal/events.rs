//! What people do, as envelopes.

use serde_json::{Value, json};

use super::{Daemon, OTHER_ACCOUNT, OWN_UUID, Signal, group_id, number, timestamp, uuid};
use crate::chat::FileKind;
use crate::chat::ledger::Ledger;
use crate::chat::service::{Actor, Draft, Service, merged};
use crate::{File, Sent};

/// Stands in the text where someone is mentioned.
const PLACEHOLDER: &str = "\u{fffc}";

impl Service for Daemon {
    fn install(&mut self, ledger: &mut Ledger, _: &str) -> Vec<(&'static str, String)> {
        vec![("SIGNAL_API_URL", ledger.origin.clone()), ("SIGNAL_ACCOUNT", Signal::ACCOUNT.into())]
    }

    fn message(&mut self, _: &Ledger, actor: Actor, id: i64, draft: &Draft) -> Value {
        let mut data = data(actor, id, &draft.addressed(PLACEHOLDER, draft.text));
        let account = Signal::ACCOUNT;
        if draft.mention {
            data["mentions"] =
                json!([{ "name": account, "number": account, "uuid": OWN_UUID, "start": 0, "length": 1 }]);
        }
        if let Some(sent) = draft.reply_to {
            data["quote"] = json!({
                "id": timestamp(sent.id), "author": account, "authorNumber": account, "authorUuid": OWN_UUID,
                "text": sent.text, "attachments": [],
            });
        }
        let file = draft.file.map(|file| attachment(id, file)).unwrap_or_default();
        received(actor, id, json!({ "dataMessage": merged(data, file) }))
    }

    fn edit(&mut self, actor: Actor, id: i64, original: &Value, text: &str) -> Value {
        let edit =
            json!({ "targetSentTimestamp": original["envelope"]["timestamp"], "dataMessage": data(actor, id, text) });
        received(actor, id, json!({ "editMessage": edit }))
    }

    fn press(&mut self, _: &Ledger, _: Actor, _: i64, _: &Sent, _: &str) -> Value {
        panic!("Signal has no buttons")
    }

    fn noise(&mut self, ledger: &mut Ledger, actor: Actor) -> Vec<Value> {
        let mut note = |content: &dyn Fn(i64) -> Value| {
            let id = ledger.next_id();
            received(actor, id, content(id))
        };
        let bare = |id, more| json!({ "dataMessage": merged(data(actor, id, ""), more) });
        let reaction =
            json!({ "emoji": "👍", "targetAuthorUuid": OWN_UUID, "targetSentTimestamp": 1, "isRemove": false });
        let own = json!({ "source": Signal::ACCOUNT, "sourceNumber": Signal::ACCOUNT, "sourceUuid": OWN_UUID });
        let mut events = vec![
            note(&|id| json!({ "typingMessage": { "action": "STARTED", "timestamp": timestamp(id) } })),
            note(&|id| json!({ "receiptMessage": { "when": timestamp(id), "isDelivery": true, "timestamps": [1] } })),
            note(&|id| bare(id, json!({ "reaction": reaction }))),
            note(&|id| bare(id, json!({ "expiresInSeconds": 3600, "isExpirationUpdate": true }))),
            note(&|id| merged(own.clone(), json!({ "syncMessage": { "sentMessage": data(actor, id, "/help") } }))),
            note(&|_| json!({ "notInventedYet": { "message": "Hello" } })),
            json!({ "account": Signal::ACCOUNT, "exception": { "message": "Untrusted", "type": "UntrustedIdentityException" } }),
        ];
        if self.has_many_accounts {
            let elsewhere = note(&|id| json!({ "dataMessage": data(actor, id, "This is for the other account.") }));
            events.push(merged(elsewhere, json!({ "account": OTHER_ACCOUNT })));
        }
        events
    }

    fn deliver(&mut self, ledger: &mut Ledger, event: Value) -> Value {
        ledger.emit("receive", &event);
        self.subscribers.push(event.clone());
        event
    }

    fn is_settled(&self) -> bool {
        self.subscribers.is_settled()
    }

    fn is_connected(&self) -> Option<bool> {
        Some(self.subscribers.is_connected())
    }

    fn drop_connection(&mut self) {
        self.subscribers.cut();
    }
}

fn received(Actor { user, .. }: Actor, id: i64, content: Value) -> Value {
    let envelope = json!({
        "source": number(user).unwrap_or_else(|| uuid(user)), "sourceNumber": number(user), "sourceUuid": uuid(user),
        "sourceName": format!("User {user}"), "sourceDevice": 1, "timestamp": timestamp(id),
        "serverReceivedTimestamp": timestamp(id) + 1, "serverDeliveredTimestamp": timestamp(id) + 2,
    });
    json!({ "account": Signal::ACCOUNT, "envelope": merged(envelope, content) })
}

fn data(actor: Actor, id: i64, text: &str) -> Value {
    let message = Some(text).filter(|text| !text.is_empty());
    let mut data = json!({ "timestamp": timestamp(id), "message": message, "expiresInSeconds": 0, "viewOnce": false });
    if actor.is_in_group() {
        data["groupInfo"] =
            json!({ "groupId": group_id(actor.chat), "groupName": "Team", "revision": 1, "type": "DELIVER" });
    }
    data
}

/// The fields that carry a file. Photos and voice notes have no name.
fn attachment(id: i64, file: &File) -> Value {
    let (mime, extension, name) = match file.kind {
        FileKind::Sticker => return json!({ "sticker": { "packId": "0a1b2c3d", "stickerId": 1 } }),
        FileKind::Voice => ("audio/aac", "aac", None),
        FileKind::Image => (file.mime.as_str(), file.extension(), None),
        FileKind::Document => (file.mime.as_str(), file.extension(), Some(&file.name)),
    };
    let id = format!("{id}.{extension}");
    json!({ "attachments": [{ "id": id, "contentType": mime, "filename": name, "size": file.bytes.len() }] })
}
