//! How states look. Colour always comes with a shape or a word.

use icondata_lu::*;
use leptos::prelude::*;

use super::Icon;
use crate::api::{Priority, TaskStatus};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tone {
    Waiting,
    Working,
    NeedsYou,
    Proven,
    Failed,
}

impl Tone {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Working => "working",
            Self::NeedsYou => "needs-you",
            Self::Proven => "proven",
            Self::Failed => "failed",
        }
    }

    pub(crate) fn icon(self) -> icondata_core::Icon {
        match self {
            Self::Waiting => LuClock,
            Self::Working => LuCircleDot,
            Self::NeedsYou => LuTriangleAlert,
            Self::Proven => LuCircleCheck,
            Self::Failed => LuCircleX,
        }
    }
}

impl TaskStatus {
    pub(crate) fn label(self) -> &'static str {
        self.look().0
    }

    pub(crate) fn tone(self) -> Tone {
        self.look().1
    }

    pub(crate) fn icon(self) -> AnyView {
        let (_, tone, icon) = self.look();
        view! { <Icon icon class=tone.class() /> }.into_any()
    }

    pub(crate) fn is_over(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }

    fn look(self) -> (&'static str, Tone, icondata_core::Icon) {
        match self {
            Self::Pending => ("Pending", Tone::Waiting, LuCircleDashed),
            Self::Assigned => ("Assigned", Tone::Waiting, LuCircle),
            Self::InProgress => ("In progress", Tone::Working, LuCircleDot),
            Self::Review => ("Review", Tone::Working, LuEye),
            Self::Blocked => ("Blocked", Tone::NeedsYou, LuCirclePause),
            Self::Completed => ("Completed", Tone::Proven, LuCircleCheck),
            Self::Failed => ("Failed", Tone::Failed, LuCircleX),
            Self::Cancelled => ("Cancelled", Tone::Waiting, LuCircleSlash),
        }
    }
}

impl Priority {
    pub(crate) const ALL: [Self; 4] = [Self::Low, Self::Medium, Self::High, Self::Urgent];

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Low => "Low",
            Self::Medium => "Medium",
            Self::High => "High",
            Self::Urgent => "Urgent",
        }
    }
}

#[component]
pub(crate) fn Badge(tone: Tone, #[prop(into)] text: String) -> impl IntoView {
    view! { <span class=format!("badge {}", tone.class())><Icon icon=tone.icon() /> {text}</span> }
}

#[component]
pub(crate) fn PriorityMark(priority: Priority) -> impl IntoView {
    let (icon, class) = match priority {
        Priority::Low => (LuChevronDown, "priority"),
        Priority::Medium => (LuEqual, "priority"),
        Priority::High => (LuChevronUp, "priority raised"),
        Priority::Urgent => (LuChevronsUp, "priority raised"),
    };
    let label = priority.label();
    view! { <span class=class title=format!("{label} priority")><Icon icon /> <span>{label}</span></span> }
}
