//! Commands under bubblewrap or Seatbelt. One runs unconfined only if it says so itself.

mod bubblewrap;
mod capture;
mod command;
mod launcher;
mod limits;
mod mounts;
mod program;
mod seatbelt;
mod self_test;
mod shell;
mod supervisor;
mod toolchains;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io};

use bubblewrap::Bubblewrap;
use capture::Capture;
pub use command::{Access, Command, Confinement, Ending, FLOOD_BYTES, Outcome, SandboxError};
pub use limits::Limits;
pub use program::{Process, Program, Started};
use seatbelt::Seatbelt;
use shell::Shell;
pub(crate) use shell::quoted;
pub use supervisor::Exit;

use crate::disk::{self, Scratch};
use crate::network::Proxy;
use crate::{Files, Host, Network};

/// Where commands under bubblewrap see their checkout.
pub const MOUNT_POINT: &str = "/workspace/repo";

const ENVIRONMENT: [(&str, &str); 5] = [
    ("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" }),
    ("TERM", "dumb"),
    ("NO_COLOR", "1"),
    ("CI", "true"),
    ("GIT_DISCOVERY_ACROSS_FILESYSTEM", "1"),
];

/// What commands may see of this machine. Run them through a [`Checkout`](crate::Checkout).
pub struct Sandbox {
    data_folder: PathBuf,
    /// The real path of the server user's.
    home: Option<PathBuf>,
    bridge: Option<PathBuf>,
    backend: Backend,
    /// `PATH`, and the variables by which toolchains find their files under another home.
    variables: Vec<(&'static str, OsString)>,
}

enum Backend {
    Bubblewrap(Bubblewrap),
    Seatbelt(Seatbelt),
}

/// What one command works on.
pub(crate) struct Place<'a> {
    pub(crate) files: &'a Files,
    pub(crate) home: &'a Path,
    /// Where the command's temporary folder is made.
    pub(crate) scratch: &'a Path,
    pub(crate) history: Option<History<'a>>,
}

/// The parts of the read-only repository that a command sees.
pub(crate) struct History<'a> {
    pub(crate) metadata: &'a Path,
    pub(crate) objects: &'a Path,
    /// The files that lead git to the metadata where nothing can be mounted.
    pub(crate) signposts: &'a [PathBuf],
}

/// One command, about to start.
struct Launch<'a> {
    command: &'a Command,
    place: &'a Place<'a>,
    /// Relative to the checkout's root.
    cwd: PathBuf,
    /// Holds `tmp` and `shm`. They are on disk, where they cannot use up memory unseen.
    scratch: Scratch,
    shares: Vec<Share>,
}

/// A file, folder or socket of the server's that a program sees beyond what commands do.
#[derive(Clone)]
struct Share {
    path: PathBuf,
    seen_at: PathBuf,
    writable: bool,
}

impl Sandbox {
    /// Surveys the machine's toolchains. `data_folder` must exist. A [`Workbench`](crate::Workbench) has its own
    /// sandbox; make one here to run the [self-test](Self::self_test) beside a live server.
    pub fn new(data_folder: &Path, host: &Host) -> io::Result<Self> {
        let (data_folder, toolchains) = (data_folder.canonicalize()?, host.toolchains());
        let backend = match &host.seatbelt {
            Some(program) => Backend::Seatbelt(Seatbelt::new(program, host, &toolchains, &data_folder)),
            None => Backend::Bubblewrap(Bubblewrap::new(host, &toolchains, &data_folder)),
        };
        let home = host.home.as_ref().and_then(|home| home.canonicalize().ok());
        Ok(Self { data_folder, home, bridge: host.bridge.clone(), backend, variables: toolchains.into_variables() })
    }

    /// `command` must have been [checked](Command::check).
    pub(crate) async fn run(&self, place: &Place<'_>, command: &Command) -> Result<Outcome, SandboxError> {
        let launch = Launch::new(place, command).await?;
        let started = Instant::now();
        let (shell, proxy) = self.shell(&launch).await?;
        let mut capture = Capture::new(command.max_output_bytes);
        let ending = shell.run(command, &mut capture).await?;
        Ok(Outcome {
            ending,
            cut: capture.is_cut(),
            output: capture.into_text(),
            duration: started.elapsed(),
            refused: proxy.as_ref().map(Proxy::refused).unwrap_or_default(),
        })
    }

    async fn shell(&self, launch: &Launch<'_>) -> Result<(Shell, Option<Proxy>), SandboxError> {
        let seatbelt = match (launch.command.confinement, &self.backend) {
            (Confinement::Sandboxed, Backend::Bubblewrap(bubblewrap)) => return bubblewrap.shell(launch),
            (Confinement::Sandboxed, Backend::Seatbelt(seatbelt)) => Some(seatbelt),
            (Confinement::Unconfined, _) => None,
        };
        let (proxy, port, proxy_variables) = match &launch.command.network {
            Network::None => (None, None, Vec::new()),
            Network::Proxied(policy) => {
                let (proxy, port) = Proxy::on_loopback(policy).await?;
                (Some(proxy), Some(port), policy.variables(port))
            }
        };
        let mut process = match seatbelt {
            Some(seatbelt) => seatbelt.process(launch, port),
            None => tokio::process::Command::new(shell::PROGRAM),
        };
        process.env_clear().envs(ENVIRONMENT).envs(self.variables.iter().cloned()).envs(proxy_variables);
        process.env("HOME", launch.place.home).env("TMPDIR", launch.tmp());
        process.current_dir(launch.place.files.root().join(&launch.cwd));
        Ok((Shell { process, has_namespace: false }, proxy))
    }
}

impl<'a> Launch<'a> {
    async fn new(place: &'a Place<'a>, command: &'a Command) -> Result<Self, SandboxError> {
        let cwd = match &command.cwd {
            Some(cwd) => place.files.folder(cwd).await?,
            None => PathBuf::new(),
        };
        let parent = place.scratch.to_owned();
        let scratch = disk::blocking(move || {
            let scratch = Scratch::new(&parent)?;
            ["tmp", "shm"].into_iter().try_for_each(|name| fs::create_dir(scratch.path().join(name))).map(|()| scratch)
        });
        Ok(Self { command, place, cwd, scratch: scratch.await?, shares: Vec::new() })
    }

    fn tmp(&self) -> PathBuf {
        self.scratch.path().join("tmp")
    }
}
