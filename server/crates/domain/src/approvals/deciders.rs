//! Who may decide an approval, and so whom it is put to.

use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ActiveModelTrait, ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder};

use super::record::{ActiveModel, Column, Entity};
use super::{Approval, ApprovalKind, ApprovalStatus, card};
use crate::chats::{self, Remind, literal};
use crate::tasks::{self, Task};
use crate::workspaces::{self, Workspace};
use crate::{Actor, Db, Error, Json, Result, Right, Tx, people};

impl Approval {
    /// Whether the actor may turn it down.
    pub fn admit_rejection(&self, actor: &Actor) -> Result<()> {
        actor.require(if self.kind == ApprovalKind::Question { Right::Work } else { Right::Approve })
    }

    /// Whether the actor may approve it, or answer it.
    pub fn admit_approval(&self, actor: &Actor, task: &Task, workspace: &Workspace) -> Result<()> {
        self.admit_rejection(actor)?;
        let theirs = task.requesters.contains(&actor.person());
        if theirs && workspace.second_person && self.kind != ApprovalKind::Question {
            let rule = format!(
                "{} requires a second person. You had a hand in #{}, so someone else has to approve it.",
                workspace.name, task.id
            );
            return Err(Error::Forbidden(rule));
        }
        Ok(())
    }
}

/// [`Approval::admit_approval`], for a query.
pub(super) fn open_to(actor: &Actor) -> Condition {
    let barred =
        workspaces::wants_second_person(Column::WorkspaceId).and(tasks::is_theirs(actor.person(), Column::TaskId));
    Condition::any()
        .add_option(actor.may(Right::Work).then(|| Column::Kind.eq(ApprovalKind::Question)))
        .add_option(actor.may(Right::Approve).then(|| barred.not()))
}

/// Everyone who may approve it, oldest first.
pub(crate) async fn deciders(db: &Db, task: &Task, approval: &Approval) -> Result<Vec<Actor>> {
    let workspace = workspaces::get(db, task.workspace_id).await?;
    let mut people = people::actors_in(db, workspace.id).await?;
    people.retain(|person| approval.admit_approval(person, task, &workspace).is_ok());
    Ok(people)
}

/// Asks the task's owner or, if they may not decide, everyone who may and the group that the task came from. Nobody is
/// asked twice. The dashboard shows every approval.
pub(crate) async fn send_card(tx: &Tx, task: &Task, approval: Approval) -> Result<Approval> {
    let (mut deciders, card) = (deciders(tx, task, &approval).await?, card(tx, &approval).await?);
    let (mut told, first_time) = (approval.told.0.clone().unwrap_or_default(), approval.told.is_none());
    if deciders.iter().any(|person| person.person() == task.owner_id) {
        deciders.retain(|person| person.person() == task.owner_id);
    } else if first_time {
        chats::tell_owner(tx, task, waits_for(task, &approval, &deciders).into()).await?;
        chats::tell_group(tx, task, card.clone()).await?;
    }
    if first_time {
        Remind::later(tx, task.id).await?;
    }
    let untold: Vec<_> = deciders.iter().map(Actor::person).filter(|person| !told.contains(person)).collect();
    for person in untold {
        if person != task.owner_id || !first_time {
            chats::tell_person(tx, person, card.clone()).await?;
        } else {
            chats::report(tx, task, card.clone()).await?;
        }
        told.push(person);
    }
    Ok(ActiveModel {
        id: Set(approval.id),
        told: Set(Json(Some(told))),
        undecidable: Set(deciders.is_empty()),
        ..Default::default()
    }
    .update(tx.db())
    .await?)
}

/// For when people, owners or rules have changed, and those who were asked may no longer be the ones to decide.
pub(crate) async fn ask_again(tx: &Tx) -> Result<()> {
    let pending = Entity::find().filter(Column::Status.eq(ApprovalStatus::Pending)).order_by_asc(Column::Id);
    for approval in pending.all(tx.db()).await?.into_iter().filter(|approval| approval.told.is_some()) {
        send_card(tx, &tasks::get(tx, approval.task_id).await?, approval).await?;
    }
    Ok(())
}

fn waits_for(task: &Task, approval: &Approval, deciders: &[Actor]) -> String {
    let whom = match deciders.iter().map(Actor::name).collect::<Vec<_>>().join(", ") {
        nobody if nobody.is_empty() => "Nobody else here may decide it, so ask an admin to add an approver.".into(),
        names => format!("I have asked {names}."),
    };
    format!("**{}** waits for approval {}. {}", literal(&task.label()), approval.id, literal(&whom))
}
