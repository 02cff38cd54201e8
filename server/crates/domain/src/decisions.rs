//! What was decided in a workspace, why, by whom, and who approved it.

use chrono::Utc;
pub use record::Model as Decision;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, EntityTrait, Order};

use crate::approvals::{self, ApprovalStatus};
use crate::events::{self, About};
use crate::input::{Field, abridge};
use crate::{
    Actor, ApprovalId, Db, DecisionId, Error, Page, PageRequest, Result, Right, TaskId, Tx, WorkspaceId, tasks,
    workspaces,
};

const WHAT: Field = Field { name: "what", label: "decision", max_chars: 2000 };
const WHY: Field = Field { name: "why", label: "reason", max_chars: 10_000 };
const GIST_CHARS: usize = 120;

#[derive(Clone, Debug, Default)]
pub struct NewDecision {
    pub what: String,
    pub why: String,
    pub task: Option<TaskId>,
    /// Whoever granted this is recorded as having approved. Nobody's name is taken on an agent's word.
    pub approval: Option<ApprovalId>,
}

pub async fn record(tx: &Tx, actor: &Actor, workspace: WorkspaceId, new: NewDecision) -> Result<Decision> {
    actor.require(Right::Work)?;
    workspaces::seen_by(tx, actor, workspace).await?.refuse_if_archived()?;
    let task = match new.task {
        Some(id) => Some(tasks::seen_in(tx, actor, workspace, id).await?),
        None => None,
    };
    let approved_by = match new.approval {
        Some(id) => approver(tx, actor, workspace, id).await?,
        None => None,
    };
    let row = ActiveModel {
        id: NotSet,
        workspace_id: Set(workspace),
        task_id: Set(new.task),
        what: Set(WHAT.required(&new.what)?),
        why: Set(WHY.required(&new.why)?),
        author: Set(actor.name().into()),
        approved_by: Set(approved_by),
        approval_id: Set(new.approval),
        created_at: Set(Utc::now()),
    };
    let (decision, about) = (row.insert(tx.db()).await?, task.as_ref().map_or(About::Work(workspace), About::Task));
    let summary = format!("decided: {}", abridge(&decision.what, GIST_CHARS));
    events::record(tx, about, "decision.recorded", actor, summary).await.map(|()| decision)
}

pub async fn approve(tx: &Tx, actor: &Actor, id: DecisionId) -> Result<Decision> {
    actor.require(Right::Approve)?;
    let found = Entity::find_by_id(id).one(tx.db()).await?.filter(|decision| actor.sees(decision.workspace_id));
    let decision = found.ok_or_else(|| Error::NotFound("There is no such decision.".into()))?;
    if let Some(name) = decision.approved_by {
        return Err(Error::Conflict(format!("{name} has approved it already.")));
    }
    let summary = format!("approved the decision: {}", abridge(&decision.what, GIST_CHARS));
    events::record(tx, About::Work(decision.workspace_id), "decision.approved", actor, summary).await?;
    Ok(ActiveModel { id: Set(id), approved_by: Set(Some(actor.name().into())), ..Default::default() }
        .update(tx.db())
        .await?)
}

/// Newest first.
pub async fn list(
    db: &Db,
    actor: &Actor,
    workspace: Option<WorkspaceId>,
    page: &PageRequest,
) -> Result<Page<Decision>> {
    actor.require(Right::View)?;
    let selects = actor.reach().at(workspace).split(Entity::find(), Column::WorkspaceId);
    page.fetch_merged(db, selects, (Column::Id, Order::Desc), |decision| decision.id).await
}

async fn approver(db: &Db, actor: &Actor, workspace: WorkspaceId, id: ApprovalId) -> Result<Option<String>> {
    match approvals::find(db, actor, id).await?.filter(|approval| approval.workspace_id == workspace) {
        Some(approval) if approval.status == ApprovalStatus::Approved => Ok(approval.decided_by),
        Some(_) => Err(Error::invalid("approval", format!("#{id} has not been approved."))),
        None => Err(Error::NotFound(format!("There is no approval #{id}."))),
    }
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::{ApprovalId, DecisionId, TaskId, WorkspaceId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "decisions")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = true)]
        pub id: DecisionId,
        pub workspace_id: WorkspaceId,
        pub task_id: Option<TaskId>,
        pub what: String,
        pub why: String,
        /// A username or an agent's name.
        pub author: String,
        pub approved_by: Option<String>,
        /// The approval that its author cited. Without one, `approved_by` has approved the decision itself.
        pub approval_id: Option<ApprovalId>,
        pub created_at: DateTimeUtc,
    }
    crate::store::entity!();
}
