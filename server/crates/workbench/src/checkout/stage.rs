//! Bringing the index up to date with the files.
//!
//! `git add` will not do. It records a folder that holds a `.git` as a submodule, losing its files, and it runs
//! `git status` inside existing submodules, under whatever configuration an agent has put there.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Tree;
use crate::git::{as_path, as_records, records};
use crate::{CommitId, Error, Result, disk};

/// The most that the files changed by one step may add up to.
pub const MAX_SNAPSHOT_BYTES: u64 = 100 * MEGABYTE;
const MEGABYTE: u64 = 1_000_000;
const LARGEST_NAMED: usize = 5;

/// How the files differ from the index.
#[derive(Default)]
struct Changes {
    written: Vec<(PathBuf, u64)>,
    removed: Vec<PathBuf>,
    /// Folders that git will not look into, because it takes them for repositories of their own.
    closed: Vec<PathBuf>,
}

impl Tree {
    /// Returns whether anything differed.
    pub(super) async fn stage(&self, base: &CommitId) -> Result<bool> {
        self.despite_pipes(self.stage_changes(base)).await
    }

    async fn stage_changes(&self, base: &CommitId) -> Result<bool> {
        let mut opened = BTreeSet::new();
        let mut changes = loop {
            let mut changes = self.changes().await?;
            changes.closed.retain(|folder| opened.insert(folder.clone()));
            if changes.closed.is_empty() {
                break changes;
            }
            self.open_folders(&changes.closed, base).await?;
        };
        changes.check_size()?;
        self.update_index(&["--force-remove"], changes.removed.iter()).await?;
        self.update_index(&["--add", "--replace"], changes.written.iter().map(|(path, _)| path)).await?;
        Ok(!changes.written.is_empty() || !changes.removed.is_empty())
    }

    async fn changes(&self) -> Result<Changes> {
        let git = self.git("ls-files").args(["-z", "-t", "--stage", "--modified", "--others", "--exclude-standard"]);
        let listing = git.args(self.exclusions().await?).run().await?;
        disk::at(self.files().root(), move |root| Ok(Changes::read(root, &listing))).await
    }

    /// Git looks into any folder that has an index entry. This one names no file, so the next round removes it again.
    async fn open_folders(&self, folders: &[PathBuf], any_id: &CommitId) -> Result<()> {
        let mut entries = Vec::new();
        for folder in folders {
            entries.extend(format!("100644 {any_id}\t").as_bytes());
            entries.extend(folder.join(".muster-placeholder").as_os_str().as_bytes());
            entries.push(0);
        }
        self.git("update-index").args(["-z", "--index-info"]).input(&entries).run().await.map(drop)
    }

    async fn update_index(&self, options: &[&str], paths: impl Iterator<Item = &PathBuf>) -> Result<()> {
        let input = as_records(paths);
        if !input.is_empty() {
            self.git("update-index").args(options).args(["-z", "--stdin"]).input(&input).run().await?;
        }
        Ok(())
    }
}

impl Changes {
    /// Each record is `? PATH` for an untracked path, or `TAG MODE ID STAGE\tPATH`, with tag `C` for a changed one.
    fn read(root: &Path, listing: &[u8]) -> Self {
        let mut changes = Self::default();
        for record in records(listing) {
            let tracked = || as_path(record.splitn(2, |&byte| byte == b'\t').last().unwrap_or_default());
            if let Some(path) = record.strip_prefix(b"? ") {
                changes.note(root, as_path(path));
            } else if record.starts_with(b"C ") {
                changes.note(root, tracked());
            } else if record.starts_with(b"H 160000 ") && is_filled_folder(root, tracked()) {
                // Submodules are laid out empty, so whatever is in one is an agent's work.
                changes.closed.push(tracked().to_owned());
            }
        }
        changes
    }

    fn note(&mut self, root: &Path, path: &Path) {
        match inspect(root, path) {
            Some(found) if found.is_dir() => self.closed.push(path.to_owned()),
            Some(found) if found.is_file() || found.is_symlink() => self.written.push((path.to_owned(), found.len())),
            _ => self.removed.push(path.to_owned()),
        }
    }

    fn check_size(&mut self) -> Result<()> {
        if self.written.iter().fold(0, |total: u64, (_, size)| total.saturating_add(*size)) <= MAX_SNAPSHOT_BYTES {
            return Ok(());
        }
        self.written.sort_by_key(|(_, size)| Reverse(*size));
        let describe = |(path, size): &(PathBuf, u64)| format!("{} ({} MB)", path.display(), size.div_ceil(MEGABYTE));
        let largest = self.written.iter().take(LARGEST_NAMED).map(describe).collect();
        Err(Error::TooLarge { limit_mb: MAX_SNAPSHOT_BYTES / MEGABYTE, largest })
    }
}

fn is_filled_folder(root: &Path, path: &Path) -> bool {
    inspect(root, path).is_some_and(|found| found.is_dir())
        && root.join(path).read_dir().is_ok_and(|mut entries| entries.next().is_some())
}

/// What is at `path`, unless the way there leads through a link.
fn inspect(root: &Path, path: &Path) -> Option<Metadata> {
    let at = |path| root.join(path).symlink_metadata().ok();
    let direct = path.ancestors().skip(1).all(|folder| at(folder).is_some_and(|found| found.is_dir()));
    at(path).filter(|_| direct)
}
