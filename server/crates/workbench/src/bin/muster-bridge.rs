//! The sandbox's bridge alone, for tests that do not build the server.

use std::process::ExitCode;

fn main() -> ExitCode {
    muster_workbench::run_bridge_if_asked().unwrap_or(ExitCode::FAILURE)
}
