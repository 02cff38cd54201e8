//! How many tasks have each status, and how many came and went each day. Stored, so that a board or a chart costs the
//! same however many there are.

use chrono::{Days, NaiveDate, Utc};
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use strum::VariantArray;

use super::{Status, Task};
use crate::{Actor, Db, Reach, Result, Right, Tx, WorkspaceId};

/// In the place of a day, for the counts as they stand.
const NOW: &str = "";
const DAYS: u64 = 30;

#[derive(Clone, Debug)]
pub struct StatusCounts(Vec<record::Model>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DayOfWork {
    /// Of UTC.
    pub day: NaiveDate,
    pub created: i64,
    pub completed: i64,
    /// Failed or cancelled.
    pub dropped: i64,
}

pub async fn counts(db: &Db, workspaces: &Reach) -> Result<StatusCounts> {
    Ok(StatusCounts(workspaces.limit(Entity::find().filter(Column::Day.eq(NOW)), Column::WorkspaceId).all(db).await?))
}

/// The last thirty days, oldest first.
pub async fn throughput(db: &Db, actor: &Actor, workspace: Option<WorkspaceId>) -> Result<Vec<DayOfWork>> {
    actor.require(Right::View)?;
    let days: Vec<_> = (0..DAYS).rev().map(|ago| Utc::now().date_naive() - Days::new(ago)).collect();
    let recent = Entity::find().filter(Column::Day.gte(days[0].to_string()));
    let rows = actor.reach().at(workspace).limit(recent, Column::WorkspaceId).all(db).await?;
    let of_day = |day: NaiveDate| {
        let name = day.to_string();
        let counts = StatusCounts(rows.iter().filter(|row| row.day == name).cloned().collect());
        let [created, completed, failed, cancelled] =
            [Status::Pending, Status::Completed, Status::Failed, Status::Cancelled].map(|status| counts.total(status));
        DayOfWork { day, created, completed, dropped: failed + cancelled }
    };
    Ok(days.iter().copied().map(of_day).collect())
}

impl StatusCounts {
    /// Every status, in board order.
    pub fn of(&self, workspace: WorkspaceId) -> Vec<(Status, i64)> {
        let count = |status| {
            self.0.iter().find(|row| row.workspace_id == workspace && row.status == status).map_or(0, |row| row.count)
        };
        Status::VARIANTS.iter().map(|&status| (status, count(status))).collect()
    }

    pub(crate) fn total(&self, status: Status) -> i64 {
        self.0.iter().filter(|row| row.status == status).map(|row| row.count).sum()
    }
}

/// `from` is the task as it was, unless it is new.
pub(super) async fn note_move(tx: &Tx, workspace: WorkspaceId, from: Option<&Task>, to: Status) -> Result<()> {
    let today = (from.is_none() || to.has_ended()).then(|| (Utc::now().date_naive().to_string(), to, 1));
    let revived = from
        .filter(|task| task.status.has_ended())
        .map(|task| (task.updated_at.date_naive().to_string(), task.status, -1));
    let changes = [from.map(|task| (NOW.into(), task.status, -1)), Some((NOW.into(), to, 1)), today, revived];
    let rows = changes.into_iter().flatten().map(|(day, status, count)| ActiveModel {
        day: Set(day),
        workspace_id: Set(workspace),
        status: Set(status),
        count: Set(count),
    });
    let sum = Expr::col((Entity, Column::Count)).add(Expr::col(("excluded", Column::Count)));
    let add =
        OnConflict::columns([Column::Day, Column::WorkspaceId, Column::Status]).value(Column::Count, sum).to_owned();
    Entity::insert_many(rows).on_conflict(add).exec_without_returning(tx.db()).await?;
    Ok(())
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::WorkspaceId;
    use crate::tasks::Status;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "task_counts")]
    pub struct Model {
        /// On a day, `Pending` counts the tasks that were created, and any other status those that ended in it.
        #[sea_orm(primary_key, auto_increment = false)]
        pub day: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: WorkspaceId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub status: Status,
        pub count: i64,
    }
    crate::store::entity!();
}
