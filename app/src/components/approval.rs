//! Deciding an approval, and how it was decided.

use cynic::{Enum, Id, InputObject, Operation, QueryFragment, QueryVariables};
use icondata_lu::{LuGlobe, LuShieldAlert};
use leptos::prelude::*;

use super::{Ago, Badge, Button, Field, Fields, Form, Icon, Input, Tone};
use crate::{
    api::{ApprovalStatus, schema},
    clock::Time,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Approval {
    id: Id,
    pub(crate) number: i32,
    pub(crate) status: ApprovalStatus,
    kind: ApprovalKind,
    summary: String,
    hosts: Vec<String>,
    pub(crate) unconfined: bool,
    decided_by: Option<String>,
    decided_at: Option<Time>,
    comment: Option<String>,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum ApprovalKind {
    Merge,
    Plan,
    Command,
    Setup,
    Check,
    Question,
}

#[derive(QueryVariables)]
struct Deciding {
    input: DecideApprovalInput,
}

#[derive(InputObject)]
struct DecideApprovalInput {
    id: Id,
    approve: bool,
    always: Option<bool>,
    comment: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Deciding")]
struct Decide {
    #[arguments(input: $input)]
    #[cynic(rename = "decideApproval", alias)]
    _decided: Approval,
}

impl Approval {
    pub(crate) fn is_merge(&self) -> bool {
        self.kind == ApprovalKind::Merge
    }

    /// It asks to run something.
    pub(crate) fn is_permit(&self) -> bool {
        !matches!(self.kind, ApprovalKind::Merge | ApprovalKind::Plan)
    }

    pub(crate) fn is_pending(&self) -> bool {
        self.status == ApprovalStatus::Pending
    }

    pub(crate) fn command(&self) -> Option<String> {
        self.summary.split_once("\n\n").filter(|_| self.is_permit()).map(|(_, command)| command.into())
    }

    pub(crate) fn request(&self) -> &'static str {
        match self.kind {
            ApprovalKind::Merge if self.opens_pull_request() => "Waits for your approval, to go to a pull request.",
            ApprovalKind::Merge => "Waits for your approval.",
            ApprovalKind::Plan => "Has a plan for you to accept.",
            ApprovalKind::Command => "Asks to run a command.",
            ApprovalKind::Setup => "Asks to run the set-up.",
            ApprovalKind::Check => "Asks to run the check.",
            ApprovalKind::Question => "Has a question for you.",
        }
    }

    fn opens_pull_request(&self) -> bool {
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
    let reach = if approval.unconfined {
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

/// `place` tells it apart from any other decision in the page.
#[component]
pub(crate) fn Decision(approval: Approval, place: String) -> impl IntoView {
    const FEEDBACK: &str = "To reject, say what should change";
    let fields = Fields::new(format!("decision-{place}"));
    let (yes, placeholder) = match approval.kind {
        ApprovalKind::Merge if approval.opens_pull_request() => ("Push to pull request", FEEDBACK),
        ApprovalKind::Merge => ("Approve", FEEDBACK),
        ApprovalKind::Plan => ("Accept", FEEDBACK),
        _ => ("Allow once", "Optional comment"),
    };
    let id = StoredValue::new(approval.id);
    let decide = move |approve, always| {
        let input = DecideApprovalInput { id: id.get_value(), approve, always, comment: fields.filled("comment") };
        fields.mutation.tell(Operation::<Decide, _>::mutation(Deciding { input }));
    };
    let always = (!approval.hosts.is_empty()).then(|| {
        view! {
            <Button class="always" starts=fields.mutation on_click=move || decide(true, Some(true))>
                "Always allow these hosts"
            </Button>
        }
    });
    view! {
        <Form fields class="decision" on_submit=move || decide(true, None)>
            <Field fields name="comment" label="Comment" input=Input::Lines placeholder />
            <Button class="danger" starts=fields.mutation on_click=move || decide(false, None)>"Reject"</Button>
            {always}
            <Button class="primary" starts=fields.mutation>{yes}</Button>
        </Form>
    }
}

#[component]
pub(crate) fn Outcome(approval: Approval) -> impl IntoView {
    let (tone, text) = match approval.status {
        ApprovalStatus::Approved if approval.is_permit() => (Tone::Proven, "Allowed"),
        ApprovalStatus::Approved if approval.kind == ApprovalKind::Plan => (Tone::Proven, "Plan accepted"),
        ApprovalStatus::Rejected if approval.kind == ApprovalKind::Plan => (Tone::Failed, "Plan rejected"),
        status => status.look(),
    };
    view! {
        <div class="outcome">
            <Badge tone text />
            {approval.decided_by.map(|name| view! { <span>{format!("by {name}")}</span> })}
            {approval.decided_at.map(|time| view! { <Ago time /> })}
            {approval.comment.map(|comment| view! { <blockquote>{comment}</blockquote> })}
        </div>
    }
}
