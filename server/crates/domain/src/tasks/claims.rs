//! File ownership. A task holds its declared paths from its start to its end, and others that want them stand in line.
//!
//! Each waits for the one just before it, so the end of a task concerns only the next in line.

use std::collections::HashSet;
use std::time::Duration;

use chrono::Utc;
use record::{ActiveModel, Column, Entity, Model as Claim};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect};
use serde::{Deserialize, Serialize};

use super::{Changes, Priority, Status, Task, change, get, waiting};
use crate::events::{self, About, SERVER};
use crate::jobs::{self, Job, Lane, Outcome};
use crate::paths::{self, Pattern};
use crate::{Actor, Db, Error, Json, Result, TaskId, Tx, WorkspaceId, receipts, workspaces};

/// How long a blocked task keeps its files. Longer holds others up for nothing, shorter makes for conflicts.
pub const BLOCKED_GRACE: Duration = Duration::from_secs(15 * 60);
const CLAIMS_PER_READ: u64 = 64;
/// How many files the server claims for a task at a time.
const MAX_EXTENSION: usize = 50;
const FIELD: &str = "files";

/// A path that someone wants, and another task's claim to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clash {
    pub wanted: String,
    pub holder: TaskId,
    pub claimed: String,
}

/// Has a task that stays blocked give up its files.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ReleaseFiles(pub TaskId);

/// Which of these paths or globs are held right now by tasks other than `except`.
pub async fn clashes(
    db: &Db,
    actor: &Actor,
    workspace: WorkspaceId,
    wanted: &[String],
    except: Option<TaskId>,
) -> Result<Vec<Clash>> {
    workspaces::seen_by(db, actor, workspace).await?;
    held_by_others(db, workspace, &paths::cleaned(FIELD, wanted)?, except).await
}

/// Adds to the files of the agent's own task, unless another holds any of them.
pub async fn claim_more(tx: &Tx, actor: &Actor, id: TaskId, more: &[String]) -> Result<Task> {
    let files = get(tx, id).await?.files.iter().chain(more).cloned().collect();
    super::update(tx, actor, id, super::TaskChanges { files: Some(files), ..Default::default() }).await
}

/// Whether any other task of the workspace holds files. If none does, no write needs looking at.
pub async fn any_held(db: &Db, task: &Task) -> Result<bool> {
    Ok(held(task.workspace_id, Some(task.id)).one(db).await?.is_some())
}

/// Those of the paths that the task may not write. It may always finish what it has already submitted or is reverting, or it
/// could never resolve a conflict.
pub async fn trespasses(db: &Db, task: &Task, written: &[String]) -> Result<Vec<Clash>> {
    let own = receipts::latest(db, task.id).await?.into_iter();
    let reverted = receipts::of_tasks(db, task.reverts_id.as_slice()).await?;
    let submitted: Vec<_> = own.chain(reverted).flat_map(|receipt| receipt.files.0).collect();
    let submitted: HashSet<_> = submitted.iter().flat_map(receipts::ChangedFile::paths).collect();
    let mut found = Vec::new();
    for claim in held(task.workspace_id, Some(task.id)).all(db).await? {
        let (pattern, stem) = (Pattern::new(&claim.pattern), paths::stem(&claim.pattern));
        let near = written
            .iter()
            .filter(|path| path.starts_with(stem.trim_end_matches('/')) && !submitted.contains(path.as_str()));
        found.extend(near.filter(|path| pattern.covers(path)).map(|path| claim.clash(path)));
    }
    Ok(found)
}

/// Records that a write was refused. A task that then has nothing to show waits for those files instead of ending.
pub async fn note_refused(tx: &Tx, id: TaskId, clashes: Vec<Clash>) -> Result<()> {
    let mut refused = get(tx, id).await?.refused_files.0;
    refused.extend(clashes.into_iter().map(|clash| clash.wanted));
    refused.sort();
    refused.dedup();
    refused.truncate(MAX_EXTENSION);
    change(tx, id, Changes { refused_files: Set(Json(refused)), ..Default::default() }).await
}

/// Whether each of the tasks holds its files right now. Those that do not are left out.
pub async fn holders(db: &Db, tasks: &[TaskId]) -> Result<Vec<TaskId>> {
    let held = Entity::find().filter(Column::TaskId.is_in(tasks.iter().copied())).filter(Column::Held.eq(true));
    Ok(held.select_only().column(Column::TaskId).distinct().into_tuple().all(db).await?)
}

impl ReleaseFiles {
    pub async fn run(self, tx: &Tx) -> Result<Outcome> {
        let task = get(tx, self.0).await?;
        if task.status != Status::Blocked || holders(tx, &[task.id]).await?.is_empty() {
            return Ok(Outcome::Done);
        }
        if let Ok(left) = (task.updated_at + BLOCKED_GRACE - Utc::now()).to_std() {
            return Ok(Outcome::Snooze(left));
        }
        let summary = format!("freed the files of {}, which stays blocked and keeps its work", task.label());
        events::record(tx, About::Task(&task), "task.released", SERVER, summary).await?;
        release(tx, &task).await.map(|()| Outcome::Done)
    }
}

impl Job for ReleaseFiles {
    const KIND: &str = "release_files";
    const MAX_FAILURES: i32 = 20;

    fn lane(&self) -> Lane {
        Lane::Errands
    }

    async fn give_up(&self, _: &Tx, cause: &str) -> Result<()> {
        tracing::warn!(task = %self.0, cause, "a blocked task keeps its files");
        Ok(())
    }
}

impl std::fmt::Display for Clash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is held by #{}", self.wanted, self.holder)?;
        if self.claimed == self.wanted { Ok(()) } else { write!(f, ", which claims {}", self.claimed) }
    }
}

/// Gives the task its files, or else keeps its place in line and says for whom it waits.
pub(crate) async fn take(tx: &Tx, task: &Task) -> Result<Option<String>> {
    if task.files.is_empty() {
        return Ok(None);
    }
    let place = Entity::find().filter(Column::TaskId.eq(task.id)).order_by_asc(Column::Id).one(tx.db()).await?;
    if place.as_ref().is_some_and(|claim| claim.held) {
        return Ok(None);
    }
    let urgent = task.priority == Priority::Urgent;
    let earlier = Column::Id.lt(place.as_ref().map_or(i64::MAX, |place| place.id));
    let ahead = Column::Held.eq(true).or(if urgent { earlier.and(Column::Urgent.eq(true)) } else { earlier });

    let mut rival: Option<Claim> = None;
    for pattern in task.files.iter() {
        let found = last_overlapping(tx, task.workspace_id, pattern, ahead.clone()).await?;
        rival = rival.into_iter().chain(found).max_by_key(|claim| claim.id);
    }
    let behind = rival.as_ref().map(|claim| claim.task_id);
    if place.is_some() {
        let standing = ActiveModel {
            held: Set(behind.is_none()),
            urgent: Set(urgent),
            behind_id: Set(behind),
            ..Default::default()
        };
        Entity::update_many().set(standing).filter(Column::TaskId.eq(task.id)).exec(tx.db()).await?;
    } else {
        insert(tx, task, &task.files, behind).await?;
    }
    Ok(rival.map(|claim| format!("Waiting for #{}, which has claimed {}.", claim.task_id, claim.pattern)))
}

/// [`take`], with more files. It waits holding none, so that no two tasks can wait for each other.
pub(crate) async fn extend(tx: &Tx, task: &Task, more: &[String]) -> Result<Option<String>> {
    let own = Pattern::all(&task.files);
    let more: Vec<_> = more.iter().filter(|path| !own.covers(path)).take(MAX_EXTENSION).cloned().collect();
    let mut extended = task.clone();
    extended.files.0.extend(more.iter().cloned());
    change(tx, task.id, Changes { files: Set(extended.files.clone()), ..Default::default() }).await?;
    if holders(tx, &[task.id]).await?.is_empty()
        || !held_by_others(tx, task.workspace_id, &more, Some(task.id)).await?.is_empty()
    {
        release(tx, task).await?;
        return take(tx, &extended).await;
    }
    insert(tx, task, &more, None).await.map(|()| None)
}

/// Lets go of its files or its place in line, and has those behind it look again.
pub(crate) async fn release(tx: &Tx, task: &Task) -> Result<()> {
    if !task.files.is_empty() {
        Entity::delete_many().filter(Column::TaskId.eq(task.id)).exec(tx.db()).await?;
        let_next_look(tx, task.id).await?;
    }
    Ok(())
}

/// For a task that has become blocked.
pub(crate) async fn release_later(tx: &Tx, task: &Task) -> Result<()> {
    match (task.files.is_empty(), task.status) {
        (true, _) => Ok(()),
        (false, Status::Pending) => release(tx, task).await,
        (false, _) => jobs::enqueue(tx, &ReleaseFiles(task.id)).await,
    }
}

/// Returns the files as they are stored, if that is a change.
pub(super) async fn replace(tx: &Tx, task: &Task, files: &[String]) -> Result<Option<Vec<String>>> {
    let files = paths::cleaned(FIELD, files)?;
    if files == *task.files {
        return Ok(None);
    }
    Entity::delete_many().filter(Column::TaskId.eq(task.id)).exec(tx.db()).await?;
    if Status::UNDER_WAY.contains(&task.status) {
        if let Some(clash) = held_by_others(tx, task.workspace_id, &files, Some(task.id)).await?.first() {
            return Err(Error::Conflict(format!("{clash}.")));
        }
        insert(tx, task, &files, None).await?;
        if task.status == Status::Blocked {
            jobs::enqueue(tx, &ReleaseFiles(task.id)).await?;
        }
    }
    change(tx, task.id, Changes { files: Set(Json(files.clone())), ..Default::default() }).await?;
    let_next_look(tx, task.id).await.map(|()| Some(files))
}

async fn let_next_look(tx: &Tx, task: TaskId) -> Result<()> {
    let behind = Entity::find().filter(Column::BehindId.eq(task)).select_only().column(Column::TaskId).distinct();
    waiting::reconsider(tx, behind.into_tuple().all(tx.db()).await?).await
}

async fn held_by_others(
    db: &Db,
    workspace: WorkspaceId,
    wanted: &[String],
    except: Option<TaskId>,
) -> Result<Vec<Clash>> {
    let mut found = Vec::new();
    for pattern in wanted {
        let theirs = Column::Held.eq(true).and(Column::TaskId.ne(except.unwrap_or(TaskId(0))));
        found.extend(last_overlapping(db, workspace, pattern, theirs).await?.map(|claim| claim.clash(pattern)));
    }
    Ok(found)
}

/// The newest claim of those chosen that overlaps. Only claims above or beneath the pattern's stem are read.
async fn last_overlapping(
    db: &Db,
    workspace: WorkspaceId,
    pattern: &str,
    chosen: sea_orm::sea_query::Expr,
) -> Result<Option<Claim>> {
    let (wanted, stem) = (Pattern::new(pattern), paths::stem(pattern).into_bytes());
    let above = (0..stem.len()).filter(|&end| end == 0 || stem[end - 1] == b'/').map(|end| stem[..end].to_vec());
    let beneath = Column::Stem.gte(stem.clone()).and(Column::Stem.lt([&stem[..], &[u8::MAX]].concat()));
    let here = |stems| Column::WorkspaceId.eq(workspace).and(stems);
    let near =
        Entity::find().filter(Condition::any().add(here(Column::Stem.is_in(above))).add(here(beneath))).filter(chosen);
    let mut before = i64::MAX;
    loop {
        let claims =
            near.clone().filter(Column::Id.lt(before)).order_by_desc(Column::Id).limit(CLAIMS_PER_READ).all(db).await?;
        let more = claims.last().filter(|_| claims.len() as u64 == CLAIMS_PER_READ).map(|claim| claim.id);
        match (claims.into_iter().find(|claim| Pattern::new(&claim.pattern).overlaps(&wanted)), more) {
            (None, Some(last)) => before = last,
            (found, _) => return Ok(found),
        }
    }
}

async fn insert(tx: &Tx, task: &Task, files: &[String], behind: Option<TaskId>) -> Result<()> {
    let row = |pattern: &String| ActiveModel {
        id: NotSet,
        workspace_id: Set(task.workspace_id),
        task_id: Set(task.id),
        pattern: Set(pattern.clone()),
        stem: Set(paths::stem(pattern).into_bytes()),
        held: Set(behind.is_none()),
        urgent: Set(task.priority == Priority::Urgent),
        behind_id: Set(behind),
    };
    if !files.is_empty() {
        Entity::insert_many(files.iter().map(row)).exec_without_returning(tx.db()).await?;
    }
    Ok(())
}

fn held(workspace: WorkspaceId, except: Option<TaskId>) -> sea_orm::Select<Entity> {
    Entity::find()
        .filter(Column::WorkspaceId.eq(workspace))
        .filter(Column::Held.eq(true))
        .filter(Column::TaskId.ne(except.unwrap_or(TaskId(0))))
}

impl Claim {
    fn clash(&self, wanted: &str) -> Clash {
        Clash { wanted: wanted.into(), holder: self.task_id, claimed: self.pattern.clone() }
    }
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::{TaskId, WorkspaceId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "claims")]
    pub struct Model {
        /// Also its place in line.
        #[sea_orm(primary_key)]
        pub id: i64,
        pub workspace_id: WorkspaceId,
        pub task_id: TaskId,
        pub pattern: String,
        /// As bytes, which both databases put in the same order.
        pub stem: Vec<u8>,
        pub held: bool,
        /// It goes before all in line that are not.
        pub urgent: bool,
        /// The task that it waits for.
        pub behind_id: Option<TaskId>,
    }

    crate::store::entity!();
}
