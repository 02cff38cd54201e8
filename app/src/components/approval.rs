//! What an approval asks, and how it was decided.

use cynic::{Enum, Id, QueryFragment};
use icondata_lu::{LuGitMerge, LuGlobe, LuListChecks, LuMessageCircleQuestion, LuPlug, LuShieldAlert, LuTerminal};
use leptos::prelude::*;

use super::{Ago, Badge, Icon, Plan, Prose, Tone};
use crate::{
    api::{ApprovalStatus, schema},
    clock::Time,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Approval {
    pub(super) id: Id,
    pub(crate) number: i32,
    pub(crate) status: ApprovalStatus,
    pub(super) kind: ApprovalKind,
    summary: String,
    command: Option<String>,
    question_html: Option<String>,
    pub(super) hosts: Vec<String>,
    pub(crate) unconfined: bool,
    pub(crate) why_not: Option<String>,
    pub(crate) may_reject: bool,
    decided_by: Option<String>,
    decided_at: Option<Time>,
    comment: Option<String>,
}

#[derive(Enum, Clone, Copy, PartialEq)]
pub(super) enum ApprovalKind {
    Merge,
    Plan,
    Command,
    Setup,
    Check,
    Tool,
    Action,
    Question,
}

impl Approval {
    pub(crate) fn is_merge(&self) -> bool {
        self.kind == ApprovalKind::Merge
    }

    /// It asks to run something.
    pub(crate) fn is_permit(&self) -> bool {
        !matches!(self.kind, ApprovalKind::Merge | ApprovalKind::Plan | ApprovalKind::Question)
    }

    pub(crate) fn is_pending(&self) -> bool {
        self.status == ApprovalStatus::Pending
    }

    pub(crate) fn command(&self) -> Option<String> {
        self.command.clone()
    }

    pub(crate) fn request(&self) -> &'static str {
        match self.kind {
            ApprovalKind::Merge if self.opens_pull_request() => "Waits for your approval, to go to a pull request.",
            ApprovalKind::Merge => "Waits for your approval.",
            ApprovalKind::Plan => "Has a plan for you to accept.",
            ApprovalKind::Command => "Asks to run a command.",
            ApprovalKind::Setup => "Asks to run the set-up.",
            ApprovalKind::Check => "Asks to run the check.",
            ApprovalKind::Action => "Asks whether it may do something.",
            ApprovalKind::Tool => "Asks to call an outside tool.",
            ApprovalKind::Question => "Has a question for you.",
        }
    }

    /// Its kind, as an icon and a word.
    pub(crate) fn subject(&self) -> (icondata_core::Icon, &'static str) {
        match self.kind {
            ApprovalKind::Merge => (LuGitMerge, "Change"),
            ApprovalKind::Plan => (LuListChecks, "Plan"),
            ApprovalKind::Command => (LuTerminal, "Command"),
            ApprovalKind::Setup => (LuTerminal, "Set-up"),
            ApprovalKind::Check => (LuTerminal, "Check"),
            ApprovalKind::Action => (LuMessageCircleQuestion, "Request"),
            ApprovalKind::Tool => (LuPlug, "Tool call"),
            ApprovalKind::Question => (LuMessageCircleQuestion, "Question"),
        }
    }

    /// The plan, question or command that it is about. A commit has its receipt instead.
    pub(crate) fn matter(self, plan: Option<Plan>) -> AnyView {
        match (plan, self.question_html.clone()) {
            (Some(plan), _) => plan.view(),
            (_, Some(html)) => view! { <div class="question"><b>"Question"</b> <Prose html /></div> }.into_any(),
            _ if self.is_permit() => view! { <Permit approval=self /> }.into_any(),
            _ => view! { <p class="question verbatim">{self.summary}</p> }.into_any(),
        }
    }

    /// Where it stands, in the words of its kind.
    pub(crate) fn verdict(&self) -> (Tone, &'static str) {
        let (tone, usual) = self.status.look();
        let text = match (self.status, self.kind) {
            (ApprovalStatus::Approved, _) if self.is_permit() => "Allowed",
            (ApprovalStatus::Approved, ApprovalKind::Plan) => "Plan accepted",
            (ApprovalStatus::Rejected, ApprovalKind::Plan) => "Plan rejected",
            (ApprovalStatus::Approved, ApprovalKind::Question) => "Answered",
            (ApprovalStatus::Rejected, ApprovalKind::Question) => "Declined",
            _ => usual,
        };
        (tone, text)
    }

    pub(super) fn opens_pull_request(&self) -> bool {
        self.summary.starts_with("Push to a pull request")
    }
}

impl ApprovalStatus {
    pub(crate) fn look(self) -> (Tone, &'static str) {
        match self {
            Self::Pending => (Tone::NeedsYou, "Needs you"),
            Self::Approved => (Tone::Proven, "Approved"),
            Self::Rejected => (Tone::Failed, "Rejected"),
            Self::Expired => (Tone::Waiting, "Expired"),
        }
    }
}

/// What an approval to run something would allow.
#[component]
pub(crate) fn Permit(approval: Approval) -> impl IntoView {
    let question = approval.summary.split("\n\n").next().unwrap_or_default().to_owned();
    let reach = if matches!(approval.kind, ApprovalKind::Tool | ApprovalKind::Action) {
        ().into_any()
    } else if approval.unconfined {
        view! {
            <p class="unconfined" role="note">
                <Icon icon=LuShieldAlert />
                <span><b>"UNCONFINED"</b> " This runs outside the sandbox, with all the rights of Muster's user."</span>
            </p>
        }
        .into_any()
    } else {
        let hosts = approval.hosts.iter().map(|host| view! { <code>{host.clone()}</code> }).collect_view();
        let any = approval.hosts.is_empty().then_some("Any public host");
        view! { <p class="hosts"><Icon icon=LuGlobe /> {hosts} {any}</p> }.into_any()
    };
    view! {
        <div class="permit">
            <p>{question}</p>
            <pre class="output"><code>{approval.command()}</code></pre>
            {reach}
        </div>
    }
}

#[component]
pub(crate) fn Outcome(approval: Approval) -> impl IntoView {
    let (tone, text) = approval.verdict();
    view! {
        <div class="outcome">
            <Badge tone text />
            {approval.decided_by.map(|name| view! { <span>{format!("by {name}")}</span> })}
            {approval.decided_at.map(|time| view! { <Ago time /> })}
            {approval.comment.map(|comment| view! { <blockquote>{comment}</blockquote> })}
        </div>
    }
}
