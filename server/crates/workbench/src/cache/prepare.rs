//! Running a set-up command once, and keeping what it leaves.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::SystemTime;

use secrecy::ExposeSecret;

use super::builds::Builds;
use super::{Cache, CacheName, Copier, Prepared, TIME_GRAIN, gather};
use crate::disk::{self, Scratch};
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
    ///
    /// If the project uses a toolchain whose build cache is safe to reuse, the `builds` then run once, without the
    /// network, starting from the build folders of the newest shared cache. Only such folders are kept from them,
    /// whether they pass or not. An unconfined one never runs.
    pub async fn prepare(
        &self,
        commit: &CommitId,
        setup: &Command,
        builds: &[Command],
        name: &CacheName,
    ) -> Result<Prepared> {
        let (fingerprint, manifests) = self.manifests(commit).await?;
        let builds = Builds::plan(&manifests, builds);
        let key = self.cache_key(&fingerprint, setup, builds.as_ref());
        let cache = self.workbench.caches().hold(self.workbench.cache_folder(name)?.join(key.as_str()));
        let make = async {
            let exists = disk::at(cache.folder(), Path::try_exists).await?;
            if exists { Ok(None) } else { self.make(&cache, commit, setup, builds.as_ref(), name).await }
        };
        if let Some(outcome) = cache.0.failure.get_or_try_init(|| make).await? {
            return Ok(Prepared::Failed(outcome.clone()));
        }
        // The folder's time says when it was last wanted.
        disk::at(cache.folder(), |folder| File::open(folder)?.set_modified(SystemTime::now())).await?;
        Ok(Prepared::Ready(cache))
    }

    fn cache_key(&self, manifests: &Fingerprint, setup: &Command, builds: Option<&Builds>) -> Fingerprint {
        let builds: Vec<_> = builds.into_iter().flat_map(Builds::scripts).collect();
        let shape = format!("{manifests} {:?} {:?} {} {builds:?}", setup.confinement, setup.cwd, setup.variables.len());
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
        builds: Option<&Builds>,
        name: &CacheName,
    ) -> Result<Option<Outcome>> {
        let (CacheName::Shared { workspace } | CacheName::Private { workspace, .. }) = name;
        let shared = self.newest_cache(&CacheName::Shared { workspace: workspace.clone() }).await?;
        let checkout = self.clean_checkout(&Work::new(commit.clone())).await?;
        // A shared cache never starts from a private one, nor one task's from another's.
        if let Some(earlier) = self.newest_cache(name).await?.or_else(|| shared.clone()) {
            warm(&checkout, earlier).await?;
        }
        let outcome = checkout.run(setup).await?;
        if !outcome.succeeded() {
            return Ok(Some(outcome));
        }
        let scratch = disk::at(&self.workbench.scratch_folder(), Scratch::new).await?;
        let draft = self.workbench.caches().hold(scratch.path().join("cache"));
        keep_set_up(checkout, &draft).await?;
        if let Some(builds) = builds {
            self.build(commit, builds, &draft, shared.as_ref()).await?;
        }
        let (workbench, cache) = (self.workbench.clone(), cache.clone());
        disk::at(&self.workbench.cache_folder(name)?, move |parent| {
            let _scratch = scratch;
            fs::create_dir_all(parent)?;
            // A caller that gave up at this very step has still finished it.
            fs::rename(draft.folder(), cache.folder())
                .or_else(|error| if cache.folder().exists() { Ok(()) } else { Err(error) })?;
            workbench.caches().prune(parent, CACHES_KEPT, &workbench.scratch_folder()).map(|()| None)
        })
        .await
    }

    async fn newest_cache(&self, name: &CacheName) -> Result<Option<Cache>> {
        let workbench = self.workbench.clone();
        disk::at(&self.workbench.cache_folder(name)?, move |parent| workbench.caches().newest(parent)).await
    }
}

/// Spares the set-up its downloads.
async fn warm(checkout: &CleanCheckout, earlier: Cache) -> Result<()> {
    disk::at(checkout.home(), move |home| {
        let ceiling = home.metadata()?.modified()? - TIME_GRAIN;
        fs::remove_dir(home)?;
        Copier::new(ceiling).copy(&earlier.home(), home)
    })
    .await
}

async fn keep_set_up(checkout: CleanCheckout, draft: &Cache) -> Result<()> {
    let paths = checkout.made_paths().await?;
    if paths.len() > MAX_PATHS {
        return Err(Error::Scattered { limit: MAX_PATHS });
    }
    let home = draft.home();
    disk::at(draft.folder(), move |folder| {
        gather(checkout.files().root(), &paths, folder)?;
        fs::rename(checkout.home(), home)
    })
    .await
}
