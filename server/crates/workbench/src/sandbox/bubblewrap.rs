//! The sandbox on Linux.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::mounts::Mounts;
use super::toolchains::Toolchains;
use super::{Access, ENVIRONMENT, Launch, MOUNT_POINT, SandboxError, Shell, shell};
use crate::network::{BRIDGE_ARGUMENT, BRIDGE_PORT, Proxy, SOCKET_MOUNT_POINT};
use crate::process::locate;
use crate::{Host, Network};

/// Above the checkout, where git finds it and the checkout's own listing does not.
const GIT_MOUNT_POINT: &str = "/workspace/.git";
const HOME: &str = "/home/agent";
/// For a server whose toolchains are under [`HOME`]. Mounting them inside it would follow links that a command made.
const OTHER_HOME: &str = "/workspace/home";
const BRIDGE_MOUNT_POINT: &str = "/run/muster/bridge";
const SOCKET: &str = "proxy";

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

pub(super) struct Bubblewrap {
    search_path: OsString,
    bridge: Option<PathBuf>,
    mounts: Mounts,
    home: &'static str,
}

impl Bubblewrap {
    pub(super) fn new(host: &Host, toolchains: &Toolchains, data_folder: &Path) -> Self {
        let mounts = Mounts::survey(host, toolchains, data_folder);
        let home = if toolchains.paths.iter().any(|path| path.starts_with(HOME)) { OTHER_HOME } else { HOME };
        Self { search_path: host.path.clone(), bridge: host.bridge.clone(), mounts, home }
    }

    pub(super) fn shell(&self, launch: &Launch<'_>) -> Result<(Shell, Option<Proxy>), SandboxError> {
        let mut bwrap = tokio::process::Command::new(locate("bwrap", &self.search_path));
        // Cleared for bubblewrap itself, whose environment a command could read in /proc.
        bwrap.env_clear().env("PATH", &self.search_path).envs(ENVIRONMENT).env("HOME", self.home).env("TMPDIR", "/tmp");
        self.mount(bwrap.args(ISOLATION), launch);

        let (proxy, parent) = match &launch.command.network {
            Network::None => (None, &[][..]),
            Network::Proxied(policy) => {
                bwrap.arg("--ro-bind").arg(self.bridge.as_ref().ok_or(SandboxError::NoBridge)?).arg(BRIDGE_MOUNT_POINT);
                bwrap.arg("--ro-bind").arg(launch.scratch.path().join(SOCKET)).arg(SOCKET_MOUNT_POINT);
                bwrap.envs(policy.variables(BRIDGE_PORT));
                let proxy = Proxy::on_socket(policy, launch.scratch.path(), SOCKET)?;
                (Some(proxy), &[BRIDGE_MOUNT_POINT, BRIDGE_ARGUMENT][..])
            }
        };
        // By components, or the root would get a final slash, and so would `PWD`.
        let cwd: PathBuf = Path::new(MOUNT_POINT).join(&launch.cwd).components().collect();
        bwrap.args(["--remount-ro", "/", "--chdir"]).arg(cwd);
        bwrap.arg("--").args(parent).arg(shell::PROGRAM);
        Ok((Shell { process: bwrap, has_namespace: true }, proxy))
    }

    fn mount(&self, bwrap: &mut tokio::process::Command, launch: &Launch<'_>) {
        // A server run as root owns the kernel's settings under /proc/sys even without capabilities.
        bwrap.args(["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]);
        bwrap.arg("--bind").arg(launch.scratch.path().join("shm")).args(["/dev/shm", "--remount-ro", "/dev"]);
        bwrap.arg("--bind").arg(launch.tmp()).arg("/tmp").args(self.mounts.arguments());

        let bind = if launch.command.access == Access::Writable { "--bind" } else { "--ro-bind" };
        bwrap.arg(bind).arg(launch.place.files.root()).arg(MOUNT_POINT);
        bwrap.arg("--bind").arg(launch.place.home).arg(self.home);
        if let Some(history) = &launch.place.history {
            bwrap.arg("--ro-bind").arg(history.metadata).arg(GIT_MOUNT_POINT);
            bwrap.arg("--ro-bind-try").arg(history.objects).arg(Path::new(GIT_MOUNT_POINT).join("objects"));
        }
        for share in &launch.shares {
            bwrap.arg(if share.writable { "--bind" } else { "--ro-bind" }).arg(&share.path).arg(&share.seen_at);
        }
    }
}
