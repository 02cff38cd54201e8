use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::QueryOrder;
use sea_orm::entity::prelude::*;

use super::{Platform, groups, message};
use crate::{Actor, ChatGroupId, ConversationId, Db, PersonId, Result, Scope, Tx, people};

/// One account's side of one chat or thread. In a group, each member has a conversation of their own.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "conversations")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: ConversationId,
    pub platform: Platform,
    pub sender: String,
    pub chat: String,
    /// Empty for none, since a unique index would take two NULLs as different.
    thread: String,
    /// Whom the account is paired with now.
    pub person_id: Option<PersonId>,
    /// Set if others read along.
    pub group_id: Option<ChatGroupId>,
    /// The person has been told that messages are held for them, and has not written since.
    pub knocked: bool,
}
crate::store::entity!();

/// Where a message came from, and so where replies go. The ids are the platform's own, kept as text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub platform: Platform,
    pub sender: String,
    pub chat: String,
    pub thread: Option<String>,
}

impl Model {
    pub fn origin(&self) -> Origin {
        let thread = Some(self.thread.clone()).filter(|thread| !thread.is_empty());
        Origin { platform: self.platform, sender: self.sender.clone(), chat: self.chat.clone(), thread }
    }
}

impl Origin {
    pub(super) fn dashboard(person: PersonId) -> Self {
        Self { platform: Platform::Dashboard, sender: person.to_string(), chat: person.to_string(), thread: None }
    }
}

/// The person as they act there. In a group they see only the workspaces that are linked to it.
pub(crate) async fn actor_in(db: &Db, conversation: &Model, person: PersonId) -> Result<Actor> {
    let actor = people::actor(db, person).await?;
    let Some(group) = conversation.group_id else { return Ok(actor) };
    Ok(actor.within(Scope { standing: None, workspaces: Some(groups::get(db, group).await?.workspaces.0) }))
}

pub(super) async fn at(db: &Db, origin: &Origin) -> Result<Option<Model>> {
    let in_chat = of_account(origin.platform, &origin.sender).filter(Column::Chat.eq(&origin.chat));
    let thread = origin.thread.as_deref().unwrap_or_default();
    Ok(in_chat.filter(Column::Thread.eq(thread)).one(db).await?)
}

pub(super) async fn open(
    tx: &Tx,
    origin: &Origin,
    person: Option<PersonId>,
    group: Option<ChatGroupId>,
) -> Result<Model> {
    if let Some(conversation) = at(tx, origin).await? {
        return Ok(conversation);
    }
    // WhatsApp has one chat for each person, whose address changes when they hide or show their number.
    if origin.platform == Platform::WhatsApp
        && let Some(only) = newest_of(tx, origin.platform, &origin.sender).await?
    {
        return Ok(ActiveModel { id: Set(only.id), chat: Set(origin.chat.clone()), ..Default::default() }
            .update(tx.db())
            .await?);
    }
    let Origin { platform, sender, chat, thread } = origin.clone();
    let row = ActiveModel {
        id: NotSet,
        platform: Set(platform),
        sender: Set(sender),
        chat: Set(chat),
        thread: Set(thread.unwrap_or_default()),
        person_id: Set(person),
        group_id: Set(group),
        knocked: Set(false),
    };
    Ok(row.insert(tx.db()).await?)
}

pub(super) async fn in_dashboard(tx: &Tx, person: PersonId) -> Result<Model> {
    open(tx, &Origin::dashboard(person), Some(person), None).await
}

pub(super) async fn by_ids(db: &Db, ids: impl IntoIterator<Item = ConversationId>) -> Result<Vec<Model>> {
    Ok(Entity::find().filter(Column::Id.is_in(ids)).all(db).await?)
}

pub(super) async fn newest_of(db: &Db, platform: Platform, sender: &str) -> Result<Option<Model>> {
    Ok(of_account(platform, sender).order_by_desc(Column::Id).one(db).await?)
}

/// The private chat that the person began last in one of these apps. A thread counts only if there is no other.
pub(super) async fn newest_private(db: &Db, person: PersonId, apps: &[Platform]) -> Result<Option<Model>> {
    let private = of_person(person).filter(Column::GroupId.is_null());
    let in_apps = private.filter(Column::Platform.is_in(apps.iter().copied()));
    Ok(in_apps.order_by_desc(Column::Thread.eq("")).order_by_desc(Column::Id).one(db).await?)
}

pub(super) fn of_person(person: PersonId) -> Select<Entity> {
    Entity::find().filter(Column::PersonId.eq(person))
}

pub(super) async fn set_knocked(tx: &Tx, id: ConversationId, knocked: bool) -> Result<()> {
    Entity::update_many().col_expr(Column::Knocked, knocked.into()).filter(Column::Id.eq(id)).exec(tx.db()).await?;
    Ok(())
}

/// For when an account is paired or unpaired.
pub(super) async fn hand_over(tx: &Tx, platform: Platform, sender: &str, person: Option<PersonId>) -> Result<()> {
    give(tx, of_account(platform, sender), person).await
}

pub(super) async fn disown(tx: &Tx, person: PersonId) -> Result<()> {
    give(tx, of_person(person), None).await
}

/// What was meant for the person before is not sent to whoever has the account now.
async fn give(tx: &Tx, conversations: Select<Entity>, to: Option<PersonId>) -> Result<()> {
    for conversation in conversations.all(tx.db()).await?.into_iter().filter(|its| its.person_id != to) {
        if conversation.person_id.is_some() {
            message::drop_unfinished(tx, conversation.id).await?;
        }
        ActiveModel { id: Set(conversation.id), person_id: Set(to), ..Default::default() }.update(tx.db()).await?;
    }
    Ok(())
}

fn of_account(platform: Platform, sender: &str) -> Select<Entity> {
    Entity::find().filter(Column::Platform.eq(platform)).filter(Column::Sender.eq(sender))
}
