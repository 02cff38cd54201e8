//! Which of a task's commits each person saw last, so that they can be shown only what is new.

use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use super::{Receipt, by_ids, diff, latest, seen_by};
use crate::{Actor, Db, ReceiptId, Result, TaskId, Tx};

/// Records that the actor has seen a receipt's diff. Looking back at an older one changes nothing.
pub async fn mark(tx: &Tx, actor: &Actor, id: ReceiptId) -> Result<Receipt> {
    let receipt = seen_by(tx, actor, id).await?;
    let last = Entity::find_by_id((receipt.task_id, actor.person())).one(tx.db()).await?.map(|look| look.receipt_id);
    if last.is_none_or(|last| last < id) {
        let look = ActiveModel {
            task_id: Set(receipt.task_id),
            person_id: Set(actor.person()),
            receipt_id: Set(id),
            before_id: Set(last),
        };
        let replace = OnConflict::columns([Column::TaskId, Column::PersonId])
            .update_columns([Column::ReceiptId, Column::BeforeId])
            .to_owned();
        Entity::insert(look).on_conflict(replace).exec_without_returning(tx.db()).await?;
    }
    Ok(receipt)
}

/// The receipt that the actor saw before this one.
pub async fn before(db: &Db, actor: &Actor, receipt: &Receipt) -> Result<Option<ReceiptId>> {
    let look = Entity::find_by_id((receipt.task_id, actor.person())).one(db).await?;
    let seen = look
        .and_then(|look| [Some(look.receipt_id), look.before_id].into_iter().flatten().find(|&seen| seen < receipt.id));
    // A look that was recorded after later work came in has no comparison.
    let kept =
        diff::Entity::find().filter(diff::Column::ReceiptId.eq(receipt.id)).filter(diff::Column::SinceId.is_in(seen));
    Ok(kept.select_only().column(diff::Column::SinceId).into_tuple().one(db).await?)
}

/// The receipts that the task's next one is to be compared with.
pub async fn to_compare(db: &Db, task: TaskId) -> Result<Vec<Receipt>> {
    let Some(latest) = latest(db, task).await? else { return Ok(Vec::new()) };
    let seen = Entity::find().filter(Column::TaskId.eq(task)).all(db).await?.into_iter().map(|look| look.receipt_id);
    by_ids(db, &seen.chain([latest.id]).collect::<Vec<_>>()).await
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::{PersonId, ReceiptId, TaskId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "looks")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub task_id: TaskId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub person_id: PersonId,
        pub receipt_id: ReceiptId,
        /// Kept so that loading the page again does not lose what was new.
        pub before_id: Option<ReceiptId>,
    }

    crate::store::entity!();
}
