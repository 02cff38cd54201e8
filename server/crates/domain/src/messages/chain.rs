//! Agents that only answer each other are stopped. Each message inherits from whatever led its sender to write it.

use chrono::{TimeDelta, Utc};
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use serde::{Deserialize, Serialize};

use super::{Message, Party, inbox};
use crate::agents::{self, Agent};
use crate::chats::{self, Notice, literal};
use crate::events::{self, About, SERVER};
use crate::{Actor, Db, MessageId, Result, TaskId, Tx, WorkspaceId, tasks};

pub const MAX_HOPS: i32 = 20;
/// Over all of a chain's branches. Messages to many would otherwise multiply at each hop.
const MAX_WAKES: i32 = 100;
/// Muster cannot see why an outside agent writes, so it goes by the last message that it got within this time.
const OUTSIDE_MEMORY: TimeDelta = TimeDelta::minutes(10);

/// The message that an agent is acting on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub(super) chain: MessageId,
    pub(super) hops: i32,
}

/// `task` is the one that the actor's run is at work on.
pub(crate) async fn cause_of(
    db: &Db,
    actor: &Actor,
    workspace: WorkspaceId,
    task: Option<TaskId>,
) -> Result<Option<Cause>> {
    let Some(agent) = actor.agent() else { return Ok(None) };
    if let Some(id) = task {
        return Ok(tasks::get(db, id).await?.cause.0);
    }
    let Some(inbox) = inbox::of(db, Party::Agent(agent), workspace).await? else { return Ok(None) };
    let lapsed = Utc::now() - inbox.caused_at > OUTSIDE_MEMORY && agents::get(db, agent).await?.is_outside();
    Ok(inbox.cause.filter(|_| !lapsed))
}

/// For an agent that has done something, and so is not just talking. Muster knows why its own agents act.
pub(crate) async fn forget_cause_if_outside(tx: &Tx, actor: &Actor, workspace: WorkspaceId) -> Result<()> {
    if agents::by_ids(tx, actor.agent().as_slice()).await?.iter().any(Agent::is_outside) {
        inbox::set_cause(tx, vec![actor.party()], workspace, None).await?;
    }
    Ok(())
}

/// Whether the chain may have another message, which would wake this many of the agents that Muster runs.
pub(super) async fn admit(tx: &Tx, cause: Cause, woken: usize) -> Result<bool> {
    Ok(cause.hops < MAX_HOPS && (woken == 0 || count(tx, cause.chain, woken as i32).await?.wakes <= MAX_WAKES))
}

/// Tells a person, once for each chain.
pub(super) async fn stop(tx: &Tx, message: &Message) -> Result<()> {
    let chain = count(tx, message.as_cause().chain, 0).await?;
    if chain.stopped {
        return Ok(());
    }
    Entity::update_many().col_expr(Column::Stopped, true.into()).filter(Column::Id.eq(chain.id)).exec(tx.db()).await?;
    let what = |from: &str, to: &str| format!("stopped a chain of messages at its limit, with one from {from} to {to}");
    let summary = what(&message.sender, &message.address);
    events::record(tx, About::Work(message.workspace_id), "message.stopped", SERVER, summary).await?;
    let what = what(&literal(&message.sender), &literal(&message.address));
    let notice = Notice {
        text: format!("Agents kept answering each other, so Muster {what}. Write to one of them if they should go on."),
        footer: format!("[Read it](/messages?message={})", message.id),
        ..Notice::default()
    };
    chats::tell_about(tx, message.person_id, message.workspace_id, None, notice).await
}

async fn count(tx: &Tx, id: MessageId, wakes: i32) -> Result<record::Model> {
    let more =
        OnConflict::column(Column::Id).value(Column::Wakes, Expr::col((Entity, Column::Wakes)).add(wakes)).to_owned();
    let row = ActiveModel { id: Set(id), wakes: Set(wakes), stopped: Set(false) };
    Ok(Entity::insert(row).on_conflict(more).exec_with_returning(tx.db()).await?)
}

mod record {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "chains")]
    pub struct Model {
        /// That of its first message.
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: crate::MessageId,
        pub wakes: i32,
        /// A person has been told.
        pub stopped: bool,
    }
    crate::store::entity!();
}
