use super::accounts::looks_like_code;
use crate::{ApprovalId, TaskId};

/// What a person can say that works without a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Pair(String),
    Approve(ApprovalId),
    /// Also allows the command's hosts from now on.
    ApproveAlways(ApprovalId),
    Reject(ApprovalId, Option<String>),
    /// To an agent's question.
    Answer(ApprovalId, String),
    Retry(TaskId, Option<String>),
    Stop(TaskId),
    Revert(TaskId),
    Pause(TaskId),
    Tell(TaskId, String),
    Freeze,
    /// Lifts the freeze.
    Resume,
    Budget,
    Status,
    Tasks,
    New,
    Help,
    /// A known command without what it needs. Holds how it is written.
    Misspelled(&'static str),
    Unknown,
}

impl Command {
    /// For a platform's command menu: each name, and what it does.
    pub const MENU: [(&str, &str); 16] = [
        ("status", "What needs you, and what is under way"),
        ("tasks", "The newest tasks"),
        ("approve", "Merge: approve N"),
        ("reject", "Send back: reject N what to change"),
        ("answer", "Answer an agent's question: answer N text"),
        ("tell", "Write to a task's agent: tell N message"),
        ("pause", "Pause a task: pause N"),
        ("retry", "Take up a blocked or paused task: retry N"),
        ("stop", "Cancel a task: stop N"),
        ("revert", "Take a merged task back: revert N"),
        ("budget", "What has been spent"),
        ("freeze", "Stop all agents"),
        ("resume", "Let all agents go on"),
        ("new", "Start a fresh conversation"),
        ("pair", "Link this account: pair CODE"),
        ("help", "List these commands"),
    ];

    /// `pair`, `approve` and `reject` need no slash, but then only count when the rest fits exactly. So "approve 3 of
    /// the designs" is for the concierge.
    pub fn parse(text: &str) -> Option<Self> {
        let (word, rest) = first_word(text);
        let (slash, word) = word.strip_prefix('/').map_or((false, word), |word| (true, word));
        // Telegram's menu adds the bot's name.
        let name = word.split('@').next().unwrap_or_default().to_lowercase();
        let (number, comment) = first_word(rest);
        let number = number.trim_end_matches(['.', ',', ':', '!']).parse::<TaskId>().ok();
        let approval = number.map(|number| ApprovalId(number.0));
        let comment = Some(comment.to_owned()).filter(|comment| !comment.is_empty());
        let fitting = match name.as_str() {
            "pair" if looks_like_code(rest) => Some(Self::Pair(rest.into())),
            "approve" if comment.is_none() => approval.map(Self::Approve),
            "approve" if comment.as_ref().is_some_and(|word| word.eq_ignore_ascii_case("always")) => {
                approval.map(Self::ApproveAlways)
            }
            "reject" => approval.map(|approval| Self::Reject(approval, comment.clone())),
            _ => None,
        };
        if fitting.is_some() || !slash {
            return fitting;
        }
        Some(match name.as_str() {
            "pair" | "start" if !rest.is_empty() => Self::Pair(rest.into()),
            "pair" => Self::Misspelled("/pair CODE"),
            "approve" => Self::Misspelled("/approve N"),
            "reject" => Self::Misspelled("/reject N what to change"),
            "answer" => {
                approval.zip(comment).map_or(Self::Misspelled("/answer N text"), |(id, text)| Self::Answer(id, text))
            }
            "retry" => number.map_or(Self::Misspelled("/retry N"), |task| Self::Retry(task, comment)),
            "stop" => number.map_or(Self::Misspelled("/stop N"), Self::Stop),
            "revert" => number.map_or(Self::Misspelled("/revert N"), Self::Revert),
            "pause" => number.map_or(Self::Misspelled("/pause N"), Self::Pause),
            "tell" => {
                number.zip(comment).map_or(Self::Misspelled("/tell N message"), |(task, text)| Self::Tell(task, text))
            }
            "freeze" => Self::Freeze,
            "resume" if rest.is_empty() => Self::Resume,
            "resume" => number.map_or(Self::Misspelled("/resume"), |task| Self::Retry(task, comment)),
            "budget" => Self::Budget,
            "status" => Self::Status,
            "tasks" => Self::Tasks,
            "new" => Self::New,
            "help" | "start" => Self::Help,
            other if !other.is_empty() && other.chars().all(char::is_alphabetic) => Self::Unknown,
            // Such as a path.
            _ => return None,
        })
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}
