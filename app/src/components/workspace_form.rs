//! Creating and editing a workspace.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{
    Button, Field, Fields, Form,
    repository_fields::{CheckField, RepositoryField, SetupField},
};
use crate::api::{WorkspaceLink, schema};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Workspace")]
pub(crate) struct WorkspaceSettings {
    pub(crate) id: Id,
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) repo_url: Option<String>,
    pub(crate) setup_command: Option<String>,
    pub(crate) check_command: Option<String>,
}

#[derive(QueryVariables)]
struct Creating {
    input: CreateWorkspaceInput,
}

#[derive(InputObject)]
struct CreateWorkspaceInput {
    name: String,
    description: Option<String>,
    repo_url: Option<String>,
    setup_command: Option<String>,
    check_command: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Creating")]
struct Create {
    #[arguments(input: $input)]
    create_workspace: WorkspaceLink,
}

#[derive(QueryVariables)]
struct Updating {
    input: UpdateWorkspaceInput,
}

#[derive(InputObject)]
struct UpdateWorkspaceInput {
    id: Id,
    name: Option<String>,
    description: Option<String>,
    repo_url: Option<String>,
    setup_command: Option<String>,
    check_command: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Updating")]
struct Update {
    #[arguments(input: $input)]
    update_workspace: WorkspaceLink,
}

/// Without a `workspace` it creates one.
#[component]
pub(crate) fn WorkspaceForm(
    #[prop(optional)] workspace: Option<WorkspaceSettings>,
    on_saved: impl Fn(WorkspaceLink) + Send + Sync + 'static,
    /// They stand beside its button.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let fields = Fields::new(format!("workspace-{}", workspace.as_ref().map_or("new", |old| old.id.inner())));
    let label = if workspace.is_some() { "Save" } else { "Create workspace" };
    let (name, description, repo_url, check_command) =
        workspace.clone().map(|old| (old.name, old.description, old.repo_url, old.check_command)).unwrap_or_default();
    let setup_command = workspace.as_ref().and_then(|old| old.setup_command.clone());
    let on_saved = Callback::new(on_saved);
    let save = move || match &workspace {
        Some(old) => update(fields, old, on_saved),
        None => create(fields, on_saved),
    };
    view! {
        <Form fields on_submit=save>
            <Field fields name="name" label="Name" value=name required=true hint="What you will call it in chat." />
            <RepositoryField fields value=repo_url.unwrap_or_default() />
            <SetupField fields value=setup_command.unwrap_or_default() />
            <CheckField fields value=check_command.unwrap_or_default() />
            <Field fields name="description" label="Description" value=description placeholder="Optional" />
            <div class="actions">
                <Button class="primary" starts=fields.mutation>{label}</Button>
                {children.map(|children| children())}
            </div>
        </Form>
    }
}

fn create(fields: Fields, on_saved: Callback<WorkspaceLink>) {
    let input = CreateWorkspaceInput {
        name: fields.text("name"),
        description: fields.filled("description"),
        repo_url: fields.filled("repoUrl"),
        setup_command: fields.filled("setupCommand"),
        check_command: fields.filled("checkCommand"),
    };
    fields
        .mutation
        .send(Operation::mutation(Creating { input }), move |done: Create| on_saved.run(done.create_workspace));
}

/// Sends only what was edited. The form holds the repository without its password, and all text without line breaks.
fn update(fields: Fields, old: &WorkspaceSettings, on_saved: Callback<WorkspaceLink>) {
    let edited = |name, old: &str| Some(fields.text(name)).filter(|new| *new != old.replace(['\r', '\n'], ""));
    let input = UpdateWorkspaceInput {
        id: old.id.clone(),
        name: edited("name", &old.name),
        description: edited("description", &old.description),
        repo_url: edited("repoUrl", old.repo_url.as_deref().unwrap_or_default()),
        setup_command: edited("setupCommand", old.setup_command.as_deref().unwrap_or_default()),
        check_command: edited("checkCommand", old.check_command.as_deref().unwrap_or_default()),
    };
    fields
        .mutation
        .send(Operation::mutation(Updating { input }), move |done: Update| on_saved.run(done.update_workspace));
}
