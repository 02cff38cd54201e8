//! Cutting Cargo's `target` folder down to the compiled dependencies.
//!
//! The rest could make a check pass that should fail: Cargo never removes a program that is no longer built, or a file
//! that a build script no longer writes.

use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;

use crate::disk;
use crate::spot::Spot;

const MAX_LOCKFILE_BYTES: u64 = 16 << 20;
const UNITS: &str = ".fingerprint";
/// In a profile's folder. The name of each entry in these ends in its unit's hash, and perhaps an extension.
const UNIT_FOLDERS: [&str; 3] = [UNITS, "build", "deps"];
/// A profile's folder is `target/debug`, or the like under a platform's name.
const PROFILE_DEPTH: usize = 2;

/// The text of the lockfile, if `path` is the `target` folder of a Cargo workspace.
pub(super) fn lockfile_beside(root: &Path, path: &Path) -> Option<String> {
    root.join(path).symlink_metadata().ok().filter(|found| found.is_dir() && path.ends_with("target"))?;
    let lockfile = Spot::find(root, &path.with_file_name("Cargo.lock")).ok()??.read(MAX_LOCKFILE_BYTES)?;
    String::from_utf8(lockfile).ok()
}

/// `target` must be out of every command's reach.
pub(super) fn keep_dependencies(target: &Path, lockfile: &str) -> io::Result<()> {
    keep_profiles(target, &dependencies(lockfile), PROFILE_DEPTH)
}

/// The names of the packages that come from a registry or git, unless one of the project's own shares the name.
fn dependencies(lockfile: &str) -> HashSet<&str> {
    let (fetched, own): (Vec<_>, Vec<_>) =
        lockfile.split("[[package]]").partition(|entry| entry.contains("\nsource = "));
    &names(fetched) - &names(own)
}

fn names(packages: Vec<&str>) -> HashSet<&str> {
    packages.into_iter().filter_map(|entry| entry.split_once("\nname = \"")?.1.split('"').next()).collect()
}

fn keep_profiles(folder: &Path, dependencies: &HashSet<&str>, depth: usize) -> io::Result<()> {
    if is_folder(&folder.join(UNITS)) {
        return keep_units(folder, dependencies);
    }
    retain(folder, |name, entry| name == "CACHEDIR.TAG" || (depth > 0 && is_folder(&entry.path())))?;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if is_folder(&path) {
            keep_profiles(&path, dependencies, depth - 1)?;
            // This succeeds only if nothing in it was kept.
            let _ = fs::remove_dir(path);
        }
    }
    Ok(())
}

fn keep_units(profile: &Path, dependencies: &HashSet<&str>) -> io::Result<()> {
    let mut hashes = HashSet::new();
    for unit in fs::read_dir(profile.join(UNITS))? {
        if let Some((package, hash)) = unit?.file_name().to_string_lossy().rsplit_once('-')
            && dependencies.contains(package)
        {
            hashes.insert(hash.to_owned());
        }
    }
    let is_kept = |name: &str| name.rsplit(['-', '.']).any(|part| hashes.contains(part));
    retain(profile, |name, entry| UNIT_FOLDERS.contains(&name) && is_folder(&entry.path()))?;
    fs::read_dir(profile)?.try_for_each(|folder| retain(&folder?.path(), |name, _| is_kept(name)))
}

fn retain(folder: &Path, keep: impl Fn(&str, &DirEntry) -> bool) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if keep(&entry.file_name().to_string_lossy(), &entry) {
            continue;
        }
        if entry.file_type()?.is_dir() { disk::remove_folder(&entry.path())? } else { fs::remove_file(entry.path())? }
    }
    Ok(())
}

/// A link to one is not.
fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}
