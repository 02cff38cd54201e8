//! The bar that sends a person's unsent comments.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Desk, comments::Discussion};
use crate::{
    api::{TaskLink, schema},
    components::{Button, Field, Fields, Form, Input},
    words,
};

#[derive(QueryVariables)]
struct Sending {
    id: Id,
    summary: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Sending")]
struct SendComments {
    #[arguments(taskId: $id, summary: $summary)]
    #[cynic(rename = "sendComments", alias)]
    _sent: TaskLink,
}

/// A batch spans a task's rounds. It is offered on the newest, and on any that holds a part of it.
pub(super) fn bar(desk: Desk, discussion: Memo<Discussion>) -> AnyView {
    let unsent = move || discussion.read().task.unsent_comments.len();
    let offered = Memo::new(move |_| {
        let newest = discussion.read().task.receipts.last().is_some_and(|last| last.id == *desk.receipt.read_value());
        let has_drafts = desk.entries.read().iter().flat_map(|entry| &entry.comment).any(|comment| comment.draft);
        desk.takes_comments.get() && unsent() > 0 && (newest || has_drafts)
    });
    let fields = Fields::new(format!("batch-{}", desk.receipt.read_value().inner()));
    let send = move || {
        let sending = Sending { id: discussion.read_untracked().task.id.clone(), summary: fields.filled("summary") };
        fields.mutation.tell(Operation::<SendComments, _>::mutation(sending));
    };
    let form = move || {
        view! {
            <Form fields class="batch" on_submit=send>
                <p role="status">
                    <b>{move || words::count(unsent(), "unsent comment")}</b>
                    <span class="muted">" Sending returns the work to the coder."</span>
                </p>
                <Field fields name="summary" label="Summary" input=Input::Lines placeholder="Optional summary" />
                <Button class="primary" starts=fields.mutation>
                    <span>"Send" <span class="wide-only">" to the coder"</span></span>
                </Button>
            </Form>
        }
    };
    (move || offered.get().then(|| untrack(form))).into_any()
}
