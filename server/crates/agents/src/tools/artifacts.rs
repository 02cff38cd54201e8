//! Files that people and agents share outside the repository.

use muster_domain::artifacts::{self, Artifact, ArtifactFilter, Upload};
use muster_domain::chats::{self, files};
use muster_domain::{Actor, ChatFileId, Db, Error, PageRequest, Result, WorkspaceId, workspaces};
use schemars::JsonSchema;
use serde::Deserialize;

use super::overview::{listing, within};
use super::schema::Reference;
use super::{Action, Report, Tool};

const LISTED: i32 = 50;

/// Reads an artifact: a shared file outside the repository.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ArtifactGet {
    path: String,
    workspace: Option<Reference>,
}

impl Tool for ArtifactGet {
    const NAME: &str = "artifact_get";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let artifact = at(store.db(), &caller.actor, self.workspace, &self.path).await?;
            let output = if artifact.kind.is_text() {
                artifacts::text(&artifacts::newest_bytes(store.db(), &artifact).await?).into_owned()
            } else {
                format!("It is not text, so it cannot be shown here. It has {} bytes.", artifact.size)
            };
            Ok(Report::success(format!("Read the artifact {}", artifact.path), output))
        })
    }
}

/// Lists artifacts, newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ArtifactList {
    workspace: Option<Reference>,
    search: Option<String>,
}

impl Tool for ArtifactList {
    const NAME: &str = "artifact_list";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let workspace = Some(chosen(store.db(), &caller.actor, self.workspace).await?);
            let filter = ArtifactFilter { workspace, search: self.search, ..ArtifactFilter::default() };
            let page = artifacts::list(store.db(), &caller.actor, &filter, &PageRequest::first(LISTED)).await?;
            let lines = page.items.iter().map(|one| format!("{} ({} bytes, by {})", one.path, one.size, one.owner));
            Ok(Report::success("Listed artifacts", listing(lines, page.has_more)))
        })
    }
}

/// Saves an artifact, or a new version of it. For reports and data, not for the repository's files.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ArtifactRegister {
    path: Option<String>,
    content: Option<String>,
    /// In place of those two, the number of an attachment from this conversation.
    attachment: Option<i64>,
    workspace: Option<Reference>,
}

impl Tool for ArtifactRegister {
    const NAME: &str = "artifact_register";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let workspace = chosen(&tx, &caller.actor, self.workspace).await?;
            let artifact = match (self.attachment.filter(|&id| id > 0).zip(caller.origin), self.path.zip(self.content))
            {
                (Some((id, (conversation, _))), _) => {
                    files::save(&tx, &caller.actor, conversation, ChatFileId(id), workspace, None).await?
                }
                (None, Some((path, content))) => {
                    let upload = Upload { path, bytes: content.into(), task: caller.task, ..Upload::default() };
                    artifacts::save(&tx, &caller.actor, workspace, upload).await?
                }
                (None, None) => return Err(Error::invalid("content", "Give a path and its content.")),
            };
            let output = format!("Saved as {}, version {}.", artifact.path, artifact.version);
            Ok(Report::success(format!("Saved the artifact {}", artifact.path), output))
        })
    }
}

/// Sends an artifact as a file to the chat of the person you work for.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ArtifactSend {
    path: String,
    workspace: Option<Reference>,
}

impl Tool for ArtifactSend {
    const NAME: &str = "artifact_send";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let artifact = at(&tx, &caller.actor, self.workspace, &self.path).await?;
            chats::send_artifact(&tx, &artifact, caller.origin.map(|(id, _)| id), caller.task).await?;
            Ok(Report::success(format!("Sent the artifact {}", artifact.path), "It is on its way."))
        })
    }
}

async fn at(db: &Db, actor: &Actor, workspace: Option<Reference>, path: &str) -> Result<Artifact> {
    artifacts::at_path(db, actor, chosen(db, actor, workspace).await?, path).await
}

/// It need not be named if there is only one, as for a task's agent.
async fn chosen(db: &Db, actor: &Actor, workspace: Option<Reference>) -> Result<WorkspaceId> {
    match within(db, actor, workspace).await? {
        Some(named) => Ok(named),
        None => workspaces::only(db, actor).await.map(|only| only.id),
    }
}
