//! The tokens with which outside agents join a workspace. Only their fingerprints are stored.

use chrono::{DateTime, TimeDelta, Utc};
pub use record::Model as AgentToken;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, Select};
use secrecy::SecretString;

use super::manage::{NAME, refuse_name};
use super::{Agent, NewAgent, Role, lifecycle, record as agent, roles};
use crate::events::{self, About};
use crate::input::{abridge, within_limit};
use crate::secrets::fingerprint;
use crate::{
    Actor, AgentId, AgentTokenId, Db, Error, Json, PersonId, Result, Right, Tx, WorkspaceId, people, random_token,
    workspaces,
};

/// Tells these from people's tokens.
pub const PREFIX: &str = "muster_agent_";
/// A coder can think and build for a long time between two calls.
const USUAL_SILENCE: i32 = 30 * 60;
const SILENCES: std::ops::RangeInclusive<i32> = 2..=7 * 24 * 3600;
const MAX_PER_WORKSPACE: usize = 500;

#[derive(Clone, Debug, Default)]
pub struct NewAgentToken {
    /// Also that of its agent, until that registers under another.
    pub name: String,
    /// With none, it may take any but the concierge's.
    pub roles: Vec<String>,
    pub silence_seconds: Option<i32>,
}

/// Returns the token, which cannot be had again. Its agents serve the actor.
pub async fn create(tx: &Tx, actor: &Actor, workspace: WorkspaceId, new: NewAgentToken) -> Result<SecretString> {
    actor.require(Right::OwnAccount)?;
    actor.require(Right::Work)?;
    workspaces::seen_by(tx, actor, workspace).await?.refuse_if_archived()?;
    let (name, silence) = (NAME.line(&new.name)?, new.silence_seconds.unwrap_or(USUAL_SILENCE));
    if !SILENCES.contains(&silence) {
        return Err(Error::invalid("silenceSeconds", "The silence may last from 2 seconds to 7 days."));
    }
    let others = valid().filter(Column::WorkspaceId.eq(workspace)).count(tx.db()).await?;
    within_limit("agentTokens", others as usize + 1, MAX_PER_WORKSPACE)?;
    within_limit("roles", new.roles.len(), 100)?;
    let mut allowed = Vec::new();
    for role in &new.roles {
        let role = roles::named(tx, role).await?;
        if !role.based_on.takes_tasks() {
            return Err(Error::invalid("roles", "There is only one concierge."));
        }
        allowed.push(role.name);
    }
    let (secret, role) = (format!("{PREFIX}{}", random_token()), allowed.first().cloned());
    let row = ActiveModel {
        id: NotSet,
        workspace_id: Set(workspace),
        person_id: Set(actor.person()),
        name: Set(name.clone()),
        hash: Set(Some(fingerprint(&secret))),
        roles: Set(Json(allowed)),
        silence_seconds: Set(silence),
        created_at: Set(Utc::now()),
    };
    let token_id = Set(Some(row.insert(tx.db()).await?.id));
    let (role, free) = (role.unwrap_or_else(|| Role::Coder.to_string()), free_name(tx, workspace, &name).await?);
    let first = NewAgent { name: free, role, ..NewAgent::default() }.row(tx, Some(workspace)).await?;
    agent::ActiveModel { token_id, ..first }.insert(tx.db()).await?;
    let summary = format!("created the agent token {name}");
    events::record(tx, About::Workspace(workspace), "token.created", actor, summary).await.map(|()| secret.into())
}

/// Its agents leave, and their tasks are handed back.
pub async fn revoke(tx: &Tx, actor: &Actor, id: AgentTokenId) -> Result<()> {
    actor.require(Right::OwnAccount)?;
    let token = own(actor).filter(Column::Id.eq(id)).one(tx.db()).await?;
    end(tx, actor, token.ok_or_else(|| Error::NotFound("You have no such token.".into()))?).await
}

/// The actor's own, or all for an admin. Newest first.
pub async fn list(db: &Db, actor: &Actor) -> Result<Vec<AgentToken>> {
    actor.require(Right::OwnAccount)?;
    Ok(own(actor).order_by_desc(Column::Id).all(db).await?)
}

pub async fn authenticate(db: &Db, secret: &str) -> Result<AgentToken> {
    Entity::find().filter(Column::Hash.eq(fingerprint(secret))).one(db).await?.ok_or(Error::Unauthenticated)
}

/// Each of the tokens with an agent that is on it, oldest first.
pub async fn agents(db: &Db, tokens: &[AgentTokenId]) -> Result<Vec<(AgentTokenId, Agent)>> {
    let on_them = agent::Entity::find().filter(agent::Column::TokenId.is_in(tokens.iter().copied()));
    let agents = on_them.filter(agent::Column::Gone.eq(false)).order_by_asc(agent::Column::Id).all(db).await?;
    Ok(agents.into_iter().filter_map(|agent| Some((agent.token_id?, agent))).collect())
}

/// For when a person's rights have changed. `now` is `None` if they were removed.
pub(crate) async fn revoke_unfounded(tx: &Tx, admin: &Actor, person: PersonId, now: Option<&Actor>) -> Result<()> {
    for token in valid().filter(Column::PersonId.eq(person)).all(tx.db()).await? {
        if !now.is_some_and(|person| person.may(Right::Work) && person.sees(token.workspace_id)) {
            end(tx, admin, token).await?;
        }
    }
    Ok(())
}

/// The outside agents that have not called within their token's time.
pub(super) async fn silent_among(db: &Db, agents: &[Agent]) -> Result<Vec<AgentId>> {
    let ids: Vec<_> = agents.iter().filter_map(|agent| agent.token_id).collect();
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let tokens = Entity::find().filter(Column::Id.is_in(ids)).all(db).await?;
    let is_silent =
        |agent: &&Agent| tokens.iter().any(|token| agent.token_id == Some(token.id) && token.is_silent(agent.seen_at));
    Ok(agents.iter().filter(is_silent).map(|agent| agent.id).collect())
}

pub(super) async fn get(db: &Db, id: AgentTokenId) -> Result<AgentToken> {
    Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::missing("an agent's token"))
}

impl AgentToken {
    /// After so long without a call, an agent counts as offline and its tasks are handed back.
    pub fn silence(&self) -> TimeDelta {
        TimeDelta::seconds(self.silence_seconds.into())
    }

    pub(super) fn is_silent(&self, seen_at: Option<DateTime<Utc>>) -> bool {
        seen_at.is_none_or(|seen| Utc::now() - seen >= self.silence())
    }

    /// One of its agents, with at most the rights of its person, and only in its workspace.
    pub(super) async fn actor(&self, db: &Db, agent: &Agent) -> Result<Actor> {
        Ok(people::actor(db, self.person_id).await?.through(agent, Some(self.workspace_id)))
    }
}

async fn end(tx: &Tx, actor: &Actor, token: AgentToken) -> Result<()> {
    ActiveModel { id: Set(token.id), hash: Set(None), ..Default::default() }.update(tx.db()).await?;
    for (_, agent) in agents(tx, &[token.id]).await? {
        lifecycle::leave(tx, agent, "lost its token").await?;
    }
    let summary = format!("revoked the agent token {}", token.name);
    events::record(tx, About::Workspace(token.workspace_id), "token.revoked", actor, summary).await
}

/// A token may be called anything, such as "coder".
async fn free_name(db: &Db, workspace: WorkspaceId, wanted: &str) -> Result<String> {
    let stem = abridge(wanted.trim_start_matches(['@', '#']), NAME.max_chars - 8);
    for name in [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}-{number}"))) {
        match refuse_name(db, &name, Some(workspace), None).await {
            Err(error) if error.is_refusal() => {}
            checked => return checked.map(|()| name),
        }
    }
    Err(Error::missing("a free name"))
}

fn valid() -> Select<Entity> {
    Entity::find().filter(Column::Hash.is_not_null())
}

fn own(actor: &Actor) -> Select<Entity> {
    if actor.may(Right::Administer) { valid() } else { valid().filter(Column::PersonId.eq(actor.person())) }
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::{AgentTokenId, PersonId, WorkspaceId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "agent_tokens")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = true)]
        pub id: AgentTokenId,
        pub workspace_id: WorkspaceId,
        /// Whom its agents serve.
        pub person_id: PersonId,
        pub name: String,
        /// `None` once it is revoked.
        pub(super) hash: Option<String>,
        /// Those that its agents may take. With none, any but the concierge's.
        pub roles: crate::Json<Vec<String>>,
        pub silence_seconds: i32,
        pub created_at: DateTimeUtc,
    }
    crate::store::entity!();
}
