//! All that Muster says is stored first, in the write that caused it, and then sent in order per conversation.

use sea_orm::ActiveValue::Set;
use serde::{Deserialize, Serialize};

use super::message::{self, ActiveModel};
use super::{ChatMessage, Conversation, MessageState, Origin, Platform, conversation};
use crate::events::{self, About, SERVER};
use crate::jobs::{self, Job, Lane};
use crate::tasks::Task;
use crate::{ApprovalId, ChatMessageId, ConversationId, Db, PersonId, Result, Tx};

/// Something to say, in Markdown.
#[derive(Clone, Debug)]
pub struct Notice {
    pub text: String,
    /// Gives it Approve and Reject buttons.
    pub approval: Option<ApprovalId>,
}

impl From<String> for Notice {
    fn from(text: String) -> Self {
        Self { text, approval: None }
    }
}

/// Sends a conversation's queued messages, oldest first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Deliver(pub ConversationId);

impl Job for Deliver {
    const KIND: &str = "deliver";
    const LANE: Lane = Lane::Errands;
    /// About a day, since an approval that arrives late is better than none.
    const MAX_FAILURES: i32 = 330;

    async fn give_up(&self, tx: &Tx, cause: &str) -> Result<()> {
        let Some(stuck) = next(tx, self.0).await? else { return Ok(()) };
        mark_undeliverable(tx, &stuck, cause).await?;
        jobs::enqueue(tx, self).await
    }
}

pub async fn say(tx: &Tx, conversation: &Conversation, notice: Notice) -> Result<()> {
    // The dashboard reads its chat from here.
    let in_place = conversation.platform == Platform::Dashboard;
    let state = if in_place { MessageState::Sent } else { MessageState::Queued };
    let row = ActiveModel {
        state: Set(state),
        text: Set(notice.text),
        approval_id: Set(notice.approval),
        ..Default::default()
    };
    message::add(tx, conversation, row).await?;
    if in_place { Ok(()) } else { jobs::enqueue(tx, &Deliver(conversation.id)).await }
}

/// For a reason that is found again at each try. It is said again only once something else has been.
pub async fn say_unless_just_said(tx: &Tx, conversation: &Conversation, text: String) -> Result<()> {
    if message::newest(tx, conversation.id).await?.is_some_and(|newest| newest.text == text) {
        return Ok(());
    }
    say(tx, conversation, text.into()).await
}

/// Markdown that shows this text exactly, on one line, wherever in a line it is put.
pub fn literal(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    for c in text.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
        if c.is_ascii_punctuation() {
            markdown.push('\\');
        }
        markdown.push(c);
    }
    markdown
}

pub async fn next(db: &Db, conversation: ConversationId) -> Result<Option<ChatMessage>> {
    message::oldest(db, conversation, MessageState::Queued).await
}

/// For a message that goes in parts, so that none is sent again after a crash.
pub async fn mark_parts_sent(tx: &Tx, id: ChatMessageId, parts: i32) -> Result<()> {
    message::change(tx, id, ActiveModel { parts_sent: Set(parts), ..Default::default() }).await
}

pub async fn mark_sent(tx: &Tx, id: ChatMessageId) -> Result<()> {
    message::change(tx, id, ActiveModel { state: Set(MessageState::Sent), ..Default::default() }).await
}

/// It is kept, the owner can see why, and those behind it go on.
pub async fn mark_undeliverable(tx: &Tx, stuck: &ChatMessage, cause: &str) -> Result<()> {
    let failed =
        ActiveModel { state: Set(MessageState::Undeliverable), problem: Set(Some(cause.into())), ..Default::default() };
    message::change(tx, stuck.id, failed).await?;
    let to = conversation(tx, stuck.conversation_id).await?;
    let summary = format!("could not send a message to {} on {}: {cause}", to.sender, to.platform);
    events::record(tx, About::Installation, "chat.undeliverable", SERVER, summary).await
}

/// Says it where the task was asked for. If that is no longer its owner's conversation, they hear it in their own.
pub(crate) async fn tell_origin(tx: &Tx, task: &Task, notice: Notice) -> Result<()> {
    let Some(origin) = task.origin_id else { return Ok(()) };
    let origin = conversation(tx, origin).await?;
    if origin.person_id == Some(task.owner_id) {
        say(tx, &origin, notice).await
    } else {
        tell_person(tx, task.owner_id, notice).await
    }
}

/// For what its owner must hear, also of a task that no chat asked for.
pub(crate) async fn tell_owner(tx: &Tx, task: &Task, notice: Notice) -> Result<()> {
    if task.origin_id.is_some() {
        tell_origin(tx, task, notice).await
    } else {
        tell_person(tx, task.owner_id, notice).await
    }
}

/// Says it in the chat app in which the person last began a conversation, or else in the dashboard.
pub(crate) async fn tell_person(tx: &Tx, person: PersonId, notice: Notice) -> Result<()> {
    let conversation = match conversation::newest_outside(tx, person).await? {
        Some(conversation) => conversation,
        None => conversation::open(tx, Origin::dashboard(person), Some(person)).await?,
    };
    say(tx, &conversation, notice).await
}
