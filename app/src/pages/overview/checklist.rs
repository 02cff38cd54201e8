//! The first steps of a new installation.

use cynic::{Enum, QueryFragment};
use icondata_lu::{LuCircle, LuCircleCheck};
use leptos::prelude::*;

use super::need::Need;
use crate::{api::schema, components::Tone};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct FirstStep {
    kind: FirstStepKind,
    done: bool,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum FirstStepKind {
    Model,
    Workspace,
    Task,
    Completion,
    Chat,
    Team,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    /// There is no task, and so nothing to show but the checklist.
    Fresh,
    Started,
    /// A task has been completed. A chat and a team are not for everyone, so they do not keep the checklist open.
    Settled,
}

impl Progress {
    pub(super) fn of(steps: &[FirstStep]) -> Self {
        let lacks = |kind| steps.iter().any(|step| step.kind == kind && !step.done);
        match (lacks(FirstStepKind::Task), lacks(FirstStepKind::Completion)) {
            (true, _) => Self::Fresh,
            (false, true) => Self::Started,
            (false, false) => Self::Settled,
        }
    }
}

pub(super) fn checklist(steps: &[FirstStep]) -> AnyView {
    let row = |step: &FirstStep| {
        let (title, text, href) = step.kind.words();
        let need = match step.done {
            true => {
                Need { tone: Tone::Proven, marks: vec!["Done".into_any()], ..Need::new(LuCircleCheck, title, "", href) }
            }
            false => Need { tone: Tone::Waiting, ..Need::new(LuCircle, title, text, href) },
        };
        need.view()
    };
    view! { <div class="rows">{steps.iter().map(row).collect_view()}</div> }.into_any()
}

impl FirstStepKind {
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Model => (
                "Connect a model",
                "Anthropic, OpenAI or a compatible server. Or a program, such as Claude Code.",
                "/setup/model",
            ),
            Self::Workspace => ("Add a repository", "With the command that checks it.", "/setup/repository"),
            Self::Task => ("Ask for a change", "Tell the concierge what you want, in your own words.", "/chat"),
            Self::Completion => ("Approve the result", "It comes to you checked and reviewed.", "/approvals"),
            Self::Chat => ("Pair a chat app", "Optional. Ask and approve from your phone.", "/settings/chats"),
            Self::Team => ("Invite your team", "Optional. Each person joins by a link.", "/settings/people"),
        }
    }
}
