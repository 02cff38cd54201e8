use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::QueryOrder;
use sea_orm::entity::prelude::*;

use crate::{ConversationId, Db, PersonId, Result, Tx};

/// One account's side of one chat or thread.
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
}
crate::store::entity!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, DeriveActiveEnum, strum::Display)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Platform {
    Dashboard,
    Telegram,
}

/// Where a message came from, and so where replies go. The ids are the platform's own, kept as text.
#[derive(Clone, Debug, PartialEq, Eq)]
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

pub(super) async fn at(db: &Db, origin: &Origin) -> Result<Option<Model>> {
    let in_chat = of_account(origin.platform, &origin.sender).filter(Column::Chat.eq(&origin.chat));
    let thread = origin.thread.as_deref().unwrap_or_default();
    Ok(in_chat.filter(Column::Thread.eq(thread)).one(db).await?)
}

pub(super) async fn open(tx: &Tx, origin: Origin, person: Option<PersonId>) -> Result<Model> {
    if let Some(conversation) = at(tx, &origin).await? {
        return Ok(conversation);
    }
    let row = ActiveModel {
        id: NotSet,
        platform: Set(origin.platform),
        sender: Set(origin.sender),
        chat: Set(origin.chat),
        thread: Set(origin.thread.unwrap_or_default()),
        person_id: Set(person),
    };
    Ok(row.insert(tx.db()).await?)
}

pub(super) async fn newest_of(db: &Db, platform: Platform, sender: &str) -> Result<Option<Model>> {
    Ok(of_account(platform, sender).order_by_desc(Column::Id).one(db).await?)
}

pub(super) async fn newest_outside(db: &Db, person: PersonId) -> Result<Option<Model>> {
    let theirs = Entity::find().filter(Column::PersonId.eq(person)).filter(Column::Platform.ne(Platform::Dashboard));
    Ok(theirs.order_by_desc(Column::Id).one(db).await?)
}

/// For when an account is paired or unpaired.
pub(super) async fn hand_over(tx: &Tx, platform: Platform, sender: &str, person: Option<PersonId>) -> Result<()> {
    let of_account = Entity::update_many().filter(Column::Platform.eq(platform)).filter(Column::Sender.eq(sender));
    of_account.set(ActiveModel { person_id: Set(person), ..Default::default() }).exec(tx.db()).await?;
    Ok(())
}

pub(super) async fn disown(tx: &Tx, person: PersonId) -> Result<()> {
    let theirs = Entity::update_many().filter(Column::PersonId.eq(person));
    for conversation in
        theirs.set(ActiveModel { person_id: Set(None), ..Default::default() }).exec_with_returning(tx.db()).await?
    {
        super::message::drop_queued(tx, conversation.id, "Its reader was removed.").await?;
    }
    Ok(())
}

fn of_account(platform: Platform, sender: &str) -> Select<Entity> {
    Entity::find().filter(Column::Platform.eq(platform)).filter(Column::Sender.eq(sender))
}
