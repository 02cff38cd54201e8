//! The one way in which the server runs git: no prompts, no hooks, a deadline and bounded output.

use std::env;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use rustix::process::Signal;
use tempfile::TempPath;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::process::{Group, complaints, locate};
use crate::source::{PROTOCOLS, without_credentials};
use crate::{Error, Host, Result};

const DEADLINE: Duration = Duration::from_secs(300);
const MAX_OUTPUT_BYTES: usize = 512 << 20;

/// These outrank every configuration file.
const SETTINGS: [(&str, &str); 7] = [
    ("core.hooksPath", "/dev/null"),
    ("core.fsmonitor", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("submodule.recurse", "false"),
    // A pack arrives whole or not at all, so a commit that is present is complete.
    ("fetch.unpackLimit", "1"),
    ("fetch.writeCommitGraph", "false"),
];

const ENVIRONMENT: [(&str, &str); 10] = [
    ("LC_ALL", "C"),
    ("GIT_ATTR_NOSYSTEM", "1"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    // Together these keep ssh off the terminal without replacing the user's own ssh command.
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
];

/// One call of git.
pub(crate) struct Git<'a> {
    command: Command,
    action: &'static str,
    settings: usize,
    input: &'a [u8],
    deadline: Duration,
    limit: usize,
    secrets: Vec<String>,
    _file: Option<TempPath>,
}

/// How a call ended.
pub(crate) struct Output {
    action: &'static str,
    /// `None` if git was stopped, as it is when `cut`.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: Vec<u8>,
    pub(crate) cut: bool,
    /// What git wrote to stderr, without credentials.
    pub(crate) words: String,
}

impl<'a> Git<'a> {
    /// A call that reads neither the system's configuration nor the user's.
    pub(crate) fn isolated(action: &'static str) -> Self {
        Self::new(action).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", "/dev/null")
    }

    /// A call that may use the credential helpers and ssh set-up of the user that runs the server.
    pub(crate) fn as_user(action: &'static str, host: &Host) -> Self {
        let mut git = Self::new(action);
        git.command.envs(host.remote_variables.iter().cloned());
        git
    }

    pub(crate) fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub(crate) fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub(crate) fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub(crate) fn setting(mut self, key: impl AsRef<OsStr>, value: &str) -> Self {
        let index = self.settings;
        self.settings += 1;
        self.env(format!("GIT_CONFIG_KEY_{index}"), key)
            .env(format!("GIT_CONFIG_VALUE_{index}"), value)
            .env("GIT_CONFIG_COUNT", (index + 1).to_string())
    }

    pub(crate) fn within(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub(crate) fn input(self, input: &'a [u8]) -> Self {
        Self { input, ..self }
    }

    pub(crate) fn deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// Stops git once it has printed more than `limit` bytes.
    pub(crate) fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Keeps `secret` out of git's words, in which a server may repeat it.
    pub(crate) fn hiding(mut self, secret: &str) -> Self {
        self.secrets.extend((!secret.is_empty()).then(|| secret.to_owned()));
        self
    }

    /// Removes `file` when the call ends.
    pub(crate) fn holding(self, file: TempPath) -> Self {
        Self { _file: Some(file), ..self }
    }

    /// The one line that a successful call prints.
    pub(crate) async fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run().await?).trim_end().to_owned())
    }

    /// All that a successful call prints.
    pub(crate) async fn run(self) -> Result<Vec<u8>> {
        self.output().await?.success()
    }

    pub(crate) async fn output(mut self) -> Result<Output> {
        let group = self.spawn()?;
        tokio::time::timeout(self.deadline, self.converse(group))
            .await
            .map_err(|_| Error::TimedOut { action: self.action, seconds: self.deadline.as_secs() })?
            .map_err(Error::GitUnavailable)
    }

    /// Starts git. It is stopped with SIGTERM, on which it removes its lock files.
    pub(crate) fn spawn(&mut self) -> Result<Group> {
        Group::spawn(&mut self.command, Signal::TERM).map_err(Error::GitUnavailable)
    }

    fn new(action: &'static str) -> Self {
        let mut command = Command::new(locate("git", &std::env::var_os("PATH").unwrap_or_default()));
        command.arg(action).current_dir("/").env_clear().envs(ENVIRONMENT);
        command.envs(env::var_os("PATH").map(|path| ("PATH", path))).env("GIT_ALLOW_PROTOCOL", PROTOCOLS.join(":"));
        let git = Self {
            command,
            action,
            settings: 0,
            input: &[],
            deadline: DEADLINE,
            limit: MAX_OUTPUT_BYTES,
            secrets: Vec::new(),
            _file: None,
        };
        SETTINGS.into_iter().fold(git, |git, (key, value)| git.setting(key, value))
    }

    async fn converse(&self, mut group: Group) -> io::Result<Output> {
        let (mut stdin, stdout, stderr) = group.streams();
        let feed = async move {
            // Git closes the pipe early when it fails, and then its own words say more.
            let _ = stdin.write_all(self.input).await;
            Ok(())
        };
        let read = async {
            let mut bytes = Vec::new();
            stdout.take(self.limit as u64 + 1).read_to_end(&mut bytes).await?;
            let cut = bytes.len() > self.limit;
            if cut {
                group.stop();
                bytes.truncate(self.limit);
            }
            Ok((bytes, cut))
        };
        let ((), (stdout, cut), words) = tokio::try_join!(feed, read, complaints(stderr))?;
        let code = group.wait().await?.code().filter(|_| !cut);
        let words = self.without_secrets(&words);
        Ok(Output { action: self.action, code, stdout, cut, words })
    }

    fn without_secrets(&self, text: &str) -> String {
        self.secrets.iter().fold(without_credentials(text), |text, secret| text.replace(secret, "[hidden]"))
    }
}

impl Output {
    pub(crate) fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    pub(crate) fn success(self) -> Result<Vec<u8>> {
        if self.succeeded() { Ok(self.stdout) } else { Err(self.failure()) }
    }

    /// For calls that answer yes with exit code 0 and no with 1.
    pub(crate) fn answer(&self) -> Result<bool> {
        match self.code {
            Some(0) => Ok(true),
            Some(1) => Ok(false),
            _ => Err(self.failure()),
        }
    }

    /// For calls whose output is still useful when cut at the limit.
    pub(crate) fn success_or_cut(self) -> Result<Vec<u8>> {
        if self.cut { Ok(self.stdout) } else { self.success() }
    }

    pub(crate) fn failure(&self) -> Error {
        let words = if self.cut { format!("it printed over {} bytes", self.stdout.len()) } else { self.words.clone() };
        Error::Git { action: self.action, words }
    }
}

/// The records of output that was asked for with `-z`.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

/// Paths in the form that [`records`] reads.
pub(crate) fn as_records(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for path in paths {
        bytes.extend(path.as_ref().as_os_str().as_bytes());
        bytes.push(0);
    }
    bytes
}

pub(crate) fn as_path(record: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(record))
}

/// The path in a record of `ls-tree` or `ls-files --stage`.
pub(crate) fn path_after_tab(record: &[u8]) -> &Path {
    as_path(record.splitn(2, |&byte| byte == b'\t').last().unwrap_or_default())
}

pub(crate) fn as_text(record: &[u8]) -> String {
    String::from_utf8_lossy(record).into_owned()
}
