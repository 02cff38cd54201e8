//! What a platform's fake has to spell out: how people's doings become its events, and how those travel.

use chrono::Utc;
use reqwest::StatusCode;
use serde_json::Value;

use super::courier::{Headers, Seal};
use super::ledger::Ledger;
use super::{File, Sent};

pub(crate) struct State<S: ?Sized = dyn Service> {
    pub ledger: Ledger,
    pub service: S,
}

/// Who does something, and where. Groups have negative numbers.
#[derive(Clone, Copy)]
pub(crate) struct Actor {
    pub user: i64,
    pub chat: i64,
    pub thread: Option<i64>,
}

#[derive(Default)]
pub(crate) struct Draft<'a> {
    pub text: &'a str,
    /// Whether the text follows a mention of the bot.
    pub mention: bool,
    pub reply_to: Option<&'a Sent>,
    pub file: Option<&'a File>,
}

/// The methods that return events only compose them. `id` is new, and names the message or the press.
pub(crate) trait Service: Send + 'static {
    fn install(&mut self, ledger: &mut Ledger, muster: &str) -> Vec<(&'static str, String)>;

    fn message(&mut self, ledger: &Ledger, actor: Actor, id: i64, draft: &Draft) -> Value;

    fn edit(&mut self, actor: Actor, id: i64, original: &Value, text: &str) -> Value;

    /// In the platform's own form, if it has one. The text has no leading slash.
    fn command(&mut self, ledger: &Ledger, actor: Actor, id: i64, text: &str) -> Value {
        self.message(ledger, actor, id, &Draft { text: &format!("/{text}"), ..Draft::default() })
    }

    fn press(&mut self, ledger: &Ledger, actor: Actor, id: i64, card: &Sent, data: &str) -> Value;

    /// Events that no bot should answer: of unknown types, from bots, and about what is not a message.
    fn noise(&mut self, ledger: &mut Ledger, actor: Actor) -> Vec<Value>;

    /// Returns the event as the bot will get it.
    fn deliver(&mut self, ledger: &mut Ledger, event: Value) -> Value;

    fn deliver_together(&mut self, ledger: &mut Ledger, events: Vec<Value>) -> Vec<Value> {
        events.into_iter().map(|event| self.deliver(ledger, event)).collect()
    }

    fn deliver_again(&mut self, ledger: &mut Ledger, event: Value) {
        self.deliver(ledger, event);
    }

    /// Of a webhook, for which `retries` attempts have gone before.
    fn headers(&self, _body: &str, _seal: Seal, _retries: u32) -> Headers {
        Headers::new()
    }

    /// Takes the answer to a webhook, if there was one. Returns false to have the event posted again.
    fn answered(&mut self, _ledger: &mut Ledger, _event: &Value, answer: Option<(StatusCode, String)>) -> bool {
        answer.is_some_and(|(status, _)| status.is_success())
    }

    /// Whether the time that the bot takes over this webhook is worth knowing.
    fn is_timed(&self, _event: &Value) -> bool {
        true
    }

    /// Whether nothing waits for the bot, apart from webhooks.
    fn is_settled(&self) -> bool {
        true
    }

    /// `None` if the bot keeps no connection open.
    fn is_connected(&self) -> Option<bool> {
        None
    }

    fn drop_connection(&mut self) {}

    fn shows_typing(&self, ledger: &Ledger, chat: i64) -> bool {
        ledger.typing.contains(&chat)
    }

    /// What the bot showed in passing when it acknowledged a press, once it has.
    fn toast(&self, _press: &Value) -> Option<String> {
        panic!("only Telegram has toasts")
    }
}

impl Actor {
    pub(crate) fn is_in_group(self) -> bool {
        self.chat < 0
    }
}

impl Draft<'_> {
    /// The text, after the platform's spelling of the mention if there is one.
    pub(crate) fn addressed(&self, bot: &str, text: &str) -> String {
        if self.mention { format!("{bot} {text}") } else { text.into() }
    }
}

/// In seconds.
pub(crate) fn now() -> i64 {
    Utc::now().timestamp()
}

/// Adds the fields of one object to another.
pub(crate) fn merged(mut base: Value, more: Value) -> Value {
    if let (Some(base), Value::Object(more)) = (base.as_object_mut(), more) {
        base.extend(more);
    }
    base
}
