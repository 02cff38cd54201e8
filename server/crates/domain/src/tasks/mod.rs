//! Tasks: what people and agents do to them, and how they are listed. `pipeline` is what the server does to them.

mod assignment;
pub mod claims;
mod counts;
mod create;
mod edit;
mod follow_up;
pub mod graph;
mod moves;
mod news;
mod owners;
mod queries;
mod record;
mod reports;
mod stage;
mod steer;
mod waiting;

pub use assignment::{assign, await_free, claim};
pub(crate) use assignment::{hand_back, hand_back_all, hand_back_claim};
use chrono::Utc;
pub use counts::{DayOfWork, StatusCounts, counts, throughput};
pub use create::{NewTask, create, delegate, revert};
pub use edit::{TaskChanges, update};
pub use follow_up::follow_up;
pub use moves::{drag, moves};
pub(crate) use owners::hand_on_all;
pub use queries::{TaskFilter, by_ids, count, count_by_status, find, get, list, seen_by, seen_in, workloads};
pub(crate) use queries::{at_work, claimed_outside, is_theirs, is_within, just_blocked_alike, under_way};
pub(crate) use record::ActiveModel as Changes;
use record::{Column, Entity};
pub use record::{Model as Task, Priority, Status};
pub(crate) use reports::own;
pub use reports::{Update, report};
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter};
pub use stage::Stage;
pub(crate) use steer::send_to_agent;
pub use steer::{Steering, cancel, pause, retry, steer, steering};
pub(crate) use waiting::{start_dependents, start_or_wait};

use crate::chats::cards;
use crate::pipeline::merge_queue;
use crate::{Result, TaskId, Tx};

/// Every change of status goes through here, which keeps the counts, the merge queue and its messages true.
pub(crate) async fn move_to(
    tx: &Tx,
    task: &Task,
    status: Status,
    stage: Stage,
    reason: Option<String>,
) -> Result<Task> {
    if status != task.status {
        counts::note_move(tx, task.workspace_id, Some(task), status).await?;
    }
    if task.stage == Stage::Merge && (stage, status) != (Stage::Merge, Status::Review) {
        merge_queue::leave(tx, task.id).await?;
    }
    let moved = Changes {
        id: Set(task.id),
        status: Set(status),
        paused: Set(false),
        over_budget: Set(false),
        stage: Set(stage),
        status_reason: Set(reason),
        activity: Set(None),
        activity_since: Set(None),
        updated_at: Set(Utc::now()),
        ..Default::default()
    };
    let moved = moved.update(tx.db()).await?;
    Box::pin(news::follow_move(tx, task, &moved)).await?;
    Box::pin(cards::follow_move(tx, task, &moved)).await.map(|()| moved)
}

/// For anything but the status.
pub(crate) async fn change(tx: &Tx, id: TaskId, changes: Changes) -> Result<()> {
    Entity::update_many().set(changes).filter(Column::Id.eq(id)).exec(tx.db()).await?;
    Ok(())
}
