use serde_json::Value;

use super::ledger::Ledger;
use super::service::{Actor, Draft, Service, State};
use super::{Chat, File, Sent};

/// Someone in one conversation on one platform. What they do returns the event that it causes.
#[derive(Clone)]
pub struct Person {
    pub id: i64,
    pub chat: i64,
    pub thread: Option<i64>,
    platform: Chat,
}

impl Person {
    pub(super) fn new(platform: Chat, id: i64) -> Self {
        Self { id, chat: id, thread: None, platform }
    }

    /// The same user in a group, whose id is negative.
    pub fn in_group(&self, chat: i64) -> Self {
        assert!(self.platform.mode.has_groups(), "{:?} has no groups", self.platform.mode);
        assert!(chat < 0, "a group's id is negative, unlike {chat}");
        Self { chat, thread: None, ..self.clone() }
    }

    /// The same user in a topic or thread of the same chat.
    pub fn in_topic(&self, thread: i64) -> Self {
        assert!(self.platform.mode.has_threads(), "{:?} has no threads", self.platform.mode);
        Self { thread: Some(thread), ..self.clone() }
    }

    pub fn say(&self, text: &str) -> Value {
        self.write(&Draft { text, ..Draft::default() })
    }

    /// Says several things at once, so that one poll or one batch has them all.
    pub fn say_all(&self, texts: &[&str]) -> Vec<Value> {
        self.platform.change(|service, ledger| {
            let events = texts.iter().map(|text| self.compose(service, ledger, &Draft { text, ..Draft::default() }));
            let events = events.collect();
            service.deliver_together(ledger, events)
        })
    }

    /// Says something after a mention of the bot.
    pub fn mention(&self, text: &str) -> Value {
        self.write(&Draft { text, mention: true, ..Draft::default() })
    }

    /// Replies to a message of the bot's. On Slack that is to write in its thread.
    pub fn reply(&self, to: &Sent, text: &str) -> Value {
        self.write(&Draft { text, reply_to: Some(to), ..Draft::default() })
    }

    /// The caption may be empty.
    pub fn send_file(&self, file: &File, caption: &str) -> Value {
        self.write(&Draft { text: caption, file: Some(file), ..Draft::default() })
    }

    /// Gives a command such as `status` in the platform's own way: as `/muster status`, or else as `/status`.
    pub fn command(&self, text: &str) -> Value {
        self.platform.offer(self.draft_command(text))
    }

    /// Changes the text of a message, given the event that it caused.
    pub fn edit(&self, original: &Value, text: &str) -> Value {
        self.act(|service, _, id| service.edit(self.actor(), id, original, text))
    }

    /// Causes events that no bot should answer: of unknown types, from bots, and about what is not a message.
    pub fn make_noise(&self) {
        self.platform.change(|service, ledger| {
            for event in service.noise(ledger, self.actor()) {
                service.deliver(ledger, event);
            }
        });
    }

    /// The event that saying this would cause, for a test to alter and offer.
    pub fn draft(&self, text: &str) -> Value {
        self.platform.change(|service, ledger| self.compose(service, ledger, &Draft { text, ..Draft::default() }))
    }

    /// Likewise for a command.
    pub fn draft_command(&self, text: &str) -> Value {
        self.platform.change(|service, ledger| {
            let id = self.appear(ledger);
            service.command(ledger, self.actor(), id, text)
        })
    }

    /// Says something, and waits for the bot's next message in this conversation.
    pub async fn ask(&self, text: &str) -> Sent {
        self.answer_to(|person| person.say(text)).await
    }

    /// Does something, and waits for the bot's next message in this conversation.
    pub async fn answer_to(&self, action: impl FnOnce(&Self) -> Value) -> Sent {
        let before = self.platform.change(|_, ledger| ledger.next_id());
        let event = action(self).to_string();
        self.hears_where(&format!("an answer to {event:.600}"), |sent| sent.id > before).await
    }

    /// The first message in this conversation, past or future, that holds this text.
    pub async fn hears(&self, text: &str) -> Sent {
        self.hears_where(&format!("a message with {text:?}"), |sent| sent.text.contains(text)).await
    }

    /// The first message in this conversation, past or future, that matches. Edits count.
    pub async fn hears_where(&self, what: &str, matches: impl Fn(&Sent) -> bool) -> Sent {
        let first = |state: &State| self.messages(state).find(|sent| matches(sent)).cloned();
        self.platform.expect(&format!("{what} in chat {}", self.chat), first).await
    }

    /// What the bot has sent to this conversation, oldest first.
    pub fn inbox(&self) -> Vec<Sent> {
        self.platform.state.read(|state| self.messages(state).cloned().collect())
    }

    /// Waits until the bot is seen to be typing. On Slack that is a reaction to a message.
    pub async fn sees_typing(&self) {
        self.platform.expect("typing", |state| state.service.shows_typing(&state.ledger, self.chat)).await;
    }

    pub async fn sees_no_typing(&self) {
        self.platform.expect("typing to end", |state| !state.service.shows_typing(&state.ledger, self.chat)).await;
    }

    /// The newest message with such a button, as soon as there is one.
    pub async fn card(&self, label: &str) -> Sent {
        let newest = |state: &State| self.messages(state).rfind(|sent| sent.button(label).is_some()).cloned();
        self.platform.expect(&format!("a button {label:?} in chat {}", self.chat), newest).await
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
        self.act(|service, ledger, id| service.press(ledger, self.actor(), id, card, data))
    }

    /// Waits for the bot to answer a press on Telegram, and returns the text that it showed, which may be empty.
    pub async fn toast(&self, press: &Value) -> String {
        self.platform.expect("the bot to answer a button press", |state| state.service.toast(press)).await
    }

    fn write(&self, draft: &Draft) -> Value {
        self.platform.change(|service, ledger| {
            let event = self.compose(service, ledger, draft);
            service.deliver(ledger, event)
        })
    }

    fn compose(&self, service: &mut dyn Service, ledger: &mut Ledger, draft: &Draft) -> Value {
        let id = self.appear(ledger);
        ledger.files.extend(draft.file.map(|file| (id, file.clone())));
        service.message(ledger, self.actor(), id, draft)
    }

    fn act(&self, compose: impl FnOnce(&mut dyn Service, &Ledger, i64) -> Value) -> Value {
        self.platform.change(|service, ledger| {
            let id = self.appear(ledger);
            let event = compose(service, ledger, id);
            service.deliver(ledger, event)
        })
    }

    /// Makes this conversation known, and returns an id for what is done in it.
    fn appear(&self, ledger: &mut Ledger) -> i64 {
        ledger.places.extend([(self.chat, None), (self.chat, self.thread)]);
        let id = ledger.next_id();
        ledger.said.insert(id, (self.chat, self.id));
        id
    }

    fn actor(&self) -> Actor {
        Actor { user: self.id, chat: self.chat, thread: self.thread }
    }

    /// A thread that hangs from a message of this conversation counts as part of it.
    fn messages<'a>(&self, state: &'a State) -> impl DoubleEndedIterator<Item = &'a Sent> {
        let Actor { user, chat, thread } = self.actor();
        let here = move |sent: &Sent| sent.thread == thread || (thread.is_none() && sent.thread == sent.reply_to);
        state.ledger.sent_to(chat).filter(move |sent| here(sent) && sent.only_for.is_none_or(|only| only == user))
    }
}
