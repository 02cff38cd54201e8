//! Times a `muster` binary from outside, with a model and chat platforms that answer at once. `bin/bench` runs it.

mod board;
mod chat;
mod comparison;
mod figure;
mod git;
mod mcp;
mod model;
mod peer;
mod rounds;
mod runs;
mod scale;
mod start;
mod table;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use table::Table;

/// Times Muster from outside, and prints Markdown tables.
#[derive(Parser)]
#[command(override_usage = "bin/bench [OPTIONS] [GROUPS]...")]
struct Options {
    /// The groups of jobs to run. Without any, all of them.
    groups: Vec<Group>,
    /// Installs the peers, and measures them on the same work.
    #[arg(long)]
    peers: bool,
    /// How many turns each product gets at the jobs that have peers. `scale` takes ten samples for each.
    #[arg(long, value_name = "N", default_value = "3")]
    repeats: NonZeroUsize,
    /// The size of the large installation in `scale`. `board` stops at 10,000.
    #[arg(long, value_name = "N", default_value = "100000")]
    tasks: usize,
    /// The size of the large inbox in `mcp`.
    #[arg(long, value_name = "N", default_value = "100000")]
    messages: usize,
    /// Has `chat` follow its bursts of 1,000 webhooks with bursts of this many, such as 10000.
    #[arg(long, value_name = "N")]
    burst: Option<NonZeroUsize>,
    #[arg(long, hide = true)]
    binary: PathBuf,
    /// Holds a virtual environment for each file in `peers/requirements`, Paperclip and OpenClaw.
    #[arg(long, hide = true)]
    peers_folder: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    Start,
    Chat,
    Runs,
    Rounds,
    Mcp,
    Git,
    Board,
    Scale,
}

#[tokio::main]
async fn main() {
    let Options { groups, peers, repeats, tasks, messages, burst, binary, peers_folder } = Options::parse();
    let groups = if groups.is_empty() { Group::value_variants() } else { &groups };
    let peers = peers.then_some(peers_folder.as_path());
    let table = Table::begin();
    for group in groups {
        match group {
            Group::Start => start::measure(&binary, &table).await,
            Group::Chat => chat::measure(&binary, peers, repeats, burst, &table).await,
            Group::Runs => runs::measure(&binary, &table).await,
            Group::Rounds => rounds::measure(&binary, peers, repeats, &table).await,
            Group::Mcp => mcp::measure(&binary, messages, &table).await,
            Group::Git => git::measure(&binary, &table).await,
            Group::Board => board::measure(&binary, peers, repeats, tasks, &table).await,
            Group::Scale => scale::measure(&binary, repeats, tasks, &table).await,
        }
    }
    table.end();
}
