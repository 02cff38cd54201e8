//! Throwaway checkouts, for checks and set-up.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Tree;
use crate::disk::{self, Scratch};
use crate::git::{as_path, records};
use crate::{Cache, Command, Files, Fingerprint, Outcome, Repository, Result, SandboxError, Work};

/// The files of one commit and an empty home folder. Dropping it removes them in the background.
pub struct CleanCheckout {
    tree: Tree,
    _folder: Scratch,
}

impl Repository {
    /// Lays out `work.tip` in a new folder, where no ignored file can make a check pass.
    pub async fn clean_checkout(&self, work: &Work) -> Result<CleanCheckout> {
        self.restore(work).await?;
        let folder = disk::at(&self.workbench.scratch_folder(), Scratch::new).await?;
        let checkout = CleanCheckout { tree: Tree::new(self.clone(), folder.path().to_owned()), _folder: folder };
        checkout.tree.lay_out(&work.tip, &work.tip).await?;
        Ok(checkout)
    }
}

impl CleanCheckout {
    /// The files, for an agent's file tools.
    pub fn files(&self) -> &Files {
        self.tree.files()
    }

    /// Adds a copy of a cache, leaving out whatever would take the place of a tracked file.
    pub async fn seed(&self, cache: &Cache) -> Result<()> {
        if self.tree.is_seeded(cache).await? { Ok(()) } else { self.tree.seed(cache).await }
    }

    /// Runs a command. Dropping the future kills everything that the command started.
    pub async fn run(&self, command: &Command) -> Result<Outcome, SandboxError> {
        self.tree.run(command).await
    }

    /// Holds the files and the home folder, and is itself out of any command's reach.
    pub(crate) fn folder(&self) -> &Path {
        self.tree.folder()
    }

    pub(crate) async fn vendored(&self) -> Result<Fingerprint> {
        Ok(self.tree.tracked().await?.vendored)
    }

    pub(crate) fn home(&self) -> &Path {
        self.tree.home()
    }

    /// What commands have made here, ignored or not, with a wholly new folder as one path. Takes the given files away.
    pub(crate) async fn made_paths(&self) -> Result<Vec<PathBuf>> {
        self.tree.give(&BTreeMap::new()).await?;
        let git = self.tree.git("ls-files").args(["-z", "--others", "--directory", "--no-empty-directory"]);
        Ok(records(&git.run().await?).map(|path| as_path(path).components().collect()).collect())
    }
}
