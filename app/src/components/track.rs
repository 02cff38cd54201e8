//! The stages of a task, and how far it has come.

use cynic::{Enum, QueryFragment};
use leptos::prelude::*;

use super::Tone;
use crate::api::{Stage, TaskStatus, schema};

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct TaskStage {
    pub(crate) stage: Stage,
    pub(crate) name: Option<String>,
    pub(crate) state: StageState,
}

#[derive(Enum, Clone, Copy, PartialEq)]
pub(crate) enum StageState {
    Done,
    Current,
    Ahead,
    Skipped,
}

impl Stage {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Plan => "Plan",
            Self::PlanApproval => "Plan approval",
            Self::Code => "Code",
            Self::Checks => "Checks",
            Self::Review => "Review",
            Self::Test => "Test",
            Self::Security => "Security",
            Self::Approval => "Approval",
            Self::Merge => "Merge",
            Self::PullRequest => "Pull request",
        }
    }
}

#[component]
pub(super) fn Track(stages: Vec<TaskStage>, status: TaskStatus, needs_you: bool, unchecked: bool) -> impl IntoView {
    let part = |TaskStage { stage, name, state }| {
        let (class, words) = match state {
            StageState::Ahead => ("ahead", "not reached"),
            StageState::Skipped if stage == Stage::Checks && unchecked => ("skipped failed", "no check applies"),
            StageState::Skipped => ("skipped", "does not apply"),
            StageState::Done => (Tone::Proven.class(), "done"),
            StageState::Current if needs_you => (Tone::NeedsYou.class(), "needs you"),
            StageState::Current => (status.tone().class(), status.label()),
        };
        let label = name.unwrap_or_else(|| stage.label().into());
        let (title, current) = (format!("{label}: {words}"), (state == StageState::Current).then_some("step"));
        view! { <li class=class aria-current=current title=title><span>{label}</span></li> }.into_any()
    };
    view! { <ol class="track" aria-label="Stages">{stages.into_iter().map(part).collect::<Vec<_>>()}</ol> }
}
