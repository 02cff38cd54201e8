//! Running a set-up command once, and keeping what it leaves.

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use secrecy::ExposeSecret;

use super::{Cache, CacheName, Copier, Prepared, TIME_GRAIN};
use crate::disk::{self, Scratch};
use crate::git::as_records;
use crate::spot::Spot;
use crate::{CleanCheckout, Command, CommitId, Error, Fingerprint, Outcome, Repository, Result, Work};

/// Under each name.
const CACHES_KEPT: usize = 3;
/// Each becomes an argument to git.
const MAX_PATHS: usize = 4000;

impl Repository {
    /// Gives the cache that `setup` makes of `commit`. The command runs, in a clean checkout, only if `name` has no cache
    /// for the same [manifests](Self::fingerprint), script, variables and files. Otherwise this is one git call.
    ///
    /// All who ask at the same time share one run, and its failure too. If the future that runs the command is dropped,
    /// another takes over. The command's home starts as a copy of that of the newest cache of the same name or, failing
    /// that, of the workspace's shared one.
    pub async fn prepare(&self, commit: &CommitId, setup: &Command, name: &CacheName) -> Result<Prepared> {
        let key = self.cache_key(&self.fingerprint(commit).await?, setup);
        let cache = self.workbench.caches().hold(self.workbench.cache_folder(name)?.join(key.as_str()));
        let make = async {
            let exists = disk::at(cache.folder(), Path::try_exists).await?;
            if exists { Ok(None) } else { self.make(&cache, commit, setup, name).await }
        };
        if let Some(outcome) = cache.0.failure.get_or_try_init(|| make).await? {
            return Ok(Prepared::Failed(outcome.clone()));
        }
        // The folder's time says when it was last wanted.
        disk::at(cache.folder(), |folder| File::open(folder)?.set_modified(SystemTime::now())).await?;
        Ok(Prepared::Ready(cache))
    }

    fn cache_key(&self, manifests: &Fingerprint, setup: &Command) -> Fingerprint {
        let shape = format!("{manifests} {:?} {:?} {}", setup.confinement, setup.cwd, setup.variables.len());
        let given = setup.variables.iter().chain(&setup.files).flat_map(|(name, value)| [name, value.expose_secret()]);
        let texts = [shape.as_str(), &setup.script].into_iter().chain(given).map(str::as_bytes);
        Fingerprint::of(texts.chain([self.mirror.folder().as_os_str().as_bytes()]))
    }

    /// Returns the outcome if the command fails.
    async fn make(
        &self,
        cache: &Cache,
        commit: &CommitId,
        setup: &Command,
        name: &CacheName,
    ) -> Result<Option<Outcome>> {
        let checkout = self.clean_checkout(&Work::new(commit.clone())).await?;
        self.warm(&checkout, name).await?;
        let outcome = checkout.run(setup).await?;
        if !outcome.succeeded() {
            return Ok(Some(outcome));
        }
        let paths = checkout.made_paths().await?;
        if paths.len() > MAX_PATHS {
            return Err(Error::Scattered { limit: MAX_PATHS });
        }
        let (workbench, cache) = (self.workbench.clone(), cache.clone());
        disk::at(&self.workbench.cache_folder(name)?, move |parent| {
            let scratch = Scratch::new(&workbench.scratch_folder())?;
            let draft = scratch.path().join("cache");
            gather(&checkout, &paths, &draft)?;
            fs::create_dir_all(parent)?;
            // A caller that gave up at this very step has still finished it.
            fs::rename(draft, cache.folder())
                .or_else(|error| if cache.folder().exists() { Ok(()) } else { Err(error) })?;
            workbench.caches().prune(parent, CACHES_KEPT, &workbench.scratch_folder()).map(|()| None)
        })
        .await
    }

    /// Spares the set-up its downloads. A shared cache never starts from a private one, nor one task's from another's.
    async fn warm(&self, checkout: &CleanCheckout, name: &CacheName) -> Result<()> {
        let (CacheName::Shared { workspace } | CacheName::Private { workspace, .. }) = name;
        let shared = self.workbench.cache_folder(&CacheName::Shared { workspace: workspace.clone() })?;
        let (workbench, own) = (self.workbench.clone(), self.workbench.cache_folder(name)?);
        disk::at(checkout.home(), move |home| {
            let caches = workbench.caches();
            let Some(earlier) = caches.newest(&own)?.or(caches.newest(&shared)?) else { return Ok(()) };
            let ceiling = home.metadata()?.modified()? - TIME_GRAIN;
            fs::remove_dir(home)?;
            Copier::new(ceiling).copy(&earlier.home(), home)
        })
        .await
    }
}

fn gather(checkout: &CleanCheckout, paths: &[PathBuf], draft: &Path) -> io::Result<()> {
    fs::create_dir_all(draft.join("files"))?;
    fs::rename(checkout.home(), draft.join("home"))?;
    for (index, path) in paths.iter().enumerate() {
        let spot = Spot::find(checkout.files().root(), path)?.ok_or(io::ErrorKind::NotFound)?;
        spot.move_to(&draft.join(format!("files/{index}")))?;
    }
    fs::write(draft.join("paths"), as_records(paths))
}
