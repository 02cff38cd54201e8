//! Proving who one is with a password, and changing that.

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, QueryFilter};
use secrecy::SecretString;

use super::record::{ActiveModel, Column};
use super::{Credentials, Person, actor, get, logins, passwords, present, spelled};
use crate::events::{self, About, SERVER};
use crate::{Actor, Db, Error, PersonId, Result, Right, Store, Tx};

/// Takes as long for an unknown name as for a wrong password. `address` is where the attempt came from.
pub async fn sign_in(store: &Store, credentials: Credentials, address: &str) -> Result<Actor> {
    // By address and name together, so that a stranger elsewhere cannot lock anyone out.
    let attempt = store.throttle().admit((address, credentials.username.trim().to_lowercase()), "password")?;
    let person = by_username(store.db(), &credentials.username).await?;
    let hash = person.as_ref().map(|person| person.password_hash.clone());
    let right = passwords::verify(credentials.password, hash).await?;
    let person = person.ok_or(Error::Unauthenticated)?;
    let (id, name, store) = (person.id, person.username, store.clone());
    if right {
        store.throttle().forgive(attempt);
        let summary = format!("signed in from {address}");
        store
            .write(async move |tx| events::record(&tx, About::Installation, "login.begun", &*name, summary).await)
            .await?;
        return actor(store.db(), id).await;
    }
    // Not awaited, or the time that it takes would give away that the name exists.
    let summary = format!("refused a wrong password for {name} from {address}");
    tokio::spawn(async move {
        store.write(async |tx| events::record(&tx, About::Installation, "login.refused", SERVER, summary).await).await
    });
    Err(Error::Unauthenticated)
}

/// Ends the actor's other logins.
pub async fn change_password(store: &Store, actor: &Actor, current: SecretString, new: SecretString) -> Result<()> {
    actor.require(Right::OwnAccount)?;
    let attempt = store.throttle().admit(actor.person(), "current")?;
    if !passwords::verify(current, Some(get(store.db(), actor.person()).await?.password_hash)).await? {
        let summary = format!("refused to change the password of {}, since the current one was wrong", actor.name());
        store
            .write(async |tx| events::record(&tx, About::Installation, "login.refused", SERVER, summary).await)
            .await?;
        return Err(Error::invalid("current", "That is not your current password."));
    }
    store.throttle().forgive(attempt);
    let (hash, actor) = (passwords::hash(new).await?, actor.clone());
    let change = async move |tx: Tx| {
        replace(&tx, actor.person(), hash, actor.login()).await?;
        events::record(&tx, About::Installation, "person.password", &actor, "changed their password".into()).await
    };
    store.write(change).await
}

/// Ends all of the person's logins. Whoever calls this must have shown that they control the server.
pub async fn reset_password(store: &Store, Credentials { username, password }: Credentials) -> Result<()> {
    let person = by_username(store.db(), &username).await?;
    let person = person.ok_or_else(|| Error::NotFound(format!("Nobody here has the username {username:?}.")))?;
    let hash = passwords::hash(password).await?;
    let reset = async move |tx: Tx| {
        replace(&tx, person.id, hash, None).await?;
        let summary = format!("reset the password of {}, from the command line", person.username);
        events::record(&tx, About::Installation, "person.password", SERVER, summary).await
    };
    store.write(reset).await
}

async fn replace(tx: &Tx, person: PersonId, hash: String, kept_login: Option<&str>) -> Result<()> {
    ActiveModel { id: Set(person), password_hash: Set(hash), ..Default::default() }.update(tx.db()).await?;
    logins::end_all(tx, person, kept_login).await
}

async fn by_username(db: &Db, username: &str) -> Result<Option<Person>> {
    Ok(present().filter(Column::Username.eq(spelled(username))).one(db).await?)
}
