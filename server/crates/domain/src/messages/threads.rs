//! A message and all the replies to it.

pub use record::Model as Thread;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use super::send::gist;
use super::{Message, Party, delivery, record as message};
use crate::{Actor, ConversationId, Db, MessageId, Page, PageRequest, Result, Right, ThreadId, Tx, WorkspaceId};

/// How many threads of one subject are looked through for the one that a reply is meant for.
const NAMESAKES: u64 = 200;

/// The one with the newest message first.
pub async fn list(
    db: &Db,
    actor: &Actor,
    workspace: Option<WorkspaceId>,
    only_unanswered: bool,
    page: &PageRequest,
) -> Result<Page<Thread>> {
    actor.require(Right::View)?;
    let threads = if only_unanswered { Entity::find().filter(Column::Waiting.eq(true)) } else { Entity::find() };
    let selects = actor.reach().at(workspace).split(threads, Column::WorkspaceId);
    page.fetch_merged(db, selects, (Column::LastId, Order::Desc), |thread| thread.last_id).await
}

pub async fn find(db: &Db, actor: &Actor, id: ThreadId) -> Result<Option<Thread>> {
    actor.require(Right::View)?;
    Ok(Entity::find_by_id(id).one(db).await?.filter(|thread| actor.sees(thread.workspace_id)))
}

/// For a subject with `RE:` in front: the last message on it that the sender got, or else the last that there is.
pub(super) async fn replied_by_subject(
    db: &Db,
    sender: Party,
    workspace: WorkspaceId,
    subject: &str,
) -> Result<Option<Message>> {
    if bare(subject) == subject {
        return Ok(None);
    }
    let namesakes = Entity::find().filter(Column::Topic.eq(topic(subject))).filter(Column::WorkspaceId.eq(workspace));
    let namesakes = namesakes.order_by_desc(Column::Id).limit(NAMESAKES).select_only().column(Column::Id);
    let ids: Vec<ThreadId> = namesakes.into_tuple().all(db).await?;
    let on_it = message::Entity::find().filter(message::Column::ThreadId.is_in(ids)).order_by_desc(message::Column::Id);
    match on_it.clone().filter(got_by(sender)).one(db).await? {
        None => Ok(on_it.one(db).await?),
        got => Ok(got),
    }
}

/// The thread of the message that is replied to, or else a new one.
pub(super) async fn join(
    tx: &Tx,
    workspace: WorkspaceId,
    replied: Option<&Message>,
    (subject, content): (&str, &str),
    origin: Option<ConversationId>,
) -> Result<Thread> {
    if let Some(id) = replied.and_then(|replied| replied.thread_id)
        && let Some(thread) = Entity::find_by_id(id).one(tx.db()).await?
    {
        return Ok(Thread { origin_id: origin.or(thread.origin_id), ..thread });
    }
    let row = ActiveModel {
        id: NotSet,
        workspace_id: Set(workspace),
        subject: Set(gist(bare(subject), content)),
        topic: Set(Some(topic(subject)).filter(|topic| !topic.is_empty())),
        origin_id: Set(origin),
        last_id: Set(MessageId(0)),
        length: Set(0),
        unanswered: Set(0),
        waiting: Set(None),
    };
    Ok(row.insert(tx.db()).await?)
}

/// A message answers the request that it replies to, and those in its thread that its sender got.
pub(super) async fn extend(tx: &Tx, thread: Thread, new: &Message) -> Result<()> {
    let mut unanswered = thread.unanswered + i32::from(new.unanswered);
    if let Some(sender) = new.sender_id.filter(|_| thread.unanswered > 0 && !new.stopped) {
        use message::{Column, Entity};
        let requests = Entity::update_many()
            .col_expr(Column::Unanswered, false.into())
            .filter(Column::ThreadId.eq(thread.id).and(Column::Unanswered.eq(true)))
            .filter(Column::SenderId.ne(sender))
            .filter(got_by(sender).or(Column::Id.is_in(new.reply_to_id)));
        unanswered -= requests.exec(tx.db()).await?.rows_affected as i32;
    }
    let longer = ActiveModel {
        origin_id: Set(thread.origin_id),
        last_id: Set(new.id),
        length: Set(thread.length + 1),
        unanswered: Set(unanswered),
        waiting: Set((unanswered > 0).then_some(true)),
        ..Default::default()
    };
    Entity::update_many().set(longer).filter(Column::Id.eq(thread.id)).exec(tx.db()).await?;
    Ok(())
}

fn got_by(reader: Party) -> Expr {
    use delivery::{Column, Entity};
    let same = Expr::col(Column::MessageId.as_column_ref()).equals(message::Column::Id.as_column_ref());
    Expr::exists(
        Entity::find().filter(same).filter(Column::Reader.eq(reader)).select_only().column(Column::Rank).into_query(),
    )
}

/// Without any `RE:` in front, however it is spelled.
fn bare(subject: &str) -> &str {
    match subject.split_once(':') {
        Some((mark, rest)) if mark.trim().eq_ignore_ascii_case("re") => bare(rest.trim()),
        _ => subject,
    }
}

fn topic(subject: &str) -> String {
    bare(subject).to_lowercase()
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::{ConversationId, MessageId, ThreadId, WorkspaceId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "threads")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = true)]
        pub id: ThreadId,
        pub workspace_id: WorkspaceId,
        /// That of its first message, or else how that starts.
        pub subject: String,
        /// What a `RE:` subject finds it by.
        pub(super) topic: Option<String>,
        /// The conversation from which a person last wrote on it.
        pub(crate) origin_id: Option<ConversationId>,
        pub last_id: MessageId,
        pub length: i32,
        /// How many of its requests are.
        pub unanswered: i32,
        /// Whether any is. Null rather than false, which keeps it out of that index.
        pub(super) waiting: Option<bool>,
    }
    crate::store::entity!();
}
