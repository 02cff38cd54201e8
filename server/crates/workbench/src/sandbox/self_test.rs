//! The sandbox's proof that it works, on files and a listener of its own.

use std::net::Ipv4Addr;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use tokio::net::TcpListener;

use super::shell::quoted;
use super::{Backend, Command, Place, Sandbox, SandboxError};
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

        let home = folder.path().join("home");
        fs::create_dir(&home)?;
        let command =
            Command { deadline: DEADLINE, ..Command::new(self.trial(&secret, listener.local_addr()?.port())?) };
        let place = Place { files: &files, home: &home, scratch: folder.path(), history: None };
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

    /// Git makes the connection, since it is the one network client that Muster can count on.
    fn trial(&self, secret: &Path, port: u16) -> io::Result<String> {
        let secret = quoted(&secret.to_string_lossy());
        let particular = match self.backend {
            Backend::Bubblewrap(_) => format!(
                r#"[ -w /usr ] && echo "leak: one can write to system folders"
                [ "$(readlink /proc/self/ns/net)" = {} ] && echo "leak: they share the server's network"
                grep -q '^CapEff:.*[1-9a-f]' /proc/self/status && echo "leak: they keep capabilities""#,
                quoted(&fs::read_link("/proc/self/ns/net")?.to_string_lossy())
            ),
            Backend::Seatbelt(_) => {
                format!(r#"(: > {secret}.new) 2>/dev/null && echo "leak: one can write to the data folder""#)
            }
        };
        Ok(format!(
            r#"[ -e {secret} ] && echo "leak: one can see the data folder"
            {particular}
            git ls-remote git://127.0.0.1:{port}/ >/dev/null 2>&1
            : > proof"#
        ))
    }
}
