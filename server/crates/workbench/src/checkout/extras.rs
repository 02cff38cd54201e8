//! The paths in a checkout that the server put there, and that are no part of the work.
//!
//! They are listed beside the checkout, out of any command's reach. A path is listed before anything is put there.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::ops::Bound;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::Tree;
use crate::git::{as_path, as_records, path_after_tab, records};
use crate::project::is_lockfile;
use crate::spot::Spot;
use crate::{Fingerprint, Result, disk};

const MAX_LOCKFILE_BYTES: u64 = 64 << 20;

/// The lists of one checkout. Its methods block.
pub(super) struct Extras {
    pub(super) folder: PathBuf,
    pub(super) root: PathBuf,
}

#[derive(Clone, Copy)]
pub(super) enum List {
    /// Copied from a cache.
    Seeded,
    /// Given to commands.
    Given,
    /// A [mark](Extras::lockfile_mark) for each seeded lockfile, as it was seeded.
    Lockfiles,
}

/// The paths in the index.
pub(super) struct Tracked {
    paths: BTreeSet<PathBuf>,
    /// Sums up the files of the crates that `cargo vendor` has copied into the repository.
    pub(super) vendored: Fingerprint,
}

impl Tree {
    /// Arguments that make git pass over the extras. Unlike a file of patterns, these outrank every `.gitignore`.
    pub(super) async fn exclusions(&self) -> Result<Vec<OsString>> {
        let patterns = self.with_extras(Extras::patterns).await?;
        Ok(patterns.into_iter().map(|pattern| OsString::from_vec([b"--exclude=", &pattern[..]].concat())).collect())
    }

    pub(super) async fn tracked(&self) -> Result<Tracked> {
        let listing = self.git("ls-files").args(["--stage", "-z"]).run().await?;
        Ok(disk::blocking(move || Tracked::read(&listing)).await)
    }

    pub(super) async fn with_extras<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Extras) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let extras = Extras { folder: self.folder().to_owned(), root: self.files().root().to_owned() };
        disk::at(self.folder(), move |_| work(&extras)).await
    }
}

impl Extras {
    pub(super) fn read(&self, list: List) -> io::Result<Vec<PathBuf>> {
        match fs::read(self.file(list)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            bytes => Ok(records(&bytes?).map(|path| as_path(path).to_owned()).collect()),
        }
    }

    pub(super) fn write(&self, list: List, paths: &[PathBuf]) -> io::Result<()> {
        let draft = self.file(list).with_extension("new");
        fs::write(&draft, as_records(paths))?;
        fs::rename(draft, self.file(list))
    }

    /// Keeps the extras out of a command's own `git status` too.
    pub(super) fn tell_commands(&self) -> io::Result<()> {
        let mut patterns = self.patterns()?;
        patterns.retain(|pattern| !pattern.contains(&b'\n'));
        fs::write(self.folder.join("git/info/exclude"), patterns.join(&b'\n'))
    }

    /// Moves what is at the paths on a list into `bin`, unless it has come to be tracked or is to be `kept`.
    pub(super) fn clear(&self, list: List, kept: &[PathBuf], tracked: &Tracked, bin: &Path) -> io::Result<()> {
        for (index, path) in self.read(list)?.iter().enumerate() {
            if !kept.contains(path)
                && !tracked.collides_with(path)
                && let Some(spot) = Spot::find(&self.root, path)?
            {
                spot.move_to(&bin.join(format!("cleared-{index}")))?;
            }
        }
        Ok(())
    }

    /// `PATH/FINGERPRINT` for the lockfile at `path` as it is now. `None` if there is no such file.
    pub(super) fn lockfile_mark(&self, path: &Path) -> Option<PathBuf> {
        let content = Spot::find(&self.root, path).ok()??.read(MAX_LOCKFILE_BYTES)?;
        Some(path.join(Fingerprint::of([&content[..]]).as_str()))
    }

    fn patterns(&self) -> io::Result<Vec<Vec<u8>>> {
        let (mut paths, marks) = (self.read(List::Seeded)?, self.read(List::Lockfiles)?);
        // A seeded lockfile becomes work by being changed.
        let is_marked = |path: &Path| marks.iter().any(|mark| mark.parent() == Some(path));
        let is_changed = |path: &Path| self.lockfile_mark(path).is_some_and(|mark| !marks.contains(&mark));
        paths.retain(|path| !(is_lockfile(path) && is_marked(path) && is_changed(path)));
        paths.extend(self.read(List::Given)?);
        Ok(paths.iter().map(|path| pattern(path)).collect())
    }

    fn file(&self, list: List) -> PathBuf {
        self.folder.join(match list {
            List::Seeded => "seeded",
            List::Given => "given",
            List::Lockfiles => "lockfiles",
        })
    }
}

impl Tracked {
    /// Whether `path` is tracked, holds something that is, or lies under a tracked file, link or submodule.
    pub(super) fn collides_with(&self, path: &Path) -> bool {
        let path = folded(path);
        let next = self.paths.range::<Path, _>((Bound::Included(path.as_path()), Bound::Unbounded)).next();
        next.is_some_and(|next| next.starts_with(&path)) || path.ancestors().any(|above| self.paths.contains(above))
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter()
    }

    /// Each record is `MODE ID STAGE\tPATH`.
    fn read(listing: &[u8]) -> Self {
        let entries: Vec<_> = records(listing).map(|record| (path_after_tab(record), record)).collect();
        let checksums = entries.iter().filter(|(path, _)| path.ends_with(".cargo-checksum.json"));
        let crates: HashSet<_> = checksums.filter_map(|(path, _)| path.parent()).collect();
        let vendored = entries.iter().filter(|(path, _)| path.ancestors().any(|folder| crates.contains(folder)));
        Self {
            vendored: Fingerprint::of(vendored.map(|(_, record)| *record)),
            paths: entries.iter().map(|(path, _)| folded(path)).collect(),
        }
    }
}

/// On a Mac, names that differ only in letter case are usually the same file.
fn folded(path: &Path) -> PathBuf {
    if cfg!(target_os = "macos") { path.as_os_str().to_ascii_lowercase().into() } else { path.to_owned() }
}

/// The pattern that matches this path alone.
fn pattern(path: &Path) -> Vec<u8> {
    let mut pattern = vec![b'/'];
    for &byte in path.as_os_str().as_bytes() {
        if br"\*?[ ".contains(&byte) {
            pattern.push(b'\\');
        }
        pattern.push(byte);
    }
    pattern
}
