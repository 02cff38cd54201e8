//! The `muster` command.

// Proving that a request's future is `Send` follows the schema's types round their cycles.
#![recursion_limit = "256"]

mod accounts;
mod assets;
mod cli;
mod client;
mod demo;
mod http;
mod negotiation;
mod pages;
mod schema;
mod serve;
mod server;

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::Parser;
use tokio::runtime::Builder;
use tracing::Level;
use tracing_subscriber::EnvFilter;

use crate::cli::Command;

/// How long work on a blocking thread may hold up the exit.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);
/// An unoptimised build copies each future on its way down, which can outgrow the usual 2 MiB. Only what is used counts.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    if let Some(code) = muster_agents::run_bridge_if_asked() {
        return code;
    }
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            error.downcast_ref().map_or(ExitCode::FAILURE, client::Failure::exit_code)
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    start_logging()?;
    let runtime = Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build()?;
    let outcome = runtime.block_on(async {
        match command {
            Command::Serve(options) => serve::run(options).await,
            Command::Init(options) => accounts::init(options).await,
            Command::ResetPassword(options) => accounts::reset_password(options).await,
            Command::Demo(listen) => demo::run(listen).await,
            Command::Client(command) => client::run(command).await,
            Command::Mcp(server) => client::serve_mcp(server).await,
            Command::Prompt { name } => Ok(io::stdout().write_all(muster_agents::built_in_prompt(&name).as_bytes())?),
        }
    });
    runtime.shutdown_timeout(EXIT_PATIENCE);
    outcome
}

/// Only Muster's own crates can be made to say more, since libraries would log URLs and frames that hold tokens.
fn start_logging() -> anyhow::Result<()> {
    let level = env::var("MUSTER_LOG").map_or(Some(Level::WARN), |level| level.parse().ok());
    let level = level.context("MUSTER_LOG must be error, warn, info, debug or trace.")?;
    // rmcp's transports quote a tool server's URL and answers, which may hold its secrets.
    let filter = EnvFilter::new(format!("warn,rmcp=error,rmcp::transport=off,muster={level}"));
    let logger = tracing_subscriber::fmt().with_env_filter(filter);
    logger.with_writer(io::stderr).with_ansi(io::stderr().is_terminal()).init();
    Ok(())
}
