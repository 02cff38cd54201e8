//! What each agent and person has got in a workspace, and has yet to read.

use std::time::Duration;

use chrono::Utc;
pub use record::Model as Inbox;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{ColumnTrait, EntityTrait, Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use tokio::time::{Instant, timeout_at};

pub use super::delivery::Model as Delivery;
use super::waking::Route;
use super::{Cause, Message, Party, by_ids, delivery};
use crate::events::Progress;
use crate::input::within_limit;
use crate::store::Signal;
use crate::tasks::{Priority, Task};
use crate::{Actor, Db, Json, MessageId, Page, PageRequest, Result, Right, Store, Tx, WorkspaceId};

pub const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// How many of an inbox's newest messages are looked through for those of a kind.
const LOOKED_BACK: u64 = 500;
const MAX_MARKED: usize = 1000;

/// The actor's own: the most urgent first, and of those the oldest. If there are none, it waits this long for one.
pub async fn unread(
    store: &Store,
    actor: &Actor,
    workspace: WorkspaceId,
    most: u64,
    wait: Duration,
) -> Result<Vec<Message>> {
    actor.require(Right::View)?;
    let (mut bell, deadline) = (store.signals().mail_for(actor.party()), Instant::now() + wait.min(LONGEST_WAIT));
    loop {
        let messages = first_unread(store.db(), actor.party(), workspace, most).await?;
        if !messages.is_empty() || wait.is_zero() || !matches!(timeout_at(deadline, bell.changed()).await, Ok(Ok(()))) {
            return Ok(messages.into_iter().filter(|message| actor.sees(message.workspace_id)).collect());
        }
    }
}

/// All that a reader has got, or only what it has yet to read. Newest first.
pub async fn received(
    db: &Db,
    actor: &Actor,
    (reader, workspace): (Party, WorkspaceId),
    only_unread: bool,
    page: &PageRequest,
) -> Result<Page<Message>> {
    use delivery::{Column, Entity};
    actor.require(Right::View)?;
    let got = Entity::find().filter(delivery::of(reader, workspace));
    let got = if only_unread { got.filter(Column::Unread.eq(true)) } else { got };
    let selects = Vec::from_iter(actor.sees(workspace).then_some(got));
    let Page { items, has_more, end_cursor } =
        page.fetch_merged(db, selects, (Column::MessageId, Order::Desc), |one| one.message_id).await?;
    let ids: Vec<_> = items.iter().map(|one| one.message_id).collect();
    Ok(Page { items: by_ids(db, &ids).await?, has_more, end_cursor })
}

/// The actor's own.
pub async fn unread_count(db: &Db, actor: &Actor, workspace: WorkspaceId) -> Result<i64> {
    actor.require(Right::View)?;
    Ok(of(db, actor.party(), workspace).await?.map_or(0, |inbox| inbox.unread))
}

/// Everyone's who has ever got a message.
pub async fn list(db: &Db, actor: &Actor, workspace: Option<WorkspaceId>) -> Result<Vec<Inbox>> {
    actor.require(Right::View)?;
    Ok(actor.reach().at(workspace).limit(Entity::find(), Column::WorkspaceId).all(db).await?)
}

/// Who got each of the messages, and whether they have read it.
pub async fn deliveries(db: &Db, messages: &[MessageId]) -> Result<Vec<Delivery>> {
    Ok(delivery::Entity::find().filter(delivery::Column::MessageId.is_in(messages.iter().copied())).all(db).await?)
}

/// In the actor's own inbox: these, or else all. Returns how many were unread.
pub async fn mark_read(tx: &Tx, actor: &Actor, workspace: WorkspaceId, ids: Option<&[MessageId]>) -> Result<u64> {
    crate::workspaces::seen_by(tx, actor, workspace).await?;
    within_limit("ids", ids.map_or(0, <[_]>::len), MAX_MARKED)?;
    mark(tx, actor.party(), workspace, ids).await
}

/// Muster's own about the task.
pub(crate) async fn unread_notices(db: &Db, reader: Party, task: &Task) -> Result<Vec<Message>> {
    let mut unread = latest(db, reader, task.workspace_id, true).await?;
    unread.retain(|message| message.sender_id.is_none() && message.task_id == Some(task.id));
    Ok(unread)
}

pub(crate) async fn open_requests(db: &Db, reader: Party, workspace: WorkspaceId) -> Result<Vec<Message>> {
    Ok(latest(db, reader, workspace, false).await?.into_iter().filter(|message| message.unanswered).collect())
}

async fn latest(db: &Db, reader: Party, workspace: WorkspaceId, only_unread: bool) -> Result<Vec<Message>> {
    use delivery::{Column, Entity};
    let got =
        Entity::find().filter(delivery::of(reader, workspace)).order_by_desc(Column::MessageId).limit(LOOKED_BACK);
    let got: Vec<(MessageId, bool)> =
        got.select_only().columns([Column::MessageId, Column::Unread]).into_tuple().all(db).await?;
    let ids = got.into_iter().filter(|&(_, unread)| unread || !only_unread).map(|(id, _)| id);
    by_ids(db, &ids.collect::<Vec<_>>()).await
}

pub(super) async fn mark(tx: &Tx, reader: Party, workspace: WorkspaceId, ids: Option<&[MessageId]>) -> Result<u64> {
    use delivery::{ActiveModel, Column, Entity};
    let read = ActiveModel { unread: Set(false), due: Set(None), task_id: Set(None), ..Default::default() };
    // A sum has no index, so named messages are found by their key rather than among all that are unread.
    let within = if ids.is_some() { Column::WorkspaceId.into_expr().add(0) } else { Column::WorkspaceId.into_expr() };
    let unread = Entity::update_many()
        .set(read)
        .filter(Column::Reader.eq(reader).and(within.eq(workspace)).and(Column::Unread.eq(true)))
        .apply_if(ids, |unread, ids| unread.filter(Column::MessageId.is_in(ids.iter().copied())));
    let marked = unread.exec(tx.db()).await?.rows_affected;
    count_read(tx, reader, workspace, marked).await.map(|()| marked)
}

pub(super) async fn count_read(tx: &Tx, reader: Party, workspace: WorkspaceId, read: u64) -> Result<()> {
    if read > 0 {
        let fewer = Entity::update_many().col_expr(Column::Unread, Expr::col(Column::Unread).sub(read as i64));
        fewer.filter(are(vec![reader], workspace)).exec(tx.db()).await?;
        tx.signal(Signal::Progress(Progress::Inboxes(workspace)));
    }
    Ok(())
}

async fn first_unread(db: &Db, reader: Party, workspace: WorkspaceId, most: u64) -> Result<Vec<Message>> {
    use delivery::{Column, Entity};
    let unread = Entity::find().filter(delivery::of(reader, workspace)).filter(Column::Unread.eq(true));
    let first = unread.order_by_asc(Column::Rank).order_by_asc(Column::MessageId).limit(most);
    by_ids(db, &first.select_only().column(Column::MessageId).into_tuple().all(db).await?).await
}

pub(super) async fn deliver(tx: &Tx, message: &Message, routes: &[(Party, Route)]) -> Result<()> {
    if routes.is_empty() {
        return Ok(());
    }
    let workspace = message.workspace_id;
    let deliveries = routes.iter().map(|&(reader, route)| delivery::ActiveModel {
        message_id: Set(message.id),
        reader: Set(reader),
        workspace_id: Set(workspace),
        rank: Set(Priority::Urgent as i32 - message.priority as i32),
        unread: Set(true),
        due: Set((route == Route::Run).then_some(true)),
        task_id: Set(if let Route::Task(id) = route { Some(id) } else { None }),
    });
    delivery::Entity::insert_many(deliveries).exec_without_returning(tx.db()).await?;
    let inboxes = routes.iter().map(|&(reader, _)| ActiveModel {
        workspace_id: Set(workspace),
        reader: Set(reader),
        unread: Set(1),
        cause: Set(Json(None)),
        caused_at: Set(message.created_at),
        problem: Set(None),
    });
    let one_more = OnConflict::columns([Column::WorkspaceId, Column::Reader])
        .value(Column::Unread, Expr::col((Entity, Column::Unread)).add(1))
        .to_owned();
    Entity::insert_many(inboxes).on_conflict(one_more).exec_without_returning(tx.db()).await?;
    routes.iter().for_each(|&(reader, _)| tx.signal(Signal::Mail(reader)));
    let outside = routes.iter().filter(|(_, route)| *route == Route::Outside).map(|&(reader, _)| reader);
    set_cause(tx, outside.collect(), workspace, Some(message.as_cause())).await
}

pub(super) async fn of(db: &Db, reader: Party, workspace: WorkspaceId) -> Result<Option<Inbox>> {
    Ok(Entity::find().filter(are(vec![reader], workspace)).one(db).await?)
}

pub(super) async fn set_cause(
    tx: &Tx,
    readers: Vec<Party>,
    workspace: WorkspaceId,
    cause: Option<Cause>,
) -> Result<()> {
    if !readers.is_empty() {
        let caused = ActiveModel { cause: Set(Json(cause)), caused_at: Set(Utc::now()), ..Default::default() };
        Entity::update_many().set(caused).filter(are(readers, workspace)).exec(tx.db()).await?;
    }
    Ok(())
}

/// Returns whether that is news.
pub(super) async fn set_problem(
    tx: &Tx,
    reader: Party,
    workspace: WorkspaceId,
    problem: Option<String>,
) -> Result<bool> {
    let is_news = of(tx, reader, workspace).await?.is_some_and(|inbox| inbox.problem != problem);
    if is_news {
        let noted = Entity::update_many().set(ActiveModel { problem: Set(problem), ..Default::default() });
        noted.filter(are(vec![reader], workspace)).exec(tx.db()).await?;
        tx.signal(Signal::Progress(Progress::Inboxes(workspace)));
    }
    Ok(is_news)
}

fn are(readers: Vec<Party>, workspace: WorkspaceId) -> Expr {
    Column::WorkspaceId.eq(workspace).and(Column::Reader.is_in(readers))
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::messages::{Cause, Party};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "inboxes")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: crate::WorkspaceId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub reader: Party,
        pub unread: i64,
        /// What an agent is acting on, outside of any task.
        pub(crate) cause: crate::Json<Option<Cause>>,
        pub(crate) caused_at: DateTimeUtc,
        /// Why an agent that Muster runs cannot answer now.
        pub problem: Option<String>,
    }
    crate::store::entity!();
}
