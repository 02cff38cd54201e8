//! Telling when an agent is going in circles.

use std::time::{Duration, Instant};

use muster_domain::runs::{Step, ToolCall};

use super::calls::INTERRUPTED;
use super::{Runner, Setting};
use crate::halt::Halt;

/// Turns between one request and the next.
const MAX_TASK_TURNS: usize = 500;
const MAX_CHAT_TURNS: usize = 25;
/// Of one call, with nothing that worked in between. Running a failing test between edits never counts.
const MAX_SAME_FAILURES: usize = 5;

/// Of one turn that works and keeps getting the same results. That is harmless until it has also wasted some time.
const MAX_SAME_ROUNDS: usize = 5;
const SAME_ROUNDS_PATIENCE: Duration = Duration::from_secs(60);

impl Runner<'_> {
    pub(super) fn check_for_circles(&mut self) -> Result<(), Halt> {
        let limit = if matches!(self.setting, Setting::Chat(_)) { MAX_CHAT_TURNS } else { MAX_TASK_TURNS };
        if self.transcript.streak().turns >= limit {
            return Err(self.stuck(&format!("took {limit} turns without finishing")));
        }
        let repeats = same_rounds(self.transcript.steps());
        self.repeating_since = self.repeating_since.or(Some(Instant::now())).filter(|_| repeats > 1);
        if repeats >= MAX_SAME_ROUNDS
            && self.repeating_since.is_some_and(|since| since.elapsed() >= SAME_ROUNDS_PATIENCE)
        {
            return Err(self.stuck("keeps making the same call and getting the same result"));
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

/// How many of the newest rounds are alike in their calls and results, counting no further than matters.
fn same_rounds(steps: &[Step]) -> usize {
    fn gist(round: &[Step]) -> impl Iterator<Item = &str> {
        round.iter().flat_map(|step| match step {
            Step::Turn(turn) => turn.calls.iter().flat_map(|call| [call.name.as_str(), &call.arguments]).collect(),
            Step::Result(result) => vec![result.output.as_str()],
            _ => Vec::new(),
        })
    }
    let since_request = steps.rsplit(|step| step.request().is_some()).next().unwrap_or_default();
    let rounds: Vec<_> =
        since_request.chunk_by(|_, next| !matches!(next, Step::Turn(_))).rev().take(MAX_SAME_ROUNDS).collect();
    rounds.iter().take_while(|round| gist(round).eq(gist(rounds[0]))).count()
}
