//! The `muster` command.

mod assets;
mod cli;
mod demo;
mod http;
mod init;
mod pages;
mod serve;
mod server;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use tokio::runtime::Runtime;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::EnvFilter;

use crate::cli::Command;

/// How long work on a blocking thread may hold up the exit.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

fn main() -> ExitCode {
    let command = Command::parse();
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::WARN.into()).with_env_var("MUSTER_LOG");
    let logger = tracing_subscriber::fmt().with_env_filter(filter.from_env_lossy()).with_writer(io::stderr);
    logger.with_ansi(io::stderr().is_terminal()).init();
    match run(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    let runtime = Runtime::new()?;
    let outcome = runtime.block_on(async {
        match command {
            Command::Serve(options) => serve::run(options).await,
            Command::Init(options) => init::run(options).await,
            Command::Demo(listen) => demo::run(listen).await,
        }
    });
    runtime.shutdown_timeout(EXIT_PATIENCE);
    outcome
}
