//! What a set-up command leaves behind, kept so that checkouts can be given copies of it.
//!
//! A cache is a folder that never changes once it has its name. It holds `home`, a list called `paths`, and in `files`
//! what the set-up made at each of those paths, named by its place in the list. Its folder `built` holds the
//! build folders in the same way.

mod builds;
mod cargo;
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

use crate::git::{as_path, as_records, records};
use crate::spot::Spot;
use crate::{Fingerprint, Outcome};

const BUILT: &str = "built";
/// In [`BUILT`], the fingerprint of the vendored crates that were compiled.
const VENDORED: &str = "vendored";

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
        gathered(self.folder())
    }

    /// The same for the build folders. There are none for a checkout with other `vendored` crates than they were built
    /// from, because Cargo trusts those never to change.
    pub(crate) fn built(&self, vendored: &Fingerprint) -> io::Result<Vec<(PathBuf, PathBuf)>> {
        let built = self.folder().join(BUILT);
        let fits = fs::read_to_string(built.join(VENDORED)).is_ok_and(|text| text == vendored.as_str());
        if fits { gathered(&built) } else { Ok(Vec::new()) }
    }

    /// When the set-up ended, or the builds if there were any.
    pub(crate) fn made(&self) -> io::Result<SystemTime> {
        let ended = |folder: &Path| folder.join("paths").metadata()?.modified();
        Ok(ended(self.folder())?.max(ended(&self.folder().join(BUILT)).unwrap_or(SystemTime::UNIX_EPOCH)))
    }
}

/// Moves what is at each of the `paths` under `root` into `folder`. Returns where each is now.
fn gather(root: &Path, paths: &[PathBuf], folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::create_dir_all(folder.join("files"))?;
    fs::write(folder.join("paths"), as_records(paths))?;
    let take = |(path, kept): (PathBuf, PathBuf)| {
        Spot::find(root, &path)?.ok_or(io::ErrorKind::NotFound)?.move_to(&kept).map(|()| kept)
    };
    gathered(folder)?.into_iter().map(take).collect()
}

fn gathered(folder: &Path) -> io::Result<Vec<(PathBuf, PathBuf)>> {
    let list = fs::read(folder.join("paths"))?;
    let entry = |(index, path)| (as_path(path).to_owned(), folder.join(format!("files/{index}")));
    Ok(records(&list).enumerate().map(entry).collect())
}
