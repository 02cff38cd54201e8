use std::time::Duration;

use muster_workbench::{Command, Ending, Outcome};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Effect, Report, Tool};

const DEFAULT_SECONDS: u64 = 600;
const MAX_SECONDS: u64 = 3600;

/// Runs a command with `sh -c` in a sandbox without network or input. Only changes inside the repository outlast it,
/// and whatever it leaves running is stopped.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ExecuteCommand {
    command: String,
    /// By default the repository's root.
    cwd: Option<String>,
    /// By default 600, at most 3600.
    timeout_seconds: Option<u64>,
    #[schemars(skip)]
    network: Option<bool>,
}

impl Tool for ExecuteCommand {
    const NAME: &str = "execute_command";

    fn action(self) -> Action {
        if self.network == Some(true) {
            return Action::query(async |_, _| Ok(Report::refusal(Self::NAME, "Commands cannot use the network.")));
        }
        let deadline = Duration::from_secs(self.timeout_seconds.unwrap_or(DEFAULT_SECONDS).clamp(1, MAX_SECONDS));
        let command = Command { cwd: self.cwd, deadline, ..Command::new(self.command) };
        Action::checkout(Effect::Runs(command.script.clone()), async move |checkout| {
            let label = format!("Ran {}", command.script);
            Ok(match checkout.run(&command).await {
                Ok(outcome) if outcome.succeeded() => Report::success(label, outcome.output),
                Ok(outcome) => Report::failure(label, output_with_ending(outcome)),
                Err(error) if error.is_bad_command() => Report::refusal(Self::NAME, error),
                Err(error) => return Err(error.into()),
            })
        })
    }
}

/// What a command printed, after a line that says how it ended if that was not well.
pub(crate) fn output_with_ending(Outcome { ending, output, duration, .. }: Outcome) -> String {
    match ending {
        Ending::Exited(0) => output,
        Ending::Exited(code) => format!("[Exit code {code}]\n{output}"),
        Ending::TimedOut => format!("[Stopped at its deadline, after {} s]\n{output}", duration.as_secs()),
        Ending::Flooded => format!("[Stopped for printing too much]\n{output}"),
        Ending::OutOfMemory => format!("[Stopped for using too much memory]\n{output}"),
        Ending::TooManyProcesses => format!("[Stopped for starting too many processes]\n{output}"),
    }
}
