//! Each version of an artifact is kept whole, and never changes.

pub use record::Model as Version;
use record::{Column, Entity};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, Order, QueryFilter};

use crate::{ArtifactId, Db, Error, Page, PageRequest, Result, Tx};

/// Newest first.
pub async fn list(db: &Db, artifact: ArtifactId, page: &PageRequest) -> Result<Page<Version>> {
    let versions = Entity::find().filter(Column::ArtifactId.eq(artifact));
    page.fetch(db, versions, (Column::Number, Order::Desc), |version| version.number).await
}

pub async fn find(db: &Db, artifact: ArtifactId, number: i32) -> Result<Option<Version>> {
    Ok(Entity::find_by_id((artifact, number)).one(db).await?)
}

pub async fn bytes(db: &Db, version: &Version) -> Result<Vec<u8>> {
    let content = content::Entity::find_by_id((version.artifact_id, version.number)).one(db).await?;
    Ok(content.ok_or_else(|| Error::NotFound("The artifact has just been removed.".into()))?.bytes)
}

pub(super) async fn add(tx: &Tx, version: Version, bytes: Vec<u8>) -> Result<()> {
    let content = content::Model { artifact_id: version.artifact_id, number: version.number, bytes };
    content::Entity::insert(content.into_active_model()).exec_without_returning(tx.db()).await?;
    Entity::insert(version.into_active_model()).exec_without_returning(tx.db()).await?;
    Ok(())
}

pub(super) async fn remove_all(tx: &Tx, artifact: ArtifactId) -> Result<()> {
    content::Entity::delete_many().filter(content::Column::ArtifactId.eq(artifact)).exec(tx.db()).await?;
    Entity::delete_many().filter(Column::ArtifactId.eq(artifact)).exec(tx.db()).await?;
    Ok(())
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::ArtifactId;
    use crate::artifacts::Kind;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "artifact_versions")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub artifact_id: ArtifactId,
        /// From 1.
        #[sea_orm(primary_key, auto_increment = false)]
        pub number: i32,
        pub kind: Kind,
        pub size: i32,
        pub sha256: String,
        /// A username or an agent's name.
        pub author: String,
        pub created_at: DateTimeUtc,
    }
    crate::store::entity!();
}

/// Apart from the versions, so that listing those reads none of it.
mod content {
    use sea_orm::entity::prelude::*;

    use crate::ArtifactId;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "artifact_contents")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub artifact_id: ArtifactId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub number: i32,
        pub bytes: Vec<u8>,
    }
    crate::store::entity!();
}
