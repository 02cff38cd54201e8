//! Shortening a transcript that has outgrown its model's context.
//!
//! It takes no model call, so it costs nothing, cannot fail halfway and cannot make anything up. The goal and the
//! latest request stay, the newest rounds stay as whole pairs of calls and results, and older ones become a line each.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{REMINDER, Step, ToolResult, Turn};
use crate::abridge;

/// A result is not cut to less than this. Its round becomes lines instead.
const MIN_RESULT_BYTES: usize = 400;
const LINE_CHARS: usize = 300;
const HEADING: &str = "## Earlier, in short\n\nThis conversation was shortened to fit your context.";
const CLOSING: &str = "earlier steps were shortened to fit your context. Carry on.";

/// Stands in for all the steps before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compaction {
    /// A task's first prompt. A conversation has none.
    goal: Option<String>,
    /// The latest request after that, unless it is among the steps that are kept.
    request: Option<String>,
    /// Oldest first.
    lines: Vec<String>,
    kept: Vec<Step>,
    pub(super) streak: Streak,
}

/// What has happened since the agent was last asked for something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Streak {
    pub turns: usize,
    pub reminders: usize,
}

impl Compaction {
    /// In bytes. With less, nothing of use would be left.
    pub const MIN_ROOM: usize = 1500;

    /// Nothing is shortened yet. In a task, the first step is the goal.
    pub fn before(goal: Option<&str>) -> Self {
        Self { goal: goal.map(Into::into), ..Self::default() }
    }

    #[must_use]
    pub(super) fn with_goal(self, goal: Option<&str>) -> Self {
        Self { goal: goal.map(Into::into).or(self.goal), ..self }
    }

    /// Takes in the steps that follow its first prompt, which must have no open call. What the model then sees is no
    /// larger than `room` by [`Step::size`], given at least [`Self::MIN_ROOM`].
    #[must_use]
    pub fn then(&self, steps: &[Step], room: usize) -> Self {
        let mut rounds: Vec<&[Step]> =
            steps.chunk_by(|_, next| matches!(next, Step::Result(_) | Step::Intent { .. })).collect();
        rounds.retain(
            |round| !matches!(round, [Step::Prompt(prompt)] if prompt.text.strip_prefix(REMINDER) == Some(CLOSING)),
        );
        let latest = rounds.iter().rposition(|round| round[0].request().is_some());
        let request = latest.and_then(|latest| rounds[latest][0].request()).or(self.request.as_deref());
        let mut next = Self {
            goal: self.goal.as_deref().map(|goal| excerpt(goal, room * 3 / 10, Some(0))),
            request: request.map(|request| excerpt(request, room / 4, None)),
            ..Self::default()
        };

        let mut left =
            (room * 9 / 10).saturating_sub(next.context().iter().map(Step::size).sum::<usize>() + closing().size());
        let mut kept = Vec::new();
        while let Some(round) = rounds.last().and_then(|round| shrunk(round, left, kept.is_empty())) {
            left -= round.iter().map(Step::size).sum::<usize>();
            kept.push(round);
            rounds.pop();
            if latest == Some(rounds.len()) {
                left += next.request.take().map_or(0, |request| request.len());
            }
        }
        next.kept = kept.into_iter().rev().flatten().collect();

        left += room / 10;
        let lines: Vec<_> = self.lines.iter().cloned().chain(rounds.into_iter().flatten().filter_map(line)).collect();
        let fitting =
            lines.iter().rev().map_while(|line| left.checked_sub(line.len() + 3).map(|rest| left = rest)).count();
        next.lines = lines[lines.len() - fitting..].to_vec();
        next
    }

    /// What the model sees. It starts with one prompt, and the kept steps follow.
    pub fn context(&self) -> Vec<Step> {
        let lines: String = self.lines.iter().map(|line| format!("\n- {line}")).collect();
        let request = self.request.as_ref().map(|request| format!("## The latest request\n\n{request}"));
        let parts = [self.goal.clone(), Some(format!("{HEADING}\n{lines}")), request];
        let first = Step::prompt(parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"));
        // Some servers want their signatures on all calls since the last prompt, and those are gone.
        let closing = self.kept.last().filter(|last| !matches!(last, Step::Prompt(_))).map(|_| closing());
        [first].into_iter().chain(self.kept.iter().cloned()).chain(closing).collect()
    }
}

/// The start and end of a text that is longer than `max_bytes`, with a note between them that fits in too.
/// `position` is that of the step from which `read_output` can give the rest.
pub fn excerpt(text: &str, max_bytes: usize, position: Option<i32>) -> String {
    const NOTE_BYTES: usize = 120;
    if text.len() <= max_bytes {
        return text.into();
    }
    let half = max_bytes.saturating_sub(NOTE_BYTES) / 2;
    let (head, tail) = (text.floor_char_boundary(half), text.ceil_char_boundary(text.len() - half));
    let rest = position
        .map(|id| format!(" To read the rest, call read_output with id {id} and offset {head}."))
        .unwrap_or_default();
    format!("{}\n[The middle was cut.{rest}]\n{}", &text[..head], &text[tail..])
}

/// A round as it is kept, if it fits. Only the newest has its results cut for that.
fn shrunk(round: &[Step], room: usize, newest: bool) -> Option<Vec<Step>> {
    let results =
        round.iter().filter_map(|step| if let Step::Result(result) = step { Some(result.output.len()) } else { None });
    let mut sizes: Vec<_> = results.collect();
    let mut left = room.checked_sub(round.iter().map(Step::size).sum::<usize>() - sizes.iter().sum::<usize>())?;
    // Short results stay whole, and the long ones share what those leave.
    sizes.sort_unstable_by(|one, other| other.cmp(one));
    while let Some(shortest) = sizes.last().filter(|&shortest| shortest * sizes.len() <= left) {
        left -= shortest;
        sizes.pop();
    }
    let share = left.checked_div(sizes.len()).unwrap_or(usize::MAX);
    let steps = round.iter().map(|step| match step {
        // Thinking is signed together with all that came before it.
        Step::Turn(turn) => Step::Turn(Turn { raw: Value::Null, usage: None, ..turn.clone() }),
        Step::Result(result) => {
            Step::Result(ToolResult { output: excerpt(&result.output, share, Some(result.position)), ..result.clone() })
        }
        other => other.clone(),
    });
    (sizes.is_empty() || (newest && share >= MIN_RESULT_BYTES)).then(|| steps.collect())
}

fn line(step: &Step) -> Option<String> {
    let short =
        |text: &str| abridge(&text.split_whitespace().take(LINE_CHARS).collect::<Vec<_>>().join(" "), LINE_CHARS);
    match step {
        Step::Turn(turn) if !turn.text.trim().is_empty() => Some(format!("You said: {}", short(&turn.text))),
        Step::Result(result) => Some(format!(
            "{}{} (output {})",
            result.label,
            if result.failed { ": failed" } else { "" },
            result.position
        )),
        other => other.request().map(|text| format!("You were told: {}", short(text))),
    }
}

fn closing() -> Step {
    Step::prompt(format!("{REMINDER}{CLOSING}"))
}
