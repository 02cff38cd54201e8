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

use super::{Capture, Command, Ending, FLOOD_BYTES, SandboxError, launcher};
use crate::process::{Group, complaints, exit_code};

pub(super) const PROGRAM: &str = "/bin/sh";
const KILL_DEADLINE: Duration = Duration::from_secs(5);

/// Stands in for a PID namespace: it kills the process group when the shell's input closes, as that does when the
/// command ends and when the server dies.
const WATCHDOG: &str = "exec 3<&0; ( (trap '' HUP INT TERM; read -r _ <&3; kill -s KILL 0) >/dev/null & ); exec 3<&-";
/// The first byte tells a sandbox that failed from a command that did. Writing it also fails if the server has gone
/// before `--die-with-parent` took hold, and then the command never starts.
const START: &str = r#"printf . && exec /bin/sh -c "$1" </dev/null 2>&1; exit 1"#;

pub(super) struct Shell {
    /// Its last word so far is [`PROGRAM`].
    pub(super) process: tokio::process::Command,
    /// Whether it is bubblewrap, which takes every process with it.
    pub(super) has_namespace: bool,
}

impl Shell {
    pub(super) async fn run(mut self, command: &Command, capture: &mut Capture) -> Result<Ending, SandboxError> {
        let prelude = self.prelude(command);
        // The space keeps a script that starts with a dash from being read as an option.
        self.process.arg("-s").arg(format!(" {}", command.script));
        let mut group = launcher::spawn(self.process).await.map_err(|error| match error.kind() {
            ErrorKind::NotFound if self.has_namespace => SandboxError::NotInstalled,
            _ => SandboxError::Io(error),
        })?;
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

    /// The braces make the shell read all of it before it runs any.
    fn prelude(&self, command: &Command) -> String {
        let export =
            |(name, value): (_, &secrecy::SecretString)| format!("export {name}={}\n", quoted(value.expose_secret()));
        let exports: String = command.variables.iter().map(export).collect();
        format!("{{\n{}\n{exports}{START}\n}}\n", if self.has_namespace { "" } else { WATCHDOG })
    }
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
    // A sandbox that fails closes the pipe early, and then its own words say more.
    let _ = stdin.write_all(prelude.as_bytes()).await;
    if stdout.read(&mut [0]).await? == 0 {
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
