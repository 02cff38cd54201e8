//! Tasks: what people and agents do to them, and how they are listed. `pipeline` is what the server does to them.

mod counts;
mod create;
mod queries;
mod record;
mod steer;
mod waiting;

use chrono::Utc;
pub use counts::{StatusCounts, counts};
pub use create::{NewTask, create};
pub use queries::{TaskFilter, by_ids, count, find, get, list};
pub(crate) use queries::{agents_at_work, any_under_way, any_with_reviewer};
pub(crate) use record::ActiveModel as Changes;
use record::{Column, Entity};
pub use record::{Model as Task, Priority, Stage, Status};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter};
pub use steer::{Retry, assign, cancel, retry};
pub(crate) use waiting::start_those_waiting;

use crate::{Result, TaskId, Tx};

/// Every change of status goes through here, which keeps the counts true.
pub(crate) async fn move_to(
    tx: &Tx,
    task: &Task,
    status: Status,
    stage: Stage,
    reason: Option<String>,
) -> Result<Task> {
    if status != task.status {
        counts::add(tx, task.workspace_id, &[(task.status, -1), (status, 1)]).await?;
    }
    let moved = Changes {
        id: Set(task.id),
        status: Set(status),
        stage: Set(stage),
        status_reason: Set(reason),
        activity: Set(None),
        activity_since: Set(None),
        updated_at: Set(Utc::now()),
        ..Default::default()
    };
    Ok(moved.update(tx.db()).await?)
}

/// For anything but the status.
pub(crate) async fn change(tx: &Tx, id: TaskId, changes: Changes) -> Result<()> {
    Entity::update_many().set(changes).filter(Column::Id.eq(id)).exec(tx.db()).await?;
    Ok(())
}

pub(crate) async fn charge(tx: &Tx, id: TaskId, tokens: i64) -> Result<()> {
    let more = Expr::col(Column::Tokens).add(tokens);
    Entity::update_many().col_expr(Column::Tokens, more).filter(Column::Id.eq(id)).exec(tx.db()).await?;
    Ok(())
}
