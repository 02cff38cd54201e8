use std::env;
use std::num::NonZeroUsize;
use std::path::{self, PathBuf};

use anyhow::Context;
use clap::{Args, Parser};
use muster_agents::PROMPTS;
use muster_domain::StoreOptions;
use secrecy::SecretString;
use url::Url;

use crate::client;

/// Self-hosted mission control for teams of AI agents.
#[derive(Parser)]
#[command(name = "muster", version)]
pub(crate) enum Command {
    /// Run the server
    Serve(Serve),
    /// Create the owner without a browser, and print an API token
    ///
    /// The password comes from MUSTER_PASSWORD, or else is asked for.
    Init(Account),
    /// Give someone a new password and end their logins, also while the server runs
    ///
    /// The password comes from MUSTER_PASSWORD, or else is asked for.
    ResetPassword(Account),
    /// Look around with a scripted model, in a throwaway folder
    Demo(Listen),
    #[command(flatten)]
    Client(client::Command),
    /// Serve MCP over stdio, as a client of a running server
    ///
    /// The token comes from MUSTER_TOKEN: an agent's token, or your own API token.
    Mcp(client::Server),
    /// Print a built-in prompt, to adapt and save as roles/NAME.md in the data folder
    Prompt {
        #[arg(value_parser = PROMPTS.map(|(name, _)| name))]
        name: String,
    },
}

#[derive(Args)]
pub(crate) struct Serve {
    #[command(flatten)]
    pub(crate) storage: Storage,
    #[command(flatten)]
    pub(crate) listen: Listen,
    /// Where people and chat platforms reach the server, such as https://muster.example.com
    #[arg(long, env = "MUSTER_PUBLIC_URL", value_name = "URL", value_parser = origin)]
    pub(crate) public_url: Option<Url>,
    /// How many tasks run at once. They mostly wait for models
    #[arg(long, env = "MUSTER_WORKERS", value_name = "N", default_value = "32")]
    pub(crate) workers: NonZeroUsize,
}

#[derive(Args)]
pub(crate) struct Account {
    /// Their username
    #[arg(long, env = "MUSTER_USERNAME", value_name = "NAME")]
    pub(crate) username: String,
    #[command(flatten)]
    pub(crate) storage: Storage,
}

#[derive(Args)]
pub(crate) struct Listen {
    /// The address and port to listen on
    #[arg(long = "listen", env = "MUSTER_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7420")]
    pub(crate) address: String,
}

#[derive(Args)]
pub(crate) struct Storage {
    /// The data folder [default: $XDG_DATA_HOME/muster, or ~/.local/share/muster]
    #[arg(long, env = "MUSTER_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// A postgres:// URL. Without one, the database is a SQLite file in the data folder
    #[arg(long, env = "MUSTER_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<SecretString>,
}

impl Storage {
    pub(crate) fn options(self) -> anyhow::Result<StoreOptions> {
        let folder =
            self.data.or_else(default_folder).context("There is no home folder. Name a folder with --data.")?;
        let secret_key = secret_variable("MUSTER_SECRET_KEY");
        Ok(StoreOptions { folder: path::absolute(folder)?, database_url: self.database_url, secret_key })
    }
}

/// These have no flag, since anyone on the machine can read a process's arguments.
pub(crate) fn secret_variable(name: &str) -> Option<SecretString> {
    env::var(name).ok().filter(|value| !value.is_empty()).map(SecretString::from)
}

fn default_folder() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(chosen.or_else(|| Some(env::home_dir()?.join(".local/share")))?.join("muster"))
}

/// The pages link to absolute paths, so Muster cannot live under one.
pub(crate) fn origin(text: &str) -> Result<Url, &'static str> {
    let bare = |url: &Url| url.as_str() == format!("{}/", url.origin().ascii_serialization());
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && bare(url));
    url.ok_or("it must be http:// or https:// and a host, with no path")
}
