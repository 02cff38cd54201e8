//! Creating and editing a workspace.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{
    Button, DialogState, Field, Fields, Form, Input,
    pipeline::preset_field,
    repository_fields::{CheckField, RepositoryFields, SetupField},
    workspace_changes::update,
};
use crate::api::{WorkspaceLink, schema};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Workspace")]
pub(crate) struct WorkspaceSettings {
    pub(crate) id: Id,
    pub(crate) revision: String,
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) repo_url: Option<String>,
    pub(crate) has_credential: bool,
    pub(crate) target_branch: Option<String>,
    pub(crate) github_repo: Option<String>,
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
    credential: Option<String>,
    target_branch: Option<String>,
    github_repo: Option<String>,
    setup_command: Option<String>,
    check_command: Option<String>,
    preset: Option<Id>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Creating")]
struct Create {
    #[arguments(input: $input)]
    create_workspace: WorkspaceLink,
}

/// Without a `workspace` it creates one.
#[component]
pub(crate) fn WorkspaceForm(
    #[prop(optional)] workspace: Option<WorkspaceSettings>,
    /// The dialog in which that one is edited.
    #[prop(optional)]
    editing: Option<DialogState>,
    on_saved: impl Fn(WorkspaceLink) + Send + Sync + 'static,
    /// They stand beside its button.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let fields = Fields::new(format!("workspace-{}", workspace.as_ref().map_or("new", |old| old.id.inner())));
    let label = if workspace.is_some() { "Save" } else { "Create workspace" };
    let old = |read: fn(&WorkspaceSettings) -> Option<&String>| {
        workspace.as_ref().and_then(read).cloned().unwrap_or_default()
    };
    let (protected, stored) = (RwSignal::new(false), workspace.as_ref().is_some_and(|old| old.has_credential));
    let (name, description) = (old(|old| Some(&old.name)), old(|old| Some(&old.description)));
    let inputs = view! {
        <Field fields name="name" label="Name" value=name required=true hint="What you will call it in chat." />
        <RepositoryFields fields value=old(|old| old.repo_url.as_ref()) stored protected />
        <SetupField fields value=old(|old| old.setup_command.as_ref()) />
        <CheckField fields value=old(|old| old.check_command.as_ref()) />
        {workspace.is_none().then(|| preset_field(fields, protected))}
        <Field fields name="description" label="Description" value=description placeholder="Optional" />
        <details class="options" open=workspace.is_some()>
            <summary>"Branch and GitHub"</summary>
            <div class="pair">
                <Field
                    fields
                    name="targetBranch"
                    label="Target branch"
                    input=Input::Code
                    value=old(|old| old.target_branch.as_ref())
                    placeholder="The default one"
                />
                <Field
                    fields
                    name="githubRepo"
                    label="On GitHub as"
                    input=Input::Code
                    value=old(|old| old.github_repo.as_ref())
                    placeholder="owner/name"
                    hint="Only if the URL does not tell."
                />
            </div>
        </details>
    };
    let on_saved = Callback::new(on_saved);
    let save = move || match &workspace {
        Some(old) => update(fields, old, editing.map(DialogState::revision), on_saved),
        None => create(fields, on_saved),
    };
    view! {
        <Form fields on_submit=save>
            {inputs}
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
        credential: fields.filled("credential"),
        target_branch: fields.filled("targetBranch"),
        github_repo: fields.filled("githubRepo"),
        preset: fields.filled("preset").map(Id::new),
        setup_command: fields.filled("setupCommand"),
        check_command: fields.filled("checkCommand"),
    };
    fields
        .mutation
        .send(Operation::mutation(Creating { input }), move |done: Create| on_saved.run(done.create_workspace));
}
