//! Saving, describing and removing artifacts.

use chrono::Utc;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter};
use sha2::{Digest, Sha256};

use super::record::{ActiveModel, Column, Entity};
use super::versions::{self, Version};
use super::{Artifact, Kind, seen_by, text};
use crate::events::{self, About};
use crate::input::{self, Field, abridge, if_given, within_limit};
use crate::messages::{self, Draft, To, channels};
use crate::search::Index;
use crate::{Actor, ArtifactId, Db, Error, Json, Result, Right, TaskId, Tx, WorkspaceId, tasks, workspaces};

pub const MAX_BYTES: usize = 10 << 20;
const PATH: Field = Field { name: "path", label: "path", max_chars: 500 };
const TAG: Field = Field { name: "tags", label: "tag", max_chars: 50 };
const METADATA_NAME: Field = Field { name: "metadata", label: "name in the metadata", max_chars: 100 };
const METADATA_VALUE: Field = Field { name: "metadata", label: "value in the metadata", max_chars: 2000 };
const MAX_METADATA: usize = 50;
const PREVIEW_LINES: usize = 8;
const PREVIEW_LINE_CHARS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Upload {
    pub path: String,
    pub bytes: Vec<u8>,
    pub task: Option<TaskId>,
    /// Left out, a new version keeps the tags and the metadata that there are.
    pub tags: Option<Vec<String>>,
    pub metadata: Option<Vec<(String, String)>>,
    /// The version that this one follows, or 0 for a new path. It is refused if the newest is another.
    pub after: Option<i32>,
}

/// `None` leaves a field as it is.
#[derive(Clone, Debug, Default)]
pub struct ArtifactChanges {
    pub tags: Option<Vec<String>>,
    pub metadata: Option<Vec<(String, String)>>,
    pub revision: Option<String>,
}

/// Creates the artifact at that path, or adds a version to it unless the newest is the same.
pub async fn save(tx: &Tx, actor: &Actor, workspace: WorkspaceId, upload: Upload) -> Result<Artifact> {
    actor.require(Right::Work)?;
    let Upload { path, bytes, task, tags, metadata, after } = upload;
    workspaces::seen_by(tx, actor, workspace).await?.refuse_if_archived()?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::Limit {
            field: "content",
            message: format!("An artifact may have {} MiB at most.", MAX_BYTES >> 20),
        });
    }
    if let Some(id) = task
        && tasks::seen_by(tx, actor, id).await?.workspace_id != workspace
    {
        return Err(Error::invalid("taskId", format!("There is no task #{id} in this workspace.")));
    }
    let path = cleaned(&path)?;
    let old = at(tx, workspace, &path).await?;
    let (newest, sha256) = (old.as_ref().map_or(0, |old| old.version), hex::encode(Sha256::digest(&bytes)));
    refuse_unless_after(&path, after, newest)?;
    let is_same = match &old {
        Some(old) => versions::find(tx, old.id, newest).await?.is_some_and(|version| version.sha256 == sha256),
        None => false,
    };
    let (kind, number, size, now) =
        (Kind::of(&path, &bytes), newest + i32::from(!is_same), bytes.len() as i32, Utc::now());
    let row = ActiveModel {
        task_id: task.map_or(NotSet, |id| Set(Some(id))),
        version: Set(number),
        kind: Set(kind),
        size: Set(size),
        preview: Set(if kind.is_text() { preview(&text(&bytes)) } else { String::new() }),
        updated_at: if is_same { NotSet } else { Set(now) },
        ..described(tags.or(old.is_none().then(Vec::new)), metadata.or(old.is_none().then(Vec::new)))?
    };
    let artifact = match &old {
        Some(old) => ActiveModel { id: Set(old.id), ..row }.update(tx.db()).await?,
        None => {
            let (owner, owner_id) = (Set(actor.name().into()), Set(actor.person()));
            let row = ActiveModel {
                workspace_id: Set(workspace),
                path: Set(path),
                owner,
                owner_id,
                created_at: Set(now),
                ..row
            };
            row.insert(tx.db()).await?
        }
    };
    index(tx, &artifact, &bytes).await?;
    if !is_same {
        let author = actor.name().into();
        versions::add(
            tx,
            Version { artifact_id: artifact.id, number, kind, size, sha256, author, created_at: now },
            bytes,
        )
        .await?;
        let verb = if old.is_some() { format!("saved version {number} of") } else { "added".into() };
        record(tx, actor, &artifact, "artifact.saved", &verb).await?;
        if channels::find(tx, workspace, channels::ARTIFACTS).await?.is_some() {
            let (to, content) = (To::Channel(channels::ARTIFACTS.into()), format!("I {verb} {}.", artifact.path));
            messages::send(tx, actor, workspace, Draft { to, content, task, ..Draft::default() }).await?;
        }
    } else if old.as_ref() != Some(&artifact) {
        record(tx, actor, &artifact, "artifact.updated", "described").await?;
    }
    Ok(artifact)
}

pub async fn update(tx: &Tx, actor: &Actor, id: ArtifactId, changes: ArtifactChanges) -> Result<Artifact> {
    actor.require(Right::Work)?;
    let old = seen_by(tx, actor, id).await?;
    old.revision().admit(changes.revision.as_deref(), &old.path)?;
    let row = ActiveModel { id: Set(id), updated_at: Set(Utc::now()), ..described(changes.tags, changes.metadata)? };
    let artifact = row.update(tx.db()).await?;
    index(tx, &artifact, &super::newest_bytes(tx, &artifact).await?).await?;
    record(tx, actor, &artifact, "artifact.updated", "described").await.map(|()| artifact)
}

/// With all of its versions, for good.
pub async fn remove(tx: &Tx, actor: &Actor, id: ArtifactId) -> Result<()> {
    actor.require(Right::Work)?;
    let artifact = seen_by(tx, actor, id).await?;
    if !may_remove(actor, &artifact) {
        return Err(Error::Forbidden("Only its owner or an admin may remove an artifact.".into()));
    }
    versions::remove_all(tx, id).await?;
    Index::ARTIFACTS.remove(tx, id.0).await?;
    Entity::delete_by_id(id).exec(tx.db()).await?;
    record(tx, actor, &artifact, "artifact.removed", "removed").await
}

pub fn may_remove(actor: &Actor, artifact: &Artifact) -> bool {
    actor.may(Right::Administer) || (actor.may(Right::Work) && artifact.owner_id == actor.person())
}

fn refuse_unless_after(path: &str, after: Option<i32>, newest: i32) -> Result<()> {
    match after {
        Some(0) if newest > 0 => Err(Error::Conflict(format!("{path} exists already. Open it to add a version."))),
        Some(after) if after != newest => {
            Err(Error::Conflict(format!("Someone has changed {path} since version {after}, so nothing was saved.")))
        }
        _ => Ok(()),
    }
}

pub(super) async fn at(db: &Db, workspace: WorkspaceId, path: &str) -> Result<Option<Artifact>> {
    Ok(Entity::find().filter(Column::WorkspaceId.eq(workspace)).filter(Column::Path.eq(path)).one(db).await?)
}

/// With single forward slashes between its parts, and none around them.
pub(super) fn cleaned(path: &str) -> Result<String> {
    let path = PATH.line(path)?;
    let parts: Vec<_> = path.split(['/', '\\']).map(str::trim).filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.is_empty() || parts.contains(&"..") {
        return Err(Error::invalid(PATH.name, "Give it a path such as reports/q1.csv, without .. in it."));
    }
    Ok(parts.join("/"))
}

fn described(tags: Option<Vec<String>>, metadata: Option<Vec<(String, String)>>) -> Result<ActiveModel> {
    let checked = |pairs: Vec<(String, String)>| {
        within_limit(METADATA_NAME.name, pairs.len(), MAX_METADATA)?;
        let pairs = pairs.iter().map(|(name, value)| Ok((METADATA_NAME.line(name)?, METADATA_VALUE.or_empty(value)?)));
        pairs.collect::<Result<_>>().map(Json)
    };
    let tags = if_given(tags, |tags| input::tags(&TAG, &tags).map(Json))?;
    Ok(ActiveModel { tags, metadata: if_given(metadata, checked)?, ..Default::default() })
}

fn preview(text: &str) -> String {
    let lines = text.lines().filter(|line| !line.trim().is_empty()).take(PREVIEW_LINES);
    lines.map(|line| abridge(line, PREVIEW_LINE_CHARS)).collect::<Vec<_>>().join("\n")
}

async fn index(tx: &Tx, artifact: &Artifact, bytes: &[u8]) -> Result<()> {
    let content = artifact.kind.is_text().then(|| text(bytes).into_owned());
    let metadata = artifact.metadata.iter().flat_map(|(name, value)| [name, value]);
    let words: Vec<_> =
        [&artifact.path].into_iter().chain(artifact.tags.iter()).chain(metadata).chain(&content).collect();
    Index::ARTIFACTS.remove(tx, artifact.id.0).await?;
    Index::ARTIFACTS.add(tx, artifact.id.0, words).await
}

async fn record(tx: &Tx, actor: &Actor, artifact: &Artifact, kind: &str, verb: &str) -> Result<()> {
    let task = tasks::by_ids(tx, artifact.task_id.as_slice()).await?.pop();
    let about = task.as_ref().map_or(About::Work(artifact.workspace_id), About::Task);
    events::record(tx, about, kind, actor, format!("{verb} {}", artifact.path)).await
}
