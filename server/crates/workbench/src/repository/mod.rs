//! One source and its mirror.

mod commits;
mod folder;
mod landing;
mod merge;
mod merged;
mod mirror;
mod patch;
mod publish;
mod pull_request;
mod remote;
mod sign_in;

use std::sync::Arc;

pub(crate) use commits::Commit;
pub use landing::{Landing, MergeStyle};
pub use merge::Updated;
pub(crate) use mirror::{ATTRIBUTES, Mirror};
pub use publish::Published;
pub use remote::Target;

use crate::git::as_text;
use crate::{CommitId, Diff, Error, Result, Source, Work, Workbench};

/// A source, seen through its mirror. Cheap to clone, and safe to use from many tasks at once.
///
/// The mirror may be deleted at any time. Methods that take a [`CommitId`] need that commit to be in it, which
/// [`fetch`](Self::fetch), [`restore`](Self::restore) and the methods that take [`Work`] see to.
#[derive(Clone)]
pub struct Repository {
    pub(crate) workbench: Workbench,
    pub(crate) mirror: Arc<Mirror>,
    source: Source,
}

impl Repository {
    /// Whether the mirror holds `commit`. If so, nobody needs to load its packs.
    pub async fn has(&self, commit: &CommitId) -> Result<bool> {
        self.mirror.has(commit).await
    }

    /// Makes sure that the mirror holds `work.tip`. Only if it is missing is the base fetched and the packs imported.
    pub async fn restore(&self, work: &Work) -> Result<()> {
        if self.has(&work.tip).await? {
            return Ok(());
        }
        if !self.has(&work.base).await? {
            self.fetch_commit(&work.base).await?;
        }
        for pack in &work.packs {
            self.mirror.import(pack).await?;
        }
        if !self.has(&work.tip).await? {
            return Err(Error::MissingCommit(work.tip.clone()));
        }
        self.mirror.keep(&work.tip).await
    }

    /// Whether `commit` is `target` or one of its ancestors. After a crash, ask this of a freshly fetched target to
    /// learn whether a landing commit was published.
    pub async fn contains(&self, target: &CommitId, commit: &CommitId) -> Result<bool> {
        if !self.has(target).await? {
            return Err(Error::MissingCommit(target.clone()));
        }
        Ok(self.has(commit).await? && self.mirror.is_ancestor(commit, target).await?)
    }

    /// The first `max_bytes` of a file at a commit, following links within the commit. `None` if there is no such file.
    pub async fn read_file(&self, commit: &CommitId, path: &str, max_bytes: usize) -> Result<Option<String>> {
        const MAX_HEADER_BYTES: usize = 128;

        if path.contains('\0') {
            return Ok(None);
        }
        let request = format!("{commit}:{path}\0");
        let git = self.mirror.git("cat-file").args(["--batch=%(objecttype) %(objectsize)", "--follow-symlinks", "-z"]);
        let git = git.input(request.as_bytes()).limit(max_bytes.saturating_add(MAX_HEADER_BYTES));
        let answer = git.output().await?.success_or_cut()?;
        let mut parts = answer.splitn(2, |&byte| byte == b'\n');
        let header = as_text(parts.next().unwrap_or_default());
        let size = header.strip_prefix("blob ").and_then(|size| size.parse::<usize>().ok());
        Ok(size.and_then(|size| parts.next()?.get(..size.min(max_bytes))).map(as_text))
    }

    /// What changed from one commit to another.
    pub async fn diff(&self, from: &CommitId, to: &CommitId) -> Result<Diff> {
        Diff::between(&self.mirror, from.as_str(), to.as_str()).await
    }

    pub(crate) fn new(workbench: Workbench, source: Source, mirror: Arc<Mirror>) -> Self {
        Self { workbench, mirror, source }
    }
}
