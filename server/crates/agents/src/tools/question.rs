//! Asking a person, and waiting for them.

use muster_domain::approvals::{MAX_COMMAND_CHARS, Permit};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Tool};

pub(crate) struct Question {
    text: String,
    permit: fn(String, String) -> Permit,
}

/// Asks a person, and waits for their answer, which may take hours. Only for what you can neither find out nor
/// sensibly decide.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AskHuman {
    /// In Markdown, with the choices that you see.
    question: String,
}

impl Tool for AskHuman {
    const NAME: &str = "ask_human";

    fn action(self) -> Action {
        Action::Question(Question { text: self.question, permit: Permit::question })
    }
}

/// Waits for an approver's yes or no to a risky step. Merges and commands ask by themselves.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RequestApproval {
    action: String,
}

impl Tool for RequestApproval {
    const NAME: &str = "request_approval";

    fn action(self) -> Action {
        Action::Question(Question { text: self.action, permit: Permit::action })
    }
}

impl Question {
    /// The error is for the model.
    pub(crate) fn permit(&self, key: String) -> Result<Permit, String> {
        let text = self.text.trim();
        let fits = (1..=MAX_COMMAND_CHARS).contains(&text.chars().count());
        if fits {
            Ok((self.permit)(key, text.into()))
        } else {
            Err(format!("A question has 1 to {MAX_COMMAND_CHARS} characters."))
        }
    }
}
