//! What becomes of an update, whichever way it came.

use muster_domain::Result;
use muster_domain::chats::{Command, Incoming};
use serde_json::json;
use serde_json::value::RawValue;

use super::update::{self, Message, Press, Update, User};
use super::{Telegram, sending};
use crate::connection::Connection;
use crate::messenger::{Body, Button};

const WRITE_PRIVATELY: &str = "I do not work in groups. Please write to me privately.";
const UNKNOWN_BUTTON: &str = "I do not know that button.";

impl Telegram {
    /// Fails only if the update could not be stored, and must not be acknowledged then.
    pub(super) async fn take_in(&self, connection: &Connection, update: &RawValue) -> Result<()> {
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

    async fn take_message(&self, connection: &Connection, update_id: i64, message: &Message) -> Result<()> {
        let sender = message.from.as_ref().filter(|user| !user.is_bot);
        let Some((sender, text)) = sender.zip(message.words()) else { return Ok(()) };
        if message.is_private() {
            return connection.receive(self.incoming(update_id, message, sender, text)).await;
        }
        if self.is_command_for_this_bot(text) && self.groups_told.is_first(message.chat.id) {
            let hint = sending::message(&message.origin(sender), Body::Plain(WRITE_PRIVATELY), &[]);
            self.api.tell_aside("sendMessage", hint);
        }
        Ok(())
    }

    async fn take_press(&self, connection: &Connection, update_id: i64, press: &Press) -> Result<()> {
        let toast = match (&press.message, &press.data) {
            (Some(card), _) if !card.is_private() => WRITE_PRIVATELY,
            (Some(card), Some(command)) if Button::exists(command) => {
                connection.receive(self.incoming(update_id, card, &press.from, command)).await?;
                ""
            }
            _ => UNKNOWN_BUTTON,
        };
        // Until it is answered, the button spins.
        self.api.tell_aside("answerCallbackQuery", json!({ "callback_query_id": press.id, "text": toast }));
        Ok(())
    }

    fn incoming(&self, update_id: i64, place: &Message, sender: &User, text: &str) -> Incoming {
        // Each bot has its own sequence of ids.
        let key = format!("telegram:{}:{update_id}", self.api.bot_id());
        Incoming { origin: place.origin(sender), sender_name: sender.name(), key, text: text.into() }
    }

    /// A group may have other bots, and `/help@name` says which is meant.
    fn is_command_for_this_bot(&self, text: &str) -> bool {
        let Some(word) = text.strip_prefix('/').and_then(|rest| rest.split_whitespace().next()) else { return false };
        match word.split_once('@') {
            Some((_, bot)) => self.bot_name.get().is_some_and(|own| own.eq_ignore_ascii_case(bot)),
            None => Command::parse(text).is_some_and(|command| command != Command::Unknown),
        }
    }
}
