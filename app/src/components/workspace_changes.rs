//! Changing a workspace that exists.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Button, Dialog, DialogState, Fields, WorkspaceForm, WorkspaceSettings};
use crate::api::{Mutation, WorkspaceLink, schema};

#[derive(QueryVariables)]
struct Updating {
    input: UpdateWorkspaceInput,
}

#[derive(InputObject)]
struct UpdateWorkspaceInput {
    id: Id,
    revision: Option<String>,
    name: Option<String>,
    description: Option<String>,
    repo_url: Option<String>,
    credential: Option<String>,
    target_branch: Option<String>,
    github_repo: Option<String>,
    setup_command: Option<String>,
    check_command: Option<String>,
    second_person: Option<bool>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Updating")]
struct Update {
    #[arguments(input: $input)]
    update_workspace: WorkspaceLink,
}

/// A button, and the dialog that it opens.
#[component]
pub(crate) fn EditWorkspace(
    settings: Signal<WorkspaceSettings>,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    let editing = DialogState::default();
    view! {
        <Button class on_click=move || editing.show()>"Edit"</Button>
        <Dialog title="Edit workspace" state=editing revision=Signal::derive(move || settings.get().revision)>
            <WorkspaceForm workspace=settings.get() editing on_saved=move |_| editing.finish() />
        </Dialog>
    }
}

/// The page shows why `removing` failed.
#[component]
pub(crate) fn RemoveCredential(workspace: StoredValue<Id>, removing: Mutation) -> impl IntoView {
    let remove = move || {
        let input = UpdateWorkspaceInput { credential: Some(String::new()), ..unchanged(workspace.get_value()) };
        removing.tell(operation(input));
    };
    view! { <Button starts=removing on_click=remove>"Remove token or key"</Button> }
}

/// The page shows why `setting` failed.
#[component]
pub(crate) fn SecondPersonSwitch(
    workspace: StoredValue<Id>,
    required: Signal<bool>,
    setting: Mutation,
) -> impl IntoView {
    let switch = move || {
        let second_person = Some(!required.get_untracked());
        setting.tell(operation(UpdateWorkspaceInput { second_person, ..unchanged(workspace.get_value()) }));
    };
    let label = move || if required.get() { "Let owners approve" } else { "Require a second person" };
    view! { <Button starts=setting on_click=switch>{label}</Button> }
}

/// Sends only what was edited. The form holds the repository without its password, and all text without line breaks.
pub(super) fn update(
    fields: Fields,
    old: &WorkspaceSettings,
    revision: Option<String>,
    on_saved: Callback<WorkspaceLink>,
) {
    let edited = |name, old: &str| Some(fields.text(name)).filter(|new| *new != old.replace(['\r', '\n'], ""));
    let input = UpdateWorkspaceInput {
        id: old.id.clone(),
        revision,
        name: edited("name", &old.name),
        description: edited("description", &old.description),
        repo_url: edited("repoUrl", old.repo_url.as_deref().unwrap_or_default()),
        credential: fields.filled("credential"),
        // Left out, it would be cleared along with a changed repository, though the form shows it.
        target_branch: Some(fields.text("targetBranch")),
        github_repo: edited("githubRepo", old.github_repo.as_deref().unwrap_or_default()),
        setup_command: edited("setupCommand", old.setup_command.as_deref().unwrap_or_default()),
        check_command: edited("checkCommand", old.check_command.as_deref().unwrap_or_default()),
        second_person: None,
    };
    fields.mutation.send(operation(input), move |done| on_saved.run(done.update_workspace));
}

fn operation(input: UpdateWorkspaceInput) -> Operation<Update, Updating> {
    Operation::mutation(Updating { input })
}

fn unchanged(id: Id) -> UpdateWorkspaceInput {
    UpdateWorkspaceInput {
        id,
        revision: None,
        name: None,
        description: None,
        repo_url: None,
        credential: None,
        target_branch: None,
        github_repo: None,
        setup_command: None,
        check_command: None,
        second_person: None,
    }
}
