//! A GitHub with one private repository, which refuses what the real one would. Its branches are those of a real bare
//! repository, and its people act through the methods here.

mod ci;
mod door;
mod git;
mod hook;
mod prose;
mod pulls;
mod reviews;
mod smart_http;

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value, json};
use tokio::task::AbortHandle;

pub use door::{Call, Failure};
pub use git::MergeStyle;
pub use hook::{Delivery, sign};
pub use prose::prose;
pub use pulls::Pull;

use crate::wait::Watched;
use crate::{Loopback, Repo};

pub struct GitHub {
    server: Loopback,
    state: Watched<State>,
    courier: AbortHandle,
}

#[derive(Default)]
struct State {
    git: git::Bare,
    /// `owner/name`, the current one last.
    names: Vec<String>,
    pulls: Vec<Pull>,
    reviews: Vec<reviews::Review>,
    runs: Vec<ci::Run>,
    statuses: Vec<ci::Status>,
    /// The types of the rules that rulesets put on each branch.
    rules: BTreeMap<String, Vec<String>>,
    classically_protected: Vec<String>,
    denied: Vec<&'static str>,
    failures: VecDeque<Failure>,
    calls: Vec<Call>,
    hook: hook::Hook,
    last_id: i64,
}

impl GitHub {
    pub const REPO: &str = "acme/shop";
    /// The only token that is accepted.
    pub const TOKEN: &str = "ghp_made_up_token";
    pub const WEBHOOK_SECRET: &str = "made-up GitHub secret";
    /// The number of the first pull request, which no task in a test has.
    pub const FIRST: i64 = 42;

    pub const WRITER: &str = "writer";
    /// A collaborator who may only read.
    pub const READER: &str = "reader";
    pub const STRANGER: &str = "stranger";

    /// The repository must be a remote, and must outlive this.
    pub async fn start(repo: &Repo) -> Self {
        let state = Watched::<State>::default();
        state.change(|state| (state.git, state.names) = (git::Bare::at(repo.path()), vec![Self::REPO.into()]));
        let courier = tokio::spawn(hook::deliver(state.clone())).abort_handle();
        let router = door::router(state.clone()).merge(smart_http::router(repo.path().into()));
        Self { server: Loopback::serve(router).await, state, courier }
    }

    /// The value for `GITHUB_API_URL`. It has a path, like an Enterprise Server's.
    pub fn url(&self) -> String {
        format!("{}{}", self.server.url(), door::BASE)
    }

    /// Where git finds the repository, with the token as its password.
    pub fn git_url(&self) -> String {
        format!("{}/{}.git", self.server.url(), Self::REPO)
    }

    /// Gives the repository another `owner/name`. The old one redirects.
    pub fn transfer(&self, name: &str) {
        self.state.change(|state| state.names.push(name.into()));
    }

    /// Turns classic protection on, after which git refuses pushes to the branch.
    pub fn protect(&self, branch: &str) {
        self.state.change(|state| {
            state.classically_protected.push(branch.into());
            state.git.refuse_pushes(&state.classically_protected);
        });
    }

    /// Lists a ruleset's rule, such as `pull_request`, for the branch. Git does not enforce it.
    pub fn add_rule(&self, branch: &str, rule: &str) {
        self.state.change(|state| state.rules.entry(branch.into()).or_default().push(rule.into()));
    }

    /// Takes `checks`, `actions`, `statuses`, `rules` or `write` away from the token.
    pub fn deny(&self, permission: &'static str) {
        self.state.change(|state| state.denied.push(permission));
    }

    /// Failures queue up.
    pub fn fail_next(&self, failure: Failure) {
        self.state.change(|state| state.failures.push_back(failure));
    }

    /// Every request so far, oldest first.
    pub fn calls(&self) -> Vec<Call> {
        self.state.read(|state| state.calls.clone())
    }

    /// Waits for a request to a path that ends this way, among those that follow the first `seen`.
    pub async fn await_call(&self, seen: usize, ending: &str) {
        let is_made = |state: &State| state.calls[seen..].iter().any(|call| call.path.ends_with(ending));
        self.state.expect(&format!("a request for {ending}"), is_made, State::summary).await;
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        self.courier.abort();
        if std::thread::panicking() {
            eprintln!("{}", self.state.read(State::summary));
        }
    }
}

impl State {
    fn name(&self) -> &str {
        self.names.last().expect("a repository with a name")
    }

    fn owner(&self) -> &str {
        self.name().split('/').next().unwrap_or_default()
    }

    fn repository(&self) -> Value {
        json!({ "id": door::REPOSITORY_ID, "full_name": self.name(), "owner": { "login": self.owner() } })
    }

    /// Too large for 32 bits, as real ones are. A later thing has a larger one.
    fn next_id(&mut self) -> i64 {
        self.last_id += 1;
        (1 << 33) + self.last_id
    }

    fn branch(&self, name: &str) -> Option<Value> {
        let is_classic = self.classically_protected.iter().any(|branch| branch == name);
        let protected = is_classic || self.rules.contains_key(name);
        let commit = json!({ "sha": self.git.tip(name)? });
        Some(json!({ "name": name, "commit": commit, "protected": protected, "protection": { "enabled": is_classic } }))
    }

    fn summary(&self) -> String {
        const SHOWN_CALLS: usize = 20;
        let describe = |call: &Call| format!("{} {} {}", call.status, call.method, call.path);
        let calls: Vec<_> = self.calls.iter().rev().take(SHOWN_CALLS).rev().map(describe).collect();
        let pulls: Vec<_> = self.pulls.iter().map(|pull| format!("{pull:.300?}")).collect();
        format!("GitHub has {pulls:#?}\nIt last answered {calls:#?}")
    }
}
