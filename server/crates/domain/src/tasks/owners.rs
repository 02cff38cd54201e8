//! A task that could still run always has an owner who may work in its workspace, since its runs have their rights.

use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::record::{Column, Entity};
use super::{Changes, Status, Task, change};
use crate::events::{self, About};
use crate::jobs::{self, Change};
use crate::{Actor, Error, PersonId, Result, Right, Tx, approvals, people, runs};

/// Anyone who may work can take a task. Giving one away spends another person's cap, and so takes an approver.
pub(super) async fn give(tx: &Tx, actor: &Actor, task: &Task, to: PersonId) -> Result<()> {
    if to != actor.person() && !actor.may(Right::Govern) {
        return Err(Error::Forbidden("You can take a task, but only an approver can give one to someone else.".into()));
    }
    let people = people::actors_in(tx, task.workspace_id).await?;
    let heir = people.iter().find(|person| person.person() == to && can_own(person, task));
    let heir =
        heir.ok_or_else(|| Error::invalid("ownerId", "The owner must be someone who may work in this workspace."))?;
    hand_on(tx, actor, task, heir).await?;
    approvals::ask_again(tx).await
}

/// Gives each task that the person can no longer own to the first heir who can. `now` is the person, unless removed.
pub(crate) async fn hand_on_all(
    tx: &Tx,
    actor: &Actor,
    person: PersonId,
    now: Option<&Actor>,
    heirs: &[Actor],
) -> Result<()> {
    // One that was cancelled can be retried.
    let mut lost = Entity::find().filter(Column::OwnerId.eq(person)).filter(Column::Status.ne(Status::Completed));
    if let Some(now) = now.filter(|now| now.may(Right::Work)) {
        let Some(kept) = now.reach().ids() else { return Ok(()) };
        lost = lost.filter(Column::WorkspaceId.is_not_in(kept.iter().copied()));
    }
    for task in lost.order_by_asc(Column::Id).all(tx.db()).await? {
        let heir = heirs.iter().find(|heir| can_own(heir, &task)).ok_or_else(|| Error::missing("an admin"))?;
        hand_on(tx, actor, &task, heir).await?;
    }
    Ok(())
}

fn can_own(person: &Actor, task: &Task) -> bool {
    person.may(Right::Work) && person.sees(task.workspace_id)
}

async fn hand_on(tx: &Tx, actor: &Actor, task: &Task, heir: &Actor) -> Result<()> {
    let requesters = Set(task.requesters_with(heir.person()));
    change(tx, task.id, Changes { owner_id: Set(heir.person()), requesters, ..Default::default() }).await?;
    if task.over_budget {
        // The cap may have been its owner's.
        jobs::announce(tx, Change::Caps).await?;
    }
    runs::hand_on(tx, task, heir.person()).await?;
    let summary = format!("handed {} on to {}", task.label(), heir.name());
    events::record(tx, About::Task(task), "task.handed_on", actor, summary).await
}
