//! The bare repository that caches a source and holds every commit made from it.
//!
//! Its skeleton and refs are plain files (see gitrepository-layout), written here directly. That saves a process each
//! time, and leaves no lock behind when the server is killed. It never stores the source's address.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tempfile::NamedTempFile;
use tokio::sync::Mutex;

use crate::git::Git;
use crate::{Author, CommitId, Result, Saved, Target, disk};

/// Outranks every `.gitattributes`, so that no file can be converted, merged its own way or hidden from a diff.
pub(crate) const ATTRIBUTES: &str =
    "* -text -ident !eol !filter !working-tree-encoding !diff !merge !conflict-marker-size\n";

pub(crate) struct Mirror {
    folder: PathBuf,
    /// Held while the mirror is created or fetched into.
    pub(super) fetching: Mutex<()>,
    /// Held while the default branch is looked up. Holds when the last look began, and what it saw.
    pub(super) looking: Mutex<Option<(Instant, Target)>>,
    /// Held while the source's branch is moved.
    pub(super) publishing: Mutex<()>,
}

impl Mirror {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder, fetching: Mutex::default(), looking: Mutex::default(), publishing: Mutex::default() }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn git<'a>(&self, action: &'static str) -> Git<'a> {
        Git::isolated(action).env("GIT_DIR", &self.folder)
    }

    pub(super) async fn create_if_missing(&self) -> Result<()> {
        disk::at(&self.folder, |folder| {
            if folder.join("HEAD").exists() {
                return Ok(());
            }
            for part in ["objects", "info", "refs/commits", "refs/checkouts", "refs/removed"] {
                fs::create_dir_all(folder.join(part))?;
            }
            fs::write(folder.join("config"), "[core]\nrepositoryformatversion = 0\nbare = true\n")?;
            fs::write(folder.join("info/attributes"), ATTRIBUTES)?;
            replace(folder, "HEAD", "ref: refs/heads/unused")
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

    pub(crate) async fn tree_of(&self, commit: &CommitId) -> Result<String> {
        self.git("rev-parse").arg("--verify").arg(format!("{commit}^{{tree}}")).line().await
    }

    /// Commits `tree` on top of `parent`. Muster is the committer, and the author too unless one is given.
    pub(crate) async fn commit(
        &self,
        tree: &str,
        parent: &CommitId,
        message: &str,
        author: Option<&Author>,
    ) -> Result<CommitId> {
        let mut git = self.git("commit-tree").setting("user.name", "Muster").setting("user.email", "muster@localhost");
        if let Some(author) = author {
            git = git.env("GIT_AUTHOR_NAME", &author.name).env("GIT_AUTHOR_EMAIL", &author.email);
        }
        let message = format!("{}\n", message.trim());
        git.args([tree, "-p", parent.as_str()]).input(message.as_bytes()).line().await?.parse()
    }

    /// Packs what `commit` adds to `since`.
    pub(crate) async fn pack(&self, commit: CommitId, since: &CommitId) -> Result<Saved> {
        let range = format!("{commit}\n^{since}\n");
        let git = self.git("pack-objects").args(["--revs", "--thin", "--delta-base-offset", "--stdout", "--quiet"]);
        Ok(Saved { pack: git.input(range.as_bytes()).run().await?, commit })
    }

    pub(super) async fn import(&self, pack: &[u8]) -> Result<()> {
        self.git("index-pack").args(["--stdin", "--fix-thin"]).input(pack).run().await.map(drop)
    }
}

/// Writes a one-line file in such a way that git sees all of it or none.
fn replace(folder: &Path, name: &str, line: &str) -> std::io::Result<()> {
    let mut file = NamedTempFile::new_in(folder)?;
    writeln!(file, "{line}")?;
    file.persist(folder.join(name))?;
    Ok(())
}
