use std::fmt::Write;
use std::time::Duration;

use muster_workbench::{Checkout, Command, Ending, HostPattern, Outcome};
use reqwest::Url;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Report, Tool};
use crate::halt::Halt;
use crate::site::Gear;

const DEFAULT_SECONDS: u64 = 600;
const MAX_SECONDS: u64 = 3600;
const MAX_HOSTS: usize = 20;
/// Of what a command prints, this much is stored, and the model is first shown this much.
const KEPT_BYTES: usize = 1_000_000;
const SHOWN_BYTES: usize = 30_000;

/// Runs a command with `sh -c` in a sandbox, without input. Only changes to the repository and your home folder
/// outlast it, and whatever it leaves running is stopped.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExecuteCommand {
    command: String,
    /// By default the repository's root.
    cwd: Option<String>,
    /// By default 600, at most 3600.
    timeout_seconds: Option<u64>,
    /// Asks a person to let it reach the internet, through an HTTP proxy. You wait for their answer.
    network: Option<bool>,
    /// With network, all the hosts that it needs. If a person has allowed these before, nobody is asked.
    hosts: Option<Vec<String>>,
}

impl Tool for ExecuteCommand {
    const NAME: &str = "execute_command";

    fn action(self) -> Action {
        Action::Command(self)
    }
}

impl ExecuteCommand {
    /// `None` without the network, and empty for any public host. Unless it lists them, they are those of its URLs.
    pub(crate) fn hosts(&self) -> Result<Option<Vec<HostPattern>>, String> {
        if self.network != Some(true) {
            return Ok(None);
        }
        let mut hosts: Vec<HostPattern> = match self.hosts.as_ref().filter(|hosts| !hosts.is_empty()) {
            Some(hosts) => {
                hosts.iter().map(|host| host.parse()).collect::<Result<_, _>>().map_err(|error| format!("{error}"))?
            }
            None => {
                let words = self.command.split(|c: char| c.is_whitespace() || "'\"`;|()<>".contains(c));
                let urls = words.filter_map(|word| Url::parse(&word[word.find("http")?..]).ok());
                urls.filter_map(|url| url.host_str()?.parse().ok()).collect()
            }
        };
        hosts.sort_by_key(HostPattern::to_string);
        hosts.dedup();
        if hosts.len() > MAX_HOSTS {
            Err(format!("A command may name {MAX_HOSTS} hosts at most."))
        } else {
            Ok(Some(hosts))
        }
    }

    /// Without the network.
    pub(crate) fn into_command(self, gear: &Gear) -> Command {
        let deadline = Duration::from_secs(self.timeout_seconds.unwrap_or(DEFAULT_SECONDS).clamp(1, MAX_SECONDS));
        Command { cwd: self.cwd, deadline, max_output_bytes: KEPT_BYTES, ..gear.command(&self.command) }
    }
}

pub(crate) async fn run_command(checkout: &Checkout, command: &Command) -> Result<Report, Halt> {
    let label = format!("Ran {}", command.script);
    let mut report = match checkout.run(command).await {
        Ok(outcome) if outcome.succeeded() => Report::success(label, output_with_ending(outcome)),
        Ok(outcome) => Report::failure(label, output_with_ending(outcome)),
        Err(error) if error.is_bad_command() => Report::refusal(ExecuteCommand::NAME, error),
        Err(error) => return Err(error.into()),
    };
    report.max_bytes = SHOWN_BYTES;
    Ok(report)
}

/// What a command printed, after lines that say how it ended, if that was not well, and what it could not reach.
pub(crate) fn output_with_ending(Outcome { ending, output, duration, refused, .. }: Outcome) -> String {
    let mut text = match ending {
        Ending::Exited(0) => String::new(),
        Ending::Exited(code) => format!("[Exit code {code}]\n"),
        Ending::TimedOut => format!("[Stopped at its deadline, after {} s]\n", duration.as_secs()),
        Ending::Flooded => "[Stopped for printing too much]\n".into(),
        Ending::OutOfMemory => "[Stopped for using too much memory]\n".into(),
        Ending::TooManyProcesses => "[Stopped for starting too many processes]\n".into(),
    };
    for refused in refused {
        let _ = writeln!(text, "[Muster refused {}:{}: {}]", refused.host, refused.port, refused.reason);
    }
    text + &output
}
