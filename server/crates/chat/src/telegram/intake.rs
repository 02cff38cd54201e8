//! What becomes of an update, whichever way it came.

use muster_domain::chats::{Address, Button, InGroup, Incoming, Platform, groups};
use serde_json::json;
use serde_json::value::RawValue;

use super::update::{self, Message, Press, Update, User};
use super::{Telegram, sending};
use crate::connection::Connection;
use crate::fault::Fault;
use crate::messenger::Messenger;

const UNKNOWN_BUTTON: &str = "I do not know that button.";

impl Telegram {
    /// Fails only if the update could not be stored, and must not be acknowledged then.
    pub(super) async fn take_in(&self, connection: &Connection, update: &RawValue) -> Result<(), Fault> {
        match serde_json::from_str(update.get()) {
            Ok(Update { update_id, message: Some(message), .. }) => {
                self.take_message(connection, update_id, &message).await
            }
            Ok(Update { update_id, callback_query: Some(press), .. }) => {
                self.take_press(connection, update_id, &press).await
            }
            Ok(_) => Ok(()),
            // The parser's error may quote what a person wrote.
            Err(_) => {
                tracing::warn!(id = update::id(update), "an update from Telegram cannot be read, and is skipped");
                Ok(())
            }
        }
    }

    async fn take_message(&self, connection: &Connection, update_id: i64, message: &Message) -> Result<(), Fault> {
        if let Some(new) = message.migrate_to_chat_id {
            let (from, to) = (message.chat.id.to_string(), new.to_string());
            let moved =
                connection.store.write(async move |tx| groups::moved(&tx, Platform::Telegram, &from, &to).await);
            return Ok(moved.await?);
        }
        let sender = message.from.as_ref().filter(|user| !user.is_bot);
        let Some((sender, words)) = sender.zip(message.words()) else { return Ok(()) };
        let answered =
            message.answered().filter(|its| its.from.as_ref().is_some_and(|from| from.id == self.api.bot_id));
        let (mut text, mut addressed) = (words.to_owned(), answered.is_some());
        if !message.is_private() && words.contains('@') {
            let Some((rest, mentioned)) = without_mention(words, &self.introduce().await?) else { return Ok(()) };
            (text, addressed) = (rest, addressed || mentioned);
        }
        let incoming = Incoming {
            reply_to: answered.map(|answered| sending::message_id(message.chat.id, answered.message_id)),
            attachments: message.attachment().into_iter().collect(),
            album: message.media_group_id.clone(),
            ..self.incoming(update_id, message, sender, text, addressed)
        };
        Ok(connection.receive(incoming, "").await?)
    }

    async fn take_press(&self, connection: &Connection, update_id: i64, press: &Press) -> Result<(), Fault> {
        let toast = match (&press.message, press.data.as_deref().and_then(Button::carrying)) {
            (Some(card), Some(button)) => {
                let incoming = self.incoming(update_id, card, &press.from, button.command(), true);
                connection.receive(Incoming { pressed: true, ..incoming }, "").await?;
                ""
            }
            _ => UNKNOWN_BUTTON,
        };
        // Until it is answered, the button spins.
        self.api.tell_aside("answerCallbackQuery", json!({ "callback_query_id": press.id, "text": toast }));
        Ok(())
    }

    fn incoming(&self, update_id: i64, place: &Message, sender: &User, text: String, addressed: bool) -> Incoming {
        // Each bot has its own sequence of ids.
        let key = format!("telegram:{}:{update_id}", self.api.bot_id);
        let group = (!place.is_private())
            .then(|| InGroup { name: place.chat.title.clone(), address: Address::bot_if(addressed) });
        Incoming { sender_name: Some(sender.name()), group, ..Incoming::new(place.origin(sender), key, text) }
    }
}

/// The text without `@bot`, and whether it had that. `None` for a command that names another bot.
fn without_mention(text: &str, bot: &str) -> Option<(String, bool)> {
    let command = text.split_whitespace().next().filter(|word| word.starts_with('/'));
    if let Some((_, named)) = command.and_then(|command| command.split_once('@')) {
        return named.eq_ignore_ascii_case(bot).then(|| (text.into(), true));
    }
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mention = text.match_indices('@').map(|(at, _)| at).find_map(|at| {
        let (name, after) = text[at + 1..].split_at_checked(bot.len())?;
        let stands_alone = !text[..at].ends_with(is_name) && !after.starts_with(is_name);
        (name.eq_ignore_ascii_case(bot) && stands_alone).then(|| crate::mention::cut_out(&text[..at], after))
    });
    Some(mention.map_or_else(|| (text.into(), false), |rest| (rest, true)))
}
