//! Commands under bubblewrap. Nothing here ever runs one unconfined.

mod capture;
mod command;
mod launcher;
mod mounts;
mod self_test;
mod toolchains;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tokio::io::AsyncReadExt;
use tokio::process::ChildStdout;
use tokio::time::timeout;

use capture::Capture;
pub use command::{Access, Command, Ending, FLOOD_BYTES, Outcome, SandboxError};
use mounts::Mounts;

use crate::process::{Group, complaints};
use crate::{Files, Host};

/// Where commands see the checkout.
pub const MOUNT_POINT: &str = "/workspace/repo";
/// Above the checkout, where git finds it and the checkout stays a plain folder.
const GIT_MOUNT_POINT: &str = "/workspace/.git";
const HOME: &str = "/home/agent";
/// Linux takes no longer argument than 128 KiB.
const MAX_SCRIPT_BYTES: usize = 100_000;
const KILL_DEADLINE: Duration = Duration::from_secs(5);

const ISOLATION: [&str; 10] = [
    "--unshare-user",
    "--unshare-pid",
    "--unshare-net",
    "--unshare-ipc",
    "--unshare-uts",
    "--unshare-cgroup-try",
    "--cap-drop",
    "ALL",
    "--die-with-parent",
    "--new-session",
];

const ENVIRONMENT: [(&str, &str); 7] = [
    ("HOME", HOME),
    ("TMPDIR", "/tmp"),
    ("LANG", "C.UTF-8"),
    ("TERM", "dumb"),
    ("NO_COLOR", "1"),
    ("CI", "true"),
    ("GIT_DISCOVERY_ACROSS_FILESYSTEM", "1"),
];

/// The first byte tells a sandbox that failed from a command that did. Writing it also fails if the server has gone
/// before `--die-with-parent` took hold, and then the command never starts.
const PRELUDE: &str = r#"printf . && exec /bin/sh -c "$0" </dev/null 2>&1"#;

/// What commands may see of this machine. Run them through a [`Checkout`](crate::Checkout).
pub struct Sandbox {
    data_folder: PathBuf,
    search_path: OsString,
    mounts: Mounts,
}

/// What one command works on.
pub(crate) struct Place<'a> {
    pub(crate) files: &'a Files,
    pub(crate) history: Option<History<'a>>,
}

/// The two halves of the read-only repository that a command sees.
pub(crate) struct History<'a> {
    pub(crate) metadata: &'a Path,
    pub(crate) objects: &'a Path,
}

impl Sandbox {
    /// Surveys the machine's toolchains. `data_folder` must exist. A [`Workbench`](crate::Workbench) has its own
    /// sandbox; make one here to run the [self-test](Self::self_test) beside a live server.
    pub fn new(data_folder: &Path, host: &Host) -> io::Result<Self> {
        let data_folder = data_folder.canonicalize()?;
        Ok(Self { mounts: Mounts::survey(host, &data_folder), search_path: host.path.clone(), data_folder })
    }

    pub(crate) async fn run(&self, place: &Place<'_>, command: &Command) -> Result<Outcome, SandboxError> {
        if command.script.len() > MAX_SCRIPT_BYTES || command.script.contains('\0') {
            return Err(SandboxError::InvalidScript);
        }
        let cwd = match &command.cwd {
            Some(cwd) => Path::new(MOUNT_POINT).join(place.files.folder(cwd).await?),
            None => PathBuf::from(MOUNT_POINT),
        };
        let started = Instant::now();
        let mut group = launcher::spawn(self.bubblewrap(place, command, &cwd)).await.map_err(SandboxError::launch)?;
        // Declared after the group, so dropped before it: see `PRELUDE`.
        let (_, mut stdout, stderr) = group.streams();

        let mut capture = Capture::new(command.max_output_bytes);
        let watched = timeout(command.deadline, watch(&mut group, &mut stdout, &mut capture)).await;
        drop(stdout);
        group.stop();
        // The sandbox's first process holds this pipe, and takes all the others with it when it ends.
        let words = timeout(KILL_DEADLINE, complaints(stderr)).await.ok().and_then(Result::ok).unwrap_or_default();
        let ending = match watched {
            Ok(Ok(Some(ending))) => ending,
            Ok(Ok(None)) => return Err(SandboxError::setup(words)),
            Ok(Err(error)) => return Err(SandboxError::Io(error)),
            Err(_) => Ending::TimedOut,
        };
        Ok(Outcome { ending, cut: capture.is_cut(), output: capture.into_text(), duration: started.elapsed() })
    }

    fn bubblewrap(&self, place: &Place<'_>, command: &Command, cwd: &Path) -> tokio::process::Command {
        let mut bwrap = tokio::process::Command::new("bwrap");
        // Cleared for bubblewrap itself, whose environment a command could read in /proc.
        bwrap.env_clear().env("PATH", &self.search_path).envs(ENVIRONMENT).args(ISOLATION);
        // A server run as root owns the kernel's settings under /proc/sys even without capabilities.
        bwrap.args(["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", HOME]);
        bwrap.args(self.mounts.arguments());

        let bind = if command.access == Access::Writable { "--bind" } else { "--ro-bind" };
        bwrap.arg(bind).arg(place.files.root()).arg(MOUNT_POINT);
        if let Some(history) = &place.history {
            bwrap.arg("--ro-bind").arg(history.metadata).arg(GIT_MOUNT_POINT);
            bwrap.arg("--ro-bind-try").arg(history.objects).arg(Path::new(GIT_MOUNT_POINT).join("objects"));
        }
        bwrap.args(["--remount-ro", "/", "--chdir"]).arg(cwd).args(["--", "/bin/sh", "-c", PRELUDE]);
        // The space keeps a script that starts with a dash from being read as an option.
        bwrap.arg(format!(" {}", command.script));
        bwrap
    }
}

/// Collects output until the command ends or floods. `None` if the sandbox never came up.
async fn watch(group: &mut Group, stdout: &mut ChildStdout, capture: &mut Capture) -> io::Result<Option<Ending>> {
    if stdout.read(&mut [0]).await? == 0 {
        return Ok(None);
    }
    let mut buffer = vec![0; 64 << 10];
    while let count @ 1.. = stdout.read(&mut buffer).await? {
        capture.push(&buffer[..count]);
        if capture.total() > FLOOD_BYTES {
            return Ok(Some(Ending::Flooded));
        }
    }
    Ok(Some(Ending::of(group.wait().await?)))
}
