//! Uploading a file: as a new artifact, or as a new version of one.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use super::{
    edit::{Saved, tags_field},
    file,
    viewer::Artifact,
};
use crate::{
    api::schema,
    components::{Button, Dialog, DialogState, Field, Fields, Form, Input},
};

#[derive(QueryVariables)]
struct Saving {
    input: SaveArtifactInput,
}

#[derive(InputObject)]
struct SaveArtifactInput {
    workspace_id: Id,
    path: String,
    base64: Option<String>,
    task_id: Option<Id>,
    tags: Option<Vec<String>>,
    after: Option<i32>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Saving")]
struct SaveArtifact {
    #[arguments(input: $input)]
    save_artifact: Saved,
}

/// Where a new artifact goes.
#[derive(Clone)]
pub(crate) enum Destination {
    Task {
        workspace: Id,
        task: Id,
    },
    Workspace {
        /// Ids with their names.
        choices: Memo<Vec<(String, String)>>,
        likely: Signal<Option<String>>,
    },
}

#[component]
pub(crate) fn UploadButton(
    label: &'static str,
    #[prop(optional)] class: &'static str,
    to: Destination,
) -> impl IntoView {
    let uploading = DialogState::default();
    view! {
        <Button class on_click=move || uploading.show()>{label}</Button>
        <Dialog title="Upload a file" state=uploading>{new_artifact(to.clone(), uploading)}</Dialog>
    }
}

#[component]
pub(super) fn NewVersion(artifact: Memo<Artifact>, uploading: DialogState) -> impl IntoView {
    let (fields, navigate) = (Fields::new("version"), use_navigate());
    let upload = move || {
        let (Artifact { workspace, path, .. }, navigate) = (artifact.get_untracked(), navigate.clone());
        let after = uploading.revision().parse().ok();
        let input =
            SaveArtifactInput { workspace_id: workspace.id, path, base64: None, task_id: None, tags: None, after };
        let done = move |saved: Saved| {
            if Some(saved.version) == after {
                return fields.refuse(file::FIELD, "This is the same as the newest version, so none was added.");
            }
            uploading.finish();
            navigate(&format!("/artifacts/{}", saved.id.inner()), Default::default());
        };
        save(fields, input, Box::new(done));
    };
    view! {
        <Form fields on_submit=upload>
            {file_field(fields)}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Upload"</Button></div>
        </Form>
    }
}

fn new_artifact(to: Destination, uploading: DialogState) -> AnyView {
    let (fields, suggested) = (Fields::new("upload"), StoredValue::new(String::new()));
    let suggest_path = move |_| {
        let untouched = fields.text("path") == *suggested.read_value();
        if let Some(file) = file::chosen(fields).filter(|_| untouched) {
            fields.set("path", &file.name());
            suggested.set_value(file.name());
        }
    };
    let workspace = match &to {
        Destination::Workspace { choices, likely } => {
            let (input, value) = (Input::Choice(choices.get()), likely.get().unwrap_or_default());
            Some(view! { <Field fields name="workspaceId" label="Workspace" input value /> })
        }
        Destination::Task { .. } => None,
    };
    let upload = move || {
        let (workspace_id, task_id) = match to.clone() {
            Destination::Task { workspace, task } => (workspace, Some(task)),
            Destination::Workspace { .. } => (Id::new(fields.text("workspaceId")), None),
        };
        let (path, tags) = (fields.text("path"), Some(fields.items("tags", &[','])));
        let input = SaveArtifactInput { workspace_id, path, base64: None, task_id, tags, after: Some(0) };
        save(fields, input, Box::new(move |_| uploading.finish()));
    };
    view! {
        <Form fields on_submit=upload>
            <div on:change=suggest_path>{file_field(fields)}</div>
            {workspace}
            <Field fields name="path" label="Path" input=Input::Code required=true placeholder="Such as reports/sales.csv" />
            {tags_field(fields, &[])}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Upload"</Button></div>
        </Form>
    }
    .into_any()
}

fn file_field(fields: Fields) -> AnyView {
    view! { <Field fields name=file::FIELD label="File" input=Input::File required=true hint="Up to 10 MiB." /> }
        .into_any()
}

fn save(fields: Fields, input: SaveArtifactInput, done: Box<dyn FnOnce(Saved)>) {
    let send = move |content| {
        let input = SaveArtifactInput { base64: Some(content), ..input };
        fields.mutation.send(Operation::mutation(Saving { input }), |answer: SaveArtifact| done(answer.save_artifact));
    };
    file::read(fields, Box::new(send));
}
