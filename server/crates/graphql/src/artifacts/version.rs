use async_graphql::{Context, Object};
use chrono::{DateTime, Utc};
use muster_domain::artifacts::versions::{self, Version};
use muster_domain::artifacts::{self, Artifact};
use muster_domain::{ArtifactId, Db, Result};

use super::ArtifactKind;
use super::view::{ArtifactDiff, ArtifactView};
use crate::context::Call;
use crate::limits;

pub(crate) struct ArtifactVersion {
    path: String,
    version: Version,
}

#[Object]
impl ArtifactVersion {
    /// From 1.
    async fn number(&self) -> i32 {
        self.version.number
    }

    async fn kind(&self) -> ArtifactKind {
        self.version.kind.into()
    }

    /// What it is served as. No text is ever called HTML or script.
    async fn media_type(&self) -> &str {
        self.version.kind.media_type(&self.path)
    }

    /// In bytes.
    async fn size(&self) -> i32 {
        self.version.size
    }

    async fn sha256(&self) -> &str {
        &self.version.sha256
    }

    /// A username or an agent's name.
    async fn author(&self) -> &str {
        &self.version.author
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.version.created_at
    }

    /// Its bytes, with the same cookie or token. Add `?download` to have a browser save them.
    async fn url(&self) -> String {
        url(self.version.artifact_id, self.version.number)
    }

    /// Null unless it is text.
    #[graphql(complexity = "limits::WHOLE_FILE")]
    async fn text(&self, ctx: &Context<'_>) -> Result<Option<String>> {
        text(ctx.db(), &self.version).await
    }

    #[graphql(complexity = "limits::WHOLE_FILE")]
    async fn view(&self, ctx: &Context<'_>) -> Result<ArtifactView> {
        match text(ctx.db(), &self.version).await? {
            Some(text) => ArtifactView::of(self.version.kind, self.path.clone(), text).await,
            None => Ok(ArtifactView::default()),
        }
    }

    /// What changed from another version, by default the one before. Null if there is none, or either is not text.
    #[graphql(complexity = "2 * limits::WHOLE_FILE")]
    async fn diff(&self, ctx: &Context<'_>, since: Option<i32>) -> Result<Option<ArtifactDiff>> {
        let Version { artifact_id, number, .. } = self.version;
        let Some(earlier) = versions::find(ctx.db(), artifact_id, since.unwrap_or(number - 1)).await? else {
            return Ok(None);
        };
        match tokio::try_join!(text(ctx.db(), &earlier), text(ctx.db(), &self.version))? {
            (Some(old), Some(new)) => ArtifactDiff::between(self.path.clone(), old, new).await.map(Some),
            _ => Ok(None),
        }
    }
}

impl ArtifactVersion {
    pub(super) fn new(artifact: &Artifact, version: Version) -> Self {
        Self { path: artifact.path.clone(), version }
    }
}

pub(super) fn url(artifact: ArtifactId, version: i32) -> String {
    format!("/artifacts/{artifact}/versions/{version}")
}

async fn text(db: &Db, version: &Version) -> Result<Option<String>> {
    if !version.kind.is_text() {
        return Ok(None);
    }
    Ok(Some(artifacts::text(&versions::bytes(db, version).await?).into_owned()))
}
