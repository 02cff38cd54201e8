//! Finding the commit with which someone else merged a branch.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;

use super::Repository;
use crate::disk::{self, Scratch};
use crate::git::{as_text, records};
use crate::{CommitId, Error, Result};

/// How many merges one process tries, before it is seen whether any more are needed.
const TRIALS_AT_ONCE: usize = 200;

/// A commit that may hold the change.
struct Candidate {
    commit: String,
    tree: String,
}

impl Repository {
    /// The oldest commit on the first-parent line of `target` that holds all that `head` changed, whether it came by a
    /// merge commit, a squash or a rebase, and whatever later commits did to it.
    pub async fn find_merged(&self, head: &CommitId, target: &CommitId) -> Result<Option<CommitId>> {
        let base = match self.merge_base(head, target).await {
            Err(Error::Unrelated { .. }) => return Ok(None),
            base => base?,
        };
        if base == *head {
            return self.first_descendant(head, target).await.map(Some);
        }
        for candidates in self.candidates(&base, head, target).await?.chunks(TRIALS_AT_ONCE) {
            if let Some(found) = self.first_holding(head, candidates).await? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Where `head`, an ancestor of `target`, joins its first-parent line.
    async fn first_descendant(&self, head: &CommitId, target: &CommitId) -> Result<CommitId> {
        let git = self.mirror.git("rev-list").args(["--ancestry-path", "--parents", &format!("{head}..{target}")]);
        let listing = git.line().await?;
        let first_parents: HashMap<_, _> =
            listing.lines().map(|line| line.split(' ')).filter_map(|mut ids| ids.next().zip(ids.next())).collect();
        let descends = |commit: &&str| *commit == head.as_str() || first_parents.contains_key(commit);
        let line = std::iter::successors(Some(target.as_str()), |commit| first_parents.get(commit).copied());
        line.take_while(descends).last().unwrap_or(target.as_str()).parse()
    }

    /// The commits since `base` that touch a path of the change, once all of those have been touched. Oldest first.
    async fn candidates(&self, base: &CommitId, head: &CommitId, target: &CommitId) -> Result<Vec<Candidate>> {
        let changed = self.mirror.git("diff-tree").args(["-r", "-z", "--name-only", base.as_str(), head.as_str()]);
        let log = self.mirror.git("log").args(["--first-parent", "--reverse", "--format=%H %T", "--raw", "-z"]);
        let log = log.args(["--find-renames", &format!("{base}..{target}"), "--"]);
        let (changed, log) = tokio::try_join!(changed.run(), log.run())?;
        Ok(disk::blocking(move || read_candidates(&changed, &log)).await)
    }

    /// A commit holds the change if merging `head` into it would alter nothing.
    async fn first_holding(&self, head: &CommitId, candidates: &[Candidate]) -> Result<Option<CommitId>> {
        let trials: String = candidates.iter().map(|candidate| format!("{} {head}\n", candidate.commit)).collect();
        let objects = self.throwaway_objects().await?;
        let git = self.merge_tree().arg("--stdin").env("GIT_OBJECT_DIRECTORY", objects.path());
        let results = as_text(&git.input(trials.as_bytes()).run().await?);
        // Each is 1 if clean, the tree and any conflicts, and ends with an empty record.
        let mut results = candidates.iter().zip(results.split("\0\0"));
        let found = results.find(|(candidate, result)| result.strip_prefix("1\0") == Some(&candidate.tree));
        found.map(|(candidate, _)| candidate.commit.parse()).transpose()
    }

    /// A store that reads from the mirror's, and keeps what trial merges write out of it.
    async fn throwaway_objects(&self) -> Result<Scratch> {
        let objects = self.mirror.folder().join("objects");
        disk::at(&self.workbench.scratch_folder(), move |parent| {
            let store = Scratch::new(parent)?;
            fs::create_dir(store.path().join("info"))?;
            fs::write(store.path().join("info/alternates"), objects.as_os_str().as_bytes()).map(|()| store)
        })
        .await
    }
}

/// In `log`, each `COMMIT TREE` record is followed by its changes: `:MODES IDS STATUS`, a path, and another if renamed.
fn read_candidates(changed: &[u8], log: &[u8]) -> Vec<Candidate> {
    let mut paths: HashSet<_> = records(changed).collect();
    let (mut untouched, mut log, mut candidates) = (paths.clone(), records(log).peekable(), Vec::new());
    while let Some(header) = log.next() {
        let mut touches = false;
        while let Some(change) = log.next_if(|record| record.trim_ascii_start().starts_with(b":")) {
            let is_rename = change.contains(&b'R');
            let touched: Vec<_> = log.by_ref().take(if is_rename { 2 } else { 1 }).collect();
            if touched.iter().any(|path| paths.contains(path)) {
                touches = true;
                for path in touched {
                    untouched.remove(path);
                    // The change follows a file to its new name.
                    paths.insert(path);
                }
            }
        }
        if let Some((commit, tree)) = as_text(header).split_once(' ').filter(|_| touches && untouched.is_empty()) {
            candidates.push(Candidate { commit: commit.to_owned(), tree: tree.to_owned() });
        }
    }
    candidates
}
