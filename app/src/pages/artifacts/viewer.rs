//! `/artifacts/{id}`: one version of an artifact, or what changed in it, beside all that is known of it.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use icondata_lu::LuDownload;
use leptos::prelude::*;
use leptos_router::hooks::{use_navigate, use_params_map, use_query_map};

use super::{
    content::{self, Version},
    edit::{EditArtifact, Metadatum},
    kind::size,
    upload::NewVersion,
    versions::Versions,
};
use crate::{
    api::{ById, ByIdFields, Query, TaskLink, WorkspaceName, schema},
    clock::Time,
    components::*,
};

#[derive(QueryVariables)]
pub(super) struct Viewing {
    id: Id,
    version: Option<i32>,
    since: Option<i32>,
    compared: bool,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Viewing")]
struct ArtifactQuery {
    #[arguments(id: $id)]
    artifact: Option<Artifact>,
    viewer: Rights,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(variables = "Viewing")]
pub(super) struct Artifact {
    pub(super) id: Id,
    pub(super) workspace: WorkspaceName,
    task: Option<TaskLink>,
    pub(super) path: String,
    pub(super) version: i32,
    owner: String,
    pub(super) tags: Vec<String>,
    pub(super) metadata: Vec<Metadatum>,
    may_remove: bool,
    pub(super) revision: String,
    created_at: Time,
    updated_at: Time,
    #[arguments(version: $version)]
    pub(super) at: Option<Version>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct RemoveArtifact {
    #[arguments(id: $id)]
    #[cynic(rename = "removeArtifact", alias)]
    _removed: Id,
}

#[component]
pub(crate) fn ArtifactPage() -> impl IntoView {
    let (params, address) = (use_params_map(), use_query_map());
    let id = Memo::new(move |_| Id::new(params.read().get("id").unwrap_or_default()));
    let number = move |name: &str| address.read().get_str(name)?.parse().ok();
    let since = Memo::new(move |_| number("since"));
    let operation = move || {
        let viewing =
            Viewing { id: id.get(), version: number("version"), since: since.get(), compared: since.read().is_some() };
        Operation::<ArtifactQuery, _>::query(viewing)
    };
    let (query, versions) = (Query::new(operation, |change| change.is_about("artifact")), Versions::new(id));
    // It outlasts the artifact's view, which goes as soon as word of the removal comes.
    let (removing, navigate) = (Fields::new("remove"), use_navigate());
    let remove = Callback::from(move || {
        let (operation, navigate) =
            (Operation::<RemoveArtifact, _>::mutation(ById { id: id.get_untracked() }), navigate.clone());
        removing.mutation.tell_then(operation, move || navigate("/artifacts", Default::default()));
    });
    query.view(move |data| {
        let may_work = Memo::new(move |_| data.read().viewer.has(Right::Work));
        let page = move |artifact: Memo<Artifact>| {
            let shown = Memo::new(move |_| artifact.read().at.as_ref().map(|version| version.number));
            let parent = view! { <a href="/artifacts">"Artifacts"</a> }.into_any();
            view! {
                <Page title=artifact.read().path.clone() class="split artifact" parent action=actions(artifact, may_work)>
                    <div class="lead">{content::view(artifact, since)}</div>
                    <aside>
                        {details(artifact, may_work, removing, remove)}
                        <Section title="Versions"><div class="rows">{versions.view(shown)}</div></Section>
                    </aside>
                </Page>
            }
        };
        view! {
            {each(move || data.get().artifact, |artifact| artifact.id.inner().into(), page)}
            <Show when=move || data.read().artifact.is_none()><NotFound /></Show>
        }
    })
}

fn actions(artifact: Memo<Artifact>, may_work: Memo<bool>) -> AnyView {
    let uploading = DialogState::default();
    let download = move || {
        let href = format!("{}?download", artifact.read().at.as_ref()?.url);
        Some(view! { <a class="button" href=href rel="external"><Icon icon=LuDownload /> "Download"</a> })
    };
    view! {
        {download}
        <Show when=move || may_work.get()>
            <Button class="primary" on_click=move || uploading.show()>"New version"</Button>
        </Show>
        <Dialog
            title="Upload a new version"
            state=uploading
            revision=Signal::derive(move || artifact.read().version.to_string())
        >
            <NewVersion artifact uploading />
        </Dialog>
    }
    .into_any()
}

fn details(artifact: Memo<Artifact>, may_work: Memo<bool>, removing: Fields, remove: Callback<()>) -> AnyView {
    let (editing, asking) = (DialogState::default(), DialogState::default());
    view! {
        <div class="section">
            {move || artifact.read().facts()}
            <div class="actions">
                <Show when=move || may_work.get()><Button on_click=move || editing.show()>"Edit"</Button></Show>
                <Show when=move || artifact.read().may_remove>
                    <Button class="danger" on_click=move || asking.show()>"Remove"</Button>
                </Show>
            </div>
            <Dialog
                title="Edit tags and metadata"
                state=editing
                revision=Signal::derive(move || artifact.read().revision.clone())
            >
                <EditArtifact artifact editing />
            </Dialog>
            <Confirm title="Remove this artifact?" asking fields=removing class="danger" yes="Yes, remove it" on_yes=remove>
                "All of its versions go with it. This cannot be undone."
            </Confirm>
        </div>
    }
    .into_any()
}

impl Artifact {
    fn facts(&self) -> AnyView {
        let (version, WorkspaceName { id, name }) = (self.at.as_ref(), self.workspace.clone());
        let workspace = view! { <a href=format!("/artifacts?workspace={}", id.inner())>{name}</a> };
        Facts::default()
            .one(
                "Type",
                version.map(|version| {
                    view! { <span title=version.media_type.clone()>{version.kind.label()}</span> }.into_any()
                }),
            )
            .one("Size", version.map(|version| size(version.size).into_any()))
            .text("Owner", &self.owner)
            .one("Workspace", Some(workspace.into_any()))
            .one("Task", self.task.as_ref().map(|task| task_link(task.number, &task.title)))
            .one("Created", Some(view! { <Ago time=self.created_at /> }.into_any()))
            .one("Updated", Some(view! { <Ago time=self.updated_at /> }.into_any()))
            .one(
                "SHA-256",
                version.map(|version| view! { <code class="digest doing">{version.sha256.clone()}</code> }.into_any()),
            )
            .one("Tags", chips(self.tags.clone(), "labels"))
            .list("Metadata", self.metadata.iter().map(Metadatum::view).collect())
            .view()
    }
}
