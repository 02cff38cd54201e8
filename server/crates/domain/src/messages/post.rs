//! Storing a message, and getting it to its readers.

use chrono::Utc;
use sea_orm::ActiveModelTrait;
use sea_orm::ActiveValue::Set;

use super::address::{Address, Reader};
use super::record::ActiveModel;
use super::waking::{self, Route};
use super::{Cause, Kind, Message, Party, chain, inbox};
use crate::agents::{self, Agent};
use crate::chats::{self, Notice, literal, quoted};
use crate::events::{Progress, SERVER};
use crate::store::Signal;
use crate::tasks::{Priority, Task};
use crate::{ConversationId, Json, PersonId, Result, Tx, WorkspaceId, people};

const CHAT_CHARS: usize = 10_000;

/// What a message does to an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Urge {
    Wakes,
    /// It is read along with the next one that wakes the agent.
    Waits,
    /// A person's word on an outside agent's task. It cannot hand the task in until it has read that.
    Steers,
}

pub(super) struct Post<'a> {
    pub row: ActiveModel,
    pub readers: &'a [Reader],
    pub urge: Urge,
    /// `None` begins a chain.
    pub cause: Option<Cause>,
    /// Where a person who reads it has asked for its thread.
    pub origin: Option<ConversationId>,
}

impl Post<'_> {
    pub(super) async fn store(self, tx: &Tx) -> Result<Message> {
        let Self { row, readers, urge, cause, origin } = self;
        let wakes =
            |reader: &Reader| matches!(reader, Reader::Agent(agent) if urge == Urge::Wakes && !agent.is_outside());
        let for_agents = readers.iter().any(|reader| matches!(reader, Reader::Agent(_)));
        let woken = readers.iter().filter(|reader| wakes(reader)).count();
        // A person can always be told, and is who can set it going again.
        let stopped = match cause.filter(|_| for_agents) {
            Some(cause) => !chain::admit(tx, cause, woken).await?,
            None => false,
        };
        let row = ActiveModel {
            chain_id: Set(cause.map(|cause| cause.chain)),
            hops: Set(cause.map_or(0, |cause| cause.hops + 1)),
            stopped: Set(stopped),
            unanswered: Set(*row.kind.as_ref() == Kind::Request && !stopped),
            created_at: Set(Utc::now()),
            ..row
        };
        let message = row.insert(tx.db()).await?;
        // Any other has its event.
        if message.sender_id.is_none() {
            tx.signal(Signal::Progress(Progress::Inboxes(message.workspace_id)));
        }
        if stopped {
            return chain::stop(tx, &message).await.map(|()| message);
        }
        let mut routes = Vec::new();
        for reader in readers {
            let route = match reader {
                Reader::Agent(agent) if agent.is_outside() => Route::Outside,
                Reader::Agent(agent) if wakes(reader) => waking::wake(tx, agent, &message).await?,
                Reader::Agent(_) => Route::Waits,
                Reader::Person(person) => {
                    chats::tell_about(tx, person.id, message.workspace_id, origin, for_chat(&message)).await?;
                    Route::Waits
                }
            };
            routes.push((reader.party(), route));
        }
        inbox::deliver(tx, &message, &routes).await.map(|()| message)
    }
}

/// Muster's own word to an agent about a task.
pub(crate) async fn notify(tx: &Tx, agent: Agent, task: &Task, urge: Urge, content: String) -> Result<()> {
    if agent.gone || agent.offline {
        return Ok(());
    }
    let row = ActiveModel {
        task_id: Set(Some(task.id)),
        kind: Set(if urge == Urge::Steers { Kind::Direct } else { Kind::Notification }),
        priority: Set(task.priority.max(Priority::Medium)),
        subject: Set(task.label()),
        content: Set(content),
        ..notice(task.workspace_id, task.owner_id, agent.name.clone())
    };
    // A task makes its own progress, so an outside agent must hear of it however long the chain.
    let cause = task.cause.filter(|_| !agent.is_outside() && urge == Urge::Wakes);
    Post { row, readers: &[Reader::Agent(agent)], urge, cause, origin: None }.store(tx).await.map(drop)
}

/// Tells whoever waits for its answer that none will come. `how` goes on from its name.
pub(crate) async fn excuse_departed(tx: &Tx, agent: &Agent, workspace: WorkspaceId, how: &str) -> Result<()> {
    for request in inbox::open_requests(tx, Party::Agent(agent.id), workspace).await? {
        if request.address == agent.name {
            tell_sender(tx, &request, format!("{} {how}, and has not answered.", agent.name)).await?;
        }
    }
    Ok(())
}

/// For news about a task, it is the task's owner who hears.
pub(super) async fn tell_sender(tx: &Tx, message: &Message, content: String) -> Result<()> {
    let reader = match message.sender_id {
        Some(Party::Agent(id)) => Some(Reader::Agent(agents::get(tx, id).await?)),
        _ => people::by_ids(tx, &[message.person_id]).await?.pop().map(Reader::Person),
    };
    let Some(Address { label, readers, .. }) = reader.map(Address::from) else { return Ok(()) };
    let (reply_to_id, content) = (Set(Some(message.id)), Set(content));
    let row = ActiveModel { reply_to_id, content, ..notice(message.workspace_id, message.person_id, label) };
    Post { row, readers: &readers, urge: Urge::Waits, cause: None, origin: None }.store(tx).await.map(drop)
}

/// All of a message from Muster but its content.
fn notice(workspace: WorkspaceId, person: PersonId, address: String) -> ActiveModel {
    ActiveModel {
        workspace_id: Set(workspace),
        sender: Set(SERVER.into()),
        person_id: Set(person),
        address: Set(address),
        kind: Set(Kind::Notification),
        priority: Set(Priority::Medium),
        subject: Set(String::new()),
        metadata: Set(Json::default()),
        ..Default::default()
    }
}

fn for_chat(message: &Message) -> Notice {
    let subject =
        if message.subject.is_empty() { String::new() } else { format!(" about {}", literal(&message.subject)) };
    Notice {
        text: format!("**{}** writes{subject}:\n\n{}", literal(&message.sender), quoted(&message.content, CHAT_CHARS)),
        footer: format!("[Reply](/messages?message={})", message.id),
        ..Notice::default()
    }
}
