//! What happens to a message from a person. It is stored and acted on in one write, so it counts exactly once.

use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use serde::{Deserialize, Serialize};

use super::MessageState::{Fetching, Read, Waiting};
use super::message::{self, ActiveModel, Column, Entity};
use super::replies::{self, Manner};
use super::{
    Address, ChatMessage, Command, Conversation, Incoming, Notice, accounts, cards, conversation, files, groups,
    literal, obey, say, undelivered,
};
use crate::input::Field;
use crate::jobs::{self, Job, Lane};
use crate::runs::Prompt;
use crate::{Actor, ConversationId, Db, Error, Json, Result, Right, Tx};

const TEXT: Field = Field { name: "text", label: "message", max_chars: 100_000 };
const UNREADABLE: &str = "I can take text, voice notes, pictures and files, but I found none of those in that.";

/// Has the concierge answer a conversation's waiting messages, in order.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Converse(pub ConversationId);

impl Job for Converse {
    const KIND: &str = "converse";
    /// About a quarter of a minute, since a person is waiting.
    const MAX_FAILURES: i32 = 5;

    fn lane(&self) -> Lane {
        Lane::Concierge
    }

    async fn give_up(&self, tx: &Tx, cause: &str) -> Result<()> {
        let text = format!(
            "I cannot answer now. {}\n\nYour message is saved. Write again and I will take it up.",
            literal(cause)
        );
        say(tx, &super::conversation(tx, self.0).await?, text.into()).await
    }
}

/// Takes in a message that its platform has verified. Acknowledge it only once this is committed.
pub async fn receive(tx: &Tx, incoming: Incoming) -> Result<()> {
    let incoming = incoming.storable();
    let is_repeat = Entity::find().filter(Column::Key.eq(&incoming.key)).one(tx.db()).await?.is_some();
    if is_repeat || !is_for_muster(tx, &incoming).await? {
        return Ok(());
    }
    let visit = accounts::note_visit(tx, &incoming.origin, incoming.sender_name.as_deref()).await?;
    let reply = match (Command::parse(&incoming.text), visit.account.person_id) {
        (Some(Command::Pair(code)), _) => {
            obey::refusal_or(tx, accounts::pair_by_code(tx, &visit.account, &code)).await?
        }
        (_, None) if visit.first_in_a_while => incoming.origin.platform.spell(accounts::NOT_PAIRED).into(),
        (_, None) => return Ok(()),
        (_, Some(person)) => {
            let conversation = open(tx, &incoming, Some(person)).await?;
            let actor = conversation::actor_in(tx, &conversation, person).await?;
            match tx.attempt(take_in(tx, &actor, &conversation, incoming.clone())).await? {
                Ok(()) => return Ok(()),
                Err(refusal) => obey::told(refusal)?,
            }
        }
    };
    let person = accounts::at(tx, &incoming.origin).await?.and_then(|account| account.person_id);
    let conversation = open(tx, &incoming, person).await?;
    // A stranger who goes on guessing codes is answered once, since each answer may cost money.
    let is_guessing = person.is_none() && !visit.first_in_a_while;
    if is_guessing && message::newest(tx, conversation.id).await?.is_some_and(|last| last.text == reply.text) {
        return Ok(());
    }
    note_key(tx, &conversation, incoming.key).await?;
    say(tx, &conversation, reply).await
}

pub async fn send_from_dashboard(tx: &Tx, actor: &Actor, text: &str) -> Result<ChatMessage> {
    actor.require(Right::OwnAccount)?;
    let conversation = conversation::in_dashboard(tx, actor.person()).await?;
    store_and_act(tx, actor, &conversation, TEXT.required(text)?.into(), None, Manner::Typed).await
}

/// Whether a message waits for the concierge, and none before it waits for its attachments.
pub async fn waits(db: &Db, conversation: ConversationId) -> Result<bool> {
    Ok(next_waiting(db, conversation).await?.is_some())
}

/// Hands over the oldest waiting message. Put it in the transcript in the same write.
pub async fn take_waiting(tx: &Tx, conversation: ConversationId) -> Result<Option<Prompt>> {
    let Some(oldest) = next_waiting(tx, conversation).await? else { return Ok(None) };
    message::change(tx, oldest.id, ActiveModel::in_state(Read)).await?;
    let files = if oldest.attachments.is_empty() { Vec::new() } else { files::of_message(tx, oldest.id).await? };
    Ok(Some(Prompt { text: oldest.text, files }))
}

async fn next_waiting(db: &Db, conversation: ConversationId) -> Result<Option<ChatMessage>> {
    Ok(message::oldest(db, conversation, &[Fetching, Waiting]).await?.filter(|oldest| oldest.state == Waiting))
}

/// In a group, "reject 3 of them" may be said to anyone. Without a slash it counts only if that card is there.
async fn is_for_muster(db: &Db, incoming: &Incoming) -> Result<bool> {
    match (incoming.address(), incoming.command()) {
        (Address::Bot, _) => Ok(true),
        (_, Some(_)) if incoming.text.trim_start().starts_with('/') => Ok(true),
        (_, Some(Command::Approve(id) | Command::ApproveAlways(id) | Command::Reject(id, _)))
            if cards::is_shown_in(db, id, &incoming.origin).await? =>
        {
            Ok(true)
        }
        (Address::Thread, _) => {
            let is_paired =
                accounts::at(db, &incoming.origin).await?.is_some_and(|account| account.person_id.is_some());
            Ok(is_paired && replies::answered(db, incoming).await?.is_some())
        }
        (Address::Others, _) => Ok(open_album(db, incoming).await?.is_some()),
    }
}

async fn open_album(db: &Db, incoming: &Incoming) -> Result<Option<ChatMessage>> {
    let Some(album) = &incoming.album else { return Ok(None) };
    let Some(conversation) = conversation::at(db, &incoming.origin).await? else { return Ok(None) };
    message::open_album(db, conversation.id, album).await
}

/// Only that it came is kept, not what it said.
async fn note_key(tx: &Tx, conversation: &Conversation, key: String) -> Result<()> {
    let seen = ActiveModel { key: Set(Some(key)), ..ActiveModel::in_state(Read) };
    message::add(tx, conversation, Notice::default(), seen).await.map(drop)
}

async fn open(tx: &Tx, incoming: &Incoming, person: Option<crate::PersonId>) -> Result<Conversation> {
    let (origin, mut group) = (&incoming.origin, None);
    if let Some(in_group) = &incoming.group {
        group = Some(groups::note(tx, origin.platform, &origin.chat, in_group.name.as_deref()).await?);
    }
    let conversation = conversation::open(tx, origin, person, group).await?;
    undelivered::release(tx, &conversation).await.map(|()| conversation)
}

async fn take_in(tx: &Tx, actor: &Actor, conversation: &Conversation, incoming: Incoming) -> Result<()> {
    let (answered, first) = (replies::answered(tx, &incoming).await?, open_album(tx, &incoming).await?);
    let Incoming { key, text, attachments, album, pressed, .. } = incoming;
    let (task, approval) = answered.map_or((None, None), |answered| (answered.task_id, answered.approval_id));
    let words = Notice { task, approval, ..TEXT.or_empty(&text)?.into() };
    if let Some(first) = first {
        let joined = ActiveModel {
            text: Set(format!("{}\n\n{}", first.text, words.text).trim().into()),
            attachments: Set(Json([first.attachments.0, attachments].concat())),
            revision: Set(first.revision + 1),
            ..Default::default()
        };
        message::change(tx, first.id, joined).await?;
        return note_key(tx, conversation, key).await;
    }
    if !attachments.is_empty() {
        actor.require(Right::Work)?;
        let attachments = Set(Json(attachments));
        let more = ActiveModel {
            key: Set(Some(key)),
            attachments,
            external_id: Set(album),
            ..ActiveModel::in_state(Fetching)
        };
        message::add(tx, conversation, words, more).await?;
        return jobs::enqueue(tx, &files::Fetch(conversation.platform, conversation.id)).await;
    }
    if words.text.is_empty() {
        return Err(Error::invalid(TEXT.name, UNREADABLE));
    }
    let manner = if pressed { Manner::Pressed } else { Manner::Typed };
    store_and_act(tx, actor, conversation, words, Some(key), manner).await.map(drop)
}

/// A command is obeyed at once, without a model. Anything else is for the concierge.
async fn store_and_act(
    tx: &Tx,
    actor: &Actor,
    conversation: &Conversation,
    words: Notice,
    key: Option<String>,
    manner: Manner,
) -> Result<ChatMessage> {
    let command = replies::understand(tx, actor, &words, manner).await?;
    let state = if command.is_some() { Read } else { Waiting };
    let message =
        message::add(tx, conversation, words, ActiveModel { key: Set(key), ..ActiveModel::in_state(state) }).await?;
    match command {
        Some(command) => obey::obey(tx, actor, conversation, command, &[]).await?,
        None => {
            actor.require(Right::Work)?;
            jobs::enqueue(tx, &Converse(conversation.id)).await?;
        }
    }
    Ok(message)
}
