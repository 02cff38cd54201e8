//! The bare repository that caches a source and holds every commit made from it.
//!
//! Its skeleton and refs are plain files (see gitrepository-layout), written here directly. That saves a process each
//! time, and leaves no lock behind when the server is killed. It never stores the source's address.
//!
//! Git reads every ref to fetch or push, and the mirror gains several with each task. So transfers run in a second
//! repository inside it, which has the same objects and only a few refs.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::NamedTempFile;
use tokio::sync::Mutex;

use super::commits::{Commit, Remembered};
use super::remote::Look;
use crate::git::Git;
use crate::{CommitId, Result, Saved, disk};

/// Outranks every `.gitattributes`, so that no file can be converted, merged its own way or hidden from a diff.
pub(crate) const ATTRIBUTES: &str =
    "* -text -ident !eol !filter !working-tree-encoding !diff !merge !conflict-marker-size\n";

pub(super) const TRANSFERS: &str = "transfers";
/// Each fetch adds a pack, and git looks through all of them for an object.
const MAX_PACKS: usize = 32;
const CONFIG: &str = "[core]\nrepositoryformatversion = 0\nbare = true\n";

pub(crate) struct Mirror {
    folder: PathBuf,
    /// Held while the mirror is created or fetched into.
    pub(super) fetching: Mutex<()>,
    /// Held while the default branch is looked up.
    pub(super) looking: Mutex<Option<Look>>,
    /// Held while the source's branch is moved.
    pub(super) publishing: Mutex<()>,
    /// Held while packs are combined.
    tidying: Mutex<()>,
    pub(super) remembered: Remembered,
}

impl Mirror {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            fetching: Mutex::default(),
            looking: Mutex::default(),
            publishing: Mutex::default(),
            tidying: Mutex::default(),
            remembered: Remembered::default(),
        }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn git<'a>(&self, action: &'static str) -> Git<'a> {
        Git::isolated(action).env("GIT_DIR", &self.folder)
    }

    pub(super) async fn create_if_missing(&self) -> Result<()> {
        disk::at(&self.folder, |folder| {
            let transfers = folder.join(TRANSFERS);
            if transfers.join("HEAD").exists() {
                return Ok(());
            }
            for part in ["objects", "info", "refs/commits", "refs/checkouts", "refs/removed"] {
                fs::create_dir_all(folder.join(part))?;
            }
            fs::write(folder.join("info/attributes"), ATTRIBUTES)?;
            fs::create_dir_all(transfers.join("refs"))?;
            for shared in ["objects", "shallow"] {
                let linked = symlink(Path::new("..").join(shared), transfers.join(shared));
                linked.or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })?;
            }
            [folder, &transfers].into_iter().try_for_each(|repository| {
                fs::write(repository.join("config"), CONFIG)?;
                replace(repository, "HEAD", "ref: refs/heads/unused")
            })
        })
        .await
    }

    pub(crate) async fn has(&self, commit: &CommitId) -> Result<bool> {
        Ok(self.keeps(commit).await || self.git("cat-file").args(["-e", commit.as_str()]).output().await?.succeeded())
    }

    /// Whether [`keep`](Self::keep) was called for `commit`, which can be told without a process.
    pub(super) async fn keeps(&self, commit: &CommitId) -> bool {
        tokio::fs::metadata(self.folder.join("refs/commits").join(commit.as_str())).await.is_ok()
    }

    /// Gives `commit` a ref of its own.
    pub(crate) async fn keep(&self, commit: &CommitId) -> Result<()> {
        self.set_ref(format!("refs/commits/{commit}"), commit).await
    }

    pub(crate) async fn set_ref(&self, name: String, commit: &CommitId) -> Result<()> {
        let commit = commit.clone();
        disk::at(&self.folder, move |folder| replace(folder, &name, commit.as_str())).await
    }

    /// Makes `commit`, keeps it, and packs what it adds to its first parent.
    pub(crate) async fn save(&self, commit: Commit) -> Result<Saved> {
        let parent = commit.parents[0].clone();
        let id = self.commit(commit).await?;
        Ok(tokio::try_join!(self.keep(&id), self.pack(id.clone(), &parent))?.1)
    }

    /// Packs what `commit` adds to `since`.
    pub(crate) async fn pack(&self, commit: CommitId, since: &CommitId) -> Result<Saved> {
        let range = format!("{commit}\n^{since}\n");
        let git = self.git("pack-objects").args(["--revs", "--thin", "--delta-base-offset", "--stdout", "--quiet"]);
        Ok(Saved { pack: git.input(range.as_bytes()).run().await?, commit })
    }

    /// Combines the small packs in the background once there are many. No object is dropped, reachable or not.
    pub(super) fn tidy(self: Arc<Self>) {
        tokio::spawn(async move {
            let Ok(_tidying) = self.tidying.try_lock() else { return };
            let is_pack = |entry: &fs::DirEntry| entry.path().extension().is_some_and(|kind| kind == "pack");
            let count = move |folder: &Path| Ok(fs::read_dir(folder)?.flatten().filter(is_pack).count());
            if disk::at(&self.folder.join("objects/pack"), count).await.is_ok_and(|packs| packs > MAX_PACKS)
                && let Err(error) = self
                    .git("repack")
                    .args(["--geometric=2", "-d", "-n", "--quiet", "--no-write-bitmap-index"])
                    .run()
                    .await
            {
                tracing::warn!(%error, "could not combine a mirror's packs");
            }
        });
    }

    pub(super) async fn import(&self, pack: &[u8]) -> Result<()> {
        self.git("index-pack").args(["--stdin", "--fix-thin"]).input(pack).run().await.map(drop)
    }
}

/// Writes a one-line file in such a way that git sees all of it or none.
fn replace(folder: &Path, name: &str, line: &str) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(folder)?;
    writeln!(file, "{line}")?;
    file.persist(folder.join(name))?;
    Ok(())
}
