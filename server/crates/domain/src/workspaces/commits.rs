//! How a workspace's commits look.

use sea_orm::ActiveValue::Set;
use serde::{Deserialize, Serialize};

use super::record::ActiveModel;
use super::{Workspace, change, get};
use crate::agents::Agent;
use crate::input::{Field, abridge};
use crate::people::Person;
use crate::tasks::Task;
use crate::{Actor, Error, Json, Result, Right, Tx, WorkspaceId};

const AUTHOR: Field = Field { name: "author", label: "author", max_chars: 300 };
const MESSAGE: Field = Field { name: "message", label: "commit message", max_chars: 2000 };
const PLACEHOLDERS: [&str; 4] = ["{title}", "{summary}", "{number}", "{agent}"];
/// Before a digit, each of these refers to an issue on a forge, in any letter case.
pub const ISSUE_REFERENCES: [&str; 4] = ["#", "gh-", "/issues/", "/pull/"];
/// How much of the agent's summary goes into a message.
const SUMMARY_CHARS: usize = 4000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitStyle {
    /// As `Name <address>`. Without one, each agent is the author of its own work.
    pub author: Option<String>,
    /// A template, with `{title}`, `{summary}`, `{number}` and `{agent}`.
    pub message: String,
    pub merge: MergeStyle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MergeStyle {
    /// One commit on top of the target.
    Squash,
    /// The approved commit itself, and a merge commit.
    MergeCommit,
}

pub async fn set_commit_style(
    tx: &Tx,
    actor: &Actor,
    id: WorkspaceId,
    style: CommitStyle,
    revision: Option<&str>,
) -> Result<Workspace> {
    actor.require(Right::Administer)?;
    get(tx, id).await?.commit_style_revision().admit(revision, "this commit style")?;
    let author = AUTHOR.optional(style.author.as_deref())?;
    if author.as_deref().is_some_and(|author| name_and_address(author).is_none()) {
        return Err(Error::invalid(AUTHOR.name, "Write the author as Name <name@example.com>."));
    }
    let message =
        MESSAGE.optional(Some(&style.message.replace("\r\n", "\n")))?.unwrap_or(CommitStyle::default().message);
    if filled(&message, [""; 4]).contains('{') {
        return Err(Error::invalid(
            MESSAGE.name,
            format!("A commit message can hold only these in braces: {}.", PLACEHOLDERS.join(", ")),
        ));
    }
    let commit_style = Set(Json(CommitStyle { author, message, ..style }));
    change(tx, actor, ActiveModel { id: Set(id), commit_style, ..Default::default() }, "the commit style of").await
}

impl Default for CommitStyle {
    fn default() -> Self {
        Self { author: None, message: "{title}\n\n{summary}".into(), merge: MergeStyle::Squash }
    }
}

impl CommitStyle {
    /// A name and an email address.
    pub fn author_for(&self, agent: &Agent) -> (String, String) {
        match self.author.as_deref().and_then(name_and_address) {
            Some((name, address)) => (name.into(), address.into()),
            None => (format!("{} (Muster)", agent.name), format!("{}@muster.invalid", agent.role)),
        }
    }

    /// Git reads trailers from the last paragraph only, so none that the agent wrote counts as one.
    pub fn message_for(&self, task: &Task, agent: &Agent, owner: &Person, summary: &str) -> String {
        let summary = abridge(summary, SUMMARY_CHARS).replace(|c: char| c.is_control() && c != '\n' && c != '\t', "");
        let [title, summary] = [&task.title, &summary].map(|text| closing_nothing(text));
        let text = filled(&self.message, [&title, &summary, &task.id.to_string(), &agent.name]);
        let text = Some(text.trim()).filter(|text| !text.is_empty()).unwrap_or(&title);
        let address = owner.email.clone().unwrap_or_else(|| format!("{}@muster.invalid", owner.username));
        format!("{text}\n\nCo-authored-by: {} <{address}>\nMuster-Task: {}\n", closing_nothing(owner.name()), task.id)
    }
}

/// An agent that writes "fixes #7" means a task, but a forge would close its issue 7. It does not for "fixes (#7)".
fn closing_nothing(text: &str) -> String {
    const STEMS: [&str; 4] = ["clos", "fix", "resolv", "implement"];
    let mut closing = false;
    let words = text.split_inclusive(char::is_whitespace).map(|piece| {
        let word = piece.trim_end();
        let inert =
            if closing && names_issue(word) { format!("({word}){}", &piece[word.len()..]) } else { piece.into() };
        if !word.is_empty() {
            closing = STEMS.iter().any(|stem| word.to_lowercase().contains(stem));
        }
        inert
    });
    words.collect()
}

fn names_issue(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let mut rests = ISSUE_REFERENCES.iter().flat_map(|reference| word.split(reference).skip(1));
    rests.any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// In one pass, so that a value which looks like a placeholder stays as it is.
fn filled(template: &str, values: [&str; 4]) -> String {
    let fill = |part: &str| {
        let known = PLACEHOLDERS
            .iter()
            .zip(values)
            .find_map(|(name, value)| Some(format!("{}{value}", part.strip_suffix(name)?)));
        known.unwrap_or_else(|| part.into())
    };
    template.split_inclusive('}').map(fill).collect()
}

fn name_and_address(author: &str) -> Option<(&str, &str)> {
    let (name, address) = author.strip_suffix('>')?.split_once('<')?;
    let plain = |text: &str| !text.trim().is_empty() && !text.contains(|c: char| c.is_control() || "<>".contains(c));
    (plain(name) && plain(address) && address.contains('@')).then(|| (name.trim(), address.trim()))
}
