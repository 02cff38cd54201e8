//! Making and reading the mirror's commits.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use super::Mirror;
use crate::{Author, CommitId, Result};

const NAME: &str = "Muster";
const EMAIL: &str = "muster@localhost";
const MAX_REMEMBERED: usize = 256;

/// All that a commit holds, but for its committer: Muster commits under its own name.
#[derive(Clone)]
pub(crate) struct Commit {
    pub(crate) tree: String,
    pub(crate) parents: Vec<CommitId>,
    pub(crate) author: Author,
    pub(crate) message: String,
    /// When it was authored and committed, in git's raw form.
    dates: [String; 2],
}

/// The commits that were made or read lately. A commit never changes, so this spares a process and is never stale.
#[derive(Default)]
pub(super) struct Remembered(Mutex<HashMap<CommitId, Arc<Commit>>>);

impl Commit {
    /// By Muster, now.
    pub(crate) fn new(tree: &str, parent: &CommitId, message: &str) -> Self {
        let now = format!("{} +0000", SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
        Self {
            tree: tree.to_owned(),
            parents: vec![parent.clone()],
            author: Author { name: NAME.to_owned(), email: EMAIL.to_owned() },
            message: message.trim().to_owned(),
            dates: [now.clone(), now],
        }
    }

    pub(crate) fn by(self, author: &Author) -> Self {
        Self { author: author.clone(), ..self }
    }

    pub(crate) fn with_parents(self, parents: Vec<CommitId>) -> Self {
        Self { parents, ..self }
    }
}

impl Mirror {
    pub(crate) async fn commit(&self, commit: Commit) -> Result<CommitId> {
        let ([authored, committed], message) = (&commit.dates, format!("{}\n", commit.message));
        let git = self
            .git("commit-tree")
            .env("GIT_AUTHOR_NAME", &commit.author.name)
            .env("GIT_AUTHOR_EMAIL", &commit.author.email)
            .env("GIT_AUTHOR_DATE", format!("@{authored}"))
            .env("GIT_COMMITTER_NAME", NAME)
            .env("GIT_COMMITTER_EMAIL", EMAIL)
            .env("GIT_COMMITTER_DATE", format!("@{committed}"))
            .args(commit.parents.iter().flat_map(|parent| ["-p", parent.as_str()]));
        let id = git.arg(&commit.tree).input(message.as_bytes()).line().await?.parse()?;
        self.remembered.add(&id, commit);
        Ok(id)
    }

    pub(crate) async fn read(&self, id: &CommitId) -> Result<Arc<Commit>> {
        if let Some(commit) = self.remembered.get(id) {
            return Ok(commit);
        }
        let git = self.git("log").args(["-1", "--date=raw", "--format=%T%n%P%n%an%n%ae%n%ad%n%cd%n%B"]);
        let shown = git.args([id.as_str(), "--"]).line().await?;
        let mut lines = shown.splitn(7, '\n');
        let mut next = || lines.next().unwrap_or_default().to_owned();
        let commit = Commit {
            tree: next(),
            parents: next().split_whitespace().map(str::parse).collect::<Result<_>>()?,
            author: Author { name: next(), email: next() },
            dates: [next(), next()],
            message: next(),
        };
        Ok(self.remembered.add(id, commit))
    }

    /// Both commits must be in the mirror. A commit counts as its own ancestor.
    pub(super) async fn is_ancestor(&self, ancestor: &CommitId, of: &CommitId) -> Result<bool> {
        if ancestor == of || self.remembered.get(of).is_some_and(|commit| commit.parents.contains(ancestor)) {
            return Ok(true);
        }
        self.git("merge-base").args(["--is-ancestor", ancestor.as_str(), of.as_str()]).output().await?.answer()
    }
}

impl Remembered {
    fn get(&self, id: &CommitId) -> Option<Arc<Commit>> {
        self.lock().get(id).cloned()
    }

    fn add(&self, id: &CommitId, commit: Commit) -> Arc<Commit> {
        let (mut commits, commit) = (self.lock(), Arc::new(commit));
        if commits.len() >= MAX_REMEMBERED {
            commits.clear();
        }
        commits.insert(id.clone(), Arc::clone(&commit));
        commit
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<CommitId, Arc<Commit>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
