//! Telling when an agent is going in circles.

use std::mem::discriminant;
use std::time::{Duration, Instant};

use muster_domain::runs::{Step, ToolCall};

use super::Runner;
use super::calls::is_interruption;
use crate::halt::Halt;

/// Turns between one request and the next.
const MAX_TASK_TURNS: usize = 500;
const MAX_CHAT_TURNS: usize = 25;
/// Of one call, with nothing that worked in between. Running a failing test between edits never counts.
const MAX_SAME_FAILURES: usize = 5;

/// Rounds in a row that each repeat an earlier one, results and all. That is harmless until it has wasted some time.
const MAX_STALE_ROUNDS: usize = 6;
const STALE_ROUNDS_PATIENCE: Duration = Duration::from_secs(60);

impl Runner<'_> {
    pub(super) fn check_for_circles(&mut self) -> Result<(), Halt> {
        let limit = if self.setting.is_talk() { MAX_CHAT_TURNS } else { MAX_TASK_TURNS };
        if self.transcript.streak().turns >= limit {
            return Err(self.stuck(&format!("took {limit} turns without finishing")));
        }
        let stale = stale_rounds(self.transcript.steps());
        self.repeating_since = self.repeating_since.or(Some(Instant::now())).filter(|_| stale > 0);
        if stale >= MAX_STALE_ROUNDS
            && self.repeating_since.is_some_and(|since| since.elapsed() >= STALE_ROUNDS_PATIENCE)
        {
            return Err(self.stuck("keeps making the same calls and getting the same results"));
        }
        let failing = latest_failures(self.transcript.steps());
        let same = |call: &ToolCall| failing.iter().filter(|other| gist(other) == gist(call)).count();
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
            || matches!(step, Step::Result(result) if !result.failed || is_interruption(&result.output))
    };
    let since = steps.iter().rev().take_while(|step| !went_well(step));
    since.flat_map(|step| if let Step::Turn(turn) = step { turn.calls.as_slice() } else { &[] }).collect()
}

/// How many of the newest rounds each repeat an earlier one, counting no further than matters.
fn stale_rounds(steps: &[Step]) -> usize {
    let alike = |pair: (&Step, &Step)| match pair {
        (Step::Turn(one), Step::Turn(other)) => one.calls.iter().map(gist).eq(other.calls.iter().map(gist)),
        (Step::Result(one), Step::Result(other)) => one.output == other.output && !is_interruption(&one.output),
        (one, other) => discriminant(one) == discriminant(other),
    };
    let rounds: Vec<_> = rounds(steps).collect();
    let is_stale = |&(index, round): &(usize, &&[Step])| {
        rounds[index + 1..].iter().any(|earlier| earlier.len() == round.len() && earlier.iter().zip(*round).all(alike))
    };
    rounds.iter().enumerate().take(MAX_STALE_ROUNDS).take_while(is_stale).count()
}

/// Whether the same call has already worked since the agent was last asked for something.
pub(super) fn has_worked(steps: &[Step], call: &ToolCall) -> bool {
    rounds(steps).any(|round| {
        let Some(Step::Turn(turn)) = round.first() else { return false };
        let results = round.iter().filter_map(|step| if let Step::Result(result) = step { Some(result) } else { None });
        turn.calls.iter().zip(results).any(|(earlier, result)| gist(earlier) == gist(call) && !result.failed)
    })
}

/// Each turn since the last request, with what followed it. Newest first.
fn rounds(steps: &[Step]) -> impl Iterator<Item = &[Step]> {
    let since_request = steps.rsplit(|step| step.request().is_some()).next().unwrap_or_default();
    since_request.chunk_by(|_, next| !matches!(next, Step::Turn(_))).rev()
}

fn gist(call: &ToolCall) -> (&str, &str) {
    (&call.name, &call.arguments)
}
