//! Finding the server's toolchains, without the credentials that are kept beside them.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::Host;

const PROGRAM_FOLDERS: [&str; 3] = ["bin", "sbin", "shims"];
/// What programs in a `bin` need beside it. Never `etc` or `share`, where npm and others keep tokens.
const BESIDE_PROGRAMS: [&str; 5] = ["lib", "lib64", "libexec", "include", "pyvenv.cfg"];
/// What the shims of pyenv, rbenv and their like need beside them.
const BESIDE_SHIMS: [&str; 6] = ["bin", "libexec", "plugins", "versions", "version", "installs"];
/// A folder with one of these is an unpacked Go or Java distribution, all of which is needed.
const DISTRIBUTION_MARKS: [&str; 2] = ["pkg/tool", "lib/jvm.cfg"];
/// Where uv keeps the Pythons that it installs, under the home folder.
const UV_PYTHONS: &str = ".local/share/uv/python";

/// What to show of the toolchains, and the variables by which they find it under another home.
#[derive(Default)]
pub(super) struct Toolchains {
    /// Folders come before what is in them, which then needs no mount of its own.
    pub(super) paths: Vec<PathBuf>,
    /// The folders for `PATH`.
    pub(super) programs: Vec<PathBuf>,
    pub(super) variables: Vec<(&'static str, PathBuf)>,
}

impl Toolchains {
    pub(super) fn into_variables(self) -> Vec<(&'static str, OsString)> {
        let path = ("PATH", env::join_paths(self.programs).unwrap_or_default());
        self.variables.into_iter().map(|(name, value)| (name, value.into())).chain([path]).collect()
    }
}

impl Host {
    fn path_folders(&self) -> impl Iterator<Item = PathBuf> {
        env::split_paths(&self.path).filter(|folder| folder.is_absolute() && folder.is_dir())
    }

    pub(super) fn toolchains(&self) -> Toolchains {
        let mut found = Toolchains { programs: self.path_folders().collect(), ..Toolchains::default() };
        for folder in self.path_folders().filter(|folder| PROGRAM_FOLDERS.iter().any(|name| folder.ends_with(name))) {
            let prefix = folder.parent().unwrap_or(&folder);
            found.paths.extend(self.needed_in(prefix, folder.ends_with("shims")));
            if self.home.as_ref().is_some_and(|home| prefix == home.join(".local")) {
                found.variables.push(("PYTHONUSERBASE", prefix.to_owned()));
            }
            found.paths.push(folder);
        }
        let rustup_home = self.rustup_home.clone().or_else(|| Some(self.home.as_ref()?.join(".rustup")));
        if let Some(rustup_home) = rustup_home.filter(|folder| folder.is_absolute() && folder.is_dir()) {
            found.paths.push(rustup_home.clone());
            found.variables.push(("RUSTUP_HOME", rustup_home));
        }
        // Last on `PATH`, uv finds these and can still install others in a command's own home.
        if let Some(pythons) = self.home.as_ref().map(|home| home.join(UV_PYTHONS)) {
            let installed = pythons.read_dir().into_iter().flatten().flatten().map(|entry| entry.path().join("bin"));
            found.programs.extend(installed.filter(|folder| folder.is_dir()));
            found.paths.push(pythons);
        }
        found.paths.sort();
        found
    }

    fn needed_in(&self, prefix: &Path, shims: bool) -> Vec<PathBuf> {
        if self.home.as_deref() == Some(prefix) {
            Vec::new()
        } else if DISTRIBUTION_MARKS.iter().any(|mark| prefix.join(mark).exists()) {
            vec![prefix.to_owned()]
        } else {
            let parts = if shims { &BESIDE_SHIMS[..] } else { &BESIDE_PROGRAMS[..] };
            parts.iter().map(|part| prefix.join(part)).collect()
        }
    }
}
