//! A task's pull request, from its branch to its merge. The task's own job does the pushing and the asking, so a
//! webhook only has to wake it.

mod record;
mod remarks;

use chrono::Utc;
pub use record::Model as Pull;
use record::{ActiveModel, Column, Entity};
pub use remarks::record_remarks;
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, Condition, EntityTrait, QueryFilter};

use crate::chats::{self, literal};
use crate::events::{self, About, SERVER};
use crate::github::{PullRequest, PullState, Remark};
use crate::input::abridge;
use crate::pipeline::{self, AdvanceTask, Submission, in_stage};
use crate::tasks::{self, Stage, Status, Task};
use crate::{Db, Error, Json, Result, TaskId, Tx, jobs, receipts, workspaces};

/// An existing branch that a task's commits go on top of.
#[derive(Clone, Debug)]
pub struct Continued {
    pub branch: String,
    pub head_commit: String,
    /// Someone else's pull request from that branch, and what has been said on it.
    pub pull_request: Option<(PullRequest, Vec<Remark>)>,
}

pub async fn of_task(db: &Db, task: TaskId) -> Result<Option<Pull>> {
    Ok(Entity::find_by_id(task).one(db).await?)
}

pub async fn of_tasks(db: &Db, tasks: &[TaskId]) -> Result<Vec<Pull>> {
    Ok(Entity::find().filter(Column::TaskId.is_in(tasks.iter().copied())).all(db).await?)
}

/// Has the tasks of these pull requests, or of the one whose head is `commit`, look at GitHub now.
pub async fn wake(tx: &Tx, repo: &str, numbers: &[i64], commit: Option<&str>) -> Result<()> {
    let named = Condition::any()
        .add(Column::Number.is_in(numbers.iter().copied()))
        .add_option(commit.map(|commit| Column::HeadCommit.eq(commit)));
    for pull in Entity::find().filter(Column::Repo.eq(repo.to_lowercase())).filter(named).all(tx.db()).await? {
        if tasks::get(tx, pull.task_id).await?.stage == Stage::PullRequest {
            jobs::wake(tx, &AdvanceTask(pull.task_id)).await?;
        }
    }
    Ok(())
}

/// For when the task begins.
pub async fn continue_on(
    tx: &Tx,
    task: TaskId,
    Continued { branch, head_commit, pull_request }: Continued,
) -> Result<()> {
    let (theirs, remarks) = pull_request.unzip();
    let row = ActiveModel {
        adopted: Set(theirs.is_some()),
        number: Set(theirs.as_ref().map(|theirs| theirs.number)),
        url: Set(theirs.map(|theirs| theirs.url)),
        head_commit: Set(Some(head_commit)),
        ..Default::default()
    };
    remarks::brief(tx, &replace(tx, &tasks::get(tx, task).await?, branch, row).await?, &remarks.unwrap_or_default())
        .await
}

/// Gives the task a branch of its own. After a merge of earlier work, it is another.
pub async fn begin(tx: &Tx, id: TaskId) -> Result<Pull> {
    let task = in_stage(tx, id, &[Stage::PullRequest]).await?;
    let (branch, adopted) = match of_task(tx, id).await? {
        Some(merged) => (format!("{}-{}", task.branch_name(), receipts::current(tx, id).await?.id), merged.adopted),
        None => (task.branch_name(), false),
    };
    replace(tx, &task, branch, ActiveModel { adopted: Set(adopted), ..Default::default() }).await
}

/// `on` is where the branch stands now, which is a commit of the task's own.
pub async fn begin_pushing(tx: &Tx, id: TaskId, on: Option<String>, commit: String) -> Result<()> {
    change(tx, id, ActiveModel { head_commit: Set(on), pushing_commit: Set(Some(commit)), ..Default::default() }).await
}

/// For when the pull request shows the task's newest commit and its receipt.
pub async fn record_shown(tx: &Tx, id: TaskId, shown: PullRequest) -> Result<()> {
    let (task, pull) = (in_stage(tx, id, &[Stage::PullRequest]).await?, get(tx, id).await?);
    let (kind, verb) = if pull.receipt_id.is_some() || pull.adopted {
        ("pull_request.updated", "updated")
    } else {
        ("pull_request.opened", "opened")
    };
    let summary = format!("{verb} pull request {} for {}", shown.number, task.label());
    events::record(tx, About::Task(&task), kind, SERVER, summary).await?;
    let notice = format!(
        "**{}**: I have {verb} its pull request, <{}>.",
        literal(&task.label()),
        shown.url.replace(['<', '>', ' '], "")
    );
    chats::report(tx, &task, notice.into()).await?;
    let changes = ActiveModel {
        repo: Set(repo_of(tx, &task).await?),
        number: Set(Some(shown.number)),
        url: Set(Some(shown.url)),
        head_commit: Set(pull.pushing_commit),
        receipt_id: Set(Some(receipts::current(tx, id).await?.id)),
        ..Default::default()
    };
    change(tx, id, changes).await
}

/// For a pull request that was opened, though the answer never came. It shows the last change that was pushed.
pub async fn record_found(tx: &Tx, id: TaskId, found: PullRequest) -> Result<Pull> {
    let pushed = receipts::of_tasks(tx, &[id]).await?.into_iter().rfind(|receipt| receipt.landing_commit.is_some());
    // An open one is gone over again, since its receipt may be missing and nobody has been told.
    let pushed = pushed.filter(|_| found.state != PullState::Open);
    let changes = ActiveModel {
        number: Set(Some(found.number)),
        url: Set(Some(found.url)),
        head_commit: Set(get(tx, id).await?.pushing_commit),
        receipt_id: Set(pushed.map(|receipt| receipt.id)),
        ..Default::default()
    };
    change(tx, id, changes).await?;
    get(tx, id).await
}

/// Says what the task waits for. Having heard from GitHub, it is no longer blocked.
pub async fn wait(tx: &Tx, id: TaskId, reason: String) -> Result<()> {
    let task = in_stage(tx, id, &[Stage::PullRequest]).await?;
    if task.status == Status::Blocked && pipeline::take_up(tx, id).await?.status == Status::Pending {
        return Ok(());
    }
    pipeline::wait(tx, id, reason).await
}

/// The task's saved work must already hold what the others pushed, with conflict markers in those files.
pub async fn record_their_commits(tx: &Tx, id: TaskId, head: String, conflicts: &[String]) -> Result<Task> {
    let task = in_stage(tx, id, &[Stage::PullRequest]).await?;
    change(tx, id, ActiveModel { head_commit: Set(Some(head)), pushing_commit: Set(None), ..Default::default() })
        .await?;
    let why = "Someone else has pushed to its branch.";
    events::record(tx, About::Task(&task), "pull_request.moved", SERVER, format!("sent {} back. {why}", task.label()))
        .await?;
    let next = match conflicts {
        [] => "See that your change still fits, and end your turn.".into(),
        files => format!("They conflict with yours in {}. {}", files.join(", "), pipeline::HOW_TO_RESOLVE),
    };
    pipeline::send_back(
        tx,
        &task,
        why,
        format!("Someone else has pushed to your pull request. Your checkout now has their commits too. {next}"),
    )
    .await
}

/// For when git has shown the commit on the target. Work that the pull request lacked gets one of its own.
pub async fn record_merge(tx: &Tx, id: TaskId, commit: String, by: Option<String>) -> Result<()> {
    let (task, pull) = (in_stage(tx, id, &[Stage::PullRequest]).await?, get(tx, id).await?);
    let (newest, merged) =
        (receipts::current(tx, id).await?, receipts::by_ids(tx, pull.receipt_id.as_slice()).await?.pop());
    let merged = merged.ok_or_else(|| Error::Conflict(format!("The pull request has no work of #{id}.")))?;
    let how = format!(
        "GitHub made that commit when {} merged pull request {}.",
        by.as_deref().unwrap_or("someone"),
        pull.number.unwrap_or_default()
    );
    if merged.id == newest.id {
        return pipeline::landed(tx, &task, &merged, commit, &how).await.map(drop);
    }
    pipeline::note_landing(tx, &task, &merged, commit, &format!("{how} Its newest work was not in that, and follows."))
        .await?;
    begin(tx, id).await.map(drop)
}

/// For a pull request that was closed without a merge. Its branch stays, and a retry opens another.
pub async fn record_closed(tx: &Tx, id: TaskId) -> Result<()> {
    let (task, pull) = (tasks::get(tx, id).await?, get(tx, id).await?);
    change(
        tx,
        id,
        ActiveModel {
            number: Set(None),
            url: Set(None),
            receipt_id: Set(None),
            pushing_commit: Set(None),
            ..Default::default()
        },
    )
    .await?;
    let number = pull.number.unwrap_or_default();
    if task.status.has_ended() {
        let summary = format!("closed pull request {number} of {}", task.label());
        return events::record(tx, About::Task(&task), "pull_request.closed", SERVER, summary).await;
    }
    pipeline::block(
        tx,
        id,
        format!("Pull request {number} was closed without a merge. Retry to open another, or cancel the task."),
    )
    .await
    .map(drop)
}

/// If the agent has changed nothing of what its pull request shows, the task goes back to waiting there.
pub(crate) async fn return_unchanged(
    tx: &Tx,
    task: &Task,
    agent: &str,
    submission: &Submission,
) -> Result<Option<Task>> {
    const QUOTED_CHARS: usize = 3000;
    let Some((newest, _)) = submission.since.iter().max_by_key(|(id, _)| *id).filter(|(_, diff)| diff.files.is_empty())
    else {
        return Ok(None);
    };
    let shown = of_task(tx, task.id)
        .await?
        .is_some_and(|pull| pull.receipt_id == Some(*newest) && pull.pushing_commit.is_some());
    if !shown || receipts::current(tx, task.id).await?.base_commit != submission.base {
        return Ok(None);
    }
    if !submission.summary.trim().is_empty() {
        crate::comments::note(tx, task.id, agent, &abridge(&submission.summary, QUOTED_CHARS)).await?;
    }
    let notice = format!(
        "**{}**: {} left its pull request as it is, and says: {}",
        literal(&task.label()),
        literal(agent),
        literal(&abridge(&submission.summary, QUOTED_CHARS))
    );
    chats::tell_owner(tx, task, notice.into()).await?;
    pipeline::enter(tx, task, Stage::PullRequest).await.map(Some)
}

async fn replace(tx: &Tx, task: &Task, branch: String, row: ActiveModel) -> Result<Pull> {
    Entity::delete_by_id(task.id).exec(tx.db()).await?;
    let row = ActiveModel {
        task_id: Set(task.id),
        repo: Set(repo_of(tx, task).await?),
        branch: Set(branch),
        seen: Set(Json(Vec::new())),
        updated_at: Set(Utc::now()),
        ..row
    };
    Ok(row.insert(tx.db()).await?)
}

async fn repo_of(db: &Db, task: &Task) -> Result<String> {
    Ok(workspaces::get(db, task.workspace_id).await?.github_repo.unwrap_or_default().to_lowercase())
}

async fn get(db: &Db, task: TaskId) -> Result<Pull> {
    of_task(db, task).await?.ok_or_else(|| Error::missing("a task's pull request"))
}

async fn change(tx: &Tx, task: TaskId, changes: ActiveModel) -> Result<()> {
    Entity::update_many()
        .set(ActiveModel { updated_at: Set(Utc::now()), ..changes })
        .filter(Column::TaskId.eq(task))
        .exec(tx.db())
        .await?;
    Ok(())
}
