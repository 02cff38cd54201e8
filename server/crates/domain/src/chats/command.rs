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
    Task(String),
    Diff(TaskId),
    Retry(TaskId, Option<String>),
    /// The cap that stops a task: to an amount in dollars, or else to twice what it is.
    Raise(TaskId, Option<String>),
    Stop(TaskId),
    Revert(TaskId),
    Pause(TaskId),
    Tell(TaskId, String),
    /// A reply to a task's message.
    FollowUp(TaskId, String),
    Freeze,
    /// Lifts the freeze.
    Resume,
    Budget,
    Status,
    Tasks,
    New,
    /// Chooses this chat for news of work that was started elsewhere.
    Here,
    Quiet(String),
    Digest(String),
    Link(String),
    Unlink(String),
    Help,
    /// A known command without what it needs. Holds its name.
    Misspelled(&'static str),
    /// Nothing is to be done but to say this.
    Remark(&'static str),
    Unknown,
}

impl Command {
    /// For help and for a platform's command menu: each name, what follows it, and what it does.
    pub const MENU: [(&str, &str, &str); 24] = [
        ("status", "", "What needs you, and what is under way"),
        ("tasks", "", "The newest tasks"),
        ("task", "TEXT", "Start a task"),
        ("approve", "N", "Approve what waits"),
        ("reject", "N what to change", "Send it back"),
        ("answer", "N text", "Answer an agent's question"),
        ("diff", "N", "Show a task's change"),
        ("tell", "N message", "Write to a task's agent"),
        ("pause", "N", "Pause a task"),
        ("retry", "N", "Take up a blocked or paused task"),
        ("raise", "N", "Double the cap that stops a task"),
        ("stop", "N", "Cancel a task"),
        ("revert", "N", "Take a merged task back"),
        ("budget", "", "What has been spent"),
        ("freeze", "", "Stop all agents"),
        ("resume", "", "Let all agents go on"),
        ("new", "", "Start a fresh conversation"),
        ("here", "", "Get your news in this chat"),
        ("quiet", "22:00-07:00 Europe/Berlin", "Set quiet hours"),
        ("digest", "09:00", "Get results once a day"),
        ("link", "WORKSPACE", "Let this group see a workspace"),
        ("unlink", "WORKSPACE", "Hide it from this group again"),
        ("pair", "CODE", "Link this account"),
        ("help", "", "List these commands"),
    ];

    /// `pair`, `approve` and `reject` need no slash, but then only count when the rest fits exactly. So "approve 3 of
    /// the designs" is for the concierge.
    pub fn parse(text: &str) -> Option<Self> {
        let (word, rest) = first_word(text);
        let (slash, word) = word.strip_prefix('/').map_or((false, word), |word| (true, word));
        // Telegram's menu adds the bot's name.
        let name = word.split('@').next().unwrap_or_default().to_lowercase();
        let fitting = Self::with(&name, rest);
        if !slash {
            return fitting.filter(|command| match command {
                Self::Pair(code) => name == "pair" && looks_like_code(code),
                other => matches!(other, Self::Approve(_) | Self::ApproveAlways(_) | Self::Reject(..)),
            });
        }
        match Self::MENU.iter().find(|(known, ..)| *known == name) {
            _ if fitting.is_some() => fitting,
            Some((name, ..)) => Some(Self::Misspelled(name)),
            // Not for a path, for one.
            None => (!name.is_empty() && name.chars().all(char::is_alphabetic)).then_some(Self::Unknown),
        }
    }

    /// What follows a platform's own `/muster`, as it would be typed elsewhere. "new ideas, please" stays a message.
    pub fn typed(after_muster: &str) -> String {
        let text = after_muster.trim();
        let (word, rest) = first_word(text);
        let name = word.to_lowercase();
        let uses_all = |command| match command {
            Self::Diff(_) | Self::Stop(_) | Self::Revert(_) | Self::Pause(_) => first_word(rest).1.is_empty(),
            _ => true,
        };
        match Self::MENU.iter().find(|(known, ..)| *known == name) {
            _ if text.is_empty() => "/help".into(),
            Some(_) if rest.is_empty() => format!("/{text}"),
            Some((_, takes, _)) if !takes.is_empty() && Self::with(&name, rest).is_some_and(uses_all) => {
                format!("/{text}")
            }
            _ => text.into(),
        }
    }

    /// The command of that name, if the rest is what it needs.
    fn with(name: &str, rest: &str) -> Option<Self> {
        let (number, more) = first_word(rest);
        let task = number.trim_end_matches(['.', ',', ':', '!']).parse::<TaskId>().ok();
        let approval = task.map(|number| ApprovalId(number.0));
        let [words, more] = [rest, more].map(|text| (!text.is_empty()).then(|| text.to_owned()));
        Some(match name {
            "start" if words.is_none() => Self::Help,
            "pair" | "start" => Self::Pair(words?),
            "approve" if more.is_none() => Self::Approve(approval?),
            "approve" if more.as_ref()?.eq_ignore_ascii_case("always") => Self::ApproveAlways(approval?),
            "reject" => Self::Reject(approval?, more),
            "answer" => Self::Answer(approval?, more?),
            "task" => Self::Task(words?),
            "diff" => Self::Diff(task?),
            "resume" if words.is_none() => Self::Resume,
            "retry" | "resume" => Self::Retry(task?, more),
            "raise" => Self::Raise(task?, more),
            "stop" => Self::Stop(task?),
            "revert" => Self::Revert(task?),
            "pause" => Self::Pause(task?),
            "tell" => Self::Tell(task?, more?),
            "freeze" => Self::Freeze,
            "budget" => Self::Budget,
            "status" => Self::Status,
            "tasks" => Self::Tasks,
            "new" => Self::New,
            "here" => Self::Here,
            "quiet" => Self::Quiet(words?),
            "digest" => Self::Digest(words?),
            "link" => Self::Link(words?),
            "unlink" => Self::Unlink(words?),
            "help" => Self::Help,
            _ => return None,
        })
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}
