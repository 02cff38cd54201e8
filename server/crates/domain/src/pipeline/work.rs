//! The first stage: an agent works, and hands in a commit or an answer.

use chrono::Utc;
use pack::{Column, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::route::proceed;
use super::{AdvanceTask, add_feedback, block, complete, in_stage, outside, send_back, short, vacate};
use crate::chats::{self, literal};
use crate::events::{self, About, Progress, SERVER};
use crate::input::abridge;
use crate::messages::waking;
use crate::receipts::{self, Diff, Flag, Receipt};
use crate::runs::{self, Subject};
use crate::store::Signal;
use crate::tasks::{self, Changes, Stage, Status, Task, claims};
use crate::{Db, Error, Json, ReceiptId, Result, TaskId, Tx, agents, jobs, pulls};

const ACTIVITY_CHARS: usize = 200;

/// A commit, with the git objects that it adds to those before it. Checkouts are rebuilt from these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pack {
    /// The commit of the repository that this one and those before it build on.
    pub base: String,
    pub commit: String,
    pub data: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Submission {
    pub branch: String,
    pub base: String,
    pub commit: String,
    pub summary: String,
    pub diff: Diff,
    pub flags: Vec<Flag>,
    /// The files that still have the markers of a conflict that Muster handed over.
    pub unresolved: Vec<String>,
    /// What has changed since each of some earlier receipts.
    pub since: Vec<(ReceiptId, Diff)>,
}

/// Where in the repository a task starts.
#[derive(Clone, Debug)]
pub struct Beginning {
    /// The target.
    pub branch: String,
    pub base: String,
    /// A change that it takes up: a branch's, a pull request's or a revert.
    pub taken_up: Option<Pack>,
}

pub async fn begin_work(tx: &Tx, id: TaskId, Beginning { branch, base, taken_up }: Beginning) -> Result<()> {
    let start_commit = Set(taken_up.as_ref().map(|pack| pack.commit.clone()));
    tasks::change(
        tx,
        id,
        Changes { branch: Set(Some(branch)), base_commit: Set(Some(base)), start_commit, ..Default::default() },
    )
    .await?;
    match taken_up {
        Some(pack) => save_work(tx, id, pack).await,
        None => Ok(()),
    }
}

/// Records what the task's files are now.
pub async fn save_work(tx: &Tx, id: TaskId, pack: Pack) -> Result<()> {
    let (base_commit, work_commit) = (Set(Some(pack.base.clone())), Set(Some(pack.commit.clone())));
    save_pack(tx, id, pack).await?;
    tasks::change(tx, id, Changes { base_commit, work_commit, ..Default::default() }).await
}

pub async fn save_pack(tx: &Tx, id: TaskId, Pack { base, commit, data }: Pack) -> Result<()> {
    let row = pack::ActiveModel { id: NotSet, task_id: Set(id), base: Set(base), commit: Set(commit), data: Set(data) };
    Entity::insert(row).exec_without_returning(tx.db()).await?;
    Ok(())
}

/// The base that one of the task's saved commits builds on.
pub async fn base_of_pack(db: &Db, id: TaskId, commit: &str) -> Result<String> {
    let pack = Entity::find().filter(Column::TaskId.eq(id)).filter(Column::Commit.eq(commit));
    pack.select_only().column(Column::Base).into_tuple().one(db).await?.ok_or_else(|| Error::missing("a saved commit"))
}

/// The data of the task's packs on one base, in the order in which they were saved.
pub async fn packs(db: &Db, id: TaskId, base: &str) -> Result<Vec<Vec<u8>>> {
    let on_base = Entity::find().filter(Column::TaskId.eq(id)).filter(Column::Base.eq(base));
    Ok(on_base.order_by_asc(Column::Id).all(db).await?.into_iter().map(|row| row.data).collect())
}

/// Sets the live line, such as "Running cargo test". The next move clears it.
pub async fn set_activity(tx: &Tx, id: TaskId, activity: Option<&str>) -> Result<()> {
    let line = activity.map(|text| abridge(text.trim().lines().next().unwrap_or_default(), ACTIVITY_CHARS));
    let changes =
        Changes { activity_since: Set(line.as_ref().map(|_| Utc::now())), activity: Set(line), ..Default::default() };
    tx.signal(Signal::Progress(Progress::Task(id)));
    tasks::change(tx, id, changes).await
}

/// The agent reads it before its next turn, and cannot submit until it has.
pub async fn tell_agent(tx: &Tx, id: TaskId, news: String) -> Result<()> {
    add_feedback(tx, &tasks::get(tx, id).await?, news).await
}

/// Hands over what the agent has yet to be told. Put it in the transcript in the same write.
pub async fn take_feedback(tx: &Tx, id: TaskId) -> Result<Option<String>> {
    let feedback = tasks::get(tx, id).await?.feedback;
    if feedback.is_some() {
        tasks::change(tx, id, Changes { feedback: Set(None), ..Default::default() }).await?;
        waking::read_by_task(tx, id).await?;
    }
    Ok(feedback)
}

/// Does nothing if a message has come in that the agent has yet to read.
pub async fn submit(tx: &Tx, id: TaskId, submission: Submission) -> Result<Task> {
    let task = in_stage(tx, id, &[Stage::Code]).await?;
    outside::forget_hand_in(tx, id).await?;
    if task.feedback.is_some() {
        return Ok(task);
    }
    let unresolved = submission.unresolved.join(", ");
    if !unresolved.is_empty() {
        let why = format!("Conflict markers are still in {unresolved}.");
        return send_back(tx, &task, &why, format!("{why} Resolve them, keeping what both sides meant.")).await;
    }
    let agent = agent_name(tx, &task).await?;
    if let Some(returned) = pulls::return_unchanged(tx, &task, &agent, &submission).await? {
        return Ok(returned);
    }
    open_receipt(tx, &task, &agent, submission).await?;
    proceed(tx, &task).await
}

pub(super) async fn open_receipt(tx: &Tx, task: &Task, agent: &str, submission: Submission) -> Result<Receipt> {
    let receipt = receipts::open(tx, task, submission).await?;
    let summary = format!("submitted {} for {}", short(&receipt.commit), task.label());
    events::record(tx, About::Task(task), "task.submitted", agent, summary).await.map(|()| receipt)
}

/// Ends a task whose agent changed nothing, and says plainly that nothing was merged.
pub async fn conclude(tx: &Tx, id: TaskId, words: String) -> Result<Task> {
    let task = in_stage(tx, id, &[Stage::Code]).await?;
    let agent = agent_name(tx, &task).await?;
    if task.feedback.is_some() {
        return Ok(task);
    }
    let fault = match receipts::latest(tx, id).await? {
        Some(_) => Some(format!("{agent} took back all of its changes, and says: {words}")),
        None => words.trim().is_empty().then(|| format!("{agent} stopped with no change and no answer.")),
    };
    if let Some(fault) = fault {
        add_feedback(tx, &task, "You ended your turn with no change to submit. Try again.".into()).await?;
        return block(tx, id, fault).await;
    }
    if task.refused_files.is_empty() { answer(tx, &task, &agent, words).await } else { start_over(tx, &task).await }
}

/// For a task that could do nothing because others held its files. It begins anew, on their work, once it has them.
async fn start_over(tx: &Tx, task: &Task) -> Result<Task> {
    runs::close(tx, Subject::Work(task.id)).await?;
    jobs::forget(tx, &AdvanceTask(task.id)).await?;
    claims::extend(tx, task, &task.refused_files).await?;
    let anew = Changes {
        base_commit: Set(None),
        work_commit: Set(None),
        refused_files: Set(Json(Vec::new())),
        ..Default::default()
    };
    tasks::change(tx, task.id, anew).await?;
    tasks::start_or_wait(tx, tasks::get(tx, task.id).await?).await
}

/// For a task whose subtasks have each landed by themselves. The caller starts those that waited for it.
pub(crate) async fn complete_by_subtasks(tx: &Tx, task: &Task, count: usize) -> Result<Task> {
    let done = if count == 1 { "Its subtask is".into() } else { format!("Its {count} subtasks are") };
    let reason = format!("{done} complete. It had nothing of its own to merge.");
    chats::report(tx, task, format!("**{}** is done. {reason}", literal(&task.label())).into()).await?;
    events::record(tx, About::Task(task), "task.completed", SERVER, format!("closed {}. {reason}", task.label()))
        .await?;
    let ended = tasks::move_to(tx, task, Status::Completed, task.stage, Some(reason)).await?;
    vacate(tx, &ended).await.map(|()| ended)
}

pub(crate) async fn answer(tx: &Tx, task: &Task, agent: &str, answer: String) -> Result<Task> {
    let reason = format!("Nothing was merged: {agent} answered without changing any file.");
    let notice = format!("**{}** has an answer. {}\n\n{answer}", literal(&task.label()), literal(&reason));
    chats::report(tx, task, notice.into()).await?;
    tasks::change(tx, task.id, Changes { answer: Set(Some(answer)), ..Default::default() }).await?;
    events::record(tx, About::Task(task), "task.completed", agent, format!("answered {}", task.label())).await?;
    complete(tx, task, Some(reason)).await
}

async fn agent_name(db: &Db, task: &Task) -> Result<String> {
    Ok(agents::of_task(db, task).await?.name)
}

mod pack {
    use sea_orm::entity::prelude::*;

    use crate::TaskId;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "packs")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub task_id: TaskId,
        pub base: String,
        pub commit: String,
        pub data: Vec<u8>,
    }
    crate::store::entity!();
}
