//! Moving the source's branch, only if it still stands where it was seen.

use super::mirror::TRANSFERS;
use super::{Repository, Target, folder};
use crate::git::as_text;
use crate::{CommitId, Error, Result, disk};

/// How an attempt to publish ended. Nothing has changed unless it is `Landed`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Published {
    /// The branch now points at the commit.
    Landed,
    /// Someone else moved the branch first. Fetch, and work out the landing again.
    TargetMoved,
    /// The folder has uncommitted edits, or untracked or ignored files, at these paths.
    WouldTouch(Vec<String>),
    /// The source said no, in these words.
    Refused(String),
}

/// One step of a branch.
pub(super) struct Move {
    pub(super) branch: String,
    /// `None` if the branch is to be created.
    pub(super) from: Option<CommitId>,
    pub(super) to: CommitId,
}

impl Repository {
    /// Moves `target.branch` from `target.commit` to `commit`: by a push for a URL, and for a folder in place, along
    /// with the working tree that has the branch checked out.
    ///
    /// Safe to repeat. Once begun it runs to its end even if the future is dropped, so no working tree is left half
    /// updated. After an error the commit may still have landed: [`contains`](Self::contains) decides.
    pub async fn publish(&self, target: &Target, commit: &CommitId) -> Result<Published> {
        self.publish_branch(&target.branch, Some(&target.commit), commit).await
    }

    /// [`publish`](Self::publish) for a branch that is `expected` at a commit or, given `None`, not to exist yet.
    pub async fn publish_branch(
        &self,
        branch: &str,
        expected: Option<&CommitId>,
        commit: &CommitId,
    ) -> Result<Published> {
        if !is_branch_name(branch) {
            return Err(Error::InvalidBranch(branch.to_owned()));
        }
        // A new branch has no history to lose, but the commit must be here all the same.
        let kept = expected.unwrap_or(commit);
        if !self.contains(commit, kept).await? {
            return Err(Error::NotOnTarget { commit: commit.clone(), target: kept.clone() });
        }
        let step = Move { branch: branch.to_owned(), from: expected.cloned(), to: commit.clone() };
        let repository = self.clone();
        disk::finished(tokio::spawn(async move { repository.swap(&step).await })).await
    }

    /// Waits for any publishing that is under way, whose caller may be gone.
    pub async fn publishing_ended(&self) {
        drop(self.mirror.publishing.lock().await);
    }

    async fn swap(&self, step: &Move) -> Result<Published> {
        let _publishing = self.mirror.publishing.lock().await;
        let outcome = match self.source.folder() {
            Some(path) => folder::publish(&self.mirror, path, step).await?,
            None => self.push(step).await?,
        };
        if !matches!(outcome, Published::Refused(_)) {
            return Ok(outcome);
        }
        // Servers word a lost race in many ways, so the branch itself is asked.
        Ok(match self.probe_branch(&step.branch).await {
            Ok(now) if now.commit == step.to => Published::Landed,
            Ok(now) if Some(&now.commit) != step.from.as_ref() => Published::TargetMoved,
            Err(Error::NoSuchBranch { .. }) if step.from.is_some() => Published::TargetMoved,
            Err(error) if error.is_transient() => return Err(error),
            _ => outcome,
        })
    }

    async fn push(&self, step: &Move) -> Result<Published> {
        let branch = format!("refs/heads/{}", step.branch);
        let output = self
            .transfer_git("push")
            .await?
            .args(["--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--no-recurse-submodules"])
            .arg(format!("--force-with-lease={branch}:{}", step.from.as_ref().map_or("", CommitId::as_str)))
            .args(["--", self.source.address(), &format!("{}:{branch}", step.to)])
            .output()
            .await?;
        if output.succeeded() {
            // So that the next fetch does not bring it back.
            self.mirror.set_ref(format!("{TRANSFERS}/refs/pushed"), &step.to).await?;
            return Ok(Published::Landed);
        }
        let report = as_text(&output.stdout);
        match report.lines().find(|line| line.starts_with('!')).and_then(|line| line.rsplit('\t').next()) {
            Some(verdict) => Ok(Published::Refused(format!("{verdict}\n{}", output.words))),
            None => match self.explain(&output) {
                Error::Denied { words, .. } => Ok(Published::Refused(words)),
                error => Err(error),
            },
        }
    }
}

/// The rules of `git check-ref-format --branch`.
fn is_branch_name(name: &str) -> bool {
    let is_fit = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
    let has_syntax = name.contains(|c: char| c.is_ascii_control() || r" ~^:?*[\".contains(c))
        || ["..", "@{"].iter().any(|text| name.contains(text));
    let is_reserved = name.starts_with('-') || name.ends_with('.') || name == "HEAD";
    name.split('/').all(is_fit) && !has_syntax && !is_reserved
}
