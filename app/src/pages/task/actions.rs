//! What a person can do to a task: assign it, take it up again, or cancel it.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use crate::{
    api::{ById, ByIdFields, TaskLink, schema},
    components::{Button, Dialog, DialogState, Field, Fields, Form, Input, Role, role_choices},
};

#[derive(QueryVariables)]
struct Assigning {
    id: Id,
    role: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Assigning")]
struct AssignTask {
    #[arguments(id: $id, role: $role)]
    #[cynic(rename = "assignTask", alias)]
    _assigned: TaskLink,
}

#[derive(QueryVariables)]
struct Retrying {
    id: Id,
    comment: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Retrying")]
struct RetryTask {
    #[arguments(id: $id, comment: $comment)]
    #[cynic(rename = "retryTask", alias)]
    _retried: TaskLink,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct CancelTask {
    #[arguments(id: $id)]
    #[cynic(rename = "cancelTask", alias)]
    _cancelled: TaskLink,
}

#[component]
pub(super) fn Assign(task: StoredValue<Id>, agents: Vec<Role>) -> impl IntoView {
    let fields = Fields::new("assign");
    let assign = move || {
        let assigning = Assigning { id: task.get_value(), role: fields.text("role") };
        fields.mutation.send(Operation::<AssignTask, _>::mutation(assigning), drop);
    };
    view! {
        <Form fields on_submit=assign>
            <Field fields name="role" label="Assign to" input=Input::Choice(role_choices(&agents)) value="coder">
                <Button class="primary" starts=fields.mutation>"Assign"</Button>
            </Field>
        </Form>
    }
}

#[component]
pub(super) fn Retry(task: StoredValue<Id>) -> impl IntoView {
    let fields = Fields::new("retry");
    let retry = move || {
        let retrying = Retrying { id: task.get_value(), comment: fields.filled("comment") };
        fields.mutation.send(Operation::<RetryTask, _>::mutation(retrying), drop);
    };
    view! {
        <Form fields class="retry" on_submit=retry>
            <Field
                fields
                name="comment"
                label="Comment"
                input=Input::Lines
                placeholder="Optional. It goes to the agent."
            />
            <Button class="primary" starts=fields.mutation>"Retry"</Button>
        </Form>
    }
}

#[component]
pub(super) fn Cancel(task: StoredValue<Id>) -> impl IntoView {
    let (fields, asking) = (Fields::new("cancel"), DialogState::default());
    let cancel = move || {
        fields.mutation.send(Operation::mutation(ById { id: task.get_value() }), move |_: CancelTask| asking.finish());
    };
    view! {
        <Button on_click=move || asking.show()>"Cancel task"</Button>
        <Dialog title="Cancel this task?" state=asking>
            <Form fields on_submit=cancel>
                <p>"Its agent stops and its work is not merged. A cancelled task cannot be taken up again."</p>
                <div class="actions">
                    <Button on_click=move || asking.finish()>"Keep it"</Button>
                    <Button class="danger" starts=fields.mutation>"Yes, cancel it"</Button>
                </div>
            </Form>
        </Dialog>
    }
}
