//! A checkout on disk: `files`, and beside it `git` and `home`.
//!
//! The server's git takes only the index from `git`, and all else from the mirror. The rest of that folder makes it a
//! repository of its own, which commands see read-only so that `git status`, `diff` and `log` work for them.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use tokio::sync::Mutex;

use crate::git::Git;
use crate::repository::ATTRIBUTES;
use crate::sandbox::{History, Place};
use crate::{Command, CommitId, Error, Files, Outcome, Program, Repository, Result, SandboxError, Started, disk};

const MAX_RESET_ROUNDS: usize = 8;

pub(super) struct Tree {
    repository: Repository,
    folder: PathBuf,
    metadata: PathBuf,
    files: Files,
    home: PathBuf,
    /// Held while files are seeded or given.
    pub(super) furnishing: Arc<Mutex<()>>,
}

/// What a [`Place`] borrows besides the tree.
struct Surroundings {
    objects: PathBuf,
    signposts: [PathBuf; 2],
    scratch: PathBuf,
}

impl Tree {
    pub(super) fn new(repository: Repository, folder: PathBuf) -> Self {
        let (metadata, files, home) = (folder.join("git"), Files::new(folder.join("files")), folder.join("home"));
        Self { repository, folder, metadata, files, home, furnishing: Arc::default() }
    }

    pub(super) fn repository(&self) -> &Repository {
        &self.repository
    }

    pub(super) fn files(&self) -> &Files {
        &self.files
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn home(&self) -> &Path {
        &self.home
    }

    pub(super) fn scratch_folder(&self) -> PathBuf {
        self.repository.workbench.scratch_folder()
    }

    pub(super) async fn run(&self, command: &Command) -> Result<Outcome, SandboxError> {
        let paths = self.ready_for(command).await?;
        self.repository.workbench.sandbox().run(&self.place(&paths), command).await
    }

    pub(super) async fn start(&self, program: &Program) -> Result<Started, SandboxError> {
        let paths = self.ready_for(&program.command).await?;
        self.repository.workbench.sandbox().start(Some(self.place(&paths)), &paths.scratch, program).await
    }

    /// The commit that the work started from. `None` unless the checkout was laid out completely.
    pub(super) async fn base(&self) -> Option<CommitId> {
        tokio::fs::read_to_string(self.metadata.join("HEAD")).await.ok()?.trim_end().parse().ok()
    }

    /// Marks the checkout as incomplete, so that its remains are never taken for work.
    pub(super) async fn forget(&self) -> Result<()> {
        disk::at(&self.metadata.join("HEAD"), |head| disk::unless_absent(fs::remove_file(head))).await
    }

    /// Makes the files and the index those of `tip`.
    pub(super) async fn lay_out(&self, base: &CommitId, tip: &CommitId) -> Result<()> {
        let reset = self.base().await.is_some()
            && self
                .despite_pipes(self.reset(tip))
                .await
                .inspect_err(|error| tracing::warn!(%error, "rebuilding a checkout"))
                .is_ok();
        if !reset {
            self.create_empty().await?;
            self.read_tree(tip).await?;
        }
        let (head, shallow) = (format!("{base}\n"), self.repository.mirror.folder().join("shallow"));
        let home = self.home.clone();
        disk::at(&self.metadata, move |metadata| {
            fs::create_dir_all(home)?;
            disk::unless_absent(fs::copy(shallow, metadata.join("shallow")))?;
            fs::write(metadata.join("HEAD"), head)
        })
        .await
    }

    /// Makes the index that of `commit`, leaving the files alone.
    pub(super) async fn unstage(&self, commit: &CommitId) -> Result<()> {
        self.unlock().await?;
        self.git("read-tree").args(["--reset", commit.as_str()]).run().await.map(drop)
    }

    /// Stores the index as a tree.
    pub(super) async fn write(&self) -> Result<String> {
        self.git("write-tree").line().await
    }

    pub(super) fn git<'a>(&self, action: &'static str) -> Git<'a> {
        let git = self.repository.mirror.git(action).within(self.files.root());
        git.env("GIT_WORK_TREE", self.files.root()).env("GIT_INDEX_FILE", self.metadata.join("index"))
    }

    async fn ready_for(&self, command: &Command) -> Result<Surroundings, SandboxError> {
        command.check()?;
        self.files.touch();
        self.give(&command.files).await.map_err(io::Error::other)?;
        let signposts = [".git", "repo"].map(|name| self.folder.join(name));
        Ok(Surroundings { objects: self.objects(), signposts, scratch: self.scratch_folder() })
    }

    fn place<'a>(&'a self, Surroundings { objects, signposts, scratch }: &'a Surroundings) -> Place<'a> {
        let history = Some(History { metadata: &self.metadata, objects, signposts });
        Place { files: &self.files, home: &self.home, scratch, history }
    }

    /// Repeats until nothing is left to remove, since a stray `.gitignore` or link can hide further strays.
    async fn reset(&self, tip: &CommitId) -> Result<()> {
        self.unlock().await?;
        self.clear_submodules(tip).await?;
        for _ in 0..MAX_RESET_ROUNDS {
            self.read_tree(tip).await?;
            if self.git("clean").arg("-ffd").args(self.exclusions().await?).run().await?.is_empty() {
                return Ok(());
            }
        }
        Err(Error::Git { action: "clean", words: "untracked files keep appearing".to_owned() })
    }

    /// Removes the lock that a killed git left.
    async fn unlock(&self) -> Result<()> {
        disk::at(&self.metadata.join("index.lock"), |lock| disk::unless_absent(fs::remove_file(lock))).await
    }

    async fn create_empty(&self) -> Result<()> {
        self.forget().await?;
        let objects = self.objects();
        disk::at(&self.folder, move |folder| {
            disk::remove_folder(folder)?;
            for part in ["files", "git/objects/info", "git/refs", "git/info"] {
                fs::create_dir_all(folder.join(part))?;
            }
            fs::write(folder.join("git/config"), "[core]\nrepositoryformatversion = 0\nworktree = ../repo\n")?;
            // Where nothing can be mounted, these three give git the layout that it finds under bubblewrap.
            fs::write(folder.join(".git"), "gitdir: git\n")?;
            symlink("files", folder.join("repo"))?;
            fs::write(folder.join("git/objects/info/alternates"), objects.as_os_str().as_bytes())?;
            fs::write(folder.join("git/info/attributes"), ATTRIBUTES)
        })
        .await
    }

    fn objects(&self) -> PathBuf {
        self.repository.mirror.folder().join("objects")
    }

    async fn read_tree(&self, tip: &CommitId) -> Result<()> {
        self.git("read-tree").args(["--reset", "-u", tip.as_str()]).run().await.map(drop)
    }
}
