//! The client against a strict fake GitHub on loopback, and the webhook on a real store.

#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod ci;
mod description;
mod protection;
mod pulls;
mod requests;
mod reviews;
mod settings;
mod webhook;

use std::collections::HashMap;
use std::sync::Arc;

use muster_domain::github::{Fault, GitHub as _, Proposal, Remark, Repo};
use muster_domain::models::Variables;
use muster_github::{BadVariable, GitHubClient};
use muster_testkit::GitHub;

const BRANCH: &str = "muster/1-greeting";

/// A repository on the fake, with a branch that is one commit ahead.
struct Fixture {
    github: GitHub,
    git: muster_testkit::Repo,
    client: GitHubClient,
    repo: Repo,
    commit: String,
}

impl Fixture {
    async fn start() -> Self {
        let git = muster_testkit::Repo::remote(&[("greeting.txt", "Hello.\n")]);
        let github = GitHub::start(&git).await;
        let commit = github.push(BRANCH, "Greet warmly", &[("greeting.txt", "Welcome!\n")]);
        let client = client(&[("GITHUB_API_URL", &github.url())]).unwrap();
        Self { github, git, client, repo: repo(GitHub::TOKEN), commit }
    }

    /// With the branch's pull request open, as [`GitHub::FIRST`].
    async fn opened() -> Self {
        let fixture = Self::start().await;
        fixture.github.open(BRANCH, "Greet warmly", "");
        fixture
    }

    async fn remarks(&self) -> Vec<Remark> {
        self.client.remarks(&self.repo, GitHub::FIRST, &self.commit).await.unwrap()
    }

    async fn texts(&self) -> Vec<String> {
        self.remarks().await.into_iter().map(|remark| remark.text).collect()
    }

    fn writes(&self) -> usize {
        self.github.calls().iter().filter(|call| call.method != "GET").count()
    }
}

fn client(variables: &[(&str, &str)]) -> Result<GitHubClient, BadVariable> {
    let values: HashMap<String, String> = variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let variables: Variables = Arc::new(move |name| values.get(name).cloned());
    GitHubClient::new(&variables)
}

fn repo(token: &str) -> Repo {
    Repo { name: GitHub::REPO.into(), token: Some(token.into()) }
}

fn proposal() -> Proposal {
    Proposal { head: BRANCH.into(), base: "main".into(), title: "Greet warmly".into(), receipt: "All passed.".into() }
}

#[track_caller]
fn refusal<T: std::fmt::Debug>(outcome: Result<T, Fault>) -> String {
    match outcome {
        Err(Fault::Refused(why)) => why,
        other => panic!("expected a refusal, but got {other:?}"),
    }
}
