//! Changes land on a branch one at a time and in the order of their approval, also from several workspaces.
//!
//! It is the compare-and-swap that keeps merges right. Taking turns saves the checks that a lost race would waste.

use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, Select};

use super::{AdvanceTask, enter, in_stage, wait};
use crate::tasks::{self, Stage, Status, Task};
use crate::workspaces::{self, Workspace};
use crate::{Actor, Db, Result, TaskId, Tx, jobs};

/// Whether it is the task's turn. If not, it keeps its place, and is woken when the one before it leaves.
pub async fn take_turn(tx: &Tx, id: TaskId) -> Result<bool> {
    let task = in_stage(tx, id, &[Stage::Merge]).await?;
    let place = join(tx, &task).await?;
    if line_of(&place).one(tx.db()).await?.is_some_and(|first| first.task_id != id) {
        wait(tx, id, format!("Waiting for its turn in the merge queue of {}.", place.branch)).await?;
        return Ok(false);
    }
    if task.status == Status::Review && task.status_reason.is_some() {
        enter(tx, &task, Stage::Merge).await?;
    }
    Ok(true)
}

/// The tasks that wait to land in the workspace's repository, those of the actor's other workspaces too. The next comes first.
pub async fn of(db: &Db, actor: &Actor, workspace: &Workspace) -> Result<Vec<Task>> {
    let places = Entity::find().filter(Column::Repository.eq(repository(workspace))).order_by_asc(Column::Id);
    let ids: Vec<_> = places.all(db).await?.into_iter().map(|place| place.task_id).collect();
    let mut tasks = tasks::by_ids(db, &ids).await?;
    tasks.retain(|task| actor.sees(task.workspace_id));
    tasks.sort_by_key(|task| ids.iter().position(|&id| id == task.id));
    Ok(tasks)
}

pub(super) async fn join(tx: &Tx, task: &Task) -> Result<record::Model> {
    if let Some(place) = Entity::find().filter(Column::TaskId.eq(task.id)).one(tx.db()).await? {
        return Ok(place);
    }
    let repository = Set(repository(&workspaces::get(tx, task.workspace_id).await?));
    Ok(ActiveModel {
        id: NotSet,
        task_id: Set(task.id),
        repository,
        branch: Set(task.branch.clone().unwrap_or_default()),
    }
    .insert(tx.db())
    .await?)
}

/// A task that has to wait for anything else leaves, so that it holds up nobody.
pub(crate) async fn leave(tx: &Tx, task: TaskId) -> Result<()> {
    for place in Entity::delete_many().filter(Column::TaskId.eq(task)).exec_with_returning(tx.db()).await? {
        if let Some(next) = line_of(&place).one(tx.db()).await?.filter(|next| next.id > place.id) {
            jobs::wake(tx, &AdvanceTask(next.task_id)).await?;
        }
    }
    Ok(())
}

fn line_of(place: &record::Model) -> Select<Entity> {
    Entity::find()
        .filter(Column::Repository.eq(&place.repository))
        .filter(Column::Branch.eq(&place.branch))
        .order_by_asc(Column::Id)
}

/// The same for the usual spellings of one address.
fn repository(workspace: &Workspace) -> String {
    let address = workspace.github_repo.as_ref().or(workspace.repo_url.as_ref()).map_or("", String::as_str);
    address.trim_start_matches("file://").trim_end_matches('/').trim_end_matches(".git").to_lowercase()
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::TaskId;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "merge_queue")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub task_id: TaskId,
        pub repository: String,
        pub branch: String,
    }

    crate::store::entity!();
}
