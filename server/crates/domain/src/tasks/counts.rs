//! How many tasks have each status. Stored, so that a board costs the same however many there are.

use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryTrait};
use strum::VariantArray;

use super::Status;
use crate::{Db, Result, Tx, WorkspaceId};

#[derive(Clone, Debug)]
pub struct StatusCounts(Vec<record::Model>);

/// Of the given workspaces, or of all.
pub async fn counts(db: &Db, workspaces: Option<&[WorkspaceId]>) -> Result<StatusCounts> {
    let rows =
        Entity::find().apply_if(workspaces, |rows, ids| rows.filter(Column::WorkspaceId.is_in(ids.iter().copied())));
    Ok(StatusCounts(rows.all(db).await?))
}

impl StatusCounts {
    /// Every status, in board order.
    pub fn of(&self, workspace: WorkspaceId) -> Vec<(Status, i64)> {
        let count = |status| {
            self.0.iter().find(|row| row.workspace_id == workspace && row.status == status).map_or(0, |row| row.count)
        };
        Status::VARIANTS.iter().map(|&status| (status, count(status))).collect()
    }

    pub(super) fn total(&self, status: Option<Status>) -> i64 {
        self.0.iter().filter(|row| status.is_none_or(|status| row.status == status)).map(|row| row.count).sum()
    }
}

pub(super) async fn add(tx: &Tx, workspace: WorkspaceId, changes: &[(Status, i64)]) -> Result<()> {
    let rows = changes.iter().map(|&(status, count)| ActiveModel {
        workspace_id: Set(workspace),
        status: Set(status),
        count: Set(count),
    });
    let sum = Expr::col((Entity, Column::Count)).add(Expr::col(("excluded", Column::Count)));
    let add = OnConflict::columns([Column::WorkspaceId, Column::Status]).value(Column::Count, sum).to_owned();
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
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: WorkspaceId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub status: Status,
        pub count: i64,
    }
    crate::store::entity!();
}
