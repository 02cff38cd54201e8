//! API tokens. Only their fingerprints are stored.

use chrono::{DateTime, Utc};
pub use record::Model as ApiToken;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder};
use secrecy::SecretString;

use crate::events::{self, About};
use crate::input::Field;
use crate::secrets::fingerprint;
use crate::{Actor, ApiTokenId, Db, Error, Json, PersonId, Result, Right, Scope, Tx, random_token, workspaces};

const NAME: Field = Field { name: "name", label: "token's name", max_chars: 100 };
const MAX_PER_PERSON: u64 = 200;

/// Returns the token, which cannot be had again.
pub async fn create(
    tx: &Tx,
    actor: &Actor,
    name: &str,
    expires_at: Option<DateTime<Utc>>,
    scope: Scope,
) -> Result<SecretString> {
    actor.require(Right::OwnAccount)?;
    let (name, now) = (NAME.line(name)?, Utc::now());
    if expires_at.is_some_and(|expiry| expiry <= now) {
        return Err(Error::invalid("expiresAt", "That time has already passed."));
    }
    if scope.standing > Some(actor.standing()) {
        return Err(Error::invalid("standing", "A token cannot have more rights than you have."));
    }
    if let Some(ids) = &scope.workspaces
        && (ids.is_empty() || !workspaces::all_of(tx, ids).await.is_ok_and(|_| ids.iter().all(|&id| actor.sees(id))))
    {
        return Err(Error::invalid("workspaceIds", "Choose one or more of your workspaces."));
    }
    if Entity::find().filter(Column::PersonId.eq(actor.person())).count(tx.db()).await? >= MAX_PER_PERSON {
        let message = format!("You have {MAX_PER_PERSON} tokens, which is the limit. Revoke one first.");
        return Err(Error::Limit { field: NAME.name, message });
    }
    let token = format!("muster_{}", random_token());
    let row = ActiveModel {
        person_id: Set(actor.person()),
        name: Set(name.clone()),
        hash: Set(fingerprint(&token)),
        scope: Set(Json(scope)),
        created_at: Set(now),
        expires_at: Set(expires_at),
        ..Default::default()
    };
    row.insert(tx.db()).await?;
    events::record(tx, About::Installation, "token.created", actor, format!("created the API token {name}")).await?;
    Ok(token.into())
}

pub async fn revoke(tx: &Tx, actor: &Actor, id: ApiTokenId) -> Result<()> {
    actor.require(Right::OwnAccount)?;
    let token = Entity::find_by_id(id).filter(Column::PersonId.eq(actor.person())).one(tx.db()).await?;
    let token = token.ok_or_else(|| Error::NotFound("You have no such token.".into()))?;
    Entity::delete_by_id(id).exec(tx.db()).await?;
    let summary = format!("revoked the API token {}", token.name);
    events::record(tx, About::Installation, "token.revoked", actor, summary).await
}

/// The actor's own, newest first.
pub async fn list(db: &Db, actor: &Actor) -> Result<Vec<ApiToken>> {
    actor.require(Right::OwnAccount)?;
    Ok(Entity::find().filter(Column::PersonId.eq(actor.person())).order_by_desc(Column::Id).all(db).await?)
}

pub async fn authenticate(db: &Db, token: &str) -> Result<Actor> {
    let token = Entity::find().filter(Column::Hash.eq(fingerprint(token))).one(db).await?;
    let valid = token.filter(|token| token.expires_at.is_none_or(|expiry| expiry > Utc::now()));
    let token = valid.ok_or(Error::Unauthenticated)?;
    Ok(super::actor(db, token.person_id).await?.within(token.scope.0))
}

pub(super) async fn revoke_all(tx: &Tx, person: PersonId) -> Result<()> {
    Entity::delete_many().filter(Column::PersonId.eq(person)).exec(tx.db()).await?;
    Ok(())
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::{ApiTokenId, PersonId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "api_tokens")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = true)]
        pub id: ApiTokenId,
        pub person_id: PersonId,
        pub name: String,
        pub(super) hash: String,
        pub scope: crate::Json<crate::Scope>,
        pub created_at: DateTimeUtc,
        pub expires_at: Option<DateTimeUtc>,
    }
    crate::store::entity!();
}
