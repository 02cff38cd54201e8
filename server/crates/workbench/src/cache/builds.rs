//! Building once for a new cache, so that no task has to compile the dependencies.
//!
//! The builds run on a copy of what the set-up left. All that is taken from them is the caches of toolchains that
//! notice by themselves when an entry no longer fits.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use secrecy::ExposeSecret;

use super::{BUILT, Cache, VENDORED, cargo, gather};
use crate::spot::Spot;
use crate::{CleanCheckout, Command, CommitId, Confinement, Network, Repository, Result, Work, disk};

const GO_CACHES: [&str; 2] = [".cache/go-build", "Library/Caches/go-build"];
/// The file that shows a toolchain to be in use, and its caches in the home folder. Cargo's is in the checkout.
const TOOLCHAINS: [(&str, &[&str]); 4] = [
    ("Cargo.toml", &[]),
    ("go.mod", &GO_CACHES),
    ("build.gradle", &[".gradle/caches"]),
    ("build.gradle.kts", &[".gradle/caches"]),
];
const CCACHE: [&str; 3] = [".cache/ccache", ".ccache", "Library/Caches/ccache"];
/// The first cache in each such period builds from nothing, so that replaced versions of dependencies do not pile up.
const PERIOD: Duration = Duration::from_hours(30 * 24);

/// What is worth building for one commit.
pub(super) struct Builds {
    commands: Vec<Command>,
    home_folders: Vec<&'static str>,
}

impl Builds {
    /// `None` unless the `manifests` or the commands show a toolchain whose cache can be kept.
    pub(super) fn plan(manifests: &[String], commands: &[Command]) -> Option<Self> {
        let is_there = |name: &str| manifests.iter().any(|path| Path::new(path).ends_with(name));
        let mut used: Vec<_> = TOOLCHAINS.iter().filter(|(name, _)| is_there(name)).map(|(_, found)| *found).collect();
        used.extend(commands.iter().any(uses_ccache).then_some(&CCACHE[..]));
        let confined = commands.iter().filter(|command| command.confinement == Confinement::Sandboxed);
        let commands = confined.map(|command| Command { network: Network::None, ..command.clone() }).collect();
        (!used.is_empty()).then(|| Self { commands, home_folders: used.concat() })
    }

    pub(super) fn scripts(&self) -> impl Iterator<Item = &str> {
        self.commands.iter().map(|command| command.script.as_str())
    }
}

impl Repository {
    /// Adds build folders to the `draft` of a cache, starting from those of an `earlier` one.
    pub(super) async fn build(
        &self,
        commit: &CommitId,
        builds: &Builds,
        draft: &Cache,
        earlier: Option<&Cache>,
    ) -> Result<()> {
        let (checkout, built) = (self.clean_checkout(&Work::new(commit.clone())).await?, draft.folder().join(BUILT));
        if let Some(earlier) = earlier.cloned() {
            disk::at(&built, move |link| lend(&earlier, link)).await?;
        }
        checkout.seed(draft).await?;
        disk::at(&built, |link| disk::unless_absent(fs::remove_file(link))).await?;
        for command in &builds.commands {
            // One that fails has still compiled most of what it needs.
            checkout.run(command).await?;
        }

        let (made, vendored) = (checkout.made_paths().await?, checkout.vendored().await?);
        let (draft, home_folders) = (draft.clone(), builds.home_folders.clone());
        disk::at(&built, move |built| {
            keep_targets(&checkout, made, &draft, built)?;
            fs::write(built.join(VENDORED), vendored.as_str())?;
            home_folders.iter().try_for_each(|folder| keep_from_home(&checkout, folder, &draft))
        })
        .await
    }
}

fn uses_ccache(command: &Command) -> bool {
    command.script.contains("ccache")
        || command.variables.values().any(|value| value.expose_secret().contains("ccache"))
}

fn lend(earlier: &Cache, link: &Path) -> io::Result<()> {
    let period = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / PERIOD.as_secs();
    if period(earlier.made()?) == period(SystemTime::now()) {
        symlink(earlier.folder().join(BUILT), link)
    } else {
        Ok(())
    }
}

/// Keeps Cargo's folders, except for one that the set-up made: that may hold more than Cargo's own files.
fn keep_targets(checkout: &CleanCheckout, made: Vec<PathBuf>, draft: &Cache, built: &Path) -> io::Result<()> {
    let (root, set_up) = (checkout.files().root(), draft.files()?);
    let is_new = |path: &PathBuf| !set_up.iter().any(|(taken, _)| taken == path);
    let (targets, lockfiles): (Vec<_>, Vec<_>) = made
        .into_iter()
        .filter(is_new)
        .filter_map(|path| cargo::lockfile_beside(root, &path).map(|lockfile| (path, lockfile)))
        .unzip();
    let kept = gather(root, &targets, built)?;
    kept.iter().zip(lockfiles).try_for_each(|(target, lockfile)| cargo::keep_dependencies(target, &lockfile))
}

fn keep_from_home(checkout: &CleanCheckout, folder: &str, draft: &Cache) -> io::Result<()> {
    let (path, aside) = (Path::new(folder), tempfile::tempdir_in(checkout.folder())?.keep());
    if let Some(spot) = Spot::find(checkout.home(), path)? {
        spot.move_to(&aside.join("cache"))?;
    }
    if !aside.join("cache").symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Ok(());
    }
    if GO_CACHES.contains(&folder) {
        // As `go clean -testcache` does it. Go would repeat a pass without knowing all that the test depends on.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        fs::write(aside.join("expiry"), format!("{now}\n"))?;
        fs::rename(aside.join("expiry"), aside.join("cache/testexpire.txt"))?;
    }
    Spot::make(&draft.home(), path)?.map_or(Ok(()), |spot| spot.replace_with(&aside.join("cache")))
}
