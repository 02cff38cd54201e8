//! Child processes that do not outlive their caller's interest.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

/// A child that leads its own process group. Dropping it early signals the whole group.
pub(crate) struct Group {
    child: Child,
    signal: Signal,
}

impl Group {
    pub(crate) fn spawn(command: &mut Command, signal: Signal) -> io::Result<Self> {
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(Self { child: command.spawn()?, signal })
    }

    /// The leader's id, until it is reaped.
    pub(crate) fn id(&self) -> Option<u32> {
        self.child.id()
    }

    pub(crate) fn streams(&mut self) -> (ChildStdin, ChildStdout, ChildStderr) {
        match (self.child.stdin.take(), self.child.stdout.take(), self.child.stderr.take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => (stdin, stdout, stderr),
            _ => unreachable!("all three streams are piped, and taken once"),
        }
    }

    pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    pub(crate) fn stop(&self) {
        // A child has an id only until it is reaped, so this never names a stranger's group.
        if let Some(leader) = self.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(leader, self.signal);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.stop();
    }
}

/// As a shell gives it: 128 plus the signal's number, if one killed the child.
pub(crate) fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}

/// Reads a child's complaints to the end, so that it never blocks on them, and keeps the first few.
pub(crate) async fn complaints(mut stderr: impl AsyncRead + Unpin) -> io::Result<String> {
    const MAX_COMPLAINT_BYTES: u64 = 4096;

    let mut kept = Vec::new();
    (&mut stderr).take(MAX_COMPLAINT_BYTES).read_to_end(&mut kept).await?;
    tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await?;
    Ok(String::from_utf8_lossy(&kept).trim().to_owned())
}

/// The program's path, or its bare name if it is not found, so that starting it reports that.
///
/// Given a bare name and a new environment, the standard library forks the whole server instead of using `posix_spawn`.
pub(crate) fn locate(program: &str, search_path: &OsStr) -> PathBuf {
    which::which_in_global(program, Some(search_path))
        .ok()
        .and_then(|mut found| found.next())
        .unwrap_or_else(|| program.into())
}
