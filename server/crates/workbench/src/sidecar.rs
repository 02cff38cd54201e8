//! A program that an admin has named, which runs beside the server and outside the sandbox.

use std::{env, io};

use rustix::process::Signal;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use crate::process::{Group, exit_code};

/// All that it gets of the server's environment.
const INHERITED: [&str; 7] = ["PATH", "HOME", "USER", "LOGNAME", "LANG", "TZ", "TMPDIR"];

/// Dropping it kills the program with its whole process group.
pub struct Sidecar(Group);

impl Sidecar {
    /// Runs the script with `sh -c`, in the home folder.
    pub fn start<'a>(script: &str, variables: impl IntoIterator<Item = (&'a str, &'a str)>) -> io::Result<Self> {
        let inherited = INHERITED.into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
        let folder = env::home_dir().filter(|home| home.is_dir()).unwrap_or_else(|| "/".into());
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]).current_dir(folder).env_clear().envs(inherited).envs(variables);
        Group::spawn(&mut command, Signal::KILL).map(Self)
    }

    /// They can be taken once.
    pub fn streams(&mut self) -> (ChildStdin, ChildStdout, ChildStderr) {
        self.0.streams()
    }

    /// Gives its exit code, if it had ended by itself.
    pub async fn kill(mut self) -> Option<i32> {
        self.0.stop();
        self.0.wait().await.ok().map(exit_code).filter(|&code| code != 128 + Signal::KILL.as_raw())
    }
}
