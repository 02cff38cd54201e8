//! What the workbench takes from the server's environment.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

/// What credential helpers, ssh, proxies and TLS need. The server's own secrets stay behind.
const REMOTE_VARIABLES: [&str; 24] = [
    "HOME",
    "USER",
    "LOGNAME",
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "SSH_AUTH_SOCK",
    "GIT_SSH",
    "GIT_SSH_COMMAND",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_SSL_CAINFO",
    "GIT_SSL_CAPATH",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "http_proxy",
    "https_proxy",
    "HTTPS_PROXY",
    "all_proxy",
    "ALL_PROXY",
    "no_proxy",
    "NO_PROXY",
];

/// The parts of the server's environment that the workbench uses.
#[derive(Clone, Default)]
pub struct Host {
    /// `PATH`, on which bubblewrap is also looked for.
    pub path: OsString,
    /// `HOME`.
    pub home: Option<PathBuf>,
    /// `RUSTUP_HOME`. By default `.rustup` in the home folder.
    pub rustup_home: Option<PathBuf>,
    /// The variables that git gets when it talks to a remote. Commands never see them.
    pub remote_variables: Vec<(&'static str, OsString)>,
    /// A program whose `main` starts with [`run_bridge_if_asked`](crate::run_bridge_if_asked), usually this one. Without
    /// it, no command under bubblewrap can be granted the network.
    pub bridge: Option<PathBuf>,
    /// `sandbox-exec`, on macOS. With it, commands run under Seatbelt instead of bubblewrap.
    pub seatbelt: Option<PathBuf>,
}

impl Host {
    /// The environment of this process.
    pub fn current() -> Self {
        Self {
            path: env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into()),
            home: env::home_dir(),
            rustup_home: env::var_os("RUSTUP_HOME").map(PathBuf::from),
            remote_variables: REMOTE_VARIABLES
                .into_iter()
                .filter_map(|name| Some((name, env::var_os(name)?)))
                .collect(),
            bridge: env::current_exe().ok(),
            seatbelt: cfg!(target_os = "macos").then(|| PathBuf::from("/usr/bin/sandbox-exec")),
        }
    }
}
