//! The sandbox's proof that it works, on files and a listener of its own.

use std::fs;
use std::net::Ipv4Addr;
use std::path::Path;
use std::time::Duration;

use tokio::net::TcpListener;

use super::{Command, Place, Sandbox, SandboxError};
use crate::Files;

const DEADLINE: Duration = Duration::from_secs(20);

impl Sandbox {
    /// Proves that a command runs and can write its checkout, and that it has no capabilities, cannot see or change the
    /// data folder, and cannot reach the server's network. The error says what is wrong and how to mend it.
    pub async fn self_test(&self) -> Result<(), SandboxError> {
        let folder = tempfile::Builder::new().prefix("self-test-").tempdir_in(&self.data_folder)?;
        let (files, secret) = (Files::new(folder.path().join("files")), folder.path().join("secret"));
        fs::create_dir(files.root())?;
        fs::write(&secret, "")?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;

        let script = script(&secret, listener.local_addr()?.port(), &fs::read_link("/proc/self/ns/net")?);
        let (command, place) =
            (Command { deadline: DEADLINE, ..Command::new(script) }, Place { files: &files, history: None });
        let outcome = tokio::select! {
            outcome = self.run(&place, &command) => outcome?,
            Ok(_) = listener.accept() => return Err(SandboxError::Leaks("one reached the server".to_owned())),
        };
        if let Some(leak) = outcome.output.lines().find_map(|line| line.strip_prefix("leak: ")) {
            return Err(SandboxError::Leaks(leak.to_owned()));
        }
        if !outcome.succeeded() || !files.root().join("proof").exists() {
            let remedy = "A trial command could not write its checkout: check the data folder's disk and permissions.";
            return Err(SandboxError::Setup { remedy, words: outcome.output });
        }
        Ok(())
    }
}

/// Git makes the connection, since it is the one network client that Muster can count on.
fn script(secret: &Path, port: u16, network: &Path) -> String {
    let (secret, network) = (quoted(secret), quoted(network));
    format!(
        r#"[ -e {secret} ] && echo "leak: one can see the data folder"
        [ -w /usr ] && echo "leak: one can write to system folders"
        [ "$(readlink /proc/self/ns/net)" = {network} ] && echo "leak: they share the server's network"
        grep -q '^CapEff:.*[1-9a-f]' /proc/self/status && echo "leak: they keep capabilities"
        git ls-remote git://127.0.0.1:{port}/ >/dev/null 2>&1
        : > proof"#
    )
}

fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}
