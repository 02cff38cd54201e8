//! Giving a checkout its own copy of a cache.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use super::Tree;
use super::extras::{Extras, List, Tracked};
use crate::cache::{Copier, TIME_GRAIN};
use crate::disk::{self, Scratch};
use crate::project::is_lockfile;
use crate::spot::Spot;
use crate::{Cache, Result};

/// The file that names the cache, once all of it is in place.
const STAMP: &str = "cache";

impl Tree {
    pub(super) async fn is_seeded(&self, cache: &Cache) -> Result<bool> {
        let cache = cache.clone();
        self.with_extras(move |extras| extras.are_from(&cache)).await
    }

    /// The index must be up to date.
    pub(super) async fn seed(&self, cache: &Cache) -> Result<()> {
        let turn = self.furnishing.clone().lock_owned().await;
        let (tracked, cache) = (self.tracked().await?, cache.clone());
        let (home, scratch) = (self.home().to_owned(), self.scratch_folder());
        let seed = move |extras: &Extras| {
            // The copying goes on even if the caller gives up.
            let _turn = turn;
            extras.seed(&cache, &tracked, &home, &Scratch::new(&scratch)?)
        };
        if self.with_extras(seed).await? {
            // Otherwise every later git call would read the files whose times changed.
            self.git("update-index").args(["-q", "--ignore-submodules", "--refresh"]).output().await?;
        }
        Ok(())
    }
}

impl Extras {
    fn are_from(&self, cache: &Cache) -> io::Result<bool> {
        let stamped =
            fs::read(self.folder.join(STAMP)).is_ok_and(|stamp| stamp == cache.folder().as_os_str().as_bytes());
        // A reset removes a seeded lockfile that was changed and not saved.
        let is_there =
            |mark: &PathBuf| mark.parent().is_some_and(|path| self.root.join(path).symlink_metadata().is_ok());
        Ok(stamped && self.read(List::Lockfiles)?.iter().all(is_there))
    }

    /// Returns whether any tracked file was given a new time.
    fn seed(&self, cache: &Cache, tracked: &Tracked, home: &Path, scratch: &Scratch) -> io::Result<bool> {
        let ceiling = cache.made()?.min(SystemTime::now() - TIME_GRAIN);
        let mut files = cache.files()?;
        files.extend(cache.built(&tracked.vendored)?);
        files.retain(|(path, _)| !tracked.collides_with(path));
        let paths: Vec<_> = files.iter().map(|(path, _)| path.clone()).collect();

        disk::unless_absent(fs::remove_file(self.folder.join(STAMP)))?;
        self.clear(List::Seeded, &[], tracked, scratch.path())?;
        self.write(List::Lockfiles, &[])?;
        self.write(List::Seeded, &paths)?;
        place(files, &self.root, ceiling, &scratch.path().join("files"))?;
        let in_home =
            fs::read_dir(cache.home())?.map(|entry| entry.map(|entry| (entry.file_name().into(), entry.path())));
        place(in_home.collect::<io::Result<_>>()?, home, ceiling, &scratch.path().join("home"))?;
        let lockfiles = paths.iter().filter(|path| is_lockfile(path));
        self.write(List::Lockfiles, &lockfiles.filter_map(|path| self.lockfile_mark(path)).collect::<Vec<_>>())?;
        self.tell_commands()?;

        // The cache may hold a build of other code, so every source must look newer than all of it.
        let mut freshened = false;
        for path in tracked.paths() {
            if let Some(spot) = Spot::find(&self.root, path)? {
                freshened |= spot.freshen(ceiling + TIME_GRAIN / 2)?;
            }
        }
        fs::write(self.folder.join(STAMP), cache.folder().as_os_str().as_bytes())?;
        Ok(freshened)
    }
}

/// Copies each source into `drafts`, where no command can interfere, and then moves it to its path under `root`.
fn place(entries: Vec<(PathBuf, PathBuf)>, root: &Path, ceiling: SystemTime, drafts: &Path) -> io::Result<()> {
    fs::create_dir(drafts)?;
    let (mut copier, draft) = (Copier::new(ceiling), |index: usize| drafts.join(index.to_string()));
    for (index, (_, source)) in entries.iter().enumerate() {
        copier.copy(source, &draft(index))?;
    }
    for (index, (path, _)) in entries.iter().enumerate() {
        if let Some(spot) = Spot::find(root, path)? {
            spot.replace_with(&draft(index))?;
        }
    }
    Ok(())
}
