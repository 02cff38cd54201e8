//! Writing a message.

use sea_orm::ActiveValue::Set;
use serde_json::{Map, Value};

use super::address::Reader;
use super::post::{Post, Urge};
use super::record::ActiveModel;
use super::{Kind, Message, Party, To, chain, channels, inbox, links, seen_by, threads};
use crate::events::{self, About};
use crate::input::{Field, abridge};
use crate::tasks::Priority;
use crate::{Actor, ConversationId, Db, Error, Json, MessageId, Result, Right, TaskId, Tx, WorkspaceId, workspaces};

const CONTENT: Field = Field { name: "content", label: "message", max_chars: 50_000 };
const SUBJECT: Field = Field { name: "subject", label: "subject", max_chars: 200 };
const METADATA: Field = Field { name: "metadata", label: "metadata", max_chars: 8000 };
const GIST_CHARS: usize = 80;

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub to: To,
    pub content: String,
    /// With `RE:` in front, it goes on the thread of that subject.
    pub subject: Option<String>,
    /// By default a response if it is a reply, a notification if it is for many, and otherwise direct.
    pub kind: Option<Kind>,
    pub priority: Priority,
    pub metadata: Map<String, Value>,
    pub reply_to: Option<MessageId>,
    /// The task that the sender is at work on. A reply goes to that task's run.
    pub task: Option<TaskId>,
    /// The conversation in which a person has asked for it to be sent. Replies to them go there.
    pub origin: Option<ConversationId>,
}

/// The sender is the actor or, for the concierge, the person that it writes for.
///
/// If the message comes back as [`stopped`](Message::stopped), it is on record but nobody has got it.
pub async fn send(tx: &Tx, actor: &Actor, workspace: WorkspaceId, draft: Draft) -> Result<Message> {
    actor.require(Right::Work)?;
    workspaces::seen_by(tx, actor, workspace).await?.refuse_if_archived()?;
    let in_person = if draft.origin.is_some() { Some(crate::people::actor(tx, actor.person()).await?) } else { None };
    let sender = in_person.as_ref().unwrap_or(actor);
    let (content, subject) = (CONTENT.required(&draft.content)?, subject(draft.subject.as_deref())?);
    let metadata = Json(draft.metadata.clone());
    METADATA.required(&metadata.text())?;

    let replied = replied(tx, sender, workspace, &draft, &subject).await?;
    let mut address = draft.to.resolve(tx, sender, workspace, replied.as_ref()).await?;
    let about = address.task.take().map(|task| task.id);
    refuse_if_unread(&draft, sender.party(), &address.readers, about)?;
    let is_for_one = matches!(draft.to, To::One(_) | To::Back);
    let kind = draft.kind.unwrap_or(match replied {
        Some(_) => Kind::Response,
        None if is_for_one => Kind::Direct,
        None => Kind::Notification,
    });
    let thread = match address.channel {
        Some(_) => None,
        None => Some(threads::join(tx, workspace, replied.as_ref(), (&subject, &content), draft.origin).await?),
    };
    let row = ActiveModel {
        workspace_id: Set(workspace),
        thread_id: Set(thread.as_ref().map(|thread| thread.id)),
        channel_id: Set(address.channel.as_ref().map(|channel| channel.id)),
        reply_to_id: Set(replied.as_ref().map(|replied| replied.id)),
        task_id: Set(about.or(replied.as_ref().and_then(|replied| replied.task_id)).or(draft.task)),
        sender_id: Set(Some(sender.party())),
        sender: Set(match &in_person {
            Some(person) => format!("{}, by way of {}", person.name(), actor.name()),
            None => actor.name().into(),
        }),
        person_id: Set(sender.person()),
        address: Set(address.label),
        kind: Set(kind),
        priority: Set(draft.priority),
        subject: Set(subject),
        content: Set(content),
        metadata: Set(metadata),
        ..Default::default()
    };
    // An agent's news for all would otherwise cost a model call for each agent that has nothing to do.
    let is_news = matches!(draft.to, To::Everyone | To::Role(_)) && kind != Kind::Request && sender.agent().is_some();
    let own_cause = chain::cause_of(tx, sender, workspace, draft.task).await?;
    let cause = own_cause.into_iter().chain(replied.as_ref().map(Message::as_cause)).max_by_key(|cause| cause.hops);
    let post = Post {
        row,
        readers: &address.readers,
        urge: if is_news { Urge::Waits } else { Urge::Wakes },
        cause: cause.filter(|_| sender.agent().is_some()),
        origin: thread.as_ref().and_then(|thread| thread.origin_id),
    };
    let message = post.store(tx).await?;

    if let Some(replied) = &replied {
        inbox::mark(tx, sender.party(), workspace, Some(&[replied.id])).await?;
    }
    if let Some(thread) = thread {
        threads::extend(tx, thread, &message).await?;
    }
    if let Some(channel) = address.channel {
        channels::count_post(tx, channel).await?;
    }
    if !message.stopped {
        links::count(tx, workspace, sender.party(), address.readers.iter().map(Reader::party)).await?;
    }
    let summary = format!("wrote to {}: {}", message.address, gist(&message.subject, &message.content));
    events::record(tx, About::Work(workspace), "message.sent", sender, summary).await.map(|()| message)
}

/// For a reply that must not fail because its reader has left.
pub(crate) async fn reply_if_there(
    tx: &Tx,
    actor: &Actor,
    workspace: WorkspaceId,
    to: MessageId,
    content: String,
) -> Result<()> {
    match tx.attempt(send(tx, actor, workspace, Draft { content, reply_to: Some(to), ..Draft::default() })).await? {
        Err(error) if !error.is_refusal() => Err(error),
        _ => Ok(()),
    }
}

/// Its subject, or else how it starts.
pub(super) fn gist(subject: &str, content: &str) -> String {
    abridge(if subject.is_empty() { content.lines().next().unwrap_or_default() } else { subject }, GIST_CHARS)
}

fn subject(given: Option<&str>) -> Result<String> {
    SUBJECT.optional(given)?.map_or(Ok(String::new()), |subject| SUBJECT.line(&subject))
}

async fn replied(
    db: &Db,
    sender: &Actor,
    workspace: WorkspaceId,
    draft: &Draft,
    subject: &str,
) -> Result<Option<Message>> {
    let Some(id) = draft.reply_to else {
        return threads::replied_by_subject(db, sender.party(), workspace, subject).await;
    };
    let replied = seen_by(db, sender, id).await?;
    if replied.workspace_id != workspace {
        return Err(Error::invalid("replyTo", format!("Message {id} belongs to another workspace.")));
    }
    Ok(Some(replied))
}

/// One agent may be on many tasks, so it can write from one of them to another.
fn refuse_if_unread(draft: &Draft, sender: Party, readers: &[Reader], about: Option<TaskId>) -> Result<()> {
    let between_tasks = about.zip(draft.task).is_some_and(|(to, from)| to != from);
    match readers {
        [] if !matches!(draft.to, To::Channel(_)) => Err(Error::Conflict("There is nobody else to read it.".into())),
        [only] if only.party() == sender && !between_tasks => Err(Error::invalid("to", "That is you.")),
        _ => Ok(()),
    }
}
