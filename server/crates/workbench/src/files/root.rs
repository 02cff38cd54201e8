//! The checkout's folder as a capability: every file is opened through it.

use std::io::{Read, Write};
use std::path::{Component, Path, PathBuf};

use cap_std::fs::{Dir, DirEntry, File, Metadata, OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;

use super::FileError;
use crate::MOUNT_POINT;

/// The largest file that is read, written, edited or searched.
pub const MAX_FILE_BYTES: usize = 10_000_000;

pub(super) struct Root(Dir);

impl Root {
    pub(super) fn open(folder: &Path) -> Result<Self, FileError> {
        Dir::open_ambient_dir(folder, cap_std::ambient_authority()).map(Self).map_err(FileError::io(Path::new(".")))
    }

    /// Turns a path from a model into one relative to the root, which itself is `.`.
    pub(super) fn resolve(&self, given: &str) -> Result<PathBuf, FileError> {
        let given = Path::new(given);
        let mut path = PathBuf::new();
        for part in given.strip_prefix(MOUNT_POINT).unwrap_or(given).components() {
            match part {
                Component::Normal(name) => path.push(name),
                Component::CurDir => {}
                Component::ParentDir if path.pop() => {}
                _ => return Err(FileError::Outside(given.to_owned())),
            }
        }
        let existing = path.ancestors().find_map(|ancestor| self.0.canonicalize(ancestor).ok()).unwrap_or_default();
        if path.iter().chain(&existing).any(is_git) {
            return Err(FileError::InsideGit(given.to_owned()));
        }
        Ok(if path.as_os_str().is_empty() { PathBuf::from(".") } else { path })
    }

    pub(super) fn folder(&self, path: &Path) -> Result<PathBuf, FileError> {
        if !self.metadata(path)?.is_dir() {
            return Err(FileError::NotAFolder(path.to_owned()));
        }
        self.0.canonicalize(path).map_err(FileError::io(path))
    }

    pub(super) fn metadata(&self, path: &Path) -> Result<Metadata, FileError> {
        self.0.metadata(path).map_err(FileError::io(path))
    }

    /// A folder's entries by name, without `.git`.
    pub(super) fn entries(&self, path: &Path) -> Result<Vec<DirEntry>, FileError> {
        let mut entries: Vec<_> = self.0.read_dir(path).and_then(Iterator::collect).map_err(FileError::io(path))?;
        entries.retain(|entry: &DirEntry| !is_git(&entry.file_name()));
        entries.sort_by_cached_key(DirEntry::file_name);
        Ok(entries)
    }

    pub(super) fn read_text(&self, path: &Path) -> Result<String, FileError> {
        check_regular(path, &self.metadata(path)?)?;
        let file = self.open_file(path, OpenOptions::new().read(true))?;
        let mut bytes = Vec::new();
        file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(FileError::io(path))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(FileError::TooLarge(path.to_owned()));
        }
        String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(|| FileError::Binary(path.into()))
    }

    /// Writes in place, so that the file keeps its mode and a link to it stays a link.
    pub(super) fn write_text(&self, path: &Path, text: &str) -> Result<(), FileError> {
        if text.len() > MAX_FILE_BYTES {
            return Err(FileError::TooLarge(path.to_owned()));
        }
        self.0.create_dir_all(path.parent().unwrap_or(path)).map_err(FileError::io(path))?;
        let mut file = self.open_file(path, OpenOptions::new().write(true).create(true).truncate(true))?;
        file.write_all(text.as_bytes()).map_err(FileError::io(path))
    }

    /// Never waits for a pipe's other end, even if one takes the file's place at the last moment.
    fn open_file(&self, path: &Path, options: &mut OpenOptions) -> Result<File, FileError> {
        options.custom_flags(OFlags::NONBLOCK.bits().cast_signed());
        let file = self.0.open_with(path, options).map_err(FileError::io(path))?;
        check_regular(path, &file.metadata().map_err(FileError::io(path))?)?;
        Ok(file)
    }
}

fn check_regular(path: &Path, found: &Metadata) -> Result<(), FileError> {
    if found.is_dir() {
        Err(FileError::IsFolder(path.to_owned()))
    } else if found.is_file() {
        Ok(())
    } else {
        Err(FileError::Special(path.to_owned()))
    }
}

/// Git refuses to store this name in any letter case.
fn is_git(name: &std::ffi::OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
}
