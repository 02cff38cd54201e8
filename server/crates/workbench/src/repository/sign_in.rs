//! Handing git a source's credentials. They travel in its environment or in a private file, never as arguments.

use std::ffi::OsString;
use std::fs;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::{ExposeSecret, SecretString};
use tempfile::NamedTempFile;

use super::Repository;
use crate::git::Git;
use crate::source::SignIn;
use crate::{Result, disk};

/// Ssh fills in the variables itself, so no path needs quoting. A shared connection could be another user's.
const SSH_OPTIONS: &str = " -o 'IdentityFile=${MUSTER_KEY}' -o IdentitiesOnly=yes -o IdentityAgent=none \
    -o BatchMode=yes -o ControlPath=none -o StrictHostKeyChecking=accept-new \
    -o 'UserKnownHostsFile=${MUSTER_HOSTS} ${MUSTER_USER_HOSTS}'";

impl Repository {
    /// A call that talks to the source.
    pub(super) async fn source_git<'a>(&self, action: &'static str) -> Result<Git<'a>> {
        if self.source.folder().is_some() {
            return Ok(Git::isolated(action));
        }
        let git = Git::as_user(action, self.workbench.host());
        match self.source.sign_in() {
            SignIn::ServerUser { name: None } => Ok(git),
            SignIn::ServerUser { name: Some(name) } => Ok(git.setting("credential.username", name)),
            SignIn::Password { user, password } => Ok(self.with_password(git, user, password.expose_secret())),
            SignIn::Key(key) => self.with_key(git, key.clone()).await,
        }
    }

    fn with_password<'a>(&self, git: Git<'a>, user: &str, password: &str) -> Git<'a> {
        let (address, encoded) = (self.source.address(), BASE64_STANDARD.encode(format!("{user}:{password}")));
        git.setting(format!("http.{address}.extraHeader"), &format!("Authorization: Basic {encoded}"))
            // After a redirect, git would send the header to wherever that led.
            .setting(format!("http.{address}.followRedirects"), "false")
            .setting("credential.helper", "")
            .hiding(&encoded)
            .hiding(if password.is_empty() { user } else { password })
    }

    async fn with_key<'a>(&self, git: Git<'a>, key: SecretString) -> Result<Git<'a>> {
        let file = disk::at(&self.workbench.scratch_folder(), move |scratch| {
            fs::create_dir_all(scratch)?;
            let mut file = NamedTempFile::new_in(scratch)?;
            file.write_all(key.expose_secret().as_bytes()).map(|()| file.into_temp_path())
        })
        .await?;
        let host = self.workbench.host();
        let own_command = host.remote_variables.iter().find(|(name, _)| *name == "GIT_SSH_COMMAND");
        let mut command = own_command.map_or_else(|| OsString::from("ssh"), |(_, command)| command.clone());
        command.push(SSH_OPTIONS);
        let user_hosts = host.home.as_ref().map_or_else(|| "/dev/null".into(), |home| home.join(".ssh/known_hosts"));
        Ok(git
            .env("GIT_SSH_COMMAND", command)
            .env("MUSTER_KEY", &file)
            .env("MUSTER_HOSTS", self.workbench.folder().join("known_hosts"))
            .env("MUSTER_USER_HOSTS", user_hosts)
            .holding(file))
    }
}
