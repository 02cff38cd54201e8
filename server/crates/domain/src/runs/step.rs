//! What a transcript is made of, in no provider's terms.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Compaction;
use crate::ChatFileId;
use crate::models::Provider;

/// One entry of a run's append-only transcript.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Step {
    /// What the agent was told: its task, a person's message, a failed check.
    Prompt(Prompt),
    /// What the model answered.
    Turn(Turn),
    /// A call that must never run twice is about to start. Models do not see this.
    Intent { call_id: String },
    /// How a call ended.
    Result(ToolResult),
    /// Models see its context in place of it and of all before it.
    Compaction(Compaction),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Attached>,
}

/// A file that a person has sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attached {
    pub id: ChatFileId,
    /// Models that can see are shown it.
    pub is_picture: bool,
}

impl From<String> for Prompt {
    fn from(text: String) -> Self {
        Self { text, files: Vec::new() }
    }
}

impl Prompt {
    pub fn pictures(&self) -> impl Iterator<Item = ChatFileId> {
        self.files.iter().filter(|file| file.is_picture).map(|file| file.id)
    }
}

/// Starts a prompt with which Muster reminds an agent of its job.
pub const REMINDER: &str = "Reminder from Muster: ";

impl Step {
    pub fn prompt(text: impl Into<String>) -> Self {
        Self::Prompt(text.into().into())
    }

    pub fn as_prompt(&self) -> Option<&Prompt> {
        if let Self::Prompt(prompt) = self { Some(prompt) } else { None }
    }

    /// The text of a prompt that asks for something, as a reminder does not.
    pub fn request(&self) -> Option<&str> {
        match self {
            Self::Prompt(Prompt { text, .. }) if !text.starts_with(REMINDER) => Some(text),
            _ => None,
        }
    }

    /// About how many bytes it adds to a request, with the JSON around it.
    pub fn size(&self) -> usize {
        const WRAPPING: usize = 100;
        // Servers scale a picture down to under 5,000 tokens.
        const PICTURE: usize = 15_000;
        match self {
            Self::Prompt(prompt) => WRAPPING + prompt.text.len() + PICTURE * prompt.pictures().count(),
            Self::Turn(turn) => turn.size() + WRAPPING * (1 + turn.calls.len()),
            Self::Result(result) => WRAPPING + result.output.len(),
            Self::Intent { .. } | Self::Compaction(_) => 0,
        }
    }
}

impl Turn {
    /// The bytes that the model wrote, its thinking aside.
    pub fn size(&self) -> usize {
        self.text.len() + self.calls.iter().map(|call| call.arguments.len()).sum::<usize>()
    }
}

/// One whole answer from a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub text: String,
    /// Empty unless `stop` is [`Stop::ToolUse`]: a call from a turn that was cut off or refused never runs.
    pub calls: Vec<ToolCall>,
    pub stop: Stop,
    /// Missing when the server did not say, which is not the same as zero.
    pub usage: Option<Usage>,
    pub provider: Provider,
    /// The turn in the provider's own format. It goes back unchanged, since thinking blocks are signed.
    pub raw: Value,
}

/// Why a model stopped writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Finished,
    ToolUse,
    /// It reached the output limit.
    CutOff,
    /// It wants the turn sent back so that it can go on.
    Paused,
    Refused,
}

/// Tokens of one model call. The counts do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input: u32,
    pub cache_read: u32,
    pub cache_write: u32,
    pub output: u32,
}

impl Usage {
    pub fn total(self) -> i64 {
        [self.input, self.cache_read, self.cache_write, self.output].into_iter().map(i64::from).sum()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Unique within its turn. Some servers use the same ids in every turn.
    pub id: String,
    pub name: String,
    /// JSON as the model wrote it, so perhaps invalid.
    pub arguments: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub call_id: String,
    /// In its run, which sets it. `read_output` goes by this.
    pub position: i32,
    /// One line for a person, such as "Edited src/cart.rs +12 −3".
    pub label: String,
    /// What the model reads.
    pub output: String,
    pub failed: bool,
}

/// A tool as a model is told of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema for its arguments.
    pub parameters: Value,
}
