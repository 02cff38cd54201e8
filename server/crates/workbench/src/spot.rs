//! The server's own changes inside folders that commands write. They follow no link, whatever a command does meanwhile.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::fs::{
    AtFlags, CWD, Mode, OFlags, Timespec, Timestamps, fchmod, mkdirat, openat, renameat, statat, utimensat,
};
use rustix::io::Errno;

use crate::disk;

const READ: OFlags = OFlags::RDONLY.union(OFlags::NOFOLLOW).union(OFlags::NONBLOCK).union(OFlags::CLOEXEC);
const FOLDER: OFlags = READ.union(OFlags::DIRECTORY);

/// A name in an open folder. There may be nothing of that name.
pub(crate) struct Spot {
    folder: OwnedFd,
    name: PathBuf,
}

impl Spot {
    /// `path` is relative, without `..`. `None` unless each step on the way to it is a real folder.
    pub(crate) fn find(root: &Path, path: &Path) -> io::Result<Option<Self>> {
        Self::walk(root, path, false)
    }

    /// Like [`find`](Self::find), but makes the folders that are missing.
    pub(crate) fn make(root: &Path, path: &Path) -> io::Result<Option<Self>> {
        Self::walk(root, path, true)
    }

    /// The first `limit` bytes of the regular file that is here.
    pub(crate) fn read(&self, limit: u64) -> Option<Vec<u8>> {
        let (file, mut bytes) = (File::from(openat(&self.folder, &self.name, READ, Mode::empty()).ok()?), Vec::new());
        file.metadata().ok().filter(|found| found.is_file())?;
        file.take(limit).read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    /// Takes away whatever is here, if anything is.
    pub(crate) fn move_to(&self, destination: &Path) -> io::Result<()> {
        // A read-only folder cannot be given another parent.
        if let Ok(folder) = openat(&self.folder, &self.name, FOLDER, Mode::empty()) {
            fchmod(folder, Mode::from_raw_mode(0o755))?;
        }
        disk::unless_absent(renameat(&self.folder, &self.name, CWD, destination).map_err(io::Error::from))
    }

    /// Moves `source` here, and what was here to a name beside `source`.
    pub(crate) fn replace_with(&self, source: &Path) -> io::Result<()> {
        self.move_to(&source.with_added_extension("old"))?;
        disk::unless_absent(renameat(CWD, source, &self.folder, &self.name).map_err(io::Error::from))
    }

    /// Dates what is here now, unless it is later than `time` already. Returns whether it did.
    pub(crate) fn freshen(&self, time: SystemTime) -> io::Result<bool> {
        let Ok(found) = statat(&self.folder, &self.name, AtFlags::SYMLINK_NOFOLLOW) else { return Ok(false) };
        let stale = i128::from(found.st_mtime) <= i128::from(timespec(time).tv_sec);
        if stale {
            set_time(&self.folder, &self.name, SystemTime::now())?;
        }
        Ok(stale)
    }

    fn walk(root: &Path, path: &Path, create: bool) -> io::Result<Option<Self>> {
        let (Some(way), Some(name)) = (path.parent(), path.file_name()) else { return Ok(None) };
        let mut folder = openat(CWD, root, FOLDER, Mode::empty())?;
        for step in way {
            if create {
                // If this fails for any reason but that the folder exists, so does opening it.
                let _ = mkdirat(&folder, step, Mode::from_raw_mode(0o755));
            }
            folder = match openat(&folder, step, FOLDER, Mode::empty()) {
                Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP | Errno::ACCESS) => return Ok(None),
                opened => opened?,
            };
        }
        Ok(Some(Self { folder, name: name.into() }))
    }
}

/// Dates a link itself, not what it leads to.
pub(crate) fn set_time(folder: impl AsFd, path: &Path, time: SystemTime) -> io::Result<()> {
    let times = Timestamps { last_access: timespec(time), last_modification: timespec(time) };
    Ok(utimensat(folder, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

fn timespec(time: SystemTime) -> Timespec {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().try_into().unwrap_or_default()
}
