//! Files that people and agents share outside the repository.

use muster_domain::artifacts::{self, Artifact, ArtifactFilter, Upload, versions};
use muster_domain::chats::{self, files};
use muster_domain::messages::{Draft, Kind, To};
use muster_domain::{ChatFileId, Db, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::messages::send;
use super::overview::{page_of, paged};
use super::schema::{Reference, given};
use super::{Action, Caller, Report, Tool};

const LISTED: i32 = 50;

/// Reads an artifact: a shared file outside the repository.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ArtifactGet {
    path: String,
    version: Option<i32>,
    workspace: Option<Reference>,
}

impl Tool for ArtifactGet {
    const NAME: &str = "artifact_get";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let artifact = at(store.db(), &caller, self.workspace, &self.path).await?;
            let number = self.version.filter(|&number| number > 0).unwrap_or(artifact.version);
            let missing = || Error::NotFound(format!("Its versions go from 1 to {}.", artifact.version));
            let version = versions::find(store.db(), artifact.id, number).await?.ok_or_else(missing)?;
            let output = if version.kind.is_text() {
                artifacts::text(&versions::bytes(store.db(), &version).await?).into_owned()
            } else {
                format!("It is not text, so it cannot be shown here. It has {} bytes.", version.size)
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
    before: Option<Reference>,
}

impl Tool for ArtifactList {
    const NAME: &str = "artifact_list";

    fn action(self) -> Action {
        ArtifactSearch { workspace: self.workspace, before: self.before, ..ArtifactSearch::default() }.action()
    }
}

/// Finds artifacts.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ArtifactSearch {
    /// For the path, such as specs/*.md
    pattern: Option<String>,
    text: Option<String>,
    tag: Option<String>,
    workspace: Option<Reference>,
    before: Option<Reference>,
}

impl Tool for ArtifactSearch {
    const NAME: &str = "artifact_search";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let filter = ArtifactFilter {
                workspace: Some(caller.workspace(store.db(), self.workspace).await?),
                pattern: given(self.pattern),
                search: self.text,
                tag: self.tag,
                ..ArtifactFilter::default()
            };
            let page = artifacts::list(store.db(), &caller.actor, &filter, &page_of(LISTED, self.before)?).await?;
            let line = |one: &Artifact| {
                let tags: String = one.tags.iter().map(|tag| format!("; {tag}")).collect();
                format!("{} (version {}, {} bytes, by {}{tags})", one.path, one.version, one.size, one.owner)
            };
            Ok(Report::success("Listed artifacts", paged(&page, line)))
        })
    }
}

/// Saves an artifact, or a new version of it. For reports and data, not for the repository's files.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ArtifactRegister {
    path: Option<String>,
    content: Option<String>,
    tags: Option<Vec<String>>,
    /// In place of path and content, the number of an attachment from this conversation.
    attachment: Option<i64>,
    workspace: Option<Reference>,
}

impl Tool for ArtifactRegister {
    const NAME: &str = "artifact_register";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let workspace = caller.workspace(&tx, self.workspace).await?;
            let artifact = match (self.attachment.filter(|&id| id > 0).zip(caller.origin), self.path.zip(self.content))
            {
                (Some((id, (conversation, _))), _) => {
                    files::save(&tx, &caller.actor, conversation, ChatFileId(id), workspace, None).await?
                }
                (None, Some((path, content))) => {
                    let upload =
                        Upload { path, bytes: content.into(), task: caller.task, tags: self.tags, ..Upload::default() };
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
            let artifact = at(&tx, &caller, self.workspace, &self.path).await?;
            chats::send_artifact(&tx, &artifact, caller.origin.map(|(id, _)| id), caller.task).await?;
            Ok(Report::success(format!("Sent the artifact {}", artifact.path), "It is on its way."))
        })
    }
}

/// Tells others that an artifact has changed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ArtifactNotify {
    path: String,
    note: Option<String>,
    /// A name or a role. By default all agents.
    to: Option<String>,
    workspace: Option<Reference>,
}

impl Tool for ArtifactNotify {
    const NAME: &str = "artifact_notify";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let Artifact { path, version, workspace_id, .. } = at(&tx, &caller, self.workspace, &self.path).await?;
            let draft = Draft {
                to: given(self.to).map_or(To::Everyone, To::One),
                content: format!("The artifact {path} is at version {version}. {}", self.note.unwrap_or_default()),
                kind: Some(Kind::Notification),
                ..Draft::default()
            };
            send(&tx, &caller, workspace_id, draft).await
        })
    }
}

async fn at(db: &Db, caller: &Caller, workspace: Option<Reference>, path: &str) -> Result<Artifact> {
    artifacts::at_path(db, &caller.actor, caller.workspace(db, workspace).await?, path).await
}
