//! Topics that agents publish to. A channel exists from its first use.

pub use record::Model as Channel;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder};

use crate::agents::{self, Agent};
use crate::events::{self, About};
use crate::input::{Field, nearest, within_limit};
use crate::{Actor, AgentId, ChannelId, Db, Error, Result, Right, Tx, WorkspaceId, workspaces};

/// Once it exists, it hears of each new version of an artifact.
pub const ARTIFACTS: &str = "artifacts";
const NAME: Field = Field { name: "channel", label: "channel's name", max_chars: 60 };
const MAX_CHANNELS: usize = 500;

/// By name.
pub async fn list(db: &Db, actor: &Actor, workspace: Option<WorkspaceId>) -> Result<Vec<Channel>> {
    actor.require(Right::View)?;
    let channels = actor.reach().at(workspace).limit(Entity::find(), Column::WorkspaceId);
    Ok(channels.order_by_asc(Column::Name).order_by_asc(Column::Id).all(db).await?)
}

pub async fn by_ids(db: &Db, ids: &[ChannelId]) -> Result<Vec<Channel>> {
    Ok(Entity::find().filter(Column::Id.is_in(ids.iter().copied())).all(db).await?)
}

/// The error offers the nearest names.
pub async fn named(db: &Db, actor: &Actor, workspace: WorkspaceId, name: &str) -> Result<Channel> {
    if let Some(channel) = find(db, workspace, name).await?.filter(|_| actor.sees(workspace)) {
        return Ok(channel);
    }
    let names = list(db, actor, Some(workspace)).await?.into_iter().map(|channel| channel.name);
    Err(Error::NotFound(format!("There is no such channel.{}", nearest(name, names))))
}

/// Each of the channels with an agent that gets its posts.
pub async fn subscribers(db: &Db, channels: &[ChannelId]) -> Result<Vec<(ChannelId, Agent)>> {
    use subscription::{Column, Entity};
    let all = Entity::find().filter(Column::ChannelId.is_in(channels.iter().copied())).all(db).await?;
    let agents = agents::by_ids(db, &all.iter().map(|one| one.agent_id).collect::<Vec<_>>()).await?;
    let agent = |id| agents.iter().find(|agent| agent.id == id && !agent.gone && !agent.offline).cloned();
    Ok(all.iter().filter_map(|one| Some((one.channel_id, agent(one.agent_id)?))).collect())
}

/// From now on its posts come to the agent's inbox. To subscribe again changes nothing.
pub async fn subscribe(tx: &Tx, actor: &Actor, workspace: WorkspaceId, name: &str) -> Result<Channel> {
    actor.require(Right::Work)?;
    let agent = actor.as_agent()?;
    workspaces::seen_by(tx, actor, workspace).await?.refuse_if_archived()?;
    let channel = open(tx, workspace, name).await?;
    if subscription::Entity::find_by_id((channel.id, agent)).one(tx.db()).await?.is_none() {
        let row = subscription::ActiveModel { channel_id: Set(channel.id), agent_id: Set(agent) };
        subscription::Entity::insert(row).exec_without_returning(tx.db()).await?;
        let summary = format!("subscribed to {}", channel.label());
        events::record(tx, About::Work(workspace), "channel.subscribed", actor, summary).await?;
    }
    Ok(channel)
}

/// An agent ends its own subscription, and a person anyone's.
pub async fn unsubscribe(tx: &Tx, actor: &Actor, channel: ChannelId, agent: AgentId) -> Result<()> {
    actor.require(Right::Work)?;
    let found = by_ids(tx, &[channel]).await?.pop().filter(|channel| actor.sees(channel.workspace_id));
    let channel = found.ok_or_else(|| Error::NotFound("There is no such channel.".into()))?;
    if actor.agent().is_some_and(|own| own != agent) {
        return Err(Error::Forbidden("You may end only your own subscription.".into()));
    }
    if subscription::Entity::delete_by_id((channel.id, agent)).exec(tx.db()).await?.rows_affected > 0 {
        let summary = format!("took {} off {}", agents::get(tx, agent).await?.name, channel.label());
        events::record(tx, About::Work(channel.workspace_id), "channel.unsubscribed", actor, summary).await?;
    }
    Ok(())
}

pub(crate) async fn unsubscribe_from_all(tx: &Tx, agent: AgentId) -> Result<()> {
    subscription::Entity::delete_many().filter(subscription::Column::AgentId.eq(agent)).exec(tx.db()).await?;
    Ok(())
}

pub(crate) async fn find(db: &Db, workspace: WorkspaceId, name: &str) -> Result<Option<Channel>> {
    Ok(Entity::find().filter(Column::WorkspaceId.eq(workspace)).filter(Column::Name.eq(spelled(name)?)).one(db).await?)
}

pub(super) async fn open(tx: &Tx, workspace: WorkspaceId, name: &str) -> Result<Channel> {
    if let Some(channel) = find(tx, workspace, name).await? {
        return Ok(channel);
    }
    let others = Entity::find().filter(Column::WorkspaceId.eq(workspace)).count(tx.db()).await?;
    within_limit("channels", others as usize + 1, MAX_CHANNELS)?;
    let row = ActiveModel { id: NotSet, workspace_id: Set(workspace), name: Set(spelled(name)?), posts: Set(0) };
    Ok(row.insert(tx.db()).await?)
}

pub(super) async fn count_post(tx: &Tx, channel: Channel) -> Result<()> {
    let one_more = Entity::update_many().col_expr(Column::Posts, (channel.posts + 1).into());
    one_more.filter(Column::Id.eq(channel.id)).exec(tx.db()).await?;
    Ok(())
}

/// "#Release Notes" and "release-notes" are one channel.
fn spelled(name: &str) -> Result<String> {
    Ok(NAME.line(name.trim().trim_start_matches('#'))?.to_lowercase().replace(' ', "-"))
}

impl Channel {
    pub fn label(&self) -> String {
        format!("#{}", self.name)
    }
}

mod record {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "channels")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = true)]
        pub id: crate::ChannelId,
        pub workspace_id: crate::WorkspaceId,
        /// In lower case, without spaces or a `#`.
        pub name: String,
        pub posts: i64,
    }
    crate::store::entity!();
}

mod subscription {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "subscriptions")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub channel_id: crate::ChannelId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub agent_id: crate::AgentId,
    }
    crate::store::entity!();
}
