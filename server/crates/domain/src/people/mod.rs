//! People, and how they prove who they are.

mod logins;
mod passwords;
mod record;
pub mod tokens;

use chrono::Utc;
pub use logins::{LOGIN_PERSON, Logins};
pub use record::Model as Person;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter, QueryOrder};
use secrecy::SecretString;

use crate::events::{self, About};
use crate::{Actor, Db, Error, PersonId, Result, Right, Standing, Store, Tx};

const MAX_USERNAME: usize = 40;

#[derive(Debug)]
pub struct Credentials {
    pub username: String,
    pub password: SecretString,
}

/// Creates the first person, an admin. Whoever calls this must have shown that they control the server.
pub async fn create_owner(store: &Store, credentials: Credentials) -> Result<Actor> {
    let person = prepare(credentials, Standing::Admin).await?;
    store
        .write(async move |tx| {
            if has_owner(&tx).await? {
                return Err(Error::Conflict("This Muster already has an owner. Sign in instead.".into()));
            }
            let owner = insert(&tx, person).await?;
            events::record(&tx, About::Installation, "person.created", &owner.username, "set up Muster".into()).await?;
            Ok(Actor::in_person(owner))
        })
        .await
}

pub async fn add(store: &Store, actor: &Actor, credentials: Credentials, standing: Standing) -> Result<Person> {
    actor.require(Right::Administer)?;
    let (person, actor) = (prepare(credentials, standing).await?, actor.clone());
    store
        .write(async move |tx| {
            let person = insert(&tx, person).await?;
            let summary = format!("added {}", person.username);
            events::record(&tx, About::Installation, "person.created", actor.name(), summary).await?;
            Ok(person)
        })
        .await
}

/// Takes as long for an unknown name as for a wrong password.
pub async fn sign_in(db: &Db, credentials: Credentials) -> Result<Actor> {
    let person = by_username(db, &credentials.username.trim().to_lowercase()).await?;
    let hash = person.as_ref().map(|person| person.password_hash.clone());
    let right = passwords::verify(credentials.password, hash).await?;
    person.filter(|_| right).map(Actor::in_person).ok_or(Error::Unauthenticated)
}

/// For an id that a credential has already vouched for, such as the one in a login.
pub async fn actor(db: &Db, id: PersonId) -> Result<Actor> {
    Entity::find_by_id(id).one(db).await?.map(Actor::in_person).ok_or(Error::Unauthenticated)
}

pub async fn has_owner(db: &Db) -> Result<bool> {
    Ok(Entity::find().one(db).await?.is_some())
}

/// Whoever set Muster up.
pub(crate) async fn owner(db: &Db) -> Result<PersonId> {
    Ok(Entity::find().order_by_asc(Column::Id).one(db).await?.ok_or_else(|| Error::missing("an owner"))?.id)
}

pub async fn by_ids(db: &Db, ids: &[PersonId]) -> Result<Vec<Person>> {
    Ok(Entity::find().filter(Column::Id.is_in(ids.iter().copied())).all(db).await?)
}

/// Does the slow hashing before the write.
async fn prepare(credentials: Credentials, standing: Standing) -> Result<ActiveModel> {
    let username = credentials.username.trim().to_lowercase();
    let allowed = |c: char| c.is_alphanumeric() || "._-".contains(c);
    if !(1..=MAX_USERNAME).contains(&username.chars().count()) || !username.chars().all(allowed) {
        let rule = format!("A username has 1 to {MAX_USERNAME} letters, digits, dots, dashes or underscores.");
        return Err(Error::invalid("username", rule));
    }
    Ok(ActiveModel {
        username: Set(username),
        password_hash: Set(passwords::hash(credentials.password).await?),
        standing: Set(standing),
        created_at: Set(Utc::now()),
        ..Default::default()
    })
}

async fn insert(tx: &Tx, person: ActiveModel) -> Result<Person> {
    let username = person.username.as_ref();
    if by_username(tx, username).await?.is_some() {
        return Err(Error::invalid("username", format!("The username {username} is taken.")));
    }
    Ok(person.insert(tx.db()).await?)
}

async fn by_username(db: &Db, username: &str) -> Result<Option<Person>> {
    Ok(Entity::find().filter(Column::Username.eq(username)).one(db).await?)
}
