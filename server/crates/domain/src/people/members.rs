//! Who belongs to which workspace. An admin needs no membership.

use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::SelectStatement;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use super::{Person, get, manage};
use crate::events::{self, About};
use crate::store::Signal;
use crate::{Actor, Db, PersonId, Result, Right, Tx, WorkspaceId, workspaces};

/// The unfinished tasks that someone owned there pass to the actor.
pub async fn set(tx: &Tx, actor: &Actor, workspace: WorkspaceId, person: PersonId, member: bool) -> Result<()> {
    actor.require(Right::Administer)?;
    let (workspace, person) = (workspaces::get(tx, workspace).await?.id, get(tx, person).await?);
    let mut wanted = workspaces_of(tx, person.id).await?;
    wanted.retain(|&id| id != workspace);
    wanted.extend(member.then_some(workspace));
    replace(tx, actor.name(), &person, &wanted).await?;
    manage::follow_change(tx, actor, person.id, None).await
}

/// Each of the workspaces with each of its members.
pub async fn of_workspaces(db: &Db, workspaces: &[WorkspaceId]) -> Result<Vec<(WorkspaceId, PersonId)>> {
    let rows = Entity::find().filter(Column::WorkspaceId.is_in(workspaces.iter().copied())).all(db).await?;
    Ok(rows.into_iter().map(|row| (row.workspace_id, row.person_id)).collect())
}

/// Each of the people with each of their workspaces that the actor may see, oldest first.
pub async fn of_people(db: &Db, actor: &Actor, people: &[PersonId]) -> Result<Vec<(PersonId, WorkspaceId)>> {
    let rows = Entity::find().filter(Column::PersonId.is_in(people.iter().copied())).order_by_asc(Column::WorkspaceId);
    let rows = actor.reach().limit(rows, Column::WorkspaceId).all(db).await?;
    Ok(rows.into_iter().map(|row| (row.person_id, row.workspace_id)).collect())
}

/// Oldest first.
pub(super) async fn workspaces_of(db: &Db, person: PersonId) -> Result<Vec<WorkspaceId>> {
    let rows = Entity::find().filter(Column::PersonId.eq(person)).order_by_asc(Column::WorkspaceId);
    Ok(rows.select_only().column(Column::WorkspaceId).into_tuple().all(db).await?)
}

pub(super) fn ids_in(workspaces: &[WorkspaceId]) -> SelectStatement {
    let rows = Entity::find().filter(Column::WorkspaceId.is_in(workspaces.iter().copied()));
    rows.select_only().column(Column::PersonId).into_query()
}

/// `by` is a username.
pub(super) async fn replace(tx: &Tx, by: &str, person: &Person, wanted: &[WorkspaceId]) -> Result<()> {
    let (had, name) = (workspaces_of(tx, person.id).await?, &person.username);
    tx.signal(Signal::AccessChanged);
    for workspace in workspaces::all_of(tx, wanted).await?.iter().filter(|workspace| !had.contains(&workspace.id)) {
        let row = ActiveModel { person_id: Set(person.id), workspace_id: Set(workspace.id) };
        Entity::insert(row).exec_without_returning(tx.db()).await?;
        let summary = format!("added {name} to {}", workspace.name);
        events::record(tx, About::Workspace(workspace.id), "person.admitted", by, summary).await?;
    }
    for workspace in workspaces::by_ids(tx, &had).await?.iter().filter(|workspace| !wanted.contains(&workspace.id)) {
        Entity::delete_by_id((person.id, workspace.id)).exec(tx.db()).await?;
        let summary = format!("took {name} out of {}", workspace.name);
        events::record(tx, About::Workspace(workspace.id), "person.dismissed", by, summary).await?;
    }
    Ok(())
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::{PersonId, WorkspaceId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "members")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub person_id: PersonId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: WorkspaceId,
    }
    crate::store::entity!();
}
