//! The files that decide what a set-up command installs.

use std::fmt;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::file_name;
use crate::git::{as_text, records};
use crate::{CommitId, Repository, Result};

const LOCKFILES: &str = "Cargo.lock Gemfile.lock Pipfile.lock bun.lock bun.lockb composer.lock deno.lock go.sum \
    go.work.sum gradle.lockfile mix.lock npm-shrinkwrap.json package-lock.json pdm.lock pnpm-lock.yaml poetry.lock \
    pylock.toml uv.lock yarn.lock";
/// Manifests, and the settings that steer installers or choose their version.
const MANIFESTS: &str = ".node-version .npmrc .nvmrc .pnpmfile.cjs .pnpmfile.mjs .python-version .ruby-version \
    .tool-versions .yarnrc .yarnrc.yml Cargo.toml Gemfile Pipfile binding.gyp build.gradle build.gradle.kts bunfig.toml \
    composer.json deno.json go.mod go.work gradle.properties mix.exs package.json pip.conf pnpm-workspace.yaml \
    poetry.toml pom.xml pyproject.toml rust-toolchain rust-toolchain.toml settings.gradle settings.gradle.kts setup.cfg \
    setup.py uv.toml";
/// A manifest's name may also end like this.
const ENDINGS: [&str; 4] = ["/.bundle/config", "/.cargo/config", "/.cargo/config.toml", ".gemspec"];
/// Installers run or apply whatever is in these folders.
const FOLDERS: [&str; 4] = ["/.mvn/", "/.yarn/patches/", "/.yarn/plugins/", "/.yarn/releases/"];

/// A SHA-256 hash, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(String);

/// How the manifests and lockfiles differ between two commits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ManifestChange {
    /// Those added, changed or removed.
    pub paths: Vec<String>,
    /// The same for any two commits between which these files change from the same content to the same content.
    pub fingerprint: Fingerprint,
}

impl Repository {
    /// Sums up the manifests, lockfiles and installers' settings of `commit`, at any depth. One git call.
    pub async fn fingerprint(&self, commit: &CommitId) -> Result<Fingerprint> {
        Ok(self.manifests(commit).await?.0)
    }

    /// `None` if both commits have the same [fingerprint](Self::fingerprint). One git call.
    pub async fn changed_manifests(&self, base: &CommitId, tip: &CommitId) -> Result<Option<ManifestChange>> {
        let git = self.mirror.git("diff-tree").args(["-r", "-z", "--no-renames", base.as_str(), tip.as_str()]);
        let listing = git.run().await?;
        // Each change is a record of modes and ids, and then one of its path.
        let records: Vec<_> = records(&listing).collect();
        let changes: Vec<_> = records.as_chunks().0.iter().filter(|[_, path]| is_manifest(&as_text(path))).collect();
        Ok((!changes.is_empty()).then(|| ManifestChange {
            paths: changes.iter().map(|[_, path]| as_text(path)).collect(),
            fingerprint: Fingerprint::of(changes.iter().flat_map(|change| **change)),
        }))
    }

    /// The fingerprint of `commit`, and the paths that count for it.
    pub(crate) async fn manifests(&self, commit: &CommitId) -> Result<(Fingerprint, Vec<String>)> {
        let listing = self.listing(commit).await?;
        let path = |record| as_text(record).split_once('\t').map(|(_, path)| path.to_owned());
        let entry = |record| Some((record, path(record).filter(|path| is_manifest(path))?));
        let (entries, paths): (Vec<_>, _) = records(&listing).filter_map(entry).unzip();
        Ok((Fingerprint::of(entries), paths))
    }
}

impl Fingerprint {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn of<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Self(hex::encode(hash.finalize()))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(crate) fn is_lockfile(path: &Path) -> bool {
    path.file_name().is_some_and(|name| LOCKFILES.split(' ').any(|lockfile| name == lockfile))
}

/// Whether the file at `path` is a manifest, a lockfile or a setting that steers an installer.
pub fn is_manifest(path: &str) -> bool {
    let (name, rooted) = (file_name(path), format!("/{path}"));
    let for_pip = name.contains("requirements") || name.starts_with("constraints") || rooted.contains("/requirements/");
    is_lockfile(Path::new(name))
        || MANIFESTS.split(' ').any(|manifest| manifest == name)
        || ENDINGS.iter().any(|ending| rooted.ends_with(ending))
        || FOLDERS.iter().any(|folder| rooted.contains(folder))
        || (for_pip && (name.ends_with(".txt") || name.ends_with(".in")))
        || (rooted.contains("/patches/") && name.ends_with(".patch"))
}
