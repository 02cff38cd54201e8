//! Deciding an approval, and how it was decided.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Ago, Badge, Button, Field, Fields, Form, Input, Tone};
use crate::{
    api::{ApprovalStatus, schema},
    clock::Time,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Approval {
    pub(crate) id: Id,
    pub(crate) number: i32,
    pub(crate) status: ApprovalStatus,
    decided_by: Option<String>,
    decided_at: Option<Time>,
    comment: Option<String>,
}

#[derive(QueryVariables)]
struct Deciding {
    input: DecideApprovalInput,
}

#[derive(InputObject)]
struct DecideApprovalInput {
    id: Id,
    approve: bool,
    comment: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Deciding")]
struct Decide {
    #[arguments(input: $input)]
    #[cynic(rename = "decideApproval", alias)]
    _decided: Approval,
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

/// `place` tells it apart from any other decision in the page.
#[component]
pub(crate) fn Decision(id: Id, place: String) -> impl IntoView {
    let fields = Fields::new(format!("decision-{place}"));
    let id = StoredValue::new(id);
    let decide = move |approve| {
        let input = DecideApprovalInput { id: id.get_value(), approve, comment: fields.filled("comment") };
        fields.mutation.send(Operation::<Decide, _>::mutation(Deciding { input }), drop);
    };
    view! {
        <Form fields class="decision" on_submit=move || decide(true)>
            <Field
                fields
                name="comment"
                label="Comment"
                input=Input::Lines
                placeholder="To reject, say what should change"
            />
            <Button class="danger" starts=fields.mutation on_click=move || decide(false)>"Reject"</Button>
            <Button class="primary" starts=fields.mutation>"Approve"</Button>
        </Form>
    }
}

#[component]
pub(crate) fn Outcome(approval: Approval) -> impl IntoView {
    let (tone, text) = approval.status.look();
    view! {
        <div class="outcome">
            <Badge tone text />
            {approval.decided_by.map(|name| view! { <span>{format!("by {name}")}</span> })}
            {approval.decided_at.map(|time| view! { <Ago time /> })}
            {approval.comment.map(|comment| view! { <blockquote>{comment}</blockquote> })}
        </div>
    }
}
