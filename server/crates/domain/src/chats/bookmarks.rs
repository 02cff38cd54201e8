//! Where a platform's connection left off, so that it can go on from there after a restart.

use record::{Column, Entity, Model};
use sea_orm::sea_query::OnConflict;
use sea_orm::{EntityTrait, IntoActiveModel};

use super::Platform;
use crate::{Db, Result, Tx};

pub async fn get(db: &Db, platform: Platform) -> Result<Option<String>> {
    Ok(Entity::find_by_id(platform).one(db).await?.map(|bookmark| bookmark.place))
}

pub async fn set(tx: &Tx, platform: Platform, place: String) -> Result<()> {
    let replace = OnConflict::column(Column::Platform).update_column(Column::Place).to_owned();
    Entity::insert(Model { platform, place }.into_active_model())
        .on_conflict(replace)
        .exec_without_returning(tx.db())
        .await?;
    Ok(())
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::chats::Platform;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "chat_bookmarks")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub platform: Platform,
        pub place: String,
    }
    crate::store::entity!();
}
