use async_graphql::{Context, ID, InputObject, Object};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use muster_domain::artifacts::{self, ArtifactChanges, Upload};
use muster_domain::{Error, Result};

use super::{Artifact, Metadatum};
use crate::context::{Call, known};

#[derive(Default)]
pub(crate) struct ArtifactMutation;

#[Object]
impl ArtifactMutation {
    /// Creates the artifact at that path, or adds a version to it unless the newest is the same.
    async fn save_artifact(
        &self,
        ctx: &Context<'_>,
        input: SaveArtifactInput,
        idempotency_key: Option<String>,
    ) -> Result<Artifact> {
        let SaveArtifactInput { workspace_id, path, text, base64, task_id, tags, metadata, after } = input;
        let bytes = match (text, base64) {
            (Some(text), None) => text.into_bytes(),
            (None, Some(mut encoded)) => {
                // The `base64` command breaks its lines.
                encoded.retain(|c| !c.is_ascii_whitespace());
                STANDARD
                    .decode(encoded)
                    .map_err(|cause| Error::invalid("base64", format!("That is not base64: {cause}")))?
            }
            _ => return Err(Error::invalid("text", "Give its content either as text or as base64.")),
        };
        let (workspace, task) = (known(&workspace_id, "workspace")?, task_id.map(|id| known(&id, "task")).transpose()?);
        let upload = Upload { path, bytes, task, tags, metadata: metadata.map(pairs), after };
        ctx.create(idempotency_key, async move |tx, actor| artifacts::save(&tx, &actor, workspace, upload).await)
            .await
            .map(Into::into)
    }

    async fn update_artifact(&self, ctx: &Context<'_>, input: UpdateArtifactInput) -> Result<Artifact> {
        let UpdateArtifactInput { id, tags, metadata, revision } = input;
        let changes = ArtifactChanges { tags, metadata: metadata.map(pairs), revision };
        ctx.write(async move |tx, actor| artifacts::update(&tx, &actor, known(&id, "artifact")?, changes).await)
            .await
            .map(Into::into)
    }

    /// With all of its versions, for good. For its owner or an admin. Returns its id.
    async fn remove_artifact(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        ctx.write(async move |tx, actor| artifacts::remove(&tx, &actor, known(&id, "artifact")?).await.map(|()| id))
            .await
    }
}

#[derive(InputObject)]
struct SaveArtifactInput {
    workspace_id: ID,
    path: String,
    /// Either this or `base64`, for 10 MiB at most.
    text: Option<String>,
    base64: Option<String>,
    task_id: Option<ID>,
    /// Left out, a new version keeps the tags that there are. So it is with the metadata.
    tags: Option<Vec<String>>,
    metadata: Option<Vec<Metadatum>>,
    /// The version that this one follows, or 0 for a new path. It is a CONFLICT if the newest is another.
    after: Option<i32>,
}

/// A field that is left out stays as it is.
#[derive(InputObject)]
struct UpdateArtifactInput {
    id: ID,
    tags: Option<Vec<String>>,
    metadata: Option<Vec<Metadatum>>,
    revision: Option<String>,
}

fn pairs(metadata: Vec<Metadatum>) -> Vec<(String, String)> {
    metadata.into_iter().map(|Metadatum { name, value }| (name, value)).collect()
}
