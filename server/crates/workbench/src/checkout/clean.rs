//! Throwaway checkouts, for checks.

use std::fs;
use std::path::PathBuf;

use super::Tree;
use crate::{Command, Files, Outcome, Repository, Result, SandboxError, Work, disk};

/// The files of one commit and nothing else. Dropping it removes them in the background.
pub struct CleanCheckout {
    tree: Tree,
    folder: PathBuf,
}

impl Repository {
    /// Lays out `work.tip` in a new folder, where no ignored file can make a check pass.
    pub async fn clean_checkout(&self, work: &Work) -> Result<CleanCheckout> {
        self.restore(work).await?;
        let folder = disk::at(&self.workbench.scratch_folder(), |scratch| {
            fs::create_dir_all(scratch)?;
            Ok(tempfile::tempdir_in(scratch)?.keep())
        })
        .await?;
        let checkout = CleanCheckout { tree: Tree::new(self.clone(), folder.clone()), folder };
        checkout.tree.lay_out(&work.tip, &work.tip).await?;
        Ok(checkout)
    }
}

impl CleanCheckout {
    /// The files, for an agent's file tools.
    pub fn files(&self) -> &Files {
        self.tree.files()
    }

    /// Runs a command in the sandbox. Dropping the future kills everything that the command started.
    pub async fn run(&self, command: &Command) -> Result<Outcome, SandboxError> {
        self.tree.run(command).await
    }
}

impl Drop for CleanCheckout {
    fn drop(&mut self) {
        let folder = std::mem::take(&mut self.folder);
        // A build's output can take seconds to delete.
        std::thread::spawn(move || {
            if let Err(error) = disk::remove_folder(&folder) {
                tracing::warn!(%error, folder = %folder.display(), "could not remove a clean checkout");
            }
        });
    }
}
