//! What the pipeline needs of GitHub. Git itself is never asked through it: what merged is for the repository to say.

use std::time::Duration;

use secrecy::SecretString;

#[async_trait::async_trait]
pub trait GitHub: Send + Sync {
    /// The `owner/name` in a git URL, if that is on this GitHub.
    fn locate(&self, repo_url: &str) -> Option<String>;

    /// The installation's token, for a workspace that has none of its own.
    fn token(&self) -> Option<SecretString>;

    /// Whether GitHub would refuse a direct push to the branch.
    async fn is_protected(&self, repo: &Repo, branch: &str) -> Result<bool, Fault>;

    async fn pull_request(&self, repo: &Repo, number: i64) -> Result<PullRequest, Fault>;

    /// The newest one between these branches, in any state.
    async fn newest_from(&self, repo: &Repo, head: &str, base: &str) -> Result<Option<PullRequest>, Fault>;

    /// Safe to repeat: if one is open for these branches, it gives that one.
    async fn open(&self, repo: &Repo, proposal: &Proposal) -> Result<PullRequest, Fault>;

    /// Puts the receipt in the body in place of any earlier one, and leaves what people wrote there.
    async fn show_receipt(&self, repo: &Repo, number: i64, receipt: &str) -> Result<(), Fault>;

    async fn close(&self, repo: &Repo, number: i64) -> Result<(), Fault>;

    /// The review comments of people with write access, oldest first, and the CI runs that failed on `commit`.
    async fn remarks(&self, repo: &Repo, number: i64, commit: &str) -> Result<Vec<Remark>, Fault>;
}

/// A repository on GitHub, and what to sign in with.
#[derive(Clone, Debug)]
pub struct Repo {
    /// `owner/name`.
    pub name: String,
    /// Without one, only public repositories can be read.
    pub token: Option<SecretString>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposal {
    pub head: String,
    pub base: String,
    pub title: String,
    /// Markdown.
    pub receipt: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PullRequest {
    pub number: i64,
    /// Of its page. It starts with `https://` or `http://`.
    pub url: String,
    pub title: String,
    pub state: PullState,
    /// `None` if it comes from a fork.
    pub head: Option<String>,
    pub base: String,
    /// False also while GitHub has yet to work it out.
    pub conflicts: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PullState {
    Open,
    Closed,
    Merged {
        /// A login.
        by: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// The same each time that GitHub lists it, and no other remark's.
    pub key: String,
    pub kind: RemarkKind,
    /// A comment's words, or what a CI run says of its failure.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Comment {
        /// A login.
        author: String,
        path: Option<String>,
        /// In the new version of the file.
        line: Option<u32>,
    },
    FailedRun {
        name: String,
    },
}

/// Why GitHub did not do it. The message is a sentence for a person, and quotes GitHub.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It is down or limits the rate.
    Passing {
        message: String,
        retry_after: Option<Duration>,
    },
    Refused(String),
}
