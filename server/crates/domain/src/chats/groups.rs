//! Groups and channels. Everyone there reads along, so nothing is revealed but the workspaces that an admin has linked.

pub use record::Model as ChatGroup;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, Order, QueryFilter};

use super::{Platform, accounts, conversation, message};
use crate::events::{self, About, Progress};
use crate::runs::{self, Subject};
use crate::store::Signal;
use crate::{
    Actor, ChatGroupId, Db, Error, Json, Page, PageRequest, Result, Revision, Right, Tx, WorkspaceId, workspaces,
};

/// Those in which someone has addressed the bot, newest first.
pub async fn list(db: &Db, actor: &Actor, page: &PageRequest) -> Result<Page<ChatGroup>> {
    actor.require(Right::Administer)?;
    page.fetch(db, Entity::find(), (Column::Id, Order::Desc), |group| group.id).await
}

/// Replaces the workspaces that may be spoken of there.
pub async fn link(
    tx: &Tx,
    actor: &Actor,
    id: ChatGroupId,
    wanted: &[WorkspaceId],
    revision: Option<&str>,
) -> Result<ChatGroup> {
    actor.require(Right::Administer)?;
    let (old, linked) = (get(tx, id).await?, workspaces::all_of(tx, wanted).await?);
    old.revision().admit(revision, "this group")?;
    if old.workspaces.iter().any(|workspace| !wanted.contains(workspace)) {
        forget_what_was_seen(tx, id).await?;
    }
    let names = linked.iter().map(|workspace| workspace.name.clone()).reduce(|all, name| format!("{all}, {name}"));
    let summary =
        format!("linked the {} group {} to {}", old.platform, old.name, names.as_deref().unwrap_or("nothing"));
    events::record(tx, About::Installation, "chat.linked", actor, summary).await?;
    let workspaces = Set(Json(linked.iter().map(|workspace| workspace.id).collect()));
    Ok(ActiveModel { id: Set(id), workspaces, ..Default::default() }.update(tx.db()).await?)
}

/// For a platform that has to be asked for the name.
pub async fn rename(tx: &Tx, platform: Platform, external_id: &str, name: &str) -> Result<()> {
    let Some(group) = at(tx, platform, external_id).await? else { return Ok(()) };
    set_name(tx, &group, name).await
}

/// For when a platform gives a group a new id, as Telegram does when it becomes a supergroup.
pub async fn moved(tx: &Tx, platform: Platform, from: &str, to: &str) -> Result<()> {
    let (Some(group), None) = (at(tx, platform, from).await?, at(tx, platform, to).await?) else { return Ok(()) };
    ActiveModel { id: Set(group.id), external_id: Set(to.into()), ..Default::default() }.update(tx.db()).await?;
    let inside = conversation::Entity::update_many().filter(conversation::Column::GroupId.eq(group.id));
    inside.col_expr(conversation::Column::Chat, to.into()).exec(tx.db()).await?;
    Ok(())
}

pub(super) async fn get(db: &Db, id: ChatGroupId) -> Result<ChatGroup> {
    Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::NotFound("There is no such group.".into()))
}

pub(super) async fn note(tx: &Tx, platform: Platform, external_id: &str, name: Option<&str>) -> Result<ChatGroupId> {
    if let Some(group) = at(tx, platform, external_id).await? {
        if let Some(name) = name {
            set_name(tx, &group, name).await?;
        }
        return Ok(group.id);
    }
    let row = ActiveModel {
        id: NotSet,
        platform: Set(platform),
        external_id: Set(external_id.into()),
        name: Set(accounts::shown(name.unwrap_or(external_id))),
        workspaces: Set(Json(Vec::new())),
    };
    tx.signal(Signal::Progress(Progress::Chats));
    Ok(row.insert(tx.db()).await?.id)
}

async fn set_name(tx: &Tx, group: &ChatGroup, name: &str) -> Result<()> {
    let name = accounts::shown(name);
    if name != group.name {
        ActiveModel { id: Set(group.id), name: Set(name), ..Default::default() }.update(tx.db()).await?;
        tx.signal(Signal::Progress(Progress::Chats));
    }
    Ok(())
}

/// The concierge remembers what it has read for each member, and the outbox may still hold some of it.
async fn forget_what_was_seen(tx: &Tx, group: ChatGroupId) -> Result<()> {
    for inside in conversation::Entity::find().filter(conversation::Column::GroupId.eq(group)).all(tx.db()).await? {
        message::drop_unfinished(tx, inside.id).await?;
        if let Some(person) = inside.person_id {
            runs::close(tx, Subject::Chat(inside.id, person)).await?;
        }
    }
    Ok(())
}

async fn at(db: &Db, platform: Platform, external_id: &str) -> Result<Option<ChatGroup>> {
    Ok(Entity::find().filter(Column::Platform.eq(platform)).filter(Column::ExternalId.eq(external_id)).one(db).await?)
}

impl ChatGroup {
    pub fn revision(&self) -> Revision {
        Revision::of(&*self.workspaces)
    }
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::chats::Platform;
    use crate::{ChatGroupId, WorkspaceId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "chat_groups")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = true)]
        pub id: ChatGroupId,
        pub platform: Platform,
        pub external_id: String,
        pub name: String,
        pub workspaces: crate::Json<Vec<WorkspaceId>>,
    }
    crate::store::entity!();
}
