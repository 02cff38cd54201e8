//! Deciding an approval.

use std::{cell::RefCell, collections::BTreeMap};

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use icondata_lu::LuLock;
use leptos::{ev::KeyboardEvent, prelude::*};

use super::{Approval, Button, Field, Fields, Form, Icon, Input, approval::ApprovalKind};
use crate::api::schema;

thread_local! {
    /// By approval, and apart from any view, so that the text outlasts a look at another one.
    static TYPED: RefCell<BTreeMap<i32, String>> = RefCell::default();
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

/// Offers what the reader may do, and says why not the rest. `place` tells it apart from any other decision in the page.
#[component]
pub(crate) fn Decision(#[prop(into)] approval: Signal<Approval>, place: String) -> impl IntoView {
    let (fields, first) = (Fields::new(format!("decision-{place}")), approval.get_untracked());
    let (number, is_question) = (first.number, first.kind == ApprovalKind::Question);
    let Wording { yes, no, label, placeholder } = Wording::of(&first);
    let (has_hosts, id) = (!first.hosts.is_empty(), StoredValue::new(first.id));
    let rights = Memo::new(move |_| approval.with(|approval| (approval.why_not.clone(), approval.may_reject)));
    let (may_approve, may_reject) = (move || rights.read().0.is_none(), move || rights.read().1);

    let decide = move |approve, always| {
        let input = DecideApprovalInput { id: id.get_value(), approve, always, comment: fields.filled("comment") };
        if approve && is_question && input.comment.is_none() {
            return fields.refuse("comment", "Write your answer first.");
        }
        fields.mutation.tell(Operation::<Decide, _>::mutation(Deciding { input }));
    };
    Effect::new(move |_| TYPED.with_borrow(|typed| typed.get(&number).map(|text| fields.set("comment", text))));
    let keep = move |_| _ = TYPED.with_borrow_mut(|typed| typed.insert(number, fields.text("comment")));
    let shortcut = move |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) && !event.repeat() {
            decide(is_question, None);
        }
    };
    let why_not = move || rights.get().0.map(|why| view! { <p class="why-not"><Icon icon=LuLock /> {why}</p> });
    view! {
        <Form fields class="decision" on_submit=move || decide(true, None)>
            {why_not}
            <Show when=move || may_approve() || may_reject()>
                <Field fields name="comment" label input=Input::Lines placeholder on:input=keep on:keydown=shortcut />
            </Show>
            <Show when=may_reject>
                <Button class="danger" starts=fields.mutation on_click=move || decide(false, None)>{no}</Button>
            </Show>
            <Show when=move || has_hosts && may_approve()>
                <Button class="always" starts=fields.mutation on_click=move || decide(true, Some(true))>
                    "Always allow these hosts"
                </Button>
            </Show>
            <Show when=may_approve><Button class="primary" starts=fields.mutation>{yes}</Button></Show>
        </Form>
    }
}

struct Wording {
    yes: &'static str,
    no: &'static str,
    label: &'static str,
    placeholder: &'static str,
}

impl Wording {
    fn of(approval: &Approval) -> Self {
        let usual =
            Self { yes: "Approve", no: "Reject", label: "Comment", placeholder: "To reject, say what should change" };
        match approval.kind {
            ApprovalKind::Merge if approval.opens_pull_request() => Self { yes: "Push to pull request", ..usual },
            ApprovalKind::Merge | ApprovalKind::Action => usual,
            ApprovalKind::Plan => Self { yes: "Accept", ..usual },
            ApprovalKind::Question => {
                Self { yes: "Answer", no: "Decline", label: "Your answer", placeholder: "Your answer" }
            }
            ApprovalKind::Command | ApprovalKind::Setup | ApprovalKind::Check | ApprovalKind::Tool => {
                Self { yes: "Allow once", placeholder: "Optional comment", ..usual }
            }
        }
    }
}
