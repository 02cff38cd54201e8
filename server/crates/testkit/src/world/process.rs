//! Starting and stopping the binary.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::World;
use crate::{eventually, within};

/// Short, since it is the resolution of the measured start-up time.
const READY_PAUSE: Duration = Duration::from_millis(1);

impl World {
    /// Starts `muster serve`, and returns how long it took for `/readyz` to say yes.
    pub async fn serve(&mut self) -> Duration {
        assert!(self.server.is_none(), "the server is already running");
        let log = || File::options().create(true).append(true).open(self.log_path()).expect("a log file");
        let mut command = self.bare_command(&["serve"]);
        command.stdout(log()).stderr(log());

        let started = Instant::now();
        self.server = Some(command.spawn().expect("muster serve to start"));
        let ready = async {
            while !self.get("/readyz").send().await.is_ok_and(|response| response.status().is_success()) {
                if let Some(status) = self.exit_status() {
                    panic!("the server ended before it was ready, with {status}");
                }
                tokio::time::sleep(READY_PAUSE).await;
            }
        };
        within("/readyz", ready).await;
        started.elapsed()
    }

    /// Kills the server without warning, if it is running.
    pub fn kill(&mut self) {
        if let Some(mut server) = self.server.take() {
            let _ = server.kill();
            let _ = server.wait();
        }
    }

    /// Kills the server and starts it again. Returns the same as [`World::serve`].
    pub async fn restart(&mut self) -> Duration {
        self.kill();
        self.serve().await
    }

    /// Sends SIGTERM, and waits for the server to end.
    pub async fn stop(&mut self) -> ExitStatus {
        if self.exit_status().is_none() {
            kill_process(Pid::from_child(self.running()), Signal::TERM).expect("the server to take a signal");
        }
        let status = eventually("the server to stop", || std::future::ready(self.exit_status())).await;
        self.server = None;
        status
    }

    pub fn pid(&self) -> u32 {
        self.running().id()
    }

    /// The memory that the server holds. Works only on Linux.
    pub fn resident_bytes(&self) -> usize {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid())).expect("the server's status");
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).expect("its resident size");
        line.trim().trim_end_matches(" kB").parse::<usize>().expect("a number") * 1024
    }

    /// Sets a variable for the processes that start from now on.
    pub fn set_env(&mut self, name: &str, value: impl ToString) {
        self.environment.insert(name.into(), value.to_string());
    }

    pub fn unset_env(&mut self, name: &str) {
        self.environment.remove(name);
    }

    /// Runs another `muster` command to its end, in the server's environment.
    pub async fn run(&self, arguments: &[&str]) -> Output {
        let what = format!("muster {}", arguments.join(" "));
        within(&what, self.command(arguments).output()).await.expect("muster to start")
    }

    /// A `muster` command in the server's environment, whose process is killed on drop.
    pub fn command(&self, arguments: &[&str]) -> tokio::process::Command {
        let mut command = tokio::process::Command::from(self.bare_command(arguments));
        command.kill_on_drop(true);
        command
    }

    /// All that the server has printed, over all of its starts.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log_path()).unwrap_or_default()).into_owned()
    }

    fn bare_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(arguments).env_clear().envs(&self.environment).current_dir(self.root.path()).stdin(Stdio::null());
        command
    }

    fn running(&self) -> &Child {
        self.server.as_ref().expect("a running server")
    }

    fn exit_status(&mut self) -> Option<ExitStatus> {
        self.server.as_mut().expect("a running server").try_wait().expect("the server's status")
    }

    fn log_path(&self) -> PathBuf {
        self.root.path().join("server.log")
    }
}
