//! Git's own lock on a branch, held while its working tree is updated so that nobody commits in between.

use std::io;
use std::path::Path;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

use super::{Move, git_in};
use crate::process::{Group, complaints};
use crate::{CommitId, Error, Result};

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

/// A prepared `git update-ref` transaction. Git abandons it when the server dies, because its input ends.
pub(super) struct BranchLock {
    group: Group,
    requests: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
    stderr: ChildStderr,
}

impl BranchLock {
    /// Fails if the branch is not where the step starts.
    pub(super) async fn take(folder: &Path, step: &Move) -> Result<Self> {
        let mut group = git_in(folder, "update-ref")
            .args(["-m", "muster: land", "-z", "--stdin"])
            .env("GIT_COMMITTER_NAME", "Muster")
            .env("GIT_COMMITTER_EMAIL", "muster@localhost")
            .spawn()?;
        let (requests, answers, stderr) = group.streams();
        let mut lock = Self { group, requests, answers: BufReader::new(answers).lines(), stderr };
        lock.ask("start\0", "start: ok").await?;
        let from = step.from.as_ref().map_or(NO_COMMIT, CommitId::as_str);
        let update = format!("update refs/heads/{}\0{}\0{from}\0prepare\0", step.branch, step.to);
        lock.ask(&update, "prepare: ok").await?;
        Ok(lock)
    }

    pub(super) async fn commit(mut self) -> Result<()> {
        self.ask("commit\0", "commit: ok").await
    }

    pub(super) async fn release(mut self) -> Result<()> {
        self.ask("abort\0", "abort: ok").await
    }

    async fn ask(&mut self, request: &str, expected: &str) -> Result<()> {
        let answer: io::Result<_> = async {
            self.requests.write_all(request.as_bytes()).await?;
            self.answers.next_line().await
        }
        .await;
        match answer {
            Ok(Some(line)) if line == expected => return Ok(()),
            Ok(Some(_)) => self.group.stop(),
            Ok(None) | Err(_) => {}
        }
        let words = complaints(&mut self.stderr).await.map_err(Error::GitUnavailable)?;
        Err(Error::Git { action: "update-ref", words })
    }
}
