//! A link that lets one person create an account. Only its fingerprint is stored.

use chrono::{TimeDelta, Utc};
pub use record::Model as Invitation;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, Select};
use secrecy::SecretString;

use super::{Credentials, actor, get, insert, members, prepare};
use crate::events::{self, About};
use crate::input::{Field, within_limit};
use crate::secrets::fingerprint;
use crate::{
    Actor, Db, Error, InvitationId, Json, PersonId, Result, Right, Standing, Store, Tx, WorkspaceId, approvals,
    random_token, workspaces,
};

const NOTE: Field = Field { name: "note", label: "note", max_chars: 200 };
const LIFETIME: TimeDelta = TimeDelta::days(7);
const MAX_OPEN: usize = 200;

#[derive(Clone, Debug)]
pub struct NewInvitation {
    pub standing: Standing,
    pub workspaces: Vec<WorkspaceId>,
    /// Whom it is for. Only admins see it.
    pub note: String,
}

/// Also returns the link's token, which cannot be had again.
pub async fn create(tx: &Tx, actor: &Actor, new: NewInvitation) -> Result<(Invitation, SecretString)> {
    actor.require(Right::Administer)?;
    Entity::delete_many().filter(Column::ExpiresAt.lte(Utc::now())).exec(tx.db()).await?;
    within_limit("invitations", Entity::find().count(tx.db()).await? as usize + 1, MAX_OPEN)?;
    let (token, workspaces) = (random_token(), workspaces::all_of(tx, &new.workspaces).await?);
    let row = ActiveModel {
        id: NotSet,
        hash: Set(fingerprint(&token)),
        note: Set(NOTE.or_empty(&new.note)?),
        standing: Set(new.standing),
        workspaces: Set(Json(workspaces.iter().map(|workspace| workspace.id).collect())),
        inviter_id: Set(actor.person()),
        expires_at: Set(Utc::now() + LIFETIME),
    };
    let invitation = row.insert(tx.db()).await?;
    events::record(tx, About::Installation, "person.invited", actor, format!("invited {}", invitation.label())).await?;
    Ok((invitation, token.into()))
}

pub async fn revoke(tx: &Tx, actor: &Actor, id: InvitationId) -> Result<()> {
    actor.require(Right::Administer)?;
    let gone = Entity::delete_by_id(id).exec_with_returning(tx.db()).await?;
    let gone = gone.ok_or_else(|| Error::NotFound("There is no such invitation. It may have been used.".into()))?;
    let summary = format!("took back the invitation of {}", gone.label());
    events::record(tx, About::Installation, "person.uninvited", actor, summary).await
}

/// Those that can still be used, newest first.
pub async fn list(db: &Db, actor: &Actor) -> Result<Vec<Invitation>> {
    actor.require(Right::Administer)?;
    Ok(open().order_by_desc(Column::Id).all(db).await?)
}

pub async fn find(db: &Db, token: &str) -> Result<Option<Invitation>> {
    Ok(open().filter(Column::Hash.eq(fingerprint(token))).one(db).await?)
}

/// Creates the account, and uses the link up. It is `Unauthenticated` for a link that is no good.
pub async fn accept(store: &Store, token: &str, credentials: Credentials) -> Result<Actor> {
    // Before the hashing, which a stranger must not be able to cause.
    let id = find(store.db(), token).await?.ok_or(Error::Unauthenticated)?.id;
    let person = prepare(credentials).await?;
    let join = async move |tx: Tx| {
        let invitation = Entity::delete_by_id(id).exec_with_returning(tx.db()).await?.ok_or(Error::Unauthenticated)?;
        let (person, inviter) =
            (insert(&tx, person, invitation.standing).await?, get(&tx, invitation.inviter_id).await?);
        let summary = format!("joined as {}, invited by {}", person.standing, inviter.username);
        events::record(&tx, About::Installation, "person.created", &*person.username, summary).await?;
        members::replace(&tx, &inviter.username, &person, &invitation.workspaces).await?;
        approvals::ask_again(&tx).await?;
        actor(&tx, person.id).await
    };
    store.write(join).await
}

/// For someone who is no longer an admin, and could otherwise come back as one.
pub(super) async fn revoke_all(tx: &Tx, inviter: PersonId) -> Result<()> {
    Entity::delete_many().filter(Column::InviterId.eq(inviter)).exec(tx.db()).await?;
    Ok(())
}

fn open() -> Select<Entity> {
    Entity::find().filter(Column::ExpiresAt.gt(Utc::now()))
}

impl Invitation {
    fn label(&self) -> String {
        format!("{} as {}", if self.note.is_empty() { "someone" } else { &self.note }, self.standing)
    }
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::{InvitationId, PersonId, Standing, WorkspaceId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "invitations")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = true)]
        pub id: InvitationId,
        pub(super) hash: String,
        pub note: String,
        pub standing: Standing,
        pub workspaces: crate::Json<Vec<WorkspaceId>>,
        pub inviter_id: PersonId,
        pub expires_at: DateTimeUtc,
    }
    crate::store::entity!();
}
