//! Reading from the source.

use std::fs;
use std::time::{Duration, Instant};

use super::Repository;
use super::mirror::TRANSFERS;
use crate::git::{Git, Output, as_text};
use crate::{CommitId, Error, Fingerprint, Result, Source, disk};

const PROBE_DEADLINE: Duration = Duration::from_secs(30);
/// Long enough for the first fetch of a large repository.
const TRANSFER_DEADLINE: Duration = Duration::from_secs(15 * 60);
const REFRESH_PATIENCE: Duration = Duration::from_secs(10);
const SHARING_PATIENCE: Duration = Duration::from_secs(2);

/// The branch that work lands on, and where it stood when it was looked up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// Such as `main`, without `refs/heads/`.
    pub branch: String,
    pub commit: CommitId,
}

/// A look at the default branch.
pub(super) struct Look {
    began: Instant,
    /// What one credential may see is not for those who have another.
    source: Source,
    seen: Target,
}

impl Repository {
    /// Looks up the default branch without downloading or storing anything.
    ///
    /// That is the one that the source's `HEAD` names. Where it names none, it is `main`, `master` or the only branch.
    pub async fn probe(&self) -> Result<Target> {
        let head = self.list_remote("HEAD").await?;
        let branch = head.iter().find_map(|(value, _)| value.strip_prefix("ref: refs/heads/"));
        let commit = head.iter().find_map(|(value, _)| value.parse().ok());
        if let (Some(branch), Some(commit)) = (branch, commit) {
            return Ok(Target { branch: branch.to_owned(), commit });
        }

        let branches = self.branches("*").await?;
        let named = |name| branches.iter().find(|target| target.branch == name);
        let address = self.source.to_string();
        match (named("main").or_else(|| named("master")), branches.as_slice()) {
            (Some(target), _) | (None, [target]) => Ok(target.clone()),
            (None, []) => Err(Error::Empty { address }),
            (None, _) => Err(Error::NoDefaultBranch { address }),
        }
    }

    /// Brings the default branch into the mirror. Takes one git call if it has not moved, and two if it has.
    pub async fn fetch(&self) -> Result<Target> {
        self.download_branch(self.shared_probe().await?).await
    }

    /// Tasks that start together share a look, as long as it began after each of them asked.
    async fn shared_probe(&self) -> Result<Target> {
        let asked = Instant::now();
        // Behind a look that hangs, they would otherwise all hang in turn.
        let Ok(mut last) = tokio::time::timeout(SHARING_PATIENCE, self.mirror.looking.lock()).await else {
            return self.probe().await;
        };
        if let Some(look) = last.as_ref().filter(|look| look.began > asked && look.source == self.source) {
            return Ok(look.seen.clone());
        }
        let look = Look { began: Instant::now(), source: self.source.clone(), seen: self.probe().await? };
        Ok(last.insert(look).seen.clone())
    }

    /// Brings one branch into the mirror. Use it to land on the branch that a task started from: a folder's default
    /// branch changes whenever its owner switches branches.
    pub async fn fetch_branch(&self, branch: &str) -> Result<Target> {
        self.download_branch(self.probe_branch(branch).await?).await
    }

    /// [`Self::fetch_branch`] for a branch that may well have moved, which it brings with one connection instead of two.
    pub async fn refresh_branch(&self, branch: &str) -> Result<Target> {
        let transfer = async {
            let _fetching = self.mirror.fetching.lock().await;
            self.transfer(&format!("refs/heads/{branch}")).await
        };
        match tokio::time::timeout(REFRESH_PATIENCE, transfer).await {
            Ok(Ok(commit)) => Ok(Target { branch: branch.to_owned(), commit }),
            // Looking first tells a missing branch from a refusal, and a silent source from a large download.
            _ => self.fetch_branch(branch).await,
        }
    }

    /// Brings the head of a pull request into the mirror, whether its branch is in this repository or in a fork.
    pub async fn fetch_pull_request(&self, number: i64) -> Result<CommitId> {
        let wanted = format!("refs/pull/{number}/head");
        match self.list_remote(&wanted).await?.into_iter().find(|(_, name)| *name == wanted) {
            Some((commit, _)) => self.download(&wanted, commit.parse()?).await,
            None => Err(Error::NoSuchPullRequest { address: self.source.to_string(), number }),
        }
    }

    pub(super) async fn probe_branch(&self, branch: &str) -> Result<Target> {
        let found = self.branches(branch).await?.into_iter().find(|target| target.branch == branch);
        found.ok_or_else(|| Error::NoSuchBranch { address: self.source.to_string(), branch: branch.to_owned() })
    }

    pub(super) async fn fetch_commit(&self, commit: &CommitId) -> Result<()> {
        self.fetch().await?;
        if self.has(commit).await? {
            return Ok(());
        }
        // It is on another branch, or on none any more. Most servers still give it out by its id.
        let _fetching = self.mirror.fetching.lock().await;
        match self.transfer(commit.as_str()).await {
            Err(error) if !error.is_transient() => Err(Error::MissingCommit(commit.clone())),
            result => result.map(drop),
        }
    }

    /// A call that moves objects between the mirror and the source.
    pub(super) async fn transfer_git<'a>(&self, action: &'static str) -> Result<Git<'a>> {
        Ok(self
            .source_git(action)
            .await?
            .env("GIT_DIR", self.mirror.folder().join(TRANSFERS))
            .deadline(TRANSFER_DEADLINE))
    }

    /// Sorts a failure to talk to the source by what a person can do about it.
    pub(super) fn explain(&self, output: &Output) -> Error {
        const DENIED: [&str; 8] = [
            "authentication failed",
            "could not read username",
            "could not read password",
            "permission denied",
            "access denied",
            "host key verification failed",
            "returned error: 401",
            "returned error: 403",
        ];
        const ABSENT: [&str; 6] = [
            "does not appear to be a git repository",
            "not a git repository",
            "is this a git repository?",
            "repository not found",
            "' not found",
            "repository not exported",
        ];

        let (address, words) = (self.source.to_string(), output.words.clone());
        let lowercase = words.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lowercase.contains(phrase));
        if says(&["dubious ownership"]) {
            Error::ForeignFolder { address, words }
        } else if says(&["returned error: 30"]) {
            Error::Redirected { address }
        } else if says(&["host identification has changed"]) {
            Error::HostKeyChanged { address, words }
        } else if says(&ABSENT) {
            Error::NotARepository { address, words }
        } else if says(&DENIED) {
            Error::Denied { address, words }
        } else if self.source.is_on_server() {
            output.failure()
        } else {
            Error::Unreachable { address, words }
        }
    }

    async fn download_branch(&self, target: Target) -> Result<Target> {
        let commit = self.download(&format!("refs/heads/{}", target.branch), target.commit).await?;
        Ok(Target { commit, ..target })
    }

    /// Fetches the ref `name`, unless the commit at which it was `seen` is here already.
    async fn download(&self, name: &str, seen: CommitId) -> Result<CommitId> {
        if self.mirror.keeps(&seen).await {
            return Ok(seen);
        }
        let _fetching = self.mirror.fetching.lock().await;
        if self.mirror.keeps(&seen).await { Ok(seen) } else { self.transfer(name).await }
    }

    /// Fetches a ref or commit. The caller holds `fetching`, so any lock file is one that a killed server left.
    async fn transfer(&self, wanted: &str) -> Result<CommitId> {
        self.mirror.create_if_missing().await?;
        // Sixteen refs are enough to tell the source what the mirror has of the branches that are in use.
        let incoming = format!("refs/incoming-{}", &Fingerprint::of([wanted.as_bytes()]).as_str()[..1]);
        let file = self.mirror.folder().join(TRANSFERS).join(&incoming);
        for lock in [file.with_extension("lock"), self.mirror.folder().join("shallow.lock")] {
            disk::at(&lock, |lock| disk::unless_absent(fs::remove_file(lock))).await?;
        }

        let output = self
            .transfer_git("fetch")
            .await?
            .args(["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc", "--update-shallow"])
            .args(["--no-recurse-submodules", "--", self.source.address(), &format!("+{wanted}:{incoming}")])
            .output()
            .await?;
        if !output.succeeded() {
            return Err(self.explain(&output));
        }
        let commit = disk::at(&file, |path| fs::read_to_string(path)).await?;
        let commit = commit.trim_end().parse()?;
        self.mirror.keep(&commit).await?;
        self.mirror.clone().tidy();
        Ok(commit)
    }

    async fn branches(&self, pattern: &str) -> Result<Vec<Target>> {
        let listed = self.list_remote(&format!("refs/heads/{pattern}")).await?;
        let mut branches = Vec::new();
        for (value, name) in &listed {
            if let Some(branch) = name.strip_prefix("refs/heads/") {
                branches.push(Target { branch: branch.to_owned(), commit: value.parse()? });
            }
        }
        Ok(branches)
    }

    /// The source's refs that match `pattern`, as value and name.
    async fn list_remote(&self, pattern: &str) -> Result<Vec<(String, String)>> {
        // Git filters by the pattern itself. Only `--heads` spares the server from listing every tag and pull request.
        let scope = if pattern.starts_with("refs/heads/") { "--heads" } else { "--symref" };
        let git = self.source_git("ls-remote").await?.args([scope, "--", self.source.address(), pattern]);
        let output = git.deadline(PROBE_DEADLINE).output().await?;
        if !output.succeeded() {
            return Err(self.explain(&output));
        }
        let listing = as_text(&output.stdout);
        let refs = listing.lines().filter_map(|line| line.split_once('\t'));
        // Git matches the end of a name, so `HEAD` also finds `refs/remotes/origin/HEAD`.
        let refs = refs.filter(|(_, name)| pattern != "HEAD" || *name == "HEAD");
        Ok(refs.map(|(value, name)| (value.to_owned(), name.to_owned())).collect())
    }
}
