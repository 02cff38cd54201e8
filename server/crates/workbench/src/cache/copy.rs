//! Copying a cache, between folders that no command can reach.

use std::collections::HashMap;
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::CWD;

use crate::spot::set_time;

/// Times that are this far apart differ to every file system and build tool.
pub(crate) const TIME_GRAIN: Duration = Duration::from_secs(2);

/// Keeps modes, times, and links of both kinds, and follows none. Pipes and sockets are left out.
pub(crate) struct Copier {
    ceiling: SystemTime,
    /// The first copy of each file that has several names, by inode.
    linked: HashMap<u64, PathBuf>,
}

impl Copier {
    /// No copy is dated later than `ceiling`.
    pub(crate) fn new(ceiling: SystemTime) -> Self {
        Self { ceiling, linked: HashMap::new() }
    }

    /// `to` must not exist.
    pub(crate) fn copy(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let (mut pending, mut folders) = (vec![(from.to_owned(), to.to_owned())], Vec::new());
        while let Some((from, to)) = pending.pop() {
            let found = from.symlink_metadata()?;
            if found.is_dir() {
                fs::create_dir(&to)?;
                fs::set_permissions(&to, Permissions::from_mode(found.mode() | 0o700))?;
                for entry in fs::read_dir(&from)? {
                    let name = entry?.file_name();
                    pending.push((from.join(&name), to.join(name)));
                }
                folders.push((to, found));
            } else if found.is_symlink() {
                symlink(from.read_link()?, &to)?;
                self.date(&to, &found)?;
            } else if found.is_file() {
                self.copy_file(&from, to, &found)?;
            }
        }
        // Last, because filling a folder changes its time.
        folders.iter().try_for_each(|(folder, found)| self.date(folder, found))
    }

    fn copy_file(&mut self, from: &Path, to: PathBuf, found: &Metadata) -> io::Result<()> {
        if let Some(first) = self.linked.get(&found.ino()) {
            return fs::hard_link(first, to);
        }
        // This shares the file's blocks where the file system can, as Btrfs, XFS and APFS do.
        fs::copy(from, &to)?;
        self.date(&to, found)?;
        if found.nlink() > 1 {
            self.linked.insert(found.ino(), to);
        }
        Ok(())
    }

    fn date(&self, copy: &Path, original: &Metadata) -> io::Result<()> {
        set_time(CWD, copy, original.modified()?.min(self.ceiling))
    }
}
