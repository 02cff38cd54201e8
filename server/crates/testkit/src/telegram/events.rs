//! What people do, as updates.

use serde_json::{Value, json};

use super::messages::{bot_user, message, shown};
use super::{Bot, Telegram};
use crate::chat::FileKind;
use crate::chat::call::{Loose, units};
use crate::chat::courier::Headers;
use crate::chat::ledger::Ledger;
use crate::chat::service::{Actor, Draft, Service, merged, now};
use crate::{File, Seal, Sent};

impl Service for Bot {
    fn install(&mut self, ledger: &mut Ledger, muster: &str) -> Vec<(&'static str, String)> {
        let mut variables =
            vec![("TELEGRAM_API_URL", ledger.origin.clone()), ("TELEGRAM_BOT_TOKEN", Telegram::TOKEN.into())];
        if self.wants_webhook {
            variables.push(("TELEGRAM_WEBHOOK_SECRET", Telegram::WEBHOOK_SECRET.into()));
            variables.push(("MUSTER_PUBLIC_URL", muster.into()));
        }
        variables
    }

    fn message(&mut self, _: &Ledger, actor: Actor, id: i64, draft: &Draft) -> Value {
        let text = draft.addressed(&format!("@{}", Telegram::BOT_NAME), draft.text);
        let content = match draft.file {
            Some(file) if text.is_empty() => attachment(id, file),
            Some(file) => merged(attachment(id, file), words("caption", "caption_entities", &text)),
            None => words("text", "entities", &text),
        };
        let mut message = merged(by(actor, id), content);
        // In a topic, what is not a reply passes for one to the note that opened the topic.
        let opening = |thread| {
            let topic = json!({ "forum_topic_created": { "name": "Topic", "icon_color": 7_322_096 } });
            merged(by(actor, thread), topic)
        };
        if let Some(quoted) = draft.reply_to.map(shown).or(actor.thread.map(opening)) {
            message["reply_to_message"] = quoted;
        }
        json!({ "message": message })
    }

    fn edit(&mut self, actor: Actor, _: i64, original: &Value, text: &str) -> Value {
        let id = original["message"]["message_id"].as_i64().expect("the update of a message");
        let mut message = merged(by(actor, id), words("text", "entities", text));
        message["edit_date"] = now().into();
        json!({ "edited_message": message })
    }

    /// In a group, the menu adds the bot's name.
    fn command(&mut self, ledger: &Ledger, actor: Actor, id: i64, text: &str) -> Value {
        let (name, rest) = text.split_at(text.find(' ').unwrap_or(text.len()));
        let bot = if actor.is_in_group() { format!("@{}", Telegram::BOT_NAME) } else { String::new() };
        self.message(ledger, actor, id, &Draft { text: &format!("/{name}{bot}{rest}"), ..Draft::default() })
    }

    fn press(&mut self, _: &Ledger, actor: Actor, id: i64, card: &Sent, data: &str) -> Value {
        let (id, from) = (id.to_string(), user(actor.user));
        json!({ "callback_query": { "id": id, "from": from, "chat_instance": "1", "message": shown(card), "data": data } })
    }

    fn noise(&mut self, ledger: &mut Ledger, actor: Actor) -> Vec<Value> {
        let echo = merged(by(actor, ledger.next_id()), json!({ "from": bot_user(), "text": "/help" }));
        let timer = json!({ "message_auto_delete_timer_changed": { "message_auto_delete_time": 86_400 } });
        vec![
            json!({ "message": echo }),
            json!({ "message": merged(by(actor, ledger.next_id()), timer) }),
            json!({ "not_invented_yet": { "from": user(actor.user), "text": "Hello" } }),
        ]
    }

    fn deliver(&mut self, ledger: &mut Ledger, update: Value) -> Value {
        if let Some(id) = update["callback_query"]["id"].as_str() {
            self.presses.insert(id.into(), None);
        }
        let update = self.updates.push(&mut ledger.courier, update);
        ledger.emit("update", &update);
        update
    }

    fn deliver_again(&mut self, ledger: &mut Ledger, update: Value) {
        self.updates.push_again(&mut ledger.courier, update);
    }

    fn headers(&self, _: &str, seal: Seal, _: u32) -> Headers {
        let secret = self.updates.webhook.as_ref().and_then(|webhook| webhook.secret.as_deref());
        proof(secret.and_then(|secret| seal.secret(secret)))
    }

    fn is_settled(&self) -> bool {
        self.updates.is_empty()
    }

    fn toast(&self, press: &Value) -> Option<String> {
        self.presses.get(press["callback_query"]["id"].text())?.clone()
    }
}

pub(super) fn proof(secret: Option<&str>) -> Headers {
    Headers::from_iter(secret.map(|secret| ("x-telegram-bot-api-secret-token", secret.into())))
}

pub(super) fn migration(id: i64, group: i64, supergroup: i64) -> Value {
    let mut note = merged(message(id, group, None, user(1)), json!({ "migrate_to_chat_id": supergroup }));
    note["chat"]["type"] = "group".into();
    json!({ "message": note })
}

/// The fields that carry a file.
pub(super) fn attachment(id: i64, file: &File) -> Value {
    let with = |more| merged(file_ids(id, file), more);
    match file.kind {
        FileKind::Document => json!({ "document": with(json!({ "file_name": file.name, "mime_type": file.mime })) }),
        FileKind::Voice => json!({ "voice": with(json!({ "duration": 2, "mime_type": file.mime })) }),
        FileKind::Image => {
            let thumbnail =
                json!({ "file_id": "thumbnail", "file_unique_id": "t", "file_size": 9, "width": 90, "height": 60 });
            json!({ "photo": [thumbnail, with(json!({ "width": 1280, "height": 853 }))] })
        }
        FileKind::Sticker => {
            let look =
                json!({ "type": "regular", "width": 512, "height": 512, "is_animated": false, "is_video": false });
            json!({ "sticker": with(look) })
        }
    }
}

pub(super) fn file_ids(id: i64, file: &File) -> Value {
    json!({ "file_id": format!("file-{id}"), "file_unique_id": format!("unique-{id}"), "file_size": file.bytes.len() })
}

/// Commands and mentions, measured in UTF-16 units.
fn entities(text: &str) -> impl Iterator<Item = Value> {
    let mut next = 0;
    text.split([' ', '\n']).filter_map(move |word| {
        let offset = next;
        next += units(word) + 1;
        let (kind, rest) = match word.split_at_checked(1)? {
            ("/", rest) => ("bot_command", rest),
            ("@", rest) => ("mention", rest),
            _ => return None,
        };
        let name = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_@".contains(byte)).count();
        (name > 0).then(|| json!({ "type": kind, "offset": offset, "length": name + 1 }))
    })
}

fn words(text_field: &str, entities_field: &str, text: &str) -> Value {
    match Vec::from_iter(entities(text)) {
        entities if entities.is_empty() => json!({ text_field: text }),
        entities => json!({ text_field: text, entities_field: entities }),
    }
}

fn by(actor: Actor, id: i64) -> Value {
    message(id, actor.chat, actor.thread, user(actor.user))
}

fn user(id: i64) -> Value {
    json!({ "id": id, "is_bot": false, "first_name": format!("User {id}") })
}
