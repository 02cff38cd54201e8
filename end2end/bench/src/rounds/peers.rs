//! The libraries that people build durable agents on. `peers/driver.py` is the other side of this file.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use muster_testkit::{Repo, ScriptedModel, within};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::{FILES, Model, Product};
use crate::comparison::Kind;
use crate::runs::with_files;

/// Each as it comes, and with the option that helps it most.
pub(super) const PEERS: [Peer; 5] = [
    Peer { name: "LangGraph", kind: Kind::Peer, package: "langgraph", options: &[] },
    Peer { name: "LangGraph, delta channel", kind: Kind::Peer, package: "langgraph", options: &["--delta"] },
    Peer { name: "DBOS", kind: Kind::Peer, package: "dbos", options: &[] },
    Peer { name: "DBOS, WAL", kind: Kind::Peer, package: "dbos", options: &["--wal"] },
    Peer { name: "Control: a client that stores nothing", kind: Kind::Control, package: "openai", options: &[] },
];

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers");

pub(super) struct Peer {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    /// Its script is `peers/PACKAGE_agent.py`, and `bin/bench` installs `peers/requirements/PACKAGE.txt` for it.
    package: &'static str,
    options: &'static [&'static str],
}

/// A peer's process, which is killed on drop.
pub(super) struct Running {
    name: &'static str,
    orders: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
    database: Option<PathBuf>,
    _process: Child,
    _folder: Repo,
}

impl Running {
    pub(super) fn start(peer: &Peer, installed: &Path, model: &Model) -> Self {
        let folder = with_files(FILES, Repo::folder);
        let database = folder.path().join("state.db");
        let python = installed.join(peer.package).join("bin/python");
        let mut process = Command::new(&python)
            .arg(format!("{SCRIPTS}/{}_agent.py", peer.package))
            .args(peer.options)
            .current_dir(folder.path())
            .env_clear()
            .env("HOME", folder.path())
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .env("OPENAI_BASE_URL", model.url())
            .env("OPENAI_API_KEY", ScriptedModel::KEY)
            .env("BENCH_MODEL", ScriptedModel::NAME)
            .env("BENCH_DATABASE", &database)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {}: {error}", python.display()));
        Self {
            name: peer.name,
            orders: process.stdin.take().expect("its input"),
            answers: BufReader::new(process.stdout.take().expect("its output")).lines(),
            database: (peer.kind == Kind::Peer).then_some(database),
            _process: process,
            _folder: folder,
        }
    }
}

impl Product for Running {
    async fn run(&mut self, at_once: usize) {
        self.orders.write_all(format!("{at_once}\n").as_bytes()).await.expect("the peer to be running");
        let answer = within(self.name, self.answers.next_line()).await.expect("the peer's output");
        assert_eq!(answer.as_deref(), Some("ended"), "{} failed", self.name);
    }

    fn database(&self) -> Option<&Path> {
        self.database.as_deref()
    }
}
