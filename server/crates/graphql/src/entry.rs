//! Records in the words that the dashboard shows them in, so that one component can show them all.

use async_graphql::{ID, SimpleObject};
use chrono::{DateTime, Utc};

const MOST_NAMES: usize = 12;

/// A record, worded for a person. All but `html` is plain text.
#[derive(Default, SimpleObject)]
pub(crate) struct Entry {
    pub id: ID,
    /// What the id names, if that can be opened: `message`, `channel` or `inbox`.
    pub opens: Option<&'static str>,
    /// It is the one that was asked for.
    pub current: bool,
    pub title: String,
    /// What calls for attention, such as `Unanswered`.
    pub flags: Vec<String>,
    pub text: Option<String>,
    pub html: Option<String>,
    pub problem: Option<String>,
    pub chips: Vec<String>,
    pub notes: Vec<String>,
    pub task_id: Option<ID>,
    pub time: Option<DateTime<Utc>>,
    /// What the caller may do with it, such as `Approve`.
    pub action: Option<&'static str>,
}

/// `1 post`, `3 posts`.
pub(crate) fn count(number: impl Into<i64>, noun: &str) -> String {
    match number.into() {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

/// The first few, and how many more there are.
pub(crate) fn some_of(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut names = Vec::from_iter(names);
    if names.len() > MOST_NAMES + 1 {
        let rest = names.drain(MOST_NAMES..).count();
        names.push(format!("and {rest} more"));
    }
    names
}

/// On one line, and no longer than this.
pub(crate) fn excerpt(text: &str, most: usize) -> String {
    let mut characters = text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let start: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() { format!("{}…", start.trim_end()) } else { start }
}
