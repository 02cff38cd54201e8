//! File access that cannot leave a checkout.

mod error;
mod read;
mod root;
mod search;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use error::FileError;
pub use read::{Entry, EntryKind, Excerpt, Listing, MAX_ENTRIES, MAX_READ_BYTES, MAX_READ_LINES};
pub use root::MAX_FILE_BYTES;
use root::Root;
pub use search::{MAX_MATCHES, Match, Matches, Search};
pub use write::Written;

use crate::disk;

/// The files of one checkout.
///
/// A path is relative to the checkout's root, or absolute under [`MOUNT_POINT`](crate::MOUNT_POINT); `""` and `"."` are
/// the root. One that leads outside, by `..` or by a link, or into a `.git`, is refused.
#[derive(Clone, Debug)]
pub struct Files {
    root: PathBuf,
    touched: Arc<AtomicBool>,
}

impl Files {
    /// Where the files are on the server. Agents write there, so never open anything under it directly.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn new(root: PathBuf) -> Self {
        Self { root, touched: Arc::default() }
    }

    /// Notes that a write or a command is about to begin.
    pub(crate) fn touch(&self) {
        self.touched.store(true, Ordering::SeqCst);
    }

    /// Whether they were [touched](Self::touch) since this was last asked.
    pub(crate) fn were_touched(&self) -> bool {
        self.touched.swap(false, Ordering::SeqCst)
    }

    /// The path of an existing folder, relative to the root and free of links.
    pub(crate) async fn folder(&self, path: &str) -> Result<PathBuf, FileError> {
        self.at(path, |root, path| root.folder(path)).await
    }

    /// Does blocking work on a path that has been checked.
    async fn at<T: Send + 'static>(
        &self,
        path: &str,
        work: impl FnOnce(&Root, &Path) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T, FileError> {
        // Where nothing is mounted, commands print the checkout's real path.
        let path = Path::new(path).strip_prefix(&self.root).ok().and_then(Path::to_str).unwrap_or(path);
        let (root, path) = (self.root.clone(), path.to_owned());
        disk::blocking(move || {
            let root = Root::open(&root)?;
            work(&root, &root.resolve(&path)?)
        })
        .await
    }
}
