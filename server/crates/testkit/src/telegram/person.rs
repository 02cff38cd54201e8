use serde_json::{Value, json};

use super::sent::message;
use super::{Sent, State};
use crate::wait::Watched;

/// A Telegram user in one conversation. What they do returns the update that it causes.
#[derive(Clone)]
pub struct Person {
    pub id: i64,
    pub chat: i64,
    pub thread: Option<i64>,
    state: Watched<State>,
}

impl Person {
    pub(super) fn new(state: Watched<State>, id: i64) -> Self {
        Self { id, chat: id, thread: None, state }
    }

    /// The same user in a group, whose id is negative.
    pub fn in_group(&self, chat: i64) -> Self {
        assert!(chat < 0, "a group's id is negative, unlike {chat}");
        Self { chat, thread: None, ..self.clone() }
    }

    /// The same user in a topic of the same chat.
    pub fn in_topic(&self, thread: i64) -> Self {
        Self { thread: Some(thread), ..self.clone() }
    }

    pub fn say(&self, text: &str) -> Value {
        self.state.change(|state| self.write(state, text))
    }

    /// Says several things at once, so that one poll gets them all.
    pub fn say_all(&self, texts: &[&str]) -> Vec<Value> {
        self.state.change(|state| texts.iter().map(|text| self.write(state, text)).collect())
    }

    /// The update that saying this would cause, without an id, for a test to alter and offer.
    pub fn draft(&self, text: &str) -> Value {
        self.state.change(|state| self.compose(state, text))
    }

    /// Says something, and waits for the bot's next message in this conversation.
    pub async fn ask(&self, text: &str) -> Sent {
        let asked = self.say(text)["message"]["message_id"].as_i64();
        self.hears_where(&format!("an answer to {text:?}"), |sent| Some(sent.id) > asked).await
    }

    /// The first message in this conversation, past or future, that holds this text.
    pub async fn hears(&self, text: &str) -> Sent {
        self.hears_where(&format!("a message with {text:?}"), |sent| sent.text.contains(text)).await
    }

    /// The first message in this conversation, past or future, that matches. Edits count.
    pub async fn hears_where(&self, what: &str, matches: impl Fn(&Sent) -> bool) -> Sent {
        let first = |state: &State| self.messages(state).find(|sent| matches(sent)).cloned();
        self.state.expect(&format!("{what} in chat {}", self.chat), first, State::summary).await
    }

    /// What the bot has sent to this conversation, oldest first.
    pub fn inbox(&self) -> Vec<Sent> {
        self.state.read(|state| self.messages(state).cloned().collect())
    }

    /// The newest message with such a button, as soon as there is one.
    pub async fn card(&self, label: &str) -> Sent {
        let newest = |state: &State| self.messages(state).rfind(|sent| sent.button(label).is_some()).cloned();
        self.state.expect(&format!("a button {label:?} in chat {}", self.chat), newest, State::summary).await
    }

    /// Presses the newest button whose label holds this text, as soon as there is one.
    pub async fn press(&self, label: &str) -> Value {
        self.press_on(&self.card(label).await, label)
    }

    /// Presses a button of this message, even if it has been edited away since.
    pub fn press_on(&self, card: &Sent, label: &str) -> Value {
        let data = card.button(label).and_then(|button| button.data.as_deref());
        self.press_data(card, data.unwrap_or_else(|| panic!("no button {label:?} with data on {card:#?}")))
    }

    /// Sends any callback data, as a modified client can.
    pub fn press_data(&self, card: &Sent, data: &str) -> Value {
        self.state.change(|state| {
            let (id, from, message) = (state.messages.next_id().to_string(), self.user(), card.to_json());
            let query = json!({ "id": id, "from": from, "chat_instance": "1", "message": message, "data": data });
            state.updates.push(json!({ "callback_query": query }))
        })
    }

    /// Waits for the bot to answer a press, and returns the text that it showed, which may be empty.
    pub async fn toast(&self, press: &Value) -> String {
        let id = press["callback_query"]["id"].as_str().expect("the update of a button press");
        let answer = |state: &State| state.updates.presses.get(id)?.clone();
        self.state.expect("the bot to answer a button press", answer, State::summary).await
    }

    fn write(&self, state: &mut State, text: &str) -> Value {
        let update = self.compose(state, text);
        state.updates.push(update)
    }

    fn compose(&self, state: &mut State, text: &str) -> Value {
        let mut message = message(state.messages.next_id(), self.chat, self.thread, self.user(), text);
        let entities: Vec<_> = entities(text).collect();
        if !entities.is_empty() {
            message["entities"] = entities.into();
        }
        json!({ "message": message })
    }

    fn user(&self) -> Value {
        json!({ "id": self.id, "is_bot": false, "first_name": format!("User {}", self.id) })
    }

    fn messages<'a>(&self, state: &'a State) -> impl DoubleEndedIterator<Item = &'a Sent> {
        state.messages.sent.iter().filter(|sent| (sent.chat, sent.thread) == (self.chat, self.thread))
    }
}

/// Commands and mentions, measured in UTF-16 units.
fn entities(text: &str) -> impl Iterator<Item = Value> {
    let mut next = 0;
    text.split([' ', '\n']).filter_map(move |word| {
        let offset = next;
        next += word.encode_utf16().count() + 1;
        let (kind, rest) = match word.split_at_checked(1)? {
            ("/", rest) => ("bot_command", rest),
            ("@", rest) => ("mention", rest),
            _ => return None,
        };
        let name = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_@".contains(byte)).count();
        (name > 0).then(|| json!({ "type": kind, "offset": offset, "length": name + 1 }))
    })
}
