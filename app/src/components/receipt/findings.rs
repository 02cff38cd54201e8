//! The rows of a receipt that open: what was asked, checks and reviews.

use cynic::{Enum, QueryFragment};
use icondata_lu::LuMessageSquare;
use leptos::prelude::*;

use crate::{
    api::{Agent, Stage, schema},
    clock::Time,
    components::{Ago, Icon, Output, Prose, Tone},
    words,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Check {
    name: String,
    command: String,
    commit: String,
    pub(super) outcome: CheckOutcome,
    output: String,
    seconds: f64,
    created_at: Time,
}

#[derive(Enum, Clone, Copy, PartialEq)]
pub(super) enum CheckOutcome {
    Passed,
    Flaky,
    Failed,
    FailedOnTarget,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Review {
    agent: Agent,
    stage: Stage,
    pub(super) verdict: Verdict,
    summary_html: String,
}

#[derive(Enum, Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Approve,
    RequestChanges,
}

struct Finding {
    icon: icondata_core::Icon,
    tone: Tone,
    title: String,
    subject: Option<String>,
    detail: Option<String>,
    open: bool,
    body: AnyView,
}

/// A check that was tried outside any task.
#[component]
pub(crate) fn CheckRun(command: String, passed: bool, output: String, seconds: f64, open: bool) -> impl IntoView {
    let (tone, title) = if passed { CheckOutcome::Passed } else { CheckOutcome::Failed }.look();
    let (detail, body) = (Some(words::duration(seconds as i64)), view! { <Output text=output /> }.into_any());
    Finding { icon: tone.icon(), tone, title: title.into(), subject: Some(command), detail, open, body }.view()
}

pub(super) fn asked(html: String) -> AnyView {
    let (title, body) = ("What was asked".into(), view! { <Prose html /> }.into_any());
    Finding { icon: LuMessageSquare, tone: Tone::Waiting, title, subject: None, detail: None, open: false, body }.view()
}

impl Check {
    pub(super) fn view(self) -> AnyView {
        let (tone, title) = self.outcome.look();
        let detail = format!("on {} · {}", words::short_commit(&self.commit), words::duration(self.seconds as i64));
        let note = match self.outcome {
            CheckOutcome::Flaky => Some("It failed, then passed when it was run again. This is the failure."),
            CheckOutcome::FailedOnTarget => Some("It fails without this change too, so the branch needs mending."),
            CheckOutcome::Passed | CheckOutcome::Failed => None,
        };
        let body = view! {
            {note.map(|note| view! { <p>{note}</p> })}
            <p class="meta"><Ago time=self.created_at /></p>
            <Output text=self.output />
        };
        // The name of a workspace's own check would only repeat the title.
        let subject =
            Some(if title.starts_with(&self.name) { self.command } else { format!("{}: {}", self.name, self.command) });
        let open = self.outcome != CheckOutcome::Passed;
        Finding {
            icon: tone.icon(),
            tone,
            title: title.into(),
            subject,
            detail: Some(detail),
            open,
            body: body.into_any(),
        }
        .view()
    }
}

impl CheckOutcome {
    fn look(self) -> (Tone, &'static str) {
        match self {
            Self::Passed => (Tone::Proven, "Check passed"),
            Self::Flaky => (Tone::NeedsYou, "Check is flaky"),
            Self::Failed => (Tone::Failed, "Check failed"),
            Self::FailedOnTarget => (Tone::Failed, "Check failed, also on the target"),
        }
    }
}

impl Review {
    pub(super) fn view(self) -> AnyView {
        let stage = match self.stage {
            Stage::Test => "Testing",
            Stage::Security => "Security review",
            _ => "Review",
        };
        let (tone, title) = match self.verdict {
            Verdict::Approve => (Tone::Proven, format!("{stage} passed")),
            Verdict::RequestChanges => (Tone::Failed, format!("{stage} asked for changes")),
        };
        let body = view! { <Prose html=self.summary_html /> }.into_any();
        Finding { icon: tone.icon(), tone, title, subject: None, detail: Some(self.agent.name), open: true, body }
            .view()
    }
}

impl Finding {
    fn view(self) -> AnyView {
        view! {
            <details class="finding" open=self.open>
                <summary>
                    <Icon icon=self.icon class=self.tone.class() />
                    <span>
                        <b>{self.title}</b> <code>{self.subject}</code> <span class="muted">{self.detail}</span>
                    </span>
                </summary>
                {self.body}
            </details>
        }
        .into_any()
    }
}
