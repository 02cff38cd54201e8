//! The forms for a new task.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use icondata_lu::LuPlus;
use leptos::prelude::*;

use super::{Button, Field, Fields, Form, Icon, Input, Role, TaskFields, assignee_choices};
use crate::api::{Priority, TaskLink, schema};

#[derive(QueryVariables)]
struct Creating {
    input: CreateTaskInput,
    idempotency_key: Option<String>,
}

#[derive(InputObject)]
struct CreateTaskInput {
    workspace_id: Id,
    title: String,
    description: Option<String>,
    priority: Option<Priority>,
    role: Option<String>,
    files: Option<Vec<String>>,
    labels: Option<Vec<String>>,
    depends_on: Option<Vec<Id>>,
    parent_id: Option<Id>,
    target_branch: Option<String>,
    start_branch: Option<String>,
    start_pull_request: Option<i32>,
    share_branch: Option<bool>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Creating")]
struct Create {
    #[arguments(input: $input, idempotencyKey: $idempotency_key)]
    #[cynic(rename = "createTask", alias)]
    _created: TaskLink,
}

#[component]
pub(crate) fn NewTask(
    workspace: Id,
    agents: Vec<Role>,
    #[prop(optional)] parent: Option<Id>,
    #[prop(into)] on_created: Callback<()>,
) -> impl IntoView {
    let fields = Fields::new("task");
    let mut roles = assignee_choices(&agents, &workspace);
    let more = more_options(fields, workspace.clone(), parent);
    let create = move || {
        let operation = Operation::<Create, _>::mutation(Creating {
            input: read(fields, workspace.clone()),
            idempotency_key: None,
        });
        fields.mutation.tell_then(operation, move || on_created.run(()));
    };
    roles.push((String::new(), "Nobody yet".into()));
    view! {
        <Form fields on_submit=create>
            <Field fields name="title" label="Title" required=true placeholder="What should change?" />
            <Field
                fields
                name="description"
                label="Description"
                input=Input::Lines
                placeholder="Details, and how to tell that it is done. Markdown works."
            />
            <div class="pair">
                <Field fields name="role" label="Assign to" input=Input::Choice(roles) value="coder" />
                {TaskFields(fields).priority_field(Priority::Medium)}
            </div>
            {more}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Create task"</Button></div>
        </Form>
    }
}

/// Adds a task by its title alone, and is then ready for the next.
#[component]
pub(crate) fn QuickAdd(workspace: StoredValue<Id>) -> impl IntoView {
    let fields = Fields::new("quick");
    let add = move || {
        let input = read(fields, workspace.get_value());
        let typed = input.title.clone();
        let operation = Operation::<Create, _>::mutation(Creating { input, idempotency_key: None });
        fields.mutation.tell_then(operation, move || fields.clear_sent("title", &typed));
    };
    view! {
        <Form fields class="quick-add" on_submit=add>
            <Field fields name="title" label="Quick add" placeholder="Add a task…" required=true>
                <Button class="quiet square" starts=fields.mutation attr:aria-label="Add"><Icon icon=LuPlus /></Button>
            </Field>
        </Form>
    }
}

fn more_options(fields: Fields, workspace: Id, parent: Option<Id>) -> AnyView {
    let task = TaskFields(fields);
    let parent = parent.map(|id| format!("#{}", id.inner())).unwrap_or_default();
    let landings = Input::choice([("", "Each by itself"), ("shared", "Together, from one feature branch")]);
    view! {
        <details class="options">
            <summary>"Files, order and branches"</summary>
            <div class="form">
                {task.files_field(workspace, None, Vec::new())}
                {task.labels_field(&[])}
                <div class="pair">
                    {task.depends_on_field(String::new())}
                    <Field fields name="parentId" label="Subtask of" value=parent placeholder="Such as #7" />
                </div>
                <div class="pair">
                    <Field fields name="startBranch" label="Start from branch" input=Input::Code />
                    <Field
                        fields
                        name="startPullRequest"
                        label="Or pull request"
                        input=Input::Whole
                        placeholder="Its number"
                    />
                </div>
                <Field fields name="targetBranch" label="Target branch" input=Input::Code placeholder="The usual one" />
                <Field fields name="shareBranch" label="Its subtasks land" input=landings />
            </div>
        </details>
    }
    .into_any()
}

/// A field that the form lacks is read as empty.
fn read(fields: Fields, workspace_id: Id) -> CreateTaskInput {
    let task = TaskFields(fields);
    CreateTaskInput {
        workspace_id,
        title: fields.text("title"),
        description: fields.filled("description"),
        priority: task.priority(),
        role: fields.filled("role"),
        files: Some(task.files()),
        labels: Some(task.labels()),
        depends_on: Some(task.depends_on()),
        parent_id: fields.filled("parentId").map(|number| Id::new(number.trim_start_matches('#'))),
        target_branch: fields.filled("targetBranch"),
        start_branch: fields.filled("startBranch"),
        start_pull_request: fields.number("startPullRequest").map(|number| number as i32),
        share_branch: Some(fields.filled("shareBranch").is_some()),
    }
}
