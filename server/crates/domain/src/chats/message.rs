use chrono::Utc;
use sea_orm::ActiveValue::Set;
use sea_orm::entity::prelude::*;
use sea_orm::{QueryOrder, QueryTrait, UpdateMany};

use super::{Attachment, Button, Conversation, Notice, Platform};
use crate::events::Progress;
use crate::store::Signal;
use crate::{ApprovalId, ArtifactId, ChatMessageId, ConversationId, Db, Error, Result, TaskId, Tx};

/// A message in either direction. This one table is the inbox, the outbox and the history.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "chat_messages")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: ChatMessageId,
    pub conversation_id: ConversationId,
    pub state: MessageState,
    /// Recognises an incoming message when the platform offers it again.
    pub key: Option<String>,
    /// A person's message is plain text. Muster's is Markdown.
    pub text: String,
    /// The only part that changes once it is sent. See [`Notice::footer`].
    pub footer: String,
    pub form: Form,
    pub buttons: crate::Json<Vec<Button>>,
    /// What it is about. For a person's reply, what the message that it answers is about.
    pub task_id: Option<TaskId>,
    pub approval_id: Option<ApprovalId>,
    pub attachments: crate::Json<Vec<Attachment>>,
    /// A version that is sent as a file. The text is for where that fails.
    pub artifact: crate::Json<Option<(ArtifactId, i32)>>,
    /// Goes up with each change, so that one which comes while it is being sent is not missed.
    pub revision: i32,
    /// Of a message that is too long for the platform to take whole.
    pub parts_sent: i32,
    /// The platform's id for its last part, once that is sent. For a person's, that of its album.
    pub external_id: Option<String>,
    /// Why it is held, or could not be delivered.
    pub problem: Option<String>,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum MessageState {
    /// From the person, with attachments that are still at the platform.
    Fetching,
    /// From the person, and not yet in the concierge's transcript.
    Waiting,
    /// From the person.
    Read,
    /// Until the person's quiet hours end, or their digest is due.
    Postponed,
    Queued,
    /// Until the person writes again, since the platform takes nothing before.
    Held,
    Sent,
    Undeliverable,
    /// It went into a digest, was dismissed, or has lost its reader.
    Dropped,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Form {
    #[default]
    Plain,
    /// It asks for something that has not been settled yet.
    Card,
    /// Its footer follows its task.
    Progress,
}

impl Model {
    pub fn is_from_person(&self) -> bool {
        matches!(self.state, MessageState::Fetching | MessageState::Waiting | MessageState::Read)
    }

    pub(super) fn is_question(&self) -> bool {
        self.form == Form::Card && self.buttons.is_empty()
    }
}

impl ActiveModel {
    pub(super) fn in_state(state: MessageState) -> Self {
        Self { state: Set(state), problem: Set(None), ..Default::default() }
    }
}

/// `more` has its state, and what only a person's message has.
pub(super) async fn add(tx: &Tx, conversation: &Conversation, notice: Notice, more: ActiveModel) -> Result<Model> {
    show(tx, conversation);
    let row = ActiveModel {
        conversation_id: Set(conversation.id),
        text: Set(notice.text),
        footer: Set(conversation.platform.spell(&notice.footer)),
        form: Set(notice.form),
        buttons: Set(crate::Json(notice.buttons)),
        task_id: Set(notice.task),
        approval_id: Set(notice.approval),
        attachments: Set(more.attachments.try_as_ref().cloned().unwrap_or_default()),
        artifact: Set(crate::Json(notice.artifact)),
        revision: Set(0),
        parts_sent: Set(0),
        created_at: Set(Utc::now()),
        ..more
    };
    Ok(row.insert(tx.db()).await?)
}

/// Has a dashboard that shows the conversation read it again.
pub(super) fn show(tx: &Tx, conversation: &Conversation) {
    if let (Platform::Dashboard, Some(person)) = (conversation.platform, conversation.person_id) {
        tx.signal(Signal::Progress(Progress::Chat(person)));
    }
}

pub(super) async fn get(db: &Db, id: ChatMessageId) -> Result<Model> {
    Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::missing("a chat message"))
}

pub(super) async fn change(tx: &Tx, id: ChatMessageId, changes: ActiveModel) -> Result<()> {
    Entity::update_many().set(changes).filter(Column::Id.eq(id)).exec(tx.db()).await?;
    Ok(())
}

/// Changes all of the conversation's messages that are in one of these states. Returns whether there were any.
pub(super) async fn change_all(
    tx: &Tx,
    conversation: ConversationId,
    states: &[MessageState],
    changes: ActiveModel,
) -> Result<bool> {
    let all: UpdateMany<Entity> = among(Entity::update_many(), conversation, states);
    Ok(all.set(changes).exec(tx.db()).await?.rows_affected > 0)
}

pub(super) async fn oldest(db: &Db, conversation: ConversationId, states: &[MessageState]) -> Result<Option<Model>> {
    Ok(among(Entity::find(), conversation, states).order_by_asc(Column::Id).one(db).await?)
}

pub(super) async fn newest(db: &Db, conversation: ConversationId) -> Result<Option<Model>> {
    Ok(Entity::find().filter(Column::ConversationId.eq(conversation)).order_by_desc(Column::Id).one(db).await?)
}

/// Of Muster's own.
pub(super) async fn newest_about_a_task(
    db: &Db,
    conversation: ConversationId,
    form: Option<Form>,
) -> Result<Option<Model>> {
    let said = among(Entity::find(), conversation, &[MessageState::Queued, MessageState::Sent]);
    let about = said.filter(Column::TaskId.is_not_null()).apply_if(form, |all, form| all.filter(Column::Form.eq(form)));
    Ok(about.order_by_desc(Column::Id).one(db).await?)
}

/// The message that began an album, while more can still join it.
pub(super) async fn open_album(db: &Db, conversation: ConversationId, album: &str) -> Result<Option<Model>> {
    let fetching = among(Entity::find(), conversation, &[MessageState::Fetching]);
    Ok(fetching.filter(Column::ExternalId.eq(album)).one(db).await?)
}

/// Oldest first.
pub(super) async fn of_task(db: &Db, task: TaskId, form: Form) -> Result<Vec<Model>> {
    let about = Entity::find().filter(Column::TaskId.eq(task)).filter(Column::Form.eq(form));
    Ok(about.order_by_asc(Column::Id).all(db).await?)
}

/// Nothing that is on its way in or out gets any further.
pub(super) async fn drop_unfinished(tx: &Tx, conversation: ConversationId) -> Result<()> {
    use MessageState::{Dropped, Fetching, Held, Postponed, Queued, Read, Undeliverable, Waiting};
    change_all(tx, conversation, &[Fetching, Waiting], ActiveModel::in_state(Read)).await?;
    change_all(tx, conversation, &[Postponed, Queued, Held, Undeliverable], ActiveModel::in_state(Dropped)).await?;
    Ok(())
}

fn among<Q: QueryFilter>(query: Q, conversation: ConversationId, states: &[MessageState]) -> Q {
    query.filter(Column::ConversationId.eq(conversation)).filter(Column::State.is_in(states.iter().copied()))
}
