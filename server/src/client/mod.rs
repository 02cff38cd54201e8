//! The commands that are clients of a running server.

mod approve;
mod connection;
mod failure;
mod status;
mod task;
mod terminal;

use std::io::{self, ErrorKind, Write};

use clap::{Args, Subcommand};
use connection::Connection;
pub(crate) use failure::Failure;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::cli;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Create, list, show, cancel or retry tasks
    Task {
        #[command(subcommand)]
        action: task::Action,
        #[command(flatten)]
        options: Options,
    },
    /// List what waits for a decision, or decide it
    Approve {
        #[command(flatten)]
        decision: approve::Decision,
        #[command(flatten)]
        options: Options,
    },
    /// Show what needs you, who is working and where the tasks stand
    Status(Options),
}

#[derive(Args)]
#[command(next_help_heading = "Server and output")]
pub(crate) struct Options {
    #[command(flatten)]
    server: Server,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Args)]
pub(crate) struct Server {
    /// The server. The token comes from MUSTER_TOKEN
    #[arg(long, global = true, env = "MUSTER_URL", default_value = "http://127.0.0.1:7420", value_parser = cli::origin)]
    url: Url,
}

type Result<T> = std::result::Result<T, Failure>;

/// What a command has found, for a script and for a person.
struct Report {
    json: Value,
    text: String,
}

pub(crate) async fn run(command: Command) -> anyhow::Result<()> {
    let (Command::Task { options, .. } | Command::Approve { options, .. } | Command::Status(options)) = &command;
    let (server, json) = (Connection::new(&options.server.url)?, options.json);
    let report = match command {
        Command::Task { action, .. } => task::run(&server, action).await,
        Command::Approve { decision, .. } => approve::run(&server, decision).await,
        Command::Status(_) => status::run(&server).await,
    }?;
    let output = if json { terminal::json(&report.json) } else { report.text };
    match writeln!(io::stdout(), "{}", output.trim_end()) {
        // `head` has seen enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => Ok(outcome?),
    }
}

pub(crate) async fn serve_mcp(Server { url }: Server) -> anyhow::Result<()> {
    muster_agents::mcp::serve_stdio(connection::http(&url)?, url.join("/mcp")?.into()).await
}

impl Report {
    fn new<T: DeserializeOwned>(json: Value, describe: impl FnOnce(T) -> String) -> Result<Self> {
        Ok(Self { text: describe(read(&json)?), json })
    }
}

fn read<T: DeserializeOwned>(answer: &Value) -> Result<T> {
    T::deserialize(answer).map_err(|cause| Failure::other(format!("The server's answer is not as expected: {cause}.")))
}

/// Takes `42` or `#42`.
fn number(text: &str) -> std::result::Result<u64, &'static str> {
    text.strip_prefix('#').unwrap_or(text).parse().map_err(|_| "it must be a number, such as 42")
}
