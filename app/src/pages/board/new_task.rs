//! The form for a new task.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use crate::{
    api::{Priority, TaskLink, schema},
    components::{Button, Field, Fields, Form, Input, Role, role_choices},
};

const PRIORITIES: [Priority; 4] = [Priority::Low, Priority::Medium, Priority::High, Priority::Urgent];

#[derive(QueryVariables)]
struct Creating {
    input: CreateTaskInput,
}

#[derive(InputObject)]
struct CreateTaskInput {
    workspace_id: Id,
    title: String,
    description: Option<String>,
    priority: Option<Priority>,
    role: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Creating")]
struct Create {
    #[arguments(input: $input)]
    #[cynic(rename = "createTask", alias)]
    _created: TaskLink,
}

#[component]
pub(super) fn NewTask(workspace: Id, agents: Vec<Role>, #[prop(into)] on_created: Callback<()>) -> impl IntoView {
    let fields = Fields::new("task");
    let create = move || {
        let input = CreateTaskInput {
            workspace_id: workspace.clone(),
            title: fields.text("title"),
            description: fields.filled("description"),
            priority: PRIORITIES.into_iter().find(|priority| priority.label() == fields.text("priority")),
            role: fields.filled("role"),
        };
        fields.mutation.send(Operation::mutation(Creating { input }), move |_: Create| on_created.run(()));
    };
    let mut roles = role_choices(&agents);
    roles.push((String::new(), "Nobody yet".into()));
    let priorities = Input::choice(PRIORITIES.map(|priority| (priority.label(), priority.label())));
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
                <Field fields name="priority" label="Priority" input=priorities value=Priority::Medium.label() />
            </div>
            <div class="actions"><Button class="primary" starts=fields.mutation>"Create task"</Button></div>
        </Form>
    }
}
