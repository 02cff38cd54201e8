//! People: who they are, how they prove it, and which workspaces they belong to.

pub mod invitations;
pub mod logins;
mod manage;
pub mod members;
mod passwords;
mod record;
mod sign_in;
mod throttle;
pub mod tokens;

use chrono::Utc;
pub use manage::{PersonChanges, remove, revision, update};
pub use record::Model as Person;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, Condition, EntityTrait, Order, QueryFilter, QueryOrder, Select};
use secrecy::SecretString;
pub use sign_in::{change_password, reset_password, sign_in};
pub(crate) use throttle::Throttle;

use crate::events::{self, About};
use crate::{
    Actor, Db, Error, Page, PageRequest, PersonId, Reach, Result, Right, Standing, Store, Tx, WorkspaceId, agents,
};

const MAX_USERNAME: usize = 40;

#[derive(Debug)]
pub struct Credentials {
    pub username: String,
    pub password: SecretString,
}

/// Creates the first person, an admin. Whoever calls this must have shown that they control the server.
pub async fn create_owner(store: &Store, credentials: Credentials) -> Result<Actor> {
    let person = prepare(credentials).await?;
    let create = async move |tx: Tx| {
        if has_owner(&tx).await? {
            return Err(Error::Conflict("This Muster already has an owner. Sign in instead.".into()));
        }
        let owner = Actor::in_person(insert(&tx, person, Standing::Admin).await?, Reach::All);
        events::record(&tx, About::Installation, "person.created", &owner, "set up Muster".into()).await?;
        Ok(owner)
    };
    store.write(create).await
}

/// For an id that a credential has already vouched for, such as the one in a login.
pub async fn actor(db: &Db, id: PersonId) -> Result<Actor> {
    let person = present().filter(Column::Id.eq(id)).one(db).await?.ok_or(Error::Unauthenticated)?;
    let reach = match person.standing {
        Standing::Admin => Reach::All,
        _ => Reach::Only(members::workspaces_of(db, id).await?.into()),
    };
    Ok(Actor::in_person(person, reach))
}

pub async fn has_owner(db: &Db) -> Result<bool> {
    Ok(Entity::find().one(db).await?.is_some())
}

/// By username: the admins, and whoever shares a workspace with the actor. An admin sees everyone.
pub async fn list(db: &Db, actor: &Actor, page: &PageRequest) -> Result<Page<Person>> {
    page.fetch(db, known_to(actor)?, (Column::Username, Order::Asc), |person| person.username.clone()).await
}

/// Among those of [`list`], by username or else by a name that only one of them has.
pub async fn named(db: &Db, actor: &Actor, name: &str) -> Result<Option<Person>> {
    let (name, known) = (spelled(name.trim_start_matches('@')), known_to(actor)?.all(db).await?);
    let called: Vec<_> = known.iter().filter(|person| person.name().to_lowercase() == name).collect();
    let by_name = if let [only] = called[..] { Some(only) } else { None };
    Ok(known.iter().find(|person| person.username == name).or(by_name).cloned())
}

fn known_to(actor: &Actor) -> Result<Select<Entity>> {
    actor.require(Right::View)?;
    Ok(match actor.reach().ids() {
        Some(ids) => present().filter(at_home_in(ids).add(Column::Id.eq(actor.person()))),
        None => present(),
    })
}

/// Also those who were removed.
pub async fn by_ids(db: &Db, ids: &[PersonId]) -> Result<Vec<Person>> {
    Ok(Entity::find().filter(Column::Id.is_in(ids.iter().copied())).order_by_asc(Column::Username).all(db).await?)
}

pub async fn get(db: &Db, id: PersonId) -> Result<Person> {
    let person = present().filter(Column::Id.eq(id)).one(db).await?;
    person.ok_or_else(|| Error::NotFound("There is no such person.".into()))
}

/// The admin who has been here longest.
pub(crate) async fn owner(db: &Db) -> Result<PersonId> {
    let admins = present().filter(Column::Standing.eq(Standing::Admin)).order_by_asc(Column::Id);
    Ok(admins.one(db).await?.ok_or_else(|| Error::missing("an admin"))?.id)
}

/// Everyone who belongs to the workspace, as every admin does. Oldest first.
pub(crate) async fn actors_in(db: &Db, workspace: WorkspaceId) -> Result<Vec<Actor>> {
    let people = present().filter(at_home_in(&[workspace])).order_by_asc(Column::Id).all(db).await?;
    Ok(people.into_iter().map(|person| Actor::in_person(person, Reach::Only([workspace].into()))).collect())
}

pub(crate) async fn is_username(db: &Db, name: &str) -> Result<bool> {
    Ok(Entity::find().filter(Column::Username.eq(spelled(name))).one(db).await?.is_some())
}

fn present() -> Select<Entity> {
    Entity::find().filter(Column::Removed.eq(false))
}

fn at_home_in(workspaces: &[WorkspaceId]) -> Condition {
    Condition::any().add(Column::Standing.eq(Standing::Admin)).add(Column::Id.in_subquery(members::ids_in(workspaces)))
}

/// A username as it is stored, however it was typed.
fn spelled(username: &str) -> String {
    username.trim().to_lowercase()
}

/// Does the slow hashing before the write.
async fn prepare(credentials: Credentials) -> Result<ActiveModel> {
    let username = spelled(&credentials.username);
    let allowed = |c: char| c.is_alphanumeric() || "._-".contains(c);
    if !(1..=MAX_USERNAME).contains(&username.chars().count()) || !username.chars().all(allowed) {
        let rule = format!("A username has 1 to {MAX_USERNAME} letters, digits, dots, dashes or underscores.");
        return Err(Error::invalid("username", rule));
    }
    Ok(ActiveModel {
        username: Set(username),
        password_hash: Set(passwords::hash(credentials.password).await?),
        removed: Set(false),
        created_at: Set(Utc::now()),
        ..Default::default()
    })
}

async fn insert(tx: &Tx, person: ActiveModel, standing: Standing) -> Result<Person> {
    agents::refuse_taken_name(tx, "username", person.username.as_ref()).await?;
    Ok(ActiveModel { standing: Set(standing), ..person }.insert(tx.db()).await?)
}
