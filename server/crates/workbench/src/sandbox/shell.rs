//! The life of a command's shell, which is the same however it is confined.
//!
//! The shell reads a prelude from its input. So a command's variables are in no argument list, and nothing outside the
//! sandbox is ever started with them.

use std::io::{self, ErrorKind};
use std::pin::pin;
use std::time::Duration;

use secrecy::ExposeSecret;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::{sleep, timeout};

use super::supervisor::Supervisor;
use super::{Capture, Command, Ending, FLOOD_BYTES, SandboxError, launcher};
use crate::process::{Group, complaints, exit_code};

pub(super) const PROGRAM: &str = "/bin/sh";
pub(super) const KILL_DEADLINE: Duration = Duration::from_secs(5);

/// Stands in for a PID namespace: it kills the process group when the shell's input closes, as that does when the
/// command ends and when the server dies.
const WATCHDOG: &str = "exec 3<&0; ( (trap '' HUP INT TERM; read -r _ <&3; kill -s KILL 0) >/dev/null & ); exec 3<&-";
/// The first byte tells a sandbox that failed from a command that did. Writing it also fails if the server has gone
/// before `--die-with-parent` took hold, and then the command never starts.
const START: &str = r#"printf . && exec /bin/sh -c "$1" </dev/null 2>&1; exit 1"#;
/// A program keeps its input, so it can have no watchdog. It sees that input close when the server dies.
const START_PROGRAM: &str = r#"printf . && exec /bin/sh -c "$1"; exit 1"#;

pub(super) struct Shell {
    /// Its last word so far is [`PROGRAM`].
    pub(super) process: tokio::process::Command,
    /// Whether it is bubblewrap, which takes every process with it.
    pub(super) has_namespace: bool,
}

impl Shell {
    pub(super) async fn run(self, command: &Command, capture: &mut Capture) -> Result<Ending, SandboxError> {
        let prelude = prelude(command, if self.has_namespace { "" } else { WATCHDOG }, START);
        let mut group = self.spawn(command).await?;
        let leader = group.id();
        let (stdin, stdout, stderr) = group.streams();

        let ending = tokio::select! {
            ending = converse(&mut group, stdin, stdout, &prelude, capture) => ending?,
            ending = command.limits.exceeded(leader) => Some(ending),
            () = sleep(command.deadline) => Some(Ending::TimedOut),
        };
        group.stop();
        // The sandbox's first process, or the watchdog, holds this pipe, and takes all the others with it when it ends.
        let words = timeout(KILL_DEADLINE, complaints(stderr)).await.ok().and_then(Result::ok).unwrap_or_default();
        ending.ok_or_else(|| SandboxError::setup(words))
    }

    /// Returns once the sandbox is up. The shell has then read all of its prelude, and what follows is the program's.
    pub(super) async fn start(self, command: &Command) -> Result<(Supervisor, ChildStdin, ChildStdout), SandboxError> {
        let mut group = self.spawn(command).await?;
        let (mut stdin, mut stdout, stderr) = group.streams();
        let mut supervisor = Supervisor::over(group, stderr, command.limits);
        if comes_up(&mut stdin, &mut stdout, &prelude(command, "", START_PROGRAM)).await? {
            Ok((supervisor, stdin, stdout))
        } else {
            Err(SandboxError::setup(supervisor.stop().await.last_words))
        }
    }

    async fn spawn(mut self, command: &Command) -> Result<Group, SandboxError> {
        // The space keeps a script that starts with a dash from being read as an option.
        self.process.arg("-s").arg(format!(" {}", command.script));
        launcher::spawn(self.process).await.map_err(|error| match error.kind() {
            ErrorKind::NotFound if self.has_namespace => SandboxError::NotInstalled,
            _ => SandboxError::Io(error),
        })
    }
}

/// The braces make the shell read all of it before it runs any.
fn prelude(command: &Command, watchdog: &str, start: &str) -> String {
    let export =
        |(name, value): (_, &secrecy::SecretString)| format!("export {name}={}\n", quoted(value.expose_secret()));
    let exports: String = command.variables.iter().map(export).collect();
    format!("{{\n{watchdog}\n{exports}{start}\n}}\n")
}

async fn comes_up(stdin: &mut ChildStdin, stdout: &mut ChildStdout, prelude: &str) -> io::Result<bool> {
    // A sandbox that fails closes the pipe early, and then its own words say more.
    let _ = stdin.write_all(prelude.as_bytes()).await;
    Ok(stdout.read(&mut [0]).await? > 0)
}

/// `text` as one word of a shell command.
pub(crate) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Collects output until the command ends or floods. `None` if the sandbox never came up.
async fn converse(
    group: &mut Group,
    mut stdin: ChildStdin,
    mut stdout: ChildStdout,
    prelude: &str,
    capture: &mut Capture,
) -> io::Result<Option<Ending>> {
    if !comes_up(&mut stdin, &mut stdout, prelude).await? {
        return Ok(None);
    }
    let mut floods = pin!(floods(stdout, capture));
    let (status, flooded) = tokio::select! {
        flooded = &mut floods => {
            if flooded? {
                return Ok(Some(Ending::Flooded));
            }
            (group.wait().await?, false)
        }
        status = group.wait() => {
            // What the command left running still holds the output open.
            drop(stdin);
            (status?, timeout(KILL_DEADLINE, floods).await.unwrap_or(Ok(false))?)
        }
    };
    Ok(Some(if flooded { Ending::Flooded } else { Ending::Exited(exit_code(status)) }))
}

/// Reads to the end of the output, unless there is too much.
async fn floods(mut stdout: ChildStdout, capture: &mut Capture) -> io::Result<bool> {
    let mut buffer = vec![0; 64 << 10];
    while let count @ 1.. = stdout.read(&mut buffer).await? {
        capture.push(&buffer[..count]);
        if capture.total() > FLOOD_BYTES {
            return Ok(true);
        }
    }
    Ok(false)
}
