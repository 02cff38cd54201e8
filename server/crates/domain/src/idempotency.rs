//! A caller that has heard no answer can ask again under the same key, and nothing is created twice.

use chrono::{TimeDelta, Utc};
use record::{Column, Entity, Model};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, IntoActiveModel, Iterable, ModelTrait, PrimaryKeyToColumn, QueryFilter,
    Value,
};

use crate::input::Field;
use crate::secrets::fingerprint;
use crate::{Actor, Error, Result, Tx};

const KEY: Field = Field { name: "idempotencyKey", label: "idempotency key", max_chars: 200 };
const KEPT_FOR: TimeDelta = TimeDelta::hours(24);

/// A caller's name for one request. Each person has their own.
#[derive(Clone, Debug)]
pub struct IdempotencyKey {
    key: String,
    request: String,
}

impl IdempotencyKey {
    /// `request` is all that is asked, spelled the same way each time.
    pub fn new(actor: &Actor, key: &str, request: &str) -> Result<Self> {
        // With the rights, so that a repeat cannot show what its caller may no longer see.
        let request = fingerprint(&format!("{:?} {:?} {request}", actor.standing(), actor.reach()));
        Ok(Self { key: KEY.required(key)?, request })
    }
}

/// Any record whose key is a number.
pub trait Creatable: ModelTrait<Entity: EntityTrait<Model = Self>> + FromQueryResult + 'static {}

impl<M: ModelTrait<Entity: EntityTrait<Model = M>> + FromQueryResult + 'static> Creatable for M {}

/// Creates a record or, for a repeat, gives the one from the first time as it is now.
pub async fn once<M: Creatable>(
    tx: &Tx,
    actor: &Actor,
    key: Option<IdempotencyKey>,
    create: impl Future<Output = Result<M>>,
) -> Result<M> {
    let Some(key) = key else { return create.await };
    let id =
        <M::Entity as EntityTrait>::PrimaryKey::iter().next().ok_or_else(|| Error::missing("a key"))?.into_column();
    if let Some(made) = earlier(tx, actor, &key).await? {
        let gone = || Error::NotFound("What this request created the first time has been removed since.".into());
        return M::Entity::find().filter(id.eq(made)).one(tx.db()).await?.ok_or_else(gone);
    }
    let record = create.await?;
    let Value::BigInt(Some(made)) = record.get(id) else { return Err(Error::missing("a record's number")) };
    remember(tx, actor, key, made).await.map(|()| record)
}

/// [`once`], for a secret that is not stored, and so cannot be given again.
pub async fn once_only<T>(
    tx: &Tx,
    actor: &Actor,
    key: Option<IdempotencyKey>,
    create: impl Future<Output = Result<T>>,
) -> Result<T> {
    let Some(key) = key else { return create.await };
    if earlier(tx, actor, &key).await?.is_some() {
        return Err(Error::Conflict(
            "That was created already, and is shown only once. Revoke it if it was lost.".into(),
        ));
    }
    let secret = create.await?;
    remember(tx, actor, key, 0).await.map(|()| secret)
}

async fn earlier(tx: &Tx, actor: &Actor, key: &IdempotencyKey) -> Result<Option<i64>> {
    // Sweeping here keeps the table small without a timer.
    Entity::delete_many().filter(Column::CreatedAt.lt(Utc::now() - KEPT_FOR)).exec(tx.db()).await?;
    match Entity::find_by_id((actor.person(), key.key.clone())).one(tx.db()).await? {
        Some(first) if first.request != key.request => {
            Err(Error::Conflict("That idempotency key was used for another request, or with other rights.".into()))
        }
        first => Ok(first.map(|first| first.made)),
    }
}

async fn remember(tx: &Tx, actor: &Actor, IdempotencyKey { key, request }: IdempotencyKey, made: i64) -> Result<()> {
    let row = Model { person_id: actor.person(), key, request, made, created_at: Utc::now() };
    Entity::insert(row.into_active_model()).exec_without_returning(tx.db()).await?;
    Ok(())
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::PersonId;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "idempotency_keys")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub person_id: PersonId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub key: String,
        /// A fingerprint.
        pub request: String,
        /// The id of the record.
        pub made: i64,
        pub created_at: DateTimeUtc,
    }
    crate::store::entity!();
}
