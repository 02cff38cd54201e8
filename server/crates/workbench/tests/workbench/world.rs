//! A temporary project and a workbench on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use muster_workbench::{Author, Checkout, Command, CommitId, Host, Repository, Target, Work, Workbench};
use proptest::test_runner::{Config, RngSeed};
use secrecy::SecretString;
use tempfile::TempDir;

/// File names that git would quote, or take for something else.
pub(crate) const ODD_NAMES: [&str; 5] = ["-x", ":(top)*", "a \"b\" 'c'", "line\nbreak\t", "数据/файл.txt"];

pub(crate) struct World {
    root: TempDir,
    /// A repository with a working tree, on the branch `trunk`.
    pub(crate) project: PathBuf,
    pub(crate) workbench: Workbench,
    pub(crate) repository: Repository,
}

impl World {
    pub(crate) async fn new() -> Self {
        Self::with(&[("app.txt", "one\ntwo\nthree\n"), ("docs/guide.md", "Read me\n"), (".gitignore", "cache/\n")])
            .await
    }

    pub(crate) async fn with(files: &[(&str, &str)]) -> Self {
        let root = TempDir::new().unwrap();
        let project = root.path().join("project");
        for (path, content) in files {
            write(&project.join(path), content);
        }
        sh(&project, "git init -qb trunk && git add -A && git commit -qm First");
        let workbench = Workbench::open(&root.path().join("data"), host()).await.unwrap();
        let repository = workbench.repository(&project.to_str().unwrap().parse().unwrap());
        Self { root, project, workbench, repository }
    }

    /// Works from a bare copy of the project, `remote.git`, whose address starts with `prefix`.
    pub(crate) async fn bare(prefix: &str) -> Self {
        let mut world = Self::new().await;
        world.sh("git clone -q --bare . ../remote.git");
        world.repository = world.open(&format!("{prefix}{}", world.path("remote.git").display()));
        world
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub(crate) fn open(&self, address: &str) -> Repository {
        self.workbench.repository(&address.parse().unwrap())
    }

    /// The project as another node sees it, on an empty workbench.
    pub(crate) async fn other_node(&self) -> Repository {
        let data = tempfile::tempdir_in(self.root.path()).unwrap().keep();
        Workbench::open(&data, host()).await.unwrap().repository(&self.project.to_str().unwrap().parse().unwrap())
    }

    /// Acts as the project's owner.
    pub(crate) fn sh(&self, script: &str) -> String {
        sh(&self.project, script)
    }

    /// Commits what `script` changes as the project's owner, and fetches it.
    pub(crate) async fn commit(&self, script: &str) -> CommitId {
        self.sh(&format!("{script}; git add -A; git commit -q --allow-empty -m Next"));
        self.repository.fetch().await.unwrap().commit
    }

    /// Commits what `script` changes on `branch`, which starts from `trunk` if it is new, and fetches it.
    pub(crate) async fn commit_on(&self, branch: &str, script: &str) -> CommitId {
        self.sh(&format!("git switch -q {branch} || git switch -qc {branch}"));
        self.sh(&format!("{script}; git add -A; git commit -q --allow-empty -m Side; git switch -q trunk"));
        self.repository.fetch_branch(branch).await.unwrap().commit
    }

    pub(crate) async fn file(&self, commit: &CommitId, path: &str) -> Option<String> {
        self.repository.read_file(commit, path, 1000).await.unwrap()
    }

    pub(crate) fn in_mirror(&self, script: &str) -> String {
        self.sh(&format!("cd ../data/workbench/mirrors/* && {script}"))
    }

    pub(crate) async fn start(&self) -> (Checkout, Work) {
        let work = Work::new(self.repository.fetch().await.unwrap().commit);
        (self.repository.checkout("task", &work).await.unwrap(), work)
    }

    /// Submits what `script` changes, on the target as it is now.
    pub(crate) async fn submit(&self, script: &str) -> (Target, CommitId) {
        let target = self.repository.fetch().await.unwrap();
        let checkout = self.repository.checkout("task", &Work::new(target.commit.clone())).await.unwrap();
        run(&checkout, script).await;
        checkout.snapshot().await.unwrap();
        (target, checkout.submit("Change it\n\nFor a reason.", &coder()).await.unwrap().unwrap().commit)
    }
}

/// This machine's programs, and none of its user's credentials, proxies or git settings.
pub(crate) fn host() -> Host {
    Host {
        home: None,
        rustup_home: None,
        remote_variables: vec![("GIT_CONFIG_NOSYSTEM", "1".into())],
        bridge: Some(env!("CARGO_BIN_EXE_muster-bridge").into()),
        ..Host::current()
    }
}

pub(crate) fn coder() -> Author {
    Author { name: "Coder".to_owned(), email: "coder@example.com".to_owned() }
}

pub(crate) fn secrets(pairs: &[(&str, &str)]) -> BTreeMap<String, SecretString> {
    pairs.iter().map(|&(name, value)| (name.to_owned(), value.into())).collect()
}

/// Acts as an agent.
pub(crate) async fn run(checkout: &Checkout, script: &str) -> String {
    let outcome = checkout.run(&Command::new(script)).await.unwrap();
    assert!(outcome.succeeded(), "{script}: {outcome:?}");
    outcome.output.trim_end().to_owned()
}

pub(crate) fn sh(folder: &Path, script: &str) -> String {
    let output = std::process::Command::new("sh")
        .args(["-ec", script])
        .current_dir(folder)
        .env_clear()
        .envs([("PATH", std::env::var("PATH").unwrap().as_str()), ("GIT_CONFIG_NOSYSTEM", "1")])
        .envs([("GIT_AUTHOR_NAME", "Owner"), ("GIT_COMMITTER_NAME", "Owner"), ("EMAIL", "owner@example.com")])
        .output()
        .unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

pub(crate) fn write(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Waits for something that gives no signal.
pub(crate) async fn eventually(mut happened: impl FnMut() -> bool) {
    let waiting = async {
        while !happened() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), waiting).await.expect("it never happened");
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
