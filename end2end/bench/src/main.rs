//! Times a `muster` binary from outside, with a model and a Telegram that answer at once. `bin/bench` runs it.

mod board;
mod chat;
mod rounds;
mod runs;
mod start;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use table::Table;

#[tokio::main]
async fn main() -> ExitCode {
    let Some(binary) = std::env::args_os().nth(1).map(PathBuf::from) else {
        eprintln!("usage: muster-bench PATH-TO-MUSTER");
        return ExitCode::FAILURE;
    };
    let table = Table::begin();
    start::measure(&binary, &table).await;
    chat::measure(&binary, &table).await;
    runs::measure(&binary, &table).await;
    rounds::measure(&binary, &table).await;
    board::measure(&binary, &table).await;
    ExitCode::SUCCESS
}
