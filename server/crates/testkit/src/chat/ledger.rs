use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::api::{Refusal, SendFailure};
use super::courier::Courier;
use super::{File, Mode, Sent};

/// Smaller numbers are left for tests to name threads with.
const FIRST_ID: i64 = 1000;
/// Every id ends in a zero, which a bot that takes Slack's for decimal numbers loses.
const ID_STEP: i64 = 10;

/// The record that every fake keeps.
#[derive(Default)]
pub(crate) struct Ledger {
    /// The fake's own address.
    pub origin: String,
    pub courier: Courier,
    /// The chats and threads in which someone has done something.
    pub places: HashSet<(i64, Option<i64>)>,
    /// The chat and the author of all that people have said or done.
    pub said: HashMap<i64, (i64, i64)>,
    /// By the id of the message that they came with, or by one of their own.
    pub files: HashMap<i64, File>,
    /// The chats in which the bot is seen to be typing.
    pub typing: HashSet<i64>,
    pub failures: VecDeque<SendFailure>,
    pub is_stalled: bool,
    /// Those that have come in and are still waited for.
    pub open_calls: usize,
    pub calls: HashMap<String, Vec<Value>>,
    pub refusals: Vec<String>,
    pub emitted: Vec<(String, Value)>,
    /// In order of id.
    sent: Vec<Sent>,
    sent_by_chat: HashMap<i64, Vec<usize>>,
    ids: i64,
}

impl Ledger {
    pub(crate) fn next_id(&mut self) -> i64 {
        self.ids += 1;
        FIRST_ID + self.ids * ID_STEP
    }

    pub(crate) fn socket_origin(&self) -> String {
        self.origin.replacen("http", "ws", 1)
    }

    pub(crate) fn emit(&mut self, kind: &str, payload: &Value) {
        self.emitted.push((kind.into(), payload.clone()));
    }

    pub(crate) fn keep_file(&mut self, file: File) -> i64 {
        let id = self.next_id();
        self.files.insert(id, file);
        id
    }

    pub(crate) fn knows_chat(&self, chat: i64) -> bool {
        self.places.contains(&(chat, None))
    }

    /// Whether the bot or a person has written a message of this id there.
    pub(crate) fn knows_message(&self, chat: i64, id: i64) -> bool {
        self.find(chat, id).is_some() || self.said.get(&id).is_some_and(|(there, _)| *there == chat)
    }

    /// Takes a valid message, unless the test has staged a failure.
    pub(crate) fn send(&mut self, message: Sent) -> Result<Sent, Refusal> {
        match self.failures.pop_front() {
            Some(failure) => Err(Refusal::Staged(failure)),
            None => Ok(self.show(message)),
        }
    }

    pub(crate) fn show(&mut self, message: Sent) -> Sent {
        let sent = Sent { id: self.next_id(), ..message };
        self.typing.remove(&sent.chat);
        self.sent_by_chat.entry(sent.chat).or_default().push(self.sent.len());
        self.sent.push(sent.clone());
        sent
    }

    /// Takes a changed copy of what [`Ledger::find`] gave.
    pub(crate) fn edit(&mut self, edited: Sent) -> Sent {
        let place = self.place_of(edited.id).expect("a message that was sent");
        self.sent[place] = Sent { edits: edited.edits + 1, ..edited };
        self.sent[place].clone()
    }

    pub(crate) fn find(&self, chat: i64, id: i64) -> Option<&Sent> {
        Some(&self.sent[self.place_of(id)?]).filter(|sent| sent.chat == chat)
    }

    pub(crate) fn sent_to(&self, chat: i64) -> impl DoubleEndedIterator<Item = &Sent> {
        self.sent_by_chat.get(&chat).into_iter().flatten().map(|&place| &self.sent[place])
    }

    pub(crate) fn all_sent(&self) -> &[Sent] {
        &self.sent
    }

    pub(crate) fn summary(&self, mode: Mode) -> String {
        let sent: Vec<_> = self.sent.iter().map(|sent| format!("{}: {:.300}", sent.chat, sent.text)).collect();
        format!("On {mode:?} the bot sent {sent:#?}\nand was refused {:#?}", self.refusals)
    }

    fn place_of(&self, id: i64) -> Option<usize> {
        self.sent.binary_search_by_key(&id, |sent| sent.id).ok()
    }
}
