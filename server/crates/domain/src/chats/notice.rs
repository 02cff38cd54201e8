//! What Muster says, before it is addressed to anyone.

use serde::{Deserialize, Serialize};

use super::{ChatMessage, Form};
use crate::input::abridge;
use crate::{ApprovalId, ArtifactId, TaskId};

#[derive(Clone, Debug, Default)]
pub struct Notice {
    /// In Markdown.
    pub text: String,
    /// A short last paragraph in Muster's own words, with anyone else's as [`literal`]s. Its links may be paths in the
    /// dashboard, and its commands are spelled for each platform.
    pub footer: String,
    pub form: Form,
    pub buttons: Vec<Button>,
    /// A reply to it goes to this task.
    pub task: Option<TaskId>,
    pub approval: Option<ApprovalId>,
    /// With the number of its version.
    pub artifact: Option<(ArtifactId, i32)>,
}

/// Pressing it is the same as typing its command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Button {
    Approve(ApprovalId),
    Reject(ApprovalId),
    Retry(TaskId),
    RaiseCap(TaskId),
    Cancel(TaskId),
}

impl Notice {
    #[must_use]
    pub(crate) fn about(self, task: TaskId) -> Self {
        Self { task: Some(task), ..self }
    }
}

impl From<String> for Notice {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Notice {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Button {
    pub fn label(self) -> &'static str {
        match self {
            Self::Approve(_) => "Approve",
            Self::Reject(_) => "Reject",
            Self::Retry(_) => "Retry",
            Self::RaiseCap(_) => "Raise cap",
            Self::Cancel(_) => "Cancel",
        }
    }

    pub fn command(self) -> String {
        match self {
            Self::Approve(id) => format!("approve {id}"),
            Self::Reject(id) => format!("reject {id}"),
            Self::Retry(id) => format!("/retry {id}"),
            Self::RaiseCap(id) => format!("/raise {id}"),
            Self::Cancel(id) => format!("/stop {id}"),
        }
    }

    /// The button that carries this command, if one does. A modified client can claim a press of anything.
    pub fn carrying(command: &str) -> Option<Self> {
        let number = command.split_once(' ')?.1.parse().ok()?;
        let (approval, task) = (ApprovalId(number), TaskId(number));
        [Self::Approve(approval), Self::Reject(approval), Self::Retry(task), Self::RaiseCap(task), Self::Cancel(task)]
            .into_iter()
            .find(|button| button.command() == command)
    }
}

impl ChatMessage {
    /// Its footer, with the links that lead into the dashboard at this address.
    pub fn footer_at(&self, dashboard: &str) -> String {
        self.footer.replace("](/", &format!("]({}/", dashboard.trim_end_matches('/')))
    }
}

/// Markdown that shows this text exactly, on one line, wherever in a line it is put.
pub fn literal(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    for c in text.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
        if c.is_ascii_punctuation() {
            markdown.push('\\');
        }
        markdown.push(c);
    }
    markdown
}

/// Sets someone else's Markdown apart, so that it cannot pass for Muster's own words.
pub(crate) fn quoted(text: &str, max_chars: usize) -> String {
    abridge(text, max_chars).replace('\r', "").lines().map(|line| format!("> {line}\n")).collect()
}
