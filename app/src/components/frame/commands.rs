//! What the palette can do, besides finding things.

use icondata_lu::{LuBraces, LuKeyboard, LuPlay, LuPlus, LuSnowflake, LuSunMoon};
use leptos_router::location::Url;

use super::{Right, places, shell::Shell};

/// One line of the palette.
#[derive(Clone, PartialEq)]
pub(super) struct Command {
    pub(super) icon: icondata_core::Icon,
    pub(super) title: String,
    pub(super) detail: String,
    /// Its shortcut.
    pub(super) keys: String,
    pub(super) deed: Deed,
}

#[derive(Clone, PartialEq)]
pub(super) enum Deed {
    Go(String),
    /// The explorer is no page of the router's.
    OpenExplorer,
    AddTask,
    SetFrozen(bool),
    SetTheme(&'static str),
    ShowHelp,
}

impl Command {
    pub(super) fn new(icon: icondata_core::Icon, title: impl Into<String>, keys: &str, deed: Deed) -> Self {
        Self { icon, title: title.into(), detail: String::new(), keys: keys.into(), deed }
    }

    /// Those that the reader may use, and in whose title each word of the text begins a word.
    pub(super) fn matching(shell: Shell, text: &str) -> Vec<Self> {
        let mut commands = Self::all(shell);
        commands.retain(|command| {
            let title = format!(" {}", command.title.to_ascii_lowercase());
            text.split_whitespace().all(|word| title.contains(&format!(" {}", word.to_ascii_lowercase())))
        });
        commands
    }

    /// Takes the text to the chat, where it can be changed before it is sent.
    pub(super) fn ask(shell: Shell, text: &str) -> Option<Self> {
        let deed = Deed::Go(format!("/chat?text={}", Url::escape(text)));
        let command = Self { detail: text.into(), ..Self::new(places::CHAT.icon, "Ask the concierge", "", deed) };
        (shell.has(Right::Work) && !text.is_empty()).then_some(command)
    }

    fn all(shell: Shell) -> Vec<Self> {
        let mut all = Vec::new();
        if let Some(workspace) = shell.taking_tasks() {
            all.push(Self {
                detail: format!("in {}", workspace.name),
                ..Self::new(LuPlus, "New task", "n", Deed::AddTask)
            });
        }
        if shell.has(Right::Work) {
            all.push(Self::new(places::CHAT.icon, "Ask the concierge", "c", Deed::Go(shell.href(&places::CHAT))));
        }
        for place in places::ALL {
            let (title, keys) = (format!("Go to {}", place.label), format!("g {}", place.key));
            all.push(Self::new(place.icon, title, &keys, Deed::Go(shell.href(place))));
        }
        if shell.has(Right::Approve) {
            all.push(match shell.frozen_by() {
                Some(_) => Self::new(LuPlay, "Resume agents", "", Deed::SetFrozen(false)),
                None => Self::new(LuSnowflake, "Freeze agents", "", Deed::SetFrozen(true)),
            });
        }
        for theme in ["light", "dark", "system"] {
            all.push(Self::new(LuSunMoon, format!("Use the {theme} theme"), "", Deed::SetTheme(theme)));
        }
        all.push(Self::new(LuBraces, "Open the API explorer", "", Deed::OpenExplorer));
        all.push(Self::new(LuKeyboard, "Show keyboard shortcuts", "?", Deed::ShowHelp));
        all
    }
}
