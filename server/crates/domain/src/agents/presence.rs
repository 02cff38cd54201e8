//! Who is there. An outside agent is known by its token and its handle, and each of its calls is a heartbeat.

use std::collections::HashMap;
use std::convert::Infallible;

use chrono::{TimeDelta, Utc};
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use super::manage::{CAPABILITY, NAME, refuse_name};
use super::record::{ActiveModel, Column, Entity};
use super::silence::WatchSilence;
use super::tokens::{self, AgentToken};
use super::{Agent, NewAgent, get, roles, working};
use crate::events::{self, About};
use crate::{
    Actor, AgentId, Db, Error, Json, Result, Right, Store, Tx, WorkspaceId, input, jobs, random_token, workspaces,
};

/// An outside agent that has called within this time is active rather than idle.
const ACTIVE_FOR: TimeDelta = TimeDelta::minutes(2);
/// A call is stored as a heartbeat no more often than this, so that a read stays a read.
const HEARTBEAT: TimeDelta = TimeDelta::seconds(20);
const HANDLE_CHARS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Presence {
    /// It has a live run, or has claimed a task.
    Busy,
    /// An outside agent that has just called.
    Active,
    Idle,
    /// Switched off, gone, or silent for too long.
    Offline,
}

#[derive(Clone, Debug, Default)]
pub struct Registration {
    pub name: String,
    pub role: String,
    pub capabilities: Vec<String>,
}

pub async fn of(db: &Db, agents: &[Agent]) -> Result<HashMap<AgentId, Presence>> {
    let (working, silent) = tokio::try_join!(working(db), tokens::silent_among(db, agents))?;
    let presence = |agent: &Agent| match agent.seen_at {
        _ if agent.offline || agent.gone || silent.contains(&agent.id) => Presence::Offline,
        _ if working.iter().any(|(id, _)| *id == agent.id) => Presence::Busy,
        Some(seen) if Utc::now() - seen < ACTIVE_FOR => Presence::Active,
        _ => Presence::Idle,
    };
    Ok(agents.iter().map(|agent| (agent.id, presence(agent))).collect())
}

/// Whether that is the name of an outside agent which has fallen silent.
pub async fn is_offline(db: &Db, actor: &Actor, workspace: WorkspaceId, name: &str) -> Result<bool> {
    let agent = super::called(db, actor, workspace, &format!("@{name}")).await?;
    Ok(!tokens::silent_among(db, agent.as_slice()).await?.is_empty())
}

/// Gives the agent and its handle. To register a name again is to come back as that agent, with its inbox.
pub async fn register(tx: &Tx, token: &AgentToken, wanted: Registration) -> Result<(Agent, String)> {
    let (name, role) = (NAME.line(&wanted.name)?, roles::named(tx, &wanted.role).await?);
    if !role.based_on.takes_tasks() || !(token.roles.is_empty() || token.roles.contains(&role.name)) {
        let allowed = if token.roles.is_empty() { "any other".into() } else { token.roles.join(", ") };
        return Err(Error::Forbidden(format!(
            "This token may not take the role {}. It may take {allowed}.",
            role.name
        )));
    }
    let visitor = onlooker(tx, token).await?;
    visitor.require(Right::Work)?;
    workspaces::seen_by(tx, &visitor, token.workspace_id).await?.refuse_if_archived()?;
    let known = match on(token).filter(Column::Spelling.eq(name.to_lowercase())).one(tx.db()).await? {
        None => on(token).filter(Column::Handle.is_null()).filter(Column::Gone.eq(false)).one(tx.db()).await?,
        known => known,
    };
    refuse_name(tx, &name, Some(token.workspace_id), known.as_ref().map(|agent| agent.id)).await.map_err(|error| {
        match error {
            Error::Invalid { field, message } => {
                Error::invalid(field, format!("{message} Choose another, such as {}-a.", role.name))
            }
            other => other,
        }
    })?;
    let handle = known.as_ref().and_then(|agent| agent.handle.clone());
    let handle = handle.unwrap_or_else(|| random_token()[..HANDLE_CHARS].into());
    let agent = match known {
        Some(known) => {
            let row = ActiveModel {
                id: Set(known.id),
                spelling: Set(name.to_lowercase()),
                name: Set(name),
                role: Set(role.based_on),
                role_name: Set(role.name),
                capabilities: Set(Json(input::tags(&CAPABILITY, &wanted.capabilities)?)),
                handle: Set(Some(handle.clone())),
                gone: Set(false),
                ..Default::default()
            };
            row.update(tx.db()).await?
        }
        None => {
            let new = NewAgent { name, role: role.name, capabilities: wanted.capabilities, ..NewAgent::default() };
            let row = new.row(tx, Some(token.workspace_id)).await?;
            ActiveModel { token_id: Set(Some(token.id)), handle: Set(Some(handle.clone())), ..row }
                .insert(tx.db())
                .await?
        }
    };
    note_call(tx, token, agent.id).await?;
    let (actor, summary) = (token.actor(tx, &agent).await?, format!("joined as a {}", agent.role_name));
    events::record(tx, About::Work(token.workspace_id), "agent.registered", &actor, summary).await?;
    Ok((agent, handle))
}

/// Who calls the tool with this token and handle. The call counts as its heartbeat.
pub async fn caller(store: &Store, token: &AgentToken, handle: Option<&str>, tool: &str) -> Result<Actor> {
    let there = on(token).filter(Column::Gone.eq(false));
    let found = match handle {
        Some(handle) => there.filter(Column::Handle.eq(handle)),
        None => there,
    };
    let agent = match (&found.limit(2).all(store.db()).await?[..], handle) {
        ([only], _) => only.clone(),
        ([], Some(_)) => {
            return Err(Error::Forbidden("That is no handle of this token's. Call agent_register for yours.".into()));
        }
        ([], None) => return Err(Error::Forbidden("Call agent_register first.".into())),
        _ => {
            return Err(Error::invalid(
                "handle",
                "Several agents share this token. Pass the handle that agent_register gave you.",
            ));
        }
    };
    if agent.offline {
        return Err(Error::Forbidden(format!("An admin has switched {} off.", agent.name)));
    }
    if !roles::named(store.db(), &agent.role_name).await?.allows(tool) {
        return Err(Error::Forbidden(format!("An admin has withheld {tool} from the role {}.", agent.role_name)));
    }
    let actor = token.actor(store.db(), &agent).await?;
    if agent.seen_at.is_none_or(|seen| Utc::now() - seen >= HEARTBEAT.min(token.silence() / 8)) {
        beat(store, token.clone(), actor.clone()).await?;
    }
    Ok(actor)
}

/// Sends the agent's heartbeats for as long as a call of its own waits.
pub async fn keep_up(store: &Store, token: &AgentToken, actor: &Actor) -> Result<Infallible> {
    loop {
        tokio::time::sleep((ACTIVE_FOR / 2).min(token.silence() / 2).to_std().unwrap_or_default()).await;
        beat(store, token.clone(), actor.clone()).await?;
    }
}

/// For reading what any of the token's agents may.
pub async fn onlooker(db: &Db, token: &AgentToken) -> Result<Actor> {
    let first = on(token).order_by_asc(Column::Id).one(db).await?.ok_or_else(|| Error::missing("a token's agent"))?;
    token.actor(db, &first).await
}

async fn beat(store: &Store, token: AgentToken, actor: Actor) -> Result<()> {
    let beat = async move |tx: Tx| {
        let agent = get(&tx, actor.as_agent()?).await?;
        if agent.gone {
            return Err(Error::Forbidden("You have left the team. Call agent_register to come back.".into()));
        }
        if token.is_silent(agent.seen_at) {
            events::record(&tx, About::Work(token.workspace_id), "agent.connected", &actor, "is online".into()).await?;
        }
        note_call(&tx, &token, agent.id).await
    };
    store.write(beat).await
}

async fn note_call(tx: &Tx, token: &AgentToken, agent: AgentId) -> Result<()> {
    let seen = Entity::update_many().set(ActiveModel { seen_at: Set(Some(Utc::now())), ..Default::default() });
    seen.filter(Column::Id.eq(agent)).exec(tx.db()).await?;
    jobs::enqueue_after(tx, &WatchSilence(agent), token.silence()).await
}

fn on(token: &AgentToken) -> Select<Entity> {
    Entity::find().filter(Column::TokenId.eq(token.id))
}
