//! Keeping a pull request's branch up to date, without ever forcing a push.

use super::{Commit, Repository, Updated};
use crate::{CommitId, Result};

impl Repository {
    /// The commit that gives the branch at `head` the files of `commit`, which was made on `base`. It has the author
    /// and message of `commit`, and its parents are `head` and, unless `head` contains it, `base`.
    ///
    /// The same arguments always give the same commit, so it needs no storing. With nothing to add, it is `head`.
    pub async fn stack(&self, commit: &CommitId, base: &CommitId, head: &CommitId) -> Result<CommitId> {
        let mirror = &self.mirror;
        let (change, before, has_base) =
            tokio::try_join!(mirror.read(commit), mirror.read(head), mirror.is_ancestor(base, head))?;
        if has_base && change.tree == before.tree {
            return Ok(head.clone());
        }
        let parents = if has_base { vec![head.clone()] } else { vec![head.clone(), base.clone()] };
        let stacked = mirror.commit(Commit::clone(&change).with_parents(parents)).await?;
        mirror.keep(&stacked).await?;
        Ok(stacked)
    }

    /// Takes in `theirs`, which someone else pushed to the branch. Gives the newest commit of `target` that either side
    /// builds on, and one snapshot on that with the merged files.
    ///
    /// The two are merged by their own history, so [`stack`](Self::stack) newer work on the head that was last pushed,
    /// and give that as `ours`.
    pub async fn catch_up(&self, ours: &CommitId, theirs: &CommitId, target: &CommitId) -> Result<(CommitId, Updated)> {
        let sides = [ours, theirs];
        let (base, _related) = tokio::try_join!(self.common_ancestor(target, &sides), self.merge_base(ours, theirs))?;
        let updated = self.snapshot_on(&base, self.merge_commits(ours, theirs).await?).await?;
        Ok((base, updated))
    }
}
