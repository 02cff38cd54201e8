//! Changing a task's priority, labels, files, dependencies and target.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::Task;
use crate::{
    api::{Priority, TaskLink, TaskStatus, schema},
    components::{Button, DialogState, Field, Fields, Form, Input, TaskFields},
};

#[derive(QueryVariables)]
struct Updating {
    input: UpdateTaskInput,
}

#[derive(InputObject)]
struct UpdateTaskInput {
    id: Id,
    priority: Option<Priority>,
    labels: Option<Vec<String>>,
    files: Option<Vec<String>>,
    depends_on: Option<Vec<Id>>,
    target_branch: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Updating")]
struct Update {
    #[arguments(input: $input)]
    #[cynic(rename = "updateTask", alias)]
    _updated: TaskLink,
}

/// Sends only what was edited, since the task's agent may have claimed more files while the form was open.
#[component]
pub(super) fn EditTask(task: Task, editing: DialogState) -> impl IntoView {
    let Task { id, card, facts, .. } = task;
    let fields = Fields::new("edit");
    let (edited, pending) = (TaskFields(fields), card.status == TaskStatus::Pending);
    let needed: Vec<_> = facts.needed().iter().map(|task| format!("#{}", task.number)).collect();
    let needed = needed.join(", ");
    let target = facts.target_branch.clone().unwrap_or_default();
    let inputs = view! {
        <div class="pair">{edited.priority_field(card.priority)} {edited.labels_field(&card.labels)}</div>
        {edited.files_field(facts.workspace.id, Some(id.clone()), facts.files.clone())}
        {pending.then(|| edited.depends_on_field(needed.clone()))}
        <Field fields name="targetBranch" label="Target branch" input=Input::Code value=target placeholder="The usual one" />
    };
    let save = move || {
        let input = UpdateTaskInput {
            id: id.clone(),
            priority: edited.priority().filter(|&priority| priority != card.priority),
            labels: (fields.text("labels") != card.labels.join(", ")).then(|| edited.labels()),
            files: Some(edited.files()).filter(|files| *files != facts.files),
            depends_on: (pending && fields.text("dependsOn") != needed).then(|| edited.depends_on()),
            target_branch: fields.filled("targetBranch"),
        };
        fields.mutation.tell_then(Operation::<Update, _>::mutation(Updating { input }), move || editing.finish());
    };
    view! {
        <Form fields on_submit=save>
            {inputs}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
}
