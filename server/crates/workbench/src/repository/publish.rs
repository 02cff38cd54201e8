//! Moving the source's branch, only if it still stands where it was seen.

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

impl Repository {
    /// Moves `target.branch` from `target.commit` to `commit`: by a push for a URL, and for a folder in place, along
    /// with the working tree that has the branch checked out.
    ///
    /// Safe to repeat. Once begun it runs to its end even if the future is dropped, so no working tree is left half
    /// updated. After an error the commit may still have landed: [`contains`](Self::contains) decides.
    pub async fn publish(&self, target: &Target, commit: &CommitId) -> Result<Published> {
        if !self.contains(commit, &target.commit).await? {
            return Err(Error::NotOnTarget { commit: commit.clone(), target: target.commit.clone() });
        }
        let (repository, target, commit) = (self.clone(), target.clone(), commit.clone());
        disk::finished(tokio::spawn(async move { repository.swap(&target, &commit).await })).await
    }

    /// Waits for any publishing that is under way, whose caller may be gone.
    pub async fn publishing_ended(&self) {
        drop(self.mirror.publishing.lock().await);
    }

    async fn swap(&self, target: &Target, commit: &CommitId) -> Result<Published> {
        let _publishing = self.mirror.publishing.lock().await;
        let outcome = match self.source.folder() {
            Some(path) => folder::publish(&self.mirror, path, target, commit).await?,
            None => self.push(target, commit).await?,
        };
        if !matches!(outcome, Published::Refused(_)) {
            return Ok(outcome);
        }
        // Servers word a lost race in many ways, so the branch itself is asked.
        Ok(match self.probe_branch(&target.branch).await {
            Ok(now) if now.commit == *commit => Published::Landed,
            Ok(now) if now.commit != target.commit => Published::TargetMoved,
            Err(Error::NoSuchBranch { .. }) => Published::TargetMoved,
            Err(error) if error.is_transient() => return Err(error),
            _ => outcome,
        })
    }

    async fn push(&self, target: &Target, commit: &CommitId) -> Result<Published> {
        let branch = format!("refs/heads/{}", target.branch);
        let output = self
            .transfer_git("push")
            .args(["--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--no-recurse-submodules"])
            .arg(format!("--force-with-lease={branch}:{}", target.commit))
            .args(["--", self.source.address(), &format!("{commit}:{branch}")])
            .output()
            .await?;
        if output.succeeded() {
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
