//! The folder that holds every mirror, checkout and cache.

use std::collections::HashMap;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::cache::Store;
use crate::repository::Mirror;
use crate::{Error, Host, Repository, Result, Sandbox, Source, disk};

/// The server's mirrors, checkouts, caches and sandbox. Open one per data folder and clone it freely.
#[derive(Clone)]
pub struct Workbench(Arc<Inner>);

struct Inner {
    folder: PathBuf,
    sandbox: Sandbox,
    host: Host,
    mirrors: Mutex<HashMap<String, Arc<Mirror>>>,
    caches: Store,
}

impl Workbench {
    /// Opens `workbench` inside the server's data folder, all of which is hidden from commands, and sweeps away the
    /// clean checkouts that a killed server left. Runs no process.
    pub async fn open(data_folder: &Path, host: Host) -> Result<Self> {
        disk::at(data_folder, move |data_folder| {
            let folder = data_folder.join("workbench");
            // Private, because commands choose the modes of the files in it, setuid included.
            DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            let inner = Inner {
                folder: folder.canonicalize()?,
                sandbox: Sandbox::new(data_folder, &host)?,
                host,
                mirrors: Mutex::default(),
                caches: Store::default(),
            };
            let workbench = Self(Arc::new(inner));
            if let Err(error) = disk::remove_folder(&workbench.scratch_folder()) {
                tracing::warn!(%error, "could not sweep away old clean checkouts");
            }
            Ok(workbench)
        })
        .await
    }

    /// The handle for a source. Touches neither disk nor network.
    pub fn repository(&self, source: &Source) -> Repository {
        let mut mirrors = self.0.mirrors.lock().unwrap_or_else(PoisonError::into_inner);
        let mirror = mirrors
            .entry(source.key())
            .or_insert_with_key(|key| Arc::new(Mirror::new(self.0.folder.join("mirrors").join(key))));
        Repository::new(self.clone(), source.clone(), Arc::clone(mirror))
    }

    /// The sandbox in which checkouts run their commands.
    pub fn sandbox(&self) -> &Sandbox {
        &self.0.sandbox
    }

    pub(crate) fn host(&self) -> &Host {
        &self.0.host
    }

    pub(crate) fn caches(&self) -> &Store {
        &self.0.caches
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.0.folder
    }

    pub(crate) fn checkout_folder(&self, name: &str) -> Result<PathBuf> {
        Ok(self.0.folder.join("checkouts").join(plain_name(name)?))
    }

    pub(crate) fn scratch_folder(&self) -> PathBuf {
        self.0.folder.join("scratch")
    }
}

/// `name`, if it is fit to name a folder.
pub(crate) fn plain_name(name: &str) -> Result<&str> {
    let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    if plain && (1..=100).contains(&name.len()) { Ok(name) } else { Err(Error::InvalidName(name.to_owned())) }
}
