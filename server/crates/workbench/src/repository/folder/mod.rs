//! Publishing into a folder on the server, where a person may be at work.

mod branch_lock;
mod working_tree;

use std::path::{Path, PathBuf};

use branch_lock::BranchLock;
use working_tree::WorkingTree;

use super::publish::Move;
use super::{Mirror, Published};
use crate::git::{Git, as_path, records};
use crate::{CommitId, Error, Result};

/// What a branch holds before it exists.
const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

pub(super) async fn publish(mirror: &Mirror, folder: &Path, step: &Move) -> Result<Published> {
    match land(mirror, folder, step).await {
        Err(Error::Git { words, .. }) => Ok(Published::Refused(words)),
        outcome => outcome,
    }
}

/// The files move before the branch does. A kill in between leaves the change staged, and the next attempt finishes
/// it. The other order would count as landed while the working tree held the change's reversal.
async fn land(mirror: &Mirror, folder: &Path, step: &Move) -> Result<Published> {
    if !folder.is_dir() {
        return Ok(Published::Refused(format!("The folder {} is gone.", folder.display())));
    }
    send_objects(mirror, folder, step).await?;

    let (old, new) = (step.from.as_ref().map_or(EMPTY_TREE, CommitId::as_str), step.to.as_str());
    let lock = BranchLock::take(folder, step).await?;
    let mut trees = Vec::new();
    for path in checked_out_in(folder, &step.branch).await? {
        let tree = WorkingTree::open(path).await?;
        let in_the_way = tree.in_the_way(old, new).await?;
        if !in_the_way.is_empty() {
            lock.release().await?;
            return Ok(Published::WouldTouch(in_the_way));
        }
        trees.push(tree);
    }
    for tree in trees {
        if let Err(error) = tree.follow(old, new).await {
            lock.release().await?;
            return Err(error);
        }
    }
    lock.commit().await?;
    Ok(Published::Landed)
}

async fn send_objects(mirror: &Mirror, folder: &Path, step: &Move) -> Result<()> {
    let Some(from) = &step.from else {
        // Only the folder knows what it lacks.
        let git = git_in(folder, "fetch").setting("protocol.version", "2");
        let git = git.args(["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--"]);
        return git.arg(mirror.folder()).arg(step.to.as_str()).run().await.map(drop);
    };
    let saved = mirror.pack(step.to.clone(), from).await?;
    git_in(folder, "unpack-objects").arg("-q").input(&saved.pack).run().await.map(drop)
}

/// The working trees that have `branch` checked out: usually one, and none in a bare folder.
async fn checked_out_in(folder: &Path, branch: &str) -> Result<Vec<PathBuf>> {
    let listing = git_in(folder, "worktree").args(["list", "--porcelain", "-z"]).run().await?;
    let wanted = format!("branch refs/heads/{branch}");
    let mut current = None;
    let mut found = Vec::new();
    for record in records(&listing) {
        if let Some(path) = record.strip_prefix(b"worktree ") {
            current = Some(as_path(path));
        } else if record == wanted.as_bytes() {
            // Where the metadata is kept apart, as for a submodule, git lists that in place of the main working tree.
            let is_metadata = |path: &Path| !path.join(".git").exists() && path.join("HEAD").exists();
            let path = current.map(|path| if is_metadata(path) { folder } else { path });
            found.extend(path.filter(|path| path.join(".git").exists()).map(Path::to_owned));
        }
    }
    Ok(found)
}

/// A call in exactly this folder, never in a repository around it.
fn git_in<'a>(folder: &Path, action: &'static str) -> Git<'a> {
    Git::isolated(action).within(folder).env("GIT_CEILING_DIRECTORIES", folder.parent().unwrap_or(folder))
}
