use muster_domain::approvals::MAX_COMMAND_CHARS;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Tool};

/// Asks a person, and waits for their answer, which may take hours. Only for what you can neither find out nor
/// sensibly decide.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AskHuman {
    /// In Markdown, with the choices that you see.
    question: String,
}

impl Tool for AskHuman {
    const NAME: &str = "ask_human";

    fn action(self) -> Action {
        Action::Question(self)
    }
}

impl AskHuman {
    /// The error is for the model.
    pub(crate) fn text(&self) -> Result<&str, String> {
        let text = self.question.trim();
        let fits = (1..=MAX_COMMAND_CHARS).contains(&text.chars().count());
        if fits { Ok(text) } else { Err(format!("A question has 1 to {MAX_COMMAND_CHARS} characters.")) }
    }
}
