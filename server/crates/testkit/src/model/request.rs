use std::borrow::Borrow;
use std::fmt;
use std::sync::OnceLock;
use std::time::Instant;

use axum::body::Bytes;
use serde_json::Value;

use super::{Api, Reply};

/// Who is calling, as told by the tools on offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Has `write_file`, and gives no verdict.
    Coder,
    /// Has `respond_review`, and cannot write.
    Reviewer,
    /// Has `respond_review` and `write_file`.
    Tester,
    /// Has `submit_plan_approval`, and cannot write.
    Planner,
    /// Has `respond_plan_approval`.
    Lead,
    /// Has `channel_subscribe`: any agent, while it answers messages.
    Correspondent,
    /// Has `task_create`.
    Concierge,
    /// Such as the request that tests a model's settings.
    Other,
}

/// A valid request, in the same terms for both APIs.
pub struct ModelRequest {
    pub api: Api,
    pub role: Role,
    pub system: String,
    /// The names of the tools on offer.
    pub tools: Vec<String>,
    pub messages: Vec<Message>,
    pub max_tokens: Option<u64>,
    /// When its last byte came in, before any parsing.
    pub arrived: Instant,
    pub(super) answered: OnceLock<Instant>,
    pub(super) body: Bytes,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    Prompt(String),
    Turn { text: String, calls: Vec<Call> },
    Result { call_id: String, output: String },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

impl ModelRequest {
    /// The reply whose position is [`Self::round`]; past the end, the last one.
    ///
    /// The position comes from the transcript alone, so one script serves many tasks at once, and a server that
    /// was killed gets the same reply again.
    pub fn play(&self, replies: impl IntoIterator<Item: Borrow<Reply>>) -> Reply {
        let reply = replies.into_iter().take(self.round() + 1).last();
        reply.expect("a sequence with at least one reply").borrow().clone()
    }

    /// How many turns the model has had since the last prompt.
    pub fn round(&self) -> usize {
        let recent = self.messages.iter().rev().take_while(|message| !matches!(message, Message::Prompt(_)));
        recent.filter(|message| matches!(message, Message::Turn { .. })).count()
    }

    /// The text of the last prompt.
    pub fn prompt(&self) -> &str {
        self.prompts().last().copied().unwrap_or_default()
    }

    pub fn prompts(&self) -> Vec<&str> {
        let texts = self.messages.iter().filter_map(|message| match message {
            Message::Prompt(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    /// The output of the last call, if there was one.
    pub fn result(&self) -> Option<&str> {
        self.results().last().copied()
    }

    pub fn results(&self) -> Vec<&str> {
        let outputs = self.messages.iter().filter_map(|message| match message {
            Message::Result { output, .. } => Some(output.as_str()),
            _ => None,
        });
        outputs.collect()
    }

    /// Whether the model was told this: in the system prompt, a prompt or a result.
    pub fn mentions(&self, text: &str) -> bool {
        [self.system.as_str()].into_iter().chain(self.prompts()).chain(self.results()).any(|told| told.contains(text))
    }

    pub fn offers(&self, tool: &str) -> bool {
        self.tools.iter().any(|name| name == tool)
    }

    /// When the reply started to go out, unless it is still held.
    pub fn answered(&self) -> Option<Instant> {
        self.answered.get().copied()
    }

    /// The input tokens that the reply reports: one for every four bytes.
    pub fn input_tokens(&self) -> usize {
        self.body.len() / 4
    }

    /// The body as it was sent.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).expect("a recorded request to be JSON")
    }
}

impl fmt::Debug for ModelRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last = self.messages.last().map(|message| format!("{message:?}")).unwrap_or_default();
        write!(f, "{:?} in round {}, after {last:.300}", self.role, self.round())
    }
}

impl Role {
    pub(super) fn offering(tools: &[String]) -> Self {
        let signs: [(&[&str], _); 7] = [
            (&["write_file", "respond_review"], Self::Tester),
            (&["write_file"], Self::Coder),
            (&["respond_review"], Self::Reviewer),
            (&["submit_plan_approval"], Self::Planner),
            (&["respond_plan_approval"], Self::Lead),
            (&["channel_subscribe"], Self::Correspondent),
            (&["task_create"], Self::Concierge),
        ];
        let found = signs.into_iter().find(|(signs, _)| signs.iter().all(|sign| tools.iter().any(|tool| tool == sign)));
        found.map_or(Self::Other, |(_, role)| role)
    }
}
