//! A program that keeps running in the sandbox, and is talked to over its input and output.
//!
//! It has a home folder of its own, which holds its login and goes when it does. So no other command ever sees that.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use secrecy::{ExposeSecret, SecretString};
use tokio::net::UnixListener;
use tokio::process::{ChildStdin, ChildStdout};

use super::command::file_fault;
use super::supervisor::{Exit, Supervisor};
use super::{Access, Backend, Command, Confinement, Launch, MOUNT_POINT, Place, Sandbox, SandboxError, Share, quoted};
use crate::disk::{self, Scratch};
use crate::network::{Proxy, RELAY_ARGUMENT, listen_in};
use crate::spot::Spot;
use crate::{Files, Policy, Refused, Workbench};

const RELAY_MOUNT_POINT: &str = "/run/muster/relay";
const SOCKET_MOUNT_POINT: &str = "/run/muster/calls";
const CACHES_MOUNT_POINT: &str = "/workspace/caches";
/// Holds the relay as a shell command, for a program that has to be told of it as it starts.
const RELAY_VARIABLE: &str = "MUSTER_TOOLS";
const SOCKET: &str = "calls";
const MAX_LOGIN_BYTES: u64 = 100_000;

/// What to start.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its deadline and its limit on output do not apply, and it cannot be unconfined.
    pub command: Command,
    /// Files by their path in its home folder.
    pub login: BTreeMap<String, SecretString>,
    /// Folders of the server that it may read, such as the one that it is installed in.
    pub folders: Vec<PathBuf>,
}

/// A program that has started, and the ways to talk to it.
pub struct Started {
    pub process: Process,
    pub input: ChildStdin,
    pub output: ChildStdout,
    /// Where it works, as it sees that.
    pub cwd: PathBuf,
    /// A command and its arguments. Started in the sandbox, it joins its input and output to a connection to `calls`.
    pub relay: (PathBuf, Vec<String>),
    pub calls: UnixListener,
}

/// Dropping it kills all that the program has started.
pub struct Process {
    supervisor: Supervisor,
    proxy: Option<Proxy>,
    quarters: Scratch,
    _temporary: Scratch,
}

impl Workbench {
    /// Starts a program in an empty folder, which goes when it does.
    pub async fn start(&self, program: &Program) -> Result<Started, SandboxError> {
        self.sandbox().start(None, &self.scratch_folder(), program).await
    }
}

impl Sandbox {
    /// Whether the program could start. Starting checks this too.
    pub fn check(&self, program: &Program) -> Result<(), SandboxError> {
        program.command.check()?;
        for (index, path) in program.login.keys().enumerate() {
            if file_fault(path, index).is_some() {
                let cause = "its path must lead straight down from the home folder, like .codex/auth.json";
                return Err(SandboxError::InvalidFile { path: path.clone(), cause });
            }
        }
        program.folders.iter().try_for_each(|folder| self.show(folder).map(drop))
    }

    /// `checkout` is where a command would run.
    pub(crate) async fn start(
        &self,
        checkout: Option<Place<'_>>,
        scratch: &Path,
        program: &Program,
    ) -> Result<Started, SandboxError> {
        self.check(program)?;
        let mut command = Command { confinement: Confinement::Sandboxed, ..program.command.clone() };
        let caches = checkout
            .as_ref()
            .filter(|_| command.access == Access::Writable)
            .map(|place| Share { writable: true, ..self.share(place.home, CACHES_MOUNT_POINT) });
        let (parent, login, linked) = (scratch.to_owned(), program.login.clone(), caches.clone());
        let quarters = disk::blocking(move || furnish(&parent, &login, linked.as_ref())).await?;
        let calls = listen_in(quarters.path(), SOCKET)?;
        let relay = self.share(self.bridge.as_ref().ok_or(SandboxError::NoBridge)?, RELAY_MOUNT_POINT);
        let socket = self.share(&quarters.path().join(SOCKET), SOCKET_MOUNT_POINT);
        let arguments = vec![RELAY_ARGUMENT.into(), socket.seen_at.to_string_lossy().into_owned()];
        let words = [quoted(&relay.seen_at.to_string_lossy())].into_iter().chain(arguments.iter().map(|it| quoted(it)));
        command.variables.insert(RELAY_VARIABLE.into(), words.collect::<Vec<_>>().join(" ").into());
        let mut shares = program.folders.iter().map(|folder| self.show(folder)).collect::<Result<Vec<_>, _>>()?;
        shares.extend(caches.into_iter().chain([relay.clone(), socket]));

        let (home, empty) = (quarters.path().join("home"), Files::new(quarters.path().join("work")));
        let (files, history) = checkout.map_or((&empty, None), |place| (place.files, place.history));
        let place = Place { files, home: &home, scratch, history };
        let launch = Launch { shares, ..Launch::new(&place, &command).await? };
        let (shell, proxy) = self.shell(&launch).await?;
        let (supervisor, input, output) = shell.start(&command).await?;
        Ok(Started {
            cwd: self.share(files.root(), MOUNT_POINT).seen_at,
            relay: (relay.seen_at, arguments),
            process: Process { supervisor, proxy, quarters, _temporary: launch.scratch },
            input,
            output,
            calls,
        })
    }

    fn show(&self, folder: &Path) -> Result<Share, SandboxError> {
        let invalid = |cause| SandboxError::InvalidFolder { path: folder.to_owned(), cause };
        let real = folder.canonicalize().ok().filter(|real| folder.is_absolute() && real.is_dir());
        let real = real.ok_or_else(|| invalid("it is not the whole path of a folder on the server"))?;
        if real.starts_with(&self.data_folder) || self.data_folder.starts_with(&real) {
            return Err(invalid("it holds Muster's data"));
        }
        if self.home.as_ref().is_some_and(|home| home.starts_with(&real)) {
            return Err(invalid("it holds the whole home folder of the server's user"));
        }
        Ok(self.share(&real, folder))
    }

    /// Read-only.
    fn share(&self, path: &Path, mount_point: impl AsRef<Path>) -> Share {
        let seen_at = match self.backend {
            Backend::Bubblewrap(_) => mount_point.as_ref(),
            Backend::Seatbelt(_) => path,
        };
        Share { path: path.to_owned(), seen_at: seen_at.to_owned(), writable: false }
    }
}

impl Process {
    /// Takes the place of the policy that it started with. Connections that are open stay so.
    pub fn set_policy(&self, policy: Policy) {
        self.proxy.iter().for_each(|proxy| proxy.set_policy(policy.clone()));
    }

    /// What the proxy has refused so far.
    pub fn refused(&self) -> Vec<Refused> {
        self.proxy.as_ref().map(Proxy::refused).unwrap_or_default()
    }

    /// A file of its login as it is now, since programs renew theirs.
    pub async fn login_file(&self, path: &str) -> Option<SecretString> {
        let (home, path) = (self.quarters.path().join("home"), PathBuf::from(path));
        let bytes = disk::blocking(move || Spot::find(&home, &path).ok()??.read(MAX_LOGIN_BYTES)).await?;
        String::from_utf8(bytes).ok().map(Into::into)
    }

    /// Kills whatever still runs, and waits until all of it has gone.
    pub async fn stop(&mut self) -> Exit {
        self.supervisor.stop().await
    }
}

/// Makes `home` and `work`. The home has links to what the set-up left in the checkout's, such as `.cargo`.
fn furnish(parent: &Path, login: &BTreeMap<String, SecretString>, caches: Option<&Share>) -> io::Result<Scratch> {
    let quarters = Scratch::new(parent)?;
    let home = quarters.path().join("home");
    fs::create_dir(&home)?;
    fs::create_dir(quarters.path().join("work"))?;
    for (path, content) in login {
        let file = home.join(path);
        fs::create_dir_all(file.parent().unwrap_or(&home))?;
        fs::write(file, content.expose_secret())?;
    }
    let Some(caches) = caches else { return Ok(quarters) };
    let holds_login = |name: &OsStr| login.keys().any(|path| Path::new(path).starts_with(name));
    for entry in fs::read_dir(&caches.path)? {
        let name = entry?.file_name();
        if !holds_login(&name) {
            symlink(caches.seen_at.join(&name), home.join(&name))?;
        }
    }
    Ok(quarters)
}
