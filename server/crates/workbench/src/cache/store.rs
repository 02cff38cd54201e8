//! The caches on disk, and which of them are in use.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tokio::sync::OnceCell;

use super::{Cache, CacheName};
use crate::disk::{self, Scratch};
use crate::workbench::plain_name;
use crate::{Outcome, Result, Workbench};

type Slots = HashMap<PathBuf, Weak<Slot>>;

/// A cache is removed only under this lock, and only if nobody holds its slot.
#[derive(Default)]
pub(crate) struct Store(Mutex<Slots>);

/// The place of one cache, shared by all who are making, awaiting or using it.
#[derive(Debug)]
pub(super) struct Slot {
    pub(super) folder: PathBuf,
    /// Set once the cache exists or its set-up has failed.
    pub(super) failure: OnceCell<Option<Outcome>>,
}

impl Workbench {
    /// Removes the caches of this name. One that is still held stays, and then the answer is `false`.
    pub async fn remove_caches(&self, name: &CacheName) -> Result<bool> {
        let workbench = self.clone();
        disk::at(&self.cache_folder(name)?, move |folder| {
            workbench.caches().prune(folder, 0, &workbench.scratch_folder())?;
            Ok(disk::unless_absent(fs::remove_dir(folder)).is_ok())
        })
        .await
    }

    pub(super) fn cache_folder(&self, name: &CacheName) -> Result<PathBuf> {
        let (workspace, part) = match name {
            CacheName::Shared { workspace } => (workspace, "shared".to_owned()),
            CacheName::Private { workspace, task } => (workspace, format!("private/{}", plain_name(task)?)),
        };
        Ok(self.folder().join("caches").join(plain_name(workspace)?).join(part))
    }
}

impl Store {
    pub(super) fn hold(&self, folder: PathBuf) -> Cache {
        hold(&mut self.lock(), folder)
    }

    /// The cache in `parent` that was asked for last.
    pub(super) fn newest(&self, parent: &Path) -> io::Result<Option<Cache>> {
        let mut slots = self.lock();
        Ok(newest_first(parent)?.into_iter().next().map(|folder| hold(&mut slots, folder)))
    }

    /// Removes all but the newest `kept` caches in `parent`, and those that are held.
    pub(super) fn prune(&self, parent: &Path, kept: usize, scratch: &Path) -> io::Result<()> {
        let slots = self.lock();
        for folder in newest_first(parent)?.into_iter().skip(kept) {
            if slots.get(&folder).is_none_or(|slot| slot.strong_count() == 0) {
                // Moved first, so that half a cache is never taken for a whole one.
                fs::rename(folder, Scratch::new(scratch)?.path().join("cache"))?;
            }
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Slots> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn hold(slots: &mut Slots, folder: PathBuf) -> Cache {
    slots.retain(|_, slot| slot.strong_count() > 0);
    Cache(slots.get(&folder).and_then(Weak::upgrade).unwrap_or_else(|| {
        let slot = Arc::new(Slot { folder: folder.clone(), failure: OnceCell::new() });
        slots.insert(folder, Arc::downgrade(&slot));
        slot
    }))
}

fn newest_first(parent: &Path) -> io::Result<Vec<PathBuf>> {
    let mut folders: Vec<_> = match fs::read_dir(parent) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        entries => entries?.map(|entry| entry.map(|entry| entry.path())).collect::<io::Result<_>>()?,
    };
    folders.sort_by_cached_key(|folder| Reverse(folder.metadata().and_then(|found| found.modified()).ok()));
    Ok(folders)
}
