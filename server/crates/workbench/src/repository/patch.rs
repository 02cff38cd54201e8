//! Applying a patch, without any checkout.

use super::merge::Merged;
use super::{Repository, Updated};
use crate::{CommitId, Error, Result};

impl Repository {
    /// One snapshot on `onto` with the change of a unified diff, as `git diff` or `git format-patch` prints it.
    pub async fn apply_patch(&self, patch: &str, onto: &CommitId) -> Result<Updated> {
        let folder = tempfile::tempdir_in(self.mirror.folder()).map_err(Error::disk(self.mirror.folder()))?;
        let git = |action| self.mirror.git(action).env("GIT_INDEX_FILE", folder.path().join("index"));
        // A shell's `$(…)` drops the last line break, and git takes that for a broken patch.
        let whole = if patch.ends_with('\n') { patch.to_owned() } else { format!("{patch}\n") };
        git("read-tree").arg(onto.as_str()).run().await?;
        git("apply").args(["--cached", "--whitespace=nowarn"]).input(whole.as_bytes()).run().await?;
        let tree = git("write-tree").line().await?;
        self.snapshot_on(onto, Merged { tree, conflicts: Vec::new() }).await
    }
}
