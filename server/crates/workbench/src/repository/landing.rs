//! Putting a change on top of a target that may have moved.

use super::Repository;
use crate::git::{as_text, records};
use crate::{Author, CommitId, Result, Saved};

/// What would land.
#[derive(Clone, Debug)]
pub enum Landing {
    /// The target has not moved: publish the submitted commit itself.
    AsSubmitted,
    /// The change as one new commit on the target, with the same author and message. Its pack builds on the target.
    Replayed(Saved),
    /// The target already has all of the change, so there is nothing to publish.
    AlreadyThere,
    /// The change and the target disagree in these files.
    Conflict(Vec<String>),
}

/// A merged tree, which holds markers if there are conflicts.
pub(crate) struct Merged {
    pub(crate) tree: String,
    pub(crate) conflicts: Vec<String>,
}

impl Repository {
    /// Works out the commit that would put `submitted`, which was made on `base`, onto `target`. Publishes nothing.
    pub async fn landing(&self, submitted: &CommitId, base: &CommitId, target: &CommitId) -> Result<Landing> {
        if base == target {
            return Ok(Landing::AsSubmitted);
        }
        let (merged, target_tree) = tokio::try_join!(self.merge(submitted, base, target), self.mirror.tree_of(target))?;
        if !merged.conflicts.is_empty() {
            return Ok(Landing::Conflict(merged.conflicts));
        }
        if merged.tree == target_tree {
            return Ok(Landing::AlreadyThere);
        }
        let (author, message) = self.author_and_message(submitted).await?;
        let commit = self.mirror.commit(&merged.tree, target, &message, Some(&author)).await?;
        self.mirror.keep(&commit).await?;
        Ok(Landing::Replayed(self.mirror.pack(commit, target).await?))
    }

    /// Applies to `target` what `work` changed since `base`.
    pub(crate) async fn merge(&self, work: &CommitId, base: &CommitId, target: &CommitId) -> Result<Merged> {
        // Git 2.39 cannot be told the merge base. This stand-in makes it `base` even after a rewrite of the target's
        // history, where an older common ancestor would bring the dropped commits back.
        let stand_in = self.mirror.commit(&format!("{target}^{{tree}}"), base, "Target", None).await?;
        let git = self.mirror.git("merge-tree").args(["--write-tree", "--name-only", "--no-messages", "-z"]);
        let output = git.args([stand_in.as_str(), work.as_str()]).output().await?;
        let clean = output.answer()?;
        let mut records = records(&output.stdout).map(as_text);
        let tree = records.next().ok_or_else(|| output.failure())?;
        let mut conflicts: Vec<String> = records.collect();
        if !clean && conflicts.is_empty() {
            // Such as a folder whose files the other side moved to several places.
            conflicts.push("(a renamed folder)".to_owned());
        }
        Ok(Merged { tree, conflicts })
    }

    async fn author_and_message(&self, commit: &CommitId) -> Result<(Author, String)> {
        let shown = self.mirror.git("log").args(["-1", "--format=%an%n%ae%n%B", commit.as_str()]).line().await?;
        let mut parts = shown.splitn(3, '\n');
        let mut next = || parts.next().unwrap_or_default().to_owned();
        Ok((Author { name: next(), email: next() }, next()))
    }
}
