//! What a person can do to a task: assign, pause, take up again, cancel or revert it.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use crate::{
    api::{ById, ByIdFields, Mutation, TaskLink, schema},
    components::{Button, Confirm, DialogState, Field, Fields, Form, Input, Problem},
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

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct PauseTask {
    #[arguments(id: $id)]
    #[cynic(rename = "pauseTask", alias)]
    _paused: TaskLink,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct RevertTask {
    #[arguments(id: $id)]
    revert_task: TaskLink,
}

#[component]
pub(super) fn Assign(
    task: StoredValue<Id>,
    choices: Vec<(String, String)>,
    #[prop(optional)] dialog: DialogState,
) -> impl IntoView {
    let fields = Fields::new("assign");
    let assign = move || {
        let assigning = Assigning { id: task.get_value(), role: fields.text("role") };
        fields.mutation.tell_then(Operation::<AssignTask, _>::mutation(assigning), move || dialog.finish());
    };
    view! {
        <Form fields on_submit=assign>
            <Field fields name="role" label="Assign to" input=Input::Choice(choices) value="coder">
                <Button class="primary" starts=fields.mutation>"Assign"</Button>
            </Field>
        </Form>
    }
}

/// The page shows why `pausing` failed, since its header has no room for that.
#[component]
pub(super) fn Pause(task: StoredValue<Id>, pausing: Mutation) -> impl IntoView {
    let pause = move || pausing.tell(Operation::<PauseTask, _>::mutation(ById { id: task.get_value() }));
    view! { <Button starts=pausing on_click=pause>"Pause"</Button> }
}

#[component]
pub(super) fn Resume(task: StoredValue<Id>) -> impl IntoView {
    let resuming = Mutation::new();
    let resume =
        move || resuming.tell(Operation::<RetryTask, _>::mutation(Retrying { id: task.get_value(), comment: None }));
    view! {
        <Problem of=resuming />
        <div class="actions"><Button class="primary" starts=resuming on_click=resume>"Resume"</Button></div>
    }
}

#[component]
pub(super) fn Retry(task: StoredValue<Id>) -> impl IntoView {
    let fields = Fields::new("retry");
    let retry = move || {
        let retrying = Retrying { id: task.get_value(), comment: fields.filled("comment") };
        fields.mutation.tell(Operation::<RetryTask, _>::mutation(retrying));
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
        <Confirm title="Cancel this task?" asking fields class="danger" yes="Yes, cancel it" on_yes=cancel>
            "Its agent and its subtasks stop, and its work is not merged. You can retry it later."
        </Confirm>
    }
}

/// Only its button goes when a revert is no longer `possible`, so that the answer can still lead to the new task.
#[component]
pub(super) fn Revert(task: StoredValue<Id>, possible: Signal<bool>) -> impl IntoView {
    let (fields, asking, navigate) = (Fields::new("revert"), DialogState::default(), use_navigate());
    let revert = Callback::from(move || {
        let navigate = navigate.clone();
        fields.mutation.send(Operation::mutation(ById { id: task.get_value() }), move |done: RevertTask| {
            asking.finish();
            navigate(&format!("/tasks/{}", done.revert_task.number), Default::default());
        });
    });
    view! {
        <Show when=move || possible.get()><Button on_click=move || asking.show()>"Revert"</Button></Show>
        <Confirm title="Revert this task?" asking fields class="primary" yes="Yes, revert it" on_yes=revert>
            "A new task takes its change back. That goes through the pipeline like any other."
        </Confirm>
    }
}
