//! What stands behind login cookies. Rows are keyed by a fingerprint, so a copy of the database signs nobody in.

use std::fmt;

use chrono::{DateTime, Utc};
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, Select};
use serde_json::Value;
use time::OffsetDateTime;
use tower_sessions::session::{Id, Record};
use tower_sessions::{Session, SessionStore, session_store};

use crate::events::{self, About};
use crate::secrets::fingerprint;
use crate::{Actor, Db, Error, Json, PersonId, Result, Right, Store, Tx};

/// The keys of a login's data.
const PERSON: &str = "person";
const DEVICE: &str = "device";
const ADDRESS: &str = "address";

#[derive(Clone, Debug)]
pub struct Login {
    pub id: String,
    /// Such as "Firefox on Linux", by the browser's own word.
    pub device: String,
    pub address: String,
    /// It is the one that the actor came by.
    pub current: bool,
    pub created_at: DateTime<Utc>,
}

/// The login gets a new id, so a cookie that someone planted beforehand is worth nothing.
pub async fn begin(login: &Session, person: PersonId, user_agent: &str, address: &str) -> Result<()> {
    let fill = async {
        login.cycle_id().await?;
        login.insert(PERSON, person).await?;
        login.insert(DEVICE, device(user_agent)).await?;
        login.insert(ADDRESS, address).await
    };
    fill.await.map_err(Error::internal)
}

pub async fn authenticate(db: &Db, id: &Id) -> Result<Actor> {
    let login = unexpired().filter(Column::Hash.eq(hash(id))).one(db).await?.ok_or(Error::Unauthenticated)?;
    Ok(super::actor(db, login.person_id.ok_or(Error::Unauthenticated)?).await?.by_login(login.hash))
}

/// The actor's own, newest first.
pub async fn list(db: &Db, actor: &Actor) -> Result<Vec<Login>> {
    actor.require(Right::OwnAccount)?;
    let rows = unexpired().filter(Column::PersonId.eq(actor.person())).order_by_desc(Column::CreatedAt).all(db).await?;
    let login = |row: record::Model| {
        let [device, address] =
            [DEVICE, ADDRESS].map(|key| row.data.get(key).and_then(Value::as_str).unwrap_or_default().into());
        Login { current: actor.login() == Some(&row.hash), id: row.hash, device, address, created_at: row.created_at }
    };
    Ok(rows.into_iter().map(login).collect())
}

pub async fn revoke(tx: &Tx, actor: &Actor, id: &str) -> Result<()> {
    let login = list(tx, actor).await?.into_iter().find(|login| login.id == id);
    let login = login.ok_or_else(|| Error::NotFound("You have no such login.".into()))?;
    Entity::delete_by_id(login.id).exec(tx.db()).await?;
    events::record(tx, About::Installation, "login.revoked", actor, format!("ended their login from {}", login.address))
        .await
}

pub(super) async fn end_all(tx: &Tx, person: PersonId, except: Option<&str>) -> Result<()> {
    Entity::delete_many()
        .filter(Column::PersonId.eq(person))
        .filter(Column::Hash.is_not_in(except))
        .exec(tx.db())
        .await?;
    Ok(())
}

#[derive(Clone)]
pub struct Logins(pub Store);

#[async_trait::async_trait]
impl SessionStore for Logins {
    async fn create(&self, login: &mut Record) -> session_store::Result<()> {
        let row = ActiveModel { hash: Set(hash(&login.id)), created_at: Set(Utc::now()), ..contents(login) };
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
        let row = unexpired()
            .filter(Column::Hash.eq(hash(id)))
            .one(self.0.db())
            .await
            .map_err(|cause| backend(cause.into()))?;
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

fn unexpired() -> Select<Entity> {
    Entity::find().filter(Column::ExpiresAt.gt(Utc::now()))
}

fn device(user_agent: &str) -> String {
    let Some(found) = woothee::parser::Parser::new().parse(user_agent) else { return "An unknown device".into() };
    [found.name, found.os]
        .into_iter()
        .filter(|&part| part != woothee::woothee::VALUE_UNKNOWN)
        .collect::<Vec<_>>()
        .join(" on ")
}

fn hash(id: &Id) -> String {
    fingerprint(&id.to_string())
}

fn contents(login: &Record) -> ActiveModel {
    ActiveModel {
        person_id: Set(login.data.get(PERSON).and_then(Value::as_i64).map(PersonId)),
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
        pub created_at: DateTimeUtc,
        pub expires_at: DateTimeUtc,
    }
    crate::store::entity!();
}
