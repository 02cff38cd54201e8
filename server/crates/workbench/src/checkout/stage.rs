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
use super::submodules::is_occupied;
use crate::git::{as_path, as_records, as_text, path_after_tab, records};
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
    /// Returns the paths that differed, or `None` if only git can tell which of them are files.
    pub(super) async fn stage(&self, base: &CommitId) -> Result<Option<Vec<String>>> {
        self.despite_pipes(self.stage_changes(base)).await
    }

    /// The paths at which the index differs from `commit`.
    pub(super) async fn staged_since(&self, commit: &CommitId) -> Result<Vec<String>> {
        let git = self.git("diff-index").args(["--cached", "--name-only", "--no-renames", "-z", commit.as_str(), "--"]);
        Ok(records(&git.run().await?).map(as_text).collect())
    }

    async fn stage_changes(&self, base: &CommitId) -> Result<Option<Vec<String>>> {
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
        Ok(opened.is_empty().then(|| changes.paths()))
    }

    async fn changes(&self) -> Result<Changes> {
        let git = self.git("ls-files").args(["-z", "-t", "--stage", "--modified", "--others", "--exclude-standard"]);
        let listing = git.args(self.exclusions().await?).run().await?;
        disk::at(self.files().root(), move |root| Ok(Changes::read(root, &listing))).await?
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
    fn read(root: &Path, listing: &[u8]) -> Result<Self> {
        let mut changes = Self::default();
        for record in records(listing) {
            let tracked = || path_after_tab(record);
            if let Some(path) = record.strip_prefix(b"? ") {
                changes.note(root, as_path(path));
            } else if record.get(1..9) == Some(b" 160000 ") {
                // A submodule stays as it is, even if its empty folder has been removed.
                if is_occupied(root, tracked()) {
                    return Err(Error::InSubmodule { path: tracked().to_string_lossy().into_owned() });
                }
            } else if record.starts_with(b"C ") {
                changes.note(root, tracked());
            }
        }
        Ok(changes)
    }

    fn note(&mut self, root: &Path, path: &Path) {
        match inspect(root, path) {
            Some(found) if found.is_dir() => self.closed.push(path.to_owned()),
            Some(found) if found.is_file() || found.is_symlink() => self.written.push((path.to_owned(), found.len())),
            _ => self.removed.push(path.to_owned()),
        }
    }

    /// In git's order.
    fn paths(&self) -> Vec<String> {
        let paths = self.written.iter().map(|(path, _)| path).chain(&self.removed);
        paths.map(|path| path.to_string_lossy().into_owned()).collect::<BTreeSet<_>>().into_iter().collect()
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

/// What is at `path`, unless the way there leads through a link.
fn inspect(root: &Path, path: &Path) -> Option<Metadata> {
    let at = |path| root.join(path).symlink_metadata().ok();
    let direct = path.ancestors().skip(1).all(|folder| at(folder).is_some_and(|found| found.is_dir()));
    at(path).filter(|_| direct)
}
