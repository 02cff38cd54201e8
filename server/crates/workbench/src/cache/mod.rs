//! What a set-up command leaves behind, kept so that checkouts can be given copies of it.
//!
//! A cache is a folder that never changes once it has its name. It holds `home`, a list called `paths`, and in `files`
//! what the set-up made at each of those paths, named by its place in the list.

mod copy;
mod prepare;
mod store;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

pub(crate) use copy::{Copier, TIME_GRAIN};
use store::Slot;
pub(crate) use store::Store;

use crate::Outcome;
use crate::git::{as_path, records};

/// Whose caches these are. Both parts are up to 100 letters, digits, `-` and `_`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CacheName {
    /// For all tasks of a workspace. Prepare it only from commits of the target branch.
    Shared { workspace: String },
    /// For one task, whose own code may have run in the making.
    Private { workspace: String, task: String },
}

/// A finished set-up. It is not removed while this or a clone of it is held.
#[derive(Clone, Debug)]
pub struct Cache(Arc<Slot>);

/// What came of [`Repository::prepare`](crate::Repository::prepare).
#[derive(Clone, Debug)]
pub enum Prepared {
    Ready(Cache),
    /// The command did not succeed, and nothing was kept.
    Failed(Outcome),
}

impl Cache {
    pub(crate) fn folder(&self) -> &Path {
        &self.0.folder
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.folder().join("home")
    }

    /// Each path that the set-up made in the checkout, and where that is kept.
    pub(crate) fn files(&self) -> io::Result<Vec<(PathBuf, PathBuf)>> {
        let list = fs::read(self.folder().join("paths"))?;
        let entry = |(index, path)| (as_path(path).to_owned(), self.folder().join(format!("files/{index}")));
        Ok(records(&list).enumerate().map(entry).collect())
    }

    /// When the set-up ended.
    pub(crate) fn made(&self) -> io::Result<SystemTime> {
        self.folder().join("paths").metadata()?.modified()
    }
}
