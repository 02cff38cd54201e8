//! Telling when an agent is going in circles.

use muster_domain::runs::{Step, ToolCall};

use super::calls::INTERRUPTED;
use super::{Runner, Setting};
use crate::halt::Halt;

/// Turns between one request and the next.
const MAX_TASK_TURNS: usize = 500;
const MAX_CHAT_TURNS: usize = 25;
/// Of one call, with nothing that worked in between. Running a failing test between edits never counts.
const MAX_SAME_FAILURES: usize = 5;

impl Runner<'_> {
    pub(super) fn check_for_circles(&self) -> Result<(), Halt> {
        let limit = if matches!(self.setting, Setting::Chat(_)) { MAX_CHAT_TURNS } else { MAX_TASK_TURNS };
        if self.transcript.streak().turns >= limit {
            return Err(self.stuck(&format!("took {limit} turns without finishing")));
        }
        let failing = latest_failures(self.transcript.steps());
        let same = |call: &ToolCall| {
            failing.iter().filter(|other| other.name == call.name && other.arguments == call.arguments).count()
        };
        match failing.first().filter(|call| same(call) >= MAX_SAME_FAILURES) {
            Some(call) => {
                Err(self.stuck(&format!("made the same failing call to {} {MAX_SAME_FAILURES} times", call.name)))
            }
            None => Ok(()),
        }
    }
}

/// The calls of the newest turns in which nothing worked, newest first. An interruption is not the agent's doing.
fn latest_failures(steps: &[Step]) -> Vec<&ToolCall> {
    let went_well = |step: &Step| {
        step.request().is_some()
            || matches!(step, Step::Result(result) if !result.failed || result.output == INTERRUPTED)
    };
    let since = steps.iter().rev().take_while(|step| !went_well(step));
    since.flat_map(|step| if let Step::Turn(turn) = step { turn.calls.as_slice() } else { &[] }).collect()
}
