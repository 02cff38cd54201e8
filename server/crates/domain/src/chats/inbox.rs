//! What happens to a message from a person. It is stored and acted on in one write, so it counts exactly once.

use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use serde::{Deserialize, Serialize};

use super::message::{self, ActiveModel, Column, Entity};
use super::{ChatMessage, Command, Conversation, MessageState, Origin, accounts, conversation, literal, obey, say};
use crate::input::Field;
use crate::jobs::{self, Job, Lane};
use crate::{Actor, ConversationId, Db, Result, Right, Tx, people};

const TEXT: Field = Field { name: "text", label: "message", max_chars: 100_000 };

#[derive(Clone, Debug)]
pub struct Incoming {
    pub origin: Origin,
    /// As the platform shows it. Anyone can choose any, so it proves nothing.
    pub sender_name: String,
    /// The same each time that the platform offers this message, and no other message's on any platform.
    pub key: String,
    /// Empty for what is not text. A pressed button is the command that it stands for.
    pub text: String,
}

/// Has the concierge answer a conversation's waiting messages, in order.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Converse(pub ConversationId);

impl Job for Converse {
    const KIND: &str = "converse";
    const LANE: Lane = Lane::Concierge;
    /// About a quarter of a minute, since a person is waiting.
    const MAX_FAILURES: i32 = 5;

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
    let Incoming { origin, sender_name, key, text } = incoming;
    if Entity::find().filter(Column::Key.eq(&key)).one(tx.db()).await?.is_some() {
        return Ok(());
    }
    let visit = accounts::note_visit(tx, &origin, &sender_name).await?;
    let (person, command) = (visit.account.person_id, Command::parse(&text));
    let reply = match (command, person) {
        (Some(Command::Pair(code)), _) => {
            obey::refusal_or(tx, accounts::pair_by_code(tx, &visit.account, &code)).await?
        }
        (_, None) if visit.first_in_a_while => accounts::NOT_PAIRED.to_owned().into(),
        (_, None) => return Ok(()),
        (_, Some(_)) if text.trim().is_empty() => {
            String::from("I can only read text so far. Please write it out.").into()
        }
        (_, Some(person)) => {
            let (actor, conversation) =
                (people::actor(tx, person).await?, conversation::open(tx, origin.clone(), Some(person)).await?);
            match tx.attempt(take_in(tx, &actor, &conversation, Some(key.clone()), &text)).await? {
                Ok(_) => return Ok(()),
                Err(refusal) => obey::told(refusal)?,
            }
        }
    };
    // Only that it came is kept, not what it said.
    let person = accounts::person_at(tx, &origin).await?;
    let conversation = conversation::open(tx, origin, person).await?;
    let seen = ActiveModel {
        state: Set(MessageState::Read),
        key: Set(Some(key)),
        text: Set(String::new()),
        ..Default::default()
    };
    message::add(tx, &conversation, seen).await?;
    say(tx, &conversation, reply).await
}

pub async fn send_from_dashboard(tx: &Tx, actor: &Actor, text: &str) -> Result<ChatMessage> {
    actor.require(Right::OwnAccount)?;
    let conversation = conversation::open(tx, Origin::dashboard(actor.person()), Some(actor.person())).await?;
    take_in(tx, actor, &conversation, None, text).await
}

/// Whether a message waits for the concierge.
pub async fn waits(db: &Db, conversation: ConversationId) -> Result<bool> {
    Ok(message::oldest(db, conversation, MessageState::Waiting).await?.is_some())
}

/// Hands over the oldest waiting message. Put it in the transcript in the same write.
pub async fn take_waiting(tx: &Tx, conversation: ConversationId) -> Result<Option<String>> {
    let Some(oldest) = message::oldest(tx, conversation, MessageState::Waiting).await? else { return Ok(None) };
    message::change(tx, oldest.id, ActiveModel { state: Set(MessageState::Read), ..Default::default() }).await?;
    Ok(Some(oldest.text))
}

/// A command is obeyed at once, without a model. Anything else is for the concierge.
async fn take_in(
    tx: &Tx,
    actor: &Actor,
    conversation: &Conversation,
    key: Option<String>,
    text: &str,
) -> Result<ChatMessage> {
    let text = TEXT.required(text)?;
    let command = Command::parse(&text);
    let state = if command.is_some() { MessageState::Read } else { MessageState::Waiting };
    let row = ActiveModel { state: Set(state), key: Set(key), text: Set(text), ..Default::default() };
    let message = message::add(tx, conversation, row).await?;
    match command {
        Some(command) => obey::obey(tx, actor, conversation, command).await?,
        None => {
            actor.require(Right::Work)?;
            jobs::enqueue(tx, &Converse(conversation.id)).await?;
        }
    }
    Ok(message)
}
