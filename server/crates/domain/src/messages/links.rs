//! Who talks to whom.

pub use record::Model as Link;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{EntityTrait, QueryOrder, QuerySelect};

use super::Party;
use crate::{Actor, Db, Result, Right, Tx, WorkspaceId};

const MAX_LISTED: u64 = 200;

/// The busiest first.
pub async fn list(db: &Db, actor: &Actor, workspace: Option<WorkspaceId>) -> Result<Vec<Link>> {
    actor.require(Right::View)?;
    let links = actor.reach().at(workspace).limit(Entity::find(), Column::WorkspaceId);
    Ok(links
        .order_by_desc(Column::Count)
        .order_by_asc(Column::Sender)
        .order_by_asc(Column::Reader)
        .limit(MAX_LISTED)
        .all(db)
        .await?)
}

pub(super) async fn count(
    tx: &Tx,
    workspace: WorkspaceId,
    sender: Party,
    readers: impl Iterator<Item = Party>,
) -> Result<()> {
    let link =
        |reader| ActiveModel { workspace_id: Set(workspace), sender: Set(sender), reader: Set(reader), count: Set(1) };
    let links: Vec<_> = readers.map(link).collect();
    if !links.is_empty() {
        let one_more = OnConflict::columns([Column::WorkspaceId, Column::Sender, Column::Reader])
            .value(Column::Count, Expr::col((Entity, Column::Count)).add(1))
            .to_owned();
        Entity::insert_many(links).on_conflict(one_more).exec_without_returning(tx.db()).await?;
    }
    Ok(())
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::messages::Party;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "links")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: crate::WorkspaceId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub sender: Party,
        #[sea_orm(primary_key, auto_increment = false)]
        pub reader: Party,
        /// Of the messages that have gone this way.
        pub count: i64,
    }
    crate::store::entity!();
}
