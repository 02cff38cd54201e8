//! Files that people send. Each becomes an artifact as soon as it is clear in which workspace.

mod fetch;
mod record;

pub use fetch::{Fetch, Fetched, next_to_fetch, take_fetched};
use record::{ActiveModel, Column, Entity, Model};
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use crate::artifacts::{self, Artifact, Upload, versions};
use crate::runs::Attached;
use crate::{
    Actor, ArtifactId, ChatFileId, ChatMessageId, ConversationId, Db, Error, Json, Result, TaskId, Tx, WorkspaceId,
    pipeline, tasks,
};

#[derive(Clone, Debug)]
pub struct Picture {
    pub id: ChatFileId,
    pub media_type: String,
    pub bytes: Vec<u8>,
}

/// For ids from a run's own prompts. One whose artifact has been removed is left out.
pub async fn pictures(db: &Db, ids: Vec<ChatFileId>) -> Result<Vec<Picture>> {
    let mut pictures = Vec::new();
    for file in Entity::find().filter(Column::Id.is_in(ids)).all(db).await? {
        let (id, media_type) = (file.id, file.picture_type.clone());
        pictures.extend(media_type.zip(content(db, file).await?).map(|(media_type, bytes)| Picture {
            id,
            media_type,
            bytes,
        }));
    }
    Ok(pictures)
}

/// The name, media type and bytes of an artifact's version, unless it has been removed.
pub async fn outgoing(db: &Db, (id, number): (ArtifactId, i32)) -> Result<Option<(String, &'static str, Vec<u8>)>> {
    let (Some(artifact), Some(version)) = (artifacts::by_id(db, id).await?, versions::find(db, id, number).await?)
    else {
        return Ok(None);
    };
    Ok(Some((
        artifact.file_name().into(),
        version.kind.media_type(&artifact.path),
        versions::bytes(db, &version).await?,
    )))
}

/// Makes artifacts of files that were sent in this conversation, and tells the task's agent of them.
pub async fn give_to_task(
    tx: &Tx,
    actor: &Actor,
    conversation: ConversationId,
    files: &[ChatFileId],
    task: TaskId,
) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let (task, mut paths) = (tasks::seen_by(tx, actor, task).await?, Vec::new());
    for &id in files {
        paths.push(save(tx, actor, conversation, id, task.workspace_id, Some(task.id)).await?.path);
    }
    pipeline::add_instruction(tx, &task, format!("Attached, for artifact_get: {}", paths.join(", "))).await
}

/// Makes an artifact of a file that was sent in this conversation.
pub async fn save(
    tx: &Tx,
    actor: &Actor,
    conversation: ConversationId,
    id: ChatFileId,
    workspace: WorkspaceId,
    task: Option<TaskId>,
) -> Result<Artifact> {
    let missing = || Error::NotFound(format!("There is no attachment {id} in this conversation."));
    let file = Entity::find_by_id(id).filter(Column::ConversationId.eq(conversation)).one(tx.db()).await?;
    let file = file.ok_or_else(missing)?;
    // With its number, since a second photo.jpg is no version of the first.
    let path = format!("chat/{id}-{}", file.name);
    let upload = Upload { path, bytes: content(tx, file).await?.ok_or_else(missing)?, task, ..Upload::default() };
    let artifact = artifacts::save(tx, actor, workspace, upload).await?;
    let saved = ActiveModel {
        id: Set(id),
        task_id: Set(task),
        artifact: Set(Json(Some((artifact.id, artifact.version)))),
        bytes: Set(Vec::new()),
        ..Default::default()
    };
    saved.update(tx.db()).await?;
    Ok(artifact)
}

/// The pictures that people have sent for a task, oldest first.
pub async fn pictures_for(db: &Db, task: TaskId) -> Result<Vec<Attached>> {
    attached(db, Entity::find().filter(Column::TaskId.eq(task)).filter(Column::PictureType.is_not_null())).await
}

pub(super) async fn of_message(db: &Db, message: ChatMessageId) -> Result<Vec<Attached>> {
    attached(db, Entity::find().filter(Column::MessageId.eq(message))).await
}

async fn attached(db: &Db, files: Select<Entity>) -> Result<Vec<Attached>> {
    let files = files.order_by_asc(Column::Id).select_only().columns([Column::Id, Column::PictureType]);
    let files: Vec<(ChatFileId, Option<String>)> = files.into_tuple().all(db).await?;
    Ok(files.into_iter().map(|(id, picture_type)| Attached { id, is_picture: picture_type.is_some() }).collect())
}

async fn content(db: &Db, file: Model) -> Result<Option<Vec<u8>>> {
    let Some(version) = *file.artifact else { return Ok(Some(file.bytes)) };
    Ok(outgoing(db, version).await?.map(|(.., bytes)| bytes))
}
