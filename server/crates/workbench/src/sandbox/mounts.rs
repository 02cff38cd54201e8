//! The read-only part of a command's file system. What is not listed here does not exist for it.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::toolchains::Toolchains;
use crate::Host;

const SYSTEM: [&str; 8] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];

/// The parts of `/etc` that programs need and that hold no secret.
const SETTINGS: [&str; 24] = [
    "alternatives",
    "ca-certificates/extracted",
    "crypto-policies",
    "fonts",
    "group",
    "hosts",
    "ld.so.cache",
    "localtime",
    "maven/logging",
    "maven/m2.conf",
    "mime.types",
    "nsswitch.conf",
    "os-release",
    "passwd",
    "perl",
    "php",
    "pki/ca-trust",
    "pki/tls/cert.pem",
    "pki/tls/certs",
    "protocols",
    "services",
    "ssl/cert.pem",
    "ssl/certs",
    "ssl/openssl.cnf",
];
/// Settings whose names end in a version.
const VERSIONED_SETTINGS: [&str; 2] = ["java", "python3"];
/// Where software installed under `/usr` keeps its own settings, tokens included.
const PRIVATE: [&str; 2] = ["/usr/etc", "/usr/local/etc"];

/// Arguments for bubblewrap, worked out once.
#[derive(Default)]
pub(super) struct Mounts {
    arguments: Vec<OsString>,
    /// Paths that are visible, and the covers over parts of them.
    shown: Vec<PathBuf>,
    covered: Vec<PathBuf>,
}

impl Mounts {
    pub(super) fn survey(host: &Host, toolchains: &Toolchains, data_folder: &Path) -> Self {
        let home = host.home.as_ref().and_then(|home| home.canonicalize().ok());
        let mut private: Vec<&Path> = PRIVATE.iter().map(Path::new).filter(|folder| folder.is_dir()).collect();
        private.extend(home.as_deref());
        private.push(data_folder);

        let mut mounts = Self::default();
        for path in SYSTEM.map(Path::new) {
            match path.read_link() {
                Ok(target) => mounts.link(path, &target),
                Err(_) => mounts.show(path, &private, data_folder),
            }
        }
        for path in settings().chain(toolchains.paths.iter().cloned()) {
            mounts.show(&path, &private, data_folder);
        }
        // Writable, a cover would be memory that no limit counts.
        for cover in &mounts.covered {
            mounts.arguments.extend(["--remount-ro".into(), cover.into()]);
        }

        let path: Vec<_> = toolchains.programs.iter().filter(|folder| mounts.shows(folder)).collect();
        mounts.set("PATH", env::join_paths(path).unwrap_or_default());
        for (name, value) in &toolchains.variables {
            mounts.set(name, value);
        }
        mounts
    }

    pub(super) fn arguments(&self) -> &[OsString] {
        &self.arguments
    }

    fn link(&mut self, path: &Path, target: &Path) {
        self.arguments.extend(["--symlink".into(), target.into(), path.into()]);
        self.shown.push(path.to_owned());
    }

    /// Mounts `path`, with an empty folder over each private one inside it.
    fn show(&mut self, path: &Path, private: &[&Path], data_folder: &Path) {
        let Ok(real) = path.canonicalize() else { return };
        if self.shows(path) || real.starts_with(data_folder) || private.contains(&real.as_path()) {
            return;
        }
        self.arguments.extend(["--ro-bind-try".into(), real.as_os_str().into(), path.into()]);
        self.shown.push(path.to_owned());
        for inside in private.iter().filter_map(|folder| folder.strip_prefix(&real).ok()) {
            let cover = path.join(inside);
            if !self.shows(&cover) {
                continue;
            }
            self.arguments.extend(["--tmpfs".into(), cover.as_os_str().into()]);
            self.covered.push(cover);
        }
    }

    /// The innermost mount above a path decides.
    fn shows(&self, path: &Path) -> bool {
        let among = |paths: &[PathBuf], folder: &Path| paths.iter().any(|path| path == folder);
        let innermost = path.ancestors().find(|folder| among(&self.shown, folder) || among(&self.covered, folder));
        innermost.is_some_and(|folder| among(&self.shown, folder))
    }

    fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.arguments.extend(["--setenv".into(), name.into(), value.as_ref().into()]);
    }
}

fn settings() -> impl Iterator<Item = PathBuf> {
    let etc = Path::new("/etc");
    let versioned = etc.read_dir().into_iter().flatten().flatten().filter(|entry| {
        VERSIONED_SETTINGS.iter().any(|prefix| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()))
    });
    SETTINGS.iter().map(|name| etc.join(name)).chain(versioned.map(|entry| entry.path()))
}
