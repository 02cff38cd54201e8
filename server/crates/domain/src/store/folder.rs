//! The data folder, which one process uses at a time.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use secrecy::SecretString;

use super::OpenError;
use crate::random_token;

pub(super) struct Folder {
    path: PathBuf,
    /// The system lets go of it when the process ends, however it ends.
    _lock: Option<File>,
}

impl Folder {
    pub fn lock(path: PathBuf) -> Result<Self, OpenError> {
        let open = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&path)?;
            private_file(&path.join("lock"))
        };
        match open().map_err(TryLockError::Error).and_then(|file| file.try_lock().map(|()| file)) {
            Ok(lock) => Ok(Self { path, _lock: Some(lock) }),
            Err(TryLockError::WouldBlock) => Err(OpenError::InUse(path)),
            Err(TryLockError::Error(cause)) => Err(OpenError::Folder(path, cause)),
        }
    }

    /// One that a server has set up, and may be using.
    pub fn share(path: PathBuf) -> Result<Self, OpenError> {
        match path.join("lock").metadata() {
            Ok(_) => Ok(Self { path, _lock: None }),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Err(OpenError::NotSetUp(path)),
            Err(cause) => Err(OpenError::Folder(path, cause)),
        }
    }

    /// The SQLite file. It is made here because the folder may be open to others, and SQLite's side files copy its mode.
    pub fn database(&self) -> Result<PathBuf, OpenError> {
        let path = self.path.join("muster.db");
        private_file(&path).map_err(|cause| OpenError::Folder(self.path.clone(), cause))?;
        Ok(path)
    }

    /// The encryption key, made on first use.
    pub fn key(&self) -> Result<SecretString, OpenError> {
        let path = self.path.join("secret.key");
        let key = match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => self.make_key(&path),
            read => read,
        };
        key.map(SecretString::from).map_err(|cause| OpenError::Folder(self.path.clone(), cause))
    }

    /// The file appears whole or not at all, and is on disk before anything is encrypted with it.
    fn make_key(&self, path: &Path) -> io::Result<String> {
        let key = random_token();
        let draft = path.with_extension("draft");
        let mut file = private_file(&draft)?;
        file.write_all(key.as_bytes())?;
        file.sync_all()?;
        fs::rename(draft, path)?;
        File::open(&self.path)?.sync_all()?;
        Ok(key)
    }
}

fn private_file(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).mode(0o600).open(path)
}
