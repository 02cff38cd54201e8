//! What a program is told. Each process starts with no memory, so its first prompt has the whole run in it.

use muster_domain::runs::{Prompt, Step, excerpt};

use super::Assignment;

/// For all that has happened since the task was set. The oldest is left out first.
const HISTORY_BYTES: usize = 120_000;
const SAID_BYTES: usize = 4000;

const TOOLS: &str = "Muster's tools, such as those that ask a person or give a verdict, come from the MCP server called \
    muster. For files, use your own.";
const WRITING: &str = "The checkout is your working folder, and `git diff HEAD` shows the work so far. Git is read-only. \
    Dependencies that you add to a manifest are fetched only after you end your turn.";
const READING: &str = "The checkout is your working folder, and is read-only. Read and search it with your file \
    tools: a command that you have to ask permission for is refused.";
const TAKING_UP: &str = "You have been started anew, and the files are as the steps above left them. Whatever was under \
    way at the end was cut off, so look before you repeat it. Go on from there, by the last thing that you were told.";

/// `warning` is about the checkout's set-up.
pub(super) fn first(system: &str, steps: &[Step], assignment: Assignment<'_>, warning: Option<String>) -> String {
    let place = assignment.site.map(|_| if assignment.writes() { WRITING } else { READING });
    let goal = steps.first().and_then(Step::as_prompt).map(|prompt| prompt.text.as_str());
    let history = history(steps.get(1..).unwrap_or_default());
    let parts = [Some(system), Some("# Your tools"), Some(TOOLS), place, warning.as_deref(), goal, history.as_deref()];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

pub(super) fn next(untold: &[&Prompt]) -> String {
    let texts = untold.iter().map(|prompt| prompt.text.as_str());
    ["Muster interrupted you."].into_iter().chain(texts).chain(["Go on."]).collect::<Vec<_>>().join("\n\n")
}

fn history(steps: &[Step]) -> Option<String> {
    let mut left = HISTORY_BYTES;
    let newest = steps.iter().rev().filter_map(entry);
    let mut kept: Vec<_> =
        newest.take_while(|entry| left.checked_sub(entry.len()).map(|rest| left = rest).is_some()).collect();
    kept.reverse();
    (!kept.is_empty()).then(|| format!("## What has happened so far\n\n{}\n\n{TAKING_UP}", kept.join("\n\n")))
}

fn entry(step: &Step) -> Option<String> {
    match step {
        Step::Prompt(prompt) => Some(format!("You were told:\n{}", excerpt(&prompt.text, HISTORY_BYTES / 2, None))),
        Step::Turn(turn) if !turn.text.is_empty() => {
            Some(format!("You said:\n{}", excerpt(&turn.text, SAID_BYTES, None)))
        }
        Step::Result(result) => {
            let line = format!("{}: {}", if result.failed { "Failed" } else { "Done" }, result.label);
            // What its own tools gave, they can give again. A person's answer is another matter.
            let is_own = result.call_id.is_empty();
            Some(if is_own {
                line
            } else {
                format!("{line}\n{}", excerpt(&result.output, SAID_BYTES, Some(result.position)))
            })
        }
        _ => None,
    }
}
