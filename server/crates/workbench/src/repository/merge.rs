//! Carrying a change from one commit to another, without any checkout.

use super::{Commit, Repository};
use crate::git::{Git, as_text, records};
use crate::{CommitId, Diff, Error, Result, Saved};

/// A task's work, moved onto another base.
#[derive(Clone, Debug)]
pub struct Updated {
    /// The first snapshot on the new base. Earlier packs are no longer needed.
    pub saved: Saved,
    /// The files to resolve. The task's side comes first between conflict markers, and is the one that is kept of a
    /// binary file.
    pub conflicts: Vec<String>,
}

/// A merged tree, which holds markers if there are conflicts.
pub(crate) struct Merged {
    pub(crate) tree: String,
    pub(crate) conflicts: Vec<String>,
}

impl Repository {
    /// The newest commit that both build on.
    pub async fn merge_base(&self, one: &CommitId, other: &CommitId) -> Result<CommitId> {
        self.common_ancestor(one, &[other]).await
    }

    /// One snapshot on `onto` that adds the change from `from` to `to`. Those need not be related: to undo a commit, go
    /// from it to its parent.
    pub async fn apply(&self, from: &CommitId, to: &CommitId, onto: &CommitId) -> Result<Updated> {
        let change = self.mirror.commit(Commit::new(&self.mirror.read(to).await?.tree, from, "Change")).await?;
        self.snapshot_on(onto, self.merge(&change, from, onto).await?).await
    }

    /// What the author changed between two submissions, each made on its own base, without what came with the new base.
    ///
    /// Where the earlier one conflicts with the new base, the diff leads from the conflict's markers to its resolution.
    pub async fn changes_since(
        &self,
        earlier_base: &CommitId,
        earlier: &CommitId,
        base: &CommitId,
        commit: &CommitId,
    ) -> Result<Diff> {
        Diff::between(&self.mirror, &self.merge(earlier, earlier_base, base).await?.tree, commit.as_str()).await
    }

    /// The files of `commit` that have the markers of a conflict that was made here, which name a whole commit.
    pub async fn files_with_markers(&self, commit: &CommitId) -> Result<Vec<String>> {
        let marker = "^(<{7}|>{7}) [0-9a-f]{40}";
        let output = self.mirror.git("grep").args(["-z", "-l", "-I", "-E", marker, commit.as_str()]).output().await?;
        output.answer()?;
        Ok(records(&output.stdout).map(as_text).filter_map(|found| Some(found.split_once(':')?.1.to_owned())).collect())
    }

    /// Applies to `target` what `work` changed since `base`, which it must build on.
    pub(crate) async fn merge(&self, work: &CommitId, base: &CommitId, target: &CommitId) -> Result<Merged> {
        if base == target {
            return Ok(Merged { tree: self.mirror.read(work).await?.tree.clone(), conflicts: Vec::new() });
        }
        // Git 2.39 cannot be told the merge base. This stand-in makes it `base` even after a rewrite of the target's
        // history, where an older common ancestor would bring the dropped commits back.
        let stand_in = self.mirror.commit(Commit::new(&format!("{target}^{{tree}}"), base, "Target")).await?;
        self.merge_commits(work, &stand_in).await
    }

    /// Merges by the commits' own history.
    pub(super) async fn merge_commits(&self, first: &CommitId, second: &CommitId) -> Result<Merged> {
        let output = self.merge_tree().args([first.as_str(), second.as_str()]).output().await?;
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

    /// Prints the merged tree, and then the paths that conflict.
    pub(super) fn merge_tree<'a>(&self) -> Git<'a> {
        self.mirror.git("merge-tree").args(["--write-tree", "--name-only", "--no-messages", "-z"])
    }

    /// The merge base of `one` and a merge of all the `others`.
    pub(super) async fn common_ancestor(&self, one: &CommitId, others: &[&CommitId]) -> Result<CommitId> {
        let git = self.mirror.git("merge-base").arg(one.as_str()).args(others.iter().map(|other| other.as_str()));
        let output = git.output().await?;
        if !output.answer()? {
            return Err(Error::Unrelated { one: one.clone(), other: others[0].clone() });
        }
        as_text(&output.stdout).trim_end().parse()
    }

    pub(super) async fn snapshot_on(&self, base: &CommitId, merged: Merged) -> Result<Updated> {
        let saved = self.mirror.save(Commit::new(&merged.tree, base, "Snapshot")).await?;
        Ok(Updated { saved, conflicts: merged.conflicts })
    }
}
