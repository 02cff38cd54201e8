//! Putting a change on top of a target that may have moved.

use super::{Commit, Repository};
use crate::{CommitId, Result, Saved};

/// How a change shows in the target's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeStyle {
    /// As one commit on the target.
    Squash,
    /// As the submitted commit itself, and a commit that merges it.
    MergeCommit,
}

/// What would land.
#[derive(Clone, Debug)]
pub enum Landing {
    /// The target has not moved: publish the submitted commit itself.
    AsSubmitted,
    /// A new commit on the target, by the same author. Its pack builds on the target.
    Replayed(Saved),
    /// The target already has all of the change, so there is nothing to publish.
    AlreadyThere,
    /// The change and the target disagree in these files.
    Conflict(Vec<String>),
}

impl Repository {
    /// Works out the commit that would put `submitted`, which was made on `base`, onto `target`. Publishes nothing.
    ///
    /// If the target's history no longer holds `base`, the change is squashed whatever the style, because a merge
    /// commit would bring back what was dropped.
    pub async fn landing(
        &self,
        submitted: &CommitId,
        base: &CommitId,
        target: &CommitId,
        style: MergeStyle,
    ) -> Result<Landing> {
        if base == target && style == MergeStyle::Squash {
            return Ok(Landing::AsSubmitted);
        }
        let mirror = &self.mirror;
        let (merged, change, before) =
            tokio::try_join!(self.merge(submitted, base, target), mirror.read(submitted), mirror.read(target))?;
        if !merged.conflicts.is_empty() {
            return Ok(Landing::Conflict(merged.conflicts));
        }
        if merged.tree == before.tree {
            return Ok(Landing::AlreadyThere);
        }
        let commit = if style == MergeStyle::MergeCommit && mirror.is_ancestor(base, target).await? {
            let subject = format!("Merge: {}", change.message.lines().next().unwrap_or_default());
            Commit::new(&merged.tree, target, &subject).with_parents(vec![target.clone(), submitted.clone()])
        } else {
            Commit::new(&merged.tree, target, &change.message)
        };
        Ok(Landing::Replayed(mirror.save(commit.by(&change.author)).await?))
    }
}
