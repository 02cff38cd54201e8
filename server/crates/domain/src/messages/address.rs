//! Whom a message is for.

use super::channels::{self, Channel};
use super::{Message, Party};
use crate::agents::{self, Agent, roles};
use crate::input::nearest;
use crate::people::{self, Person};
use crate::tasks::{self, Task};
use crate::{Actor, Db, Error, Result, TaskId, Tx, WorkspaceId};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum To {
    /// A role, which means one of its holders; an agent; a person; or a task's number, which means its agent. With `@`
    /// in front, it is never taken for a role.
    One(String),
    /// Whoever wrote the message that this one replies to.
    #[default]
    Back,
    Everyone,
    /// All of its holders.
    Role(String),
    Channel(String),
}

#[derive(Clone, Debug)]
pub(super) enum Reader {
    Agent(Agent),
    Person(Person),
}

#[derive(Default)]
pub(super) struct Address {
    pub label: String,
    pub readers: Vec<Reader>,
    pub channel: Option<Channel>,
    pub task: Option<Task>,
}

impl Reader {
    pub(super) fn party(&self) -> Party {
        match self {
            Self::Agent(agent) => Party::Agent(agent.id),
            Self::Person(person) => Party::Person(person.id),
        }
    }
}

impl From<Reader> for Address {
    fn from(reader: Reader) -> Self {
        let label = match &reader {
            Reader::Agent(agent) => agent.name.clone(),
            Reader::Person(person) => person.username.clone(),
        };
        Self { label, readers: vec![reader], ..Self::default() }
    }
}

impl To {
    pub(super) async fn resolve(
        &self,
        tx: &Tx,
        actor: &Actor,
        workspace: WorkspaceId,
        replied: Option<&Message>,
    ) -> Result<Address> {
        let others = |label: String, agents: Vec<Agent>| {
            let readers = agents.into_iter().filter(|agent| Some(agent.id) != actor.agent()).map(Reader::Agent);
            Address { label, readers: readers.collect(), ..Address::default() }
        };
        Ok(match self {
            Self::One(name) => one(tx, actor, workspace, name.trim()).await?,
            Self::Back => back(tx, actor, workspace, replied).await?,
            Self::Everyone => others("everyone".into(), agents::present_in(tx, workspace).await?),
            Self::Role(name) => {
                let (role, mut agents) = (roles::named(tx, name).await?.name, agents::present_in(tx, workspace).await?);
                agents.retain(|agent| agent.role_name == role);
                others(format!("every {role}"), agents)
            }
            Self::Channel(name) => {
                let channel = channels::open(tx, workspace, name).await?;
                let subscribers = channels::subscribers(tx, &[channel.id]).await?.into_iter().map(|(_, agent)| agent);
                Address { channel: Some(channel.clone()), ..others(channel.label(), subscribers.collect()) }
            }
        })
    }
}

async fn one(db: &Db, actor: &Actor, workspace: WorkspaceId, name: &str) -> Result<Address> {
    if let Ok(id) = name.parse::<TaskId>() {
        let task = tasks::seen_in(db, actor, workspace, id).await?;
        let agent = task.agent_id.ok_or_else(|| Error::Conflict(format!("#{id} has no agent to write to.")))?;
        return Ok(Address { task: Some(task), ..reachable(agents::get(db, agent).await?)?.into() });
    }
    if let Some(agent) = agents::called(db, actor, workspace, name).await? {
        return Ok(reachable(agent)?.into());
    }
    let members = people::actors_in(db, workspace).await?;
    match people::named(db, actor, name).await? {
        Some(person) if members.iter().any(|member| member.person() == person.id) => Ok(Reader::Person(person).into()),
        _ => {
            let agents = agents::present_in(db, workspace).await?.into_iter();
            let names = agents.flat_map(|agent| [agent.name, agent.role_name]);
            let offer = nearest(name, names.chain(members.iter().map(|member| member.name().into())));
            Err(Error::NotFound(format!("There is no agent, role or person of that name here.{offer}")))
        }
    }
}

/// To reply to one's own message is to write to its reader again.
async fn back(db: &Db, actor: &Actor, workspace: WorkspaceId, replied: Option<&Message>) -> Result<Address> {
    let replied = replied.ok_or_else(|| Error::invalid("to", "Say whom it is for, or which message it replies to."))?;
    match replied.sender_id {
        None => Err(Error::invalid("to", "Muster sent that itself, and reads no replies. Say whom this is for.")),
        Some(own) if own == actor.party() => one(db, actor, workspace, &format!("@{}", replied.address)).await,
        Some(Party::Agent(id)) => Ok(reachable(agents::get(db, id).await?)?.into()),
        Some(Party::Person(id)) => Ok(Reader::Person(people::get(db, id).await?).into()),
    }
}

fn reachable(agent: Agent) -> Result<Reader> {
    let fault = match agent {
        Agent { gone: true, .. } => "has left",
        Agent { offline: true, .. } => "is switched off",
        _ if !agent.role.takes_tasks() => "talks only in chats",
        _ => return Ok(Reader::Agent(agent)),
    };
    Err(Error::Conflict(format!("{} {fault}, and would not read it.", agent.name)))
}
