//! What stands behind login cookies. Rows are keyed by a fingerprint, so a copy of the database signs nobody in.

use std::fmt;

use chrono::{DateTime, Utc};
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use time::OffsetDateTime;
use tower_sessions::session::{Id, Record};
use tower_sessions::{SessionStore, session_store};

use crate::secrets::fingerprint;
use crate::{Error, Json, PersonId, Store};

/// The key under which a login holds its [`PersonId`].
pub const LOGIN_PERSON: &str = "person";

#[derive(Clone)]
pub struct Logins(pub Store);

#[async_trait::async_trait]
impl SessionStore for Logins {
    async fn create(&self, login: &mut Record) -> session_store::Result<()> {
        let row = ActiveModel { hash: Set(hash(&login.id)), ..contents(login) };
        let create = self.0.write(async move |tx| {
            // Sweeping here keeps the table small without a timer.
            Entity::delete_many().filter(Column::ExpiresAt.lte(Utc::now())).exec(tx.db()).await?;
            Ok(Entity::insert(row).exec_without_returning(tx.db()).await?)
        });
        create.await.map(drop).map_err(backend)
    }

    /// Never inserts, so that a request in flight cannot bring back a login that has ended.
    async fn save(&self, login: &Record) -> session_store::Result<()> {
        let update = Entity::update_many().set(contents(login)).filter(Column::Hash.eq(hash(&login.id)));
        self.0.write(async move |tx| Ok(update.exec(tx.db()).await?)).await.map(drop).map_err(backend)
    }

    async fn load(&self, id: &Id) -> session_store::Result<Option<Record>> {
        let unexpired = Entity::find_by_id(hash(id)).filter(Column::ExpiresAt.gt(Utc::now()));
        let row = unexpired.one(self.0.db()).await.map_err(|cause| backend(cause.into()))?;
        Ok(row.map(|row| Record {
            id: *id,
            data: row.data.0,
            expiry_date: OffsetDateTime::from(std::time::SystemTime::from(row.expires_at)),
        }))
    }

    async fn delete(&self, id: &Id) -> session_store::Result<()> {
        let delete = Entity::delete_by_id(hash(id));
        self.0.write(async move |tx| Ok(delete.exec(tx.db()).await?)).await.map(drop).map_err(backend)
    }
}

impl fmt::Debug for Logins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Logins")
    }
}

fn hash(id: &Id) -> String {
    fingerprint(&id.to_string())
}

fn contents(login: &Record) -> ActiveModel {
    ActiveModel {
        person_id: Set(login.data.get(LOGIN_PERSON).and_then(|id| id.as_i64()).map(PersonId)),
        data: Set(Json(login.data.clone())),
        expires_at: Set(DateTime::from(std::time::SystemTime::from(login.expiry_date))),
        ..Default::default()
    }
}

fn backend(error: Error) -> session_store::Error {
    session_store::Error::Backend(error.to_string())
}

mod record {
    use std::collections::HashMap;

    use sea_orm::entity::prelude::*;

    use crate::PersonId;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "logins")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub hash: String,
        pub person_id: Option<PersonId>,
        pub data: crate::Json<HashMap<String, serde_json::Value>>,
        pub expires_at: DateTimeUtc,
    }
    crate::store::entity!();
}
