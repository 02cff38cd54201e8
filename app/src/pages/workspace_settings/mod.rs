//! `/w/{slug}/settings`: a workspace's repository and pipeline, what its commands get and reach, and its state.

mod commits;
mod hosts;
mod pipeline;
mod supplies;

use cynic::{Operation, QueryFragment};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::{
    commits::{CommitStyle, CommitStyleForm},
    hosts::{AllowedHost, Hosts},
    pipeline::PipelineForm,
    supplies::{Supplies, Supply},
};
use crate::{
    api::{BySlug, BySlugFields, Mutation, Query, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "BySlug")]
struct WorkspaceQuery {
    #[arguments(slug: $slug)]
    workspace_by_slug: Option<Workspace>,
    viewer: Viewer,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Viewer {
    admin: bool,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Workspace {
    slug: String,
    state: WorkspaceState,
    pipeline: Pipeline,
    commit_style: CommitStyle,
    supplies: Vec<Supply>,
    hosts: Vec<AllowedHost>,
    #[cynic(spread)]
    settings: WorkspaceSettings,
}

#[component]
pub(crate) fn WorkspaceSettingsPage() -> impl IntoView {
    let params = use_params_map();
    let operation =
        move || Operation::<WorkspaceQuery, _>::query(BySlug { slug: params.read().get("slug").unwrap_or_default() });
    Query::new(operation, Change::is_event).view(|data| {
        let admin = data.read().viewer.admin;
        view! {
            {each(move || data.get().workspace_by_slug, |found| found.slug.clone(), move |found| page(found, admin))}
            <Show when=move || data.read().workspace_by_slug.is_none()><NotFound /></Show>
        }
    })
}

fn page(data: Memo<Workspace>, admin: bool) -> impl IntoView {
    let workspace = StoredValue::new(data.get().settings.id);
    let (state, setting, editing) = (Memo::new(move |_| data.read().state), Mutation::new(), DialogState::default());
    let (editing_pipeline, editing_commits, removing) =
        (DialogState::default(), DialogState::default(), Mutation::new());
    let parent = view! { <a href=format!("/w/{}", data.read().slug)>{move || data.get().settings.name}</a> }.into_any();
    let changes = move || {
        let others = [WorkspaceState::Paused, WorkspaceState::Archived].into_iter().filter(|&to| to != state.get());
        others.map(|to| view! { <StateButton workspace to setting /> }).collect_view()
    };
    view! {
        <Page title="Workspace settings" class="narrow settings" parent>
            <StateNotice workspace state />
            <Section title="General">
                {move || facts(data.get().settings)}
                <Problem of=removing />
                <div class="actions">
                    <Button on_click=move || editing.show()>"Edit"</Button>
                    <Show when=move || data.read().settings.has_credential>
                        <RemoveCredential workspace removing />
                    </Show>
                </div>
                <Dialog title="Edit workspace" state=editing>
                    <WorkspaceForm workspace=data.get().settings on_saved=move |_| editing.finish() />
                </Dialog>
            </Section>
            <Section title="Pipeline">
                {move || pipeline::summary(data.get().pipeline)}
                <div class="actions"><Button on_click=move || editing_pipeline.show()>"Edit pipeline"</Button></div>
                <Dialog title="Edit pipeline" state=editing_pipeline>
                    <PipelineForm workspace pipeline=data.get().pipeline editing=editing_pipeline />
                </Dialog>
            </Section>
            <Section title="Commits">
                {move || data.get().commit_style.view()}
                <div class="actions"><Button on_click=move || editing_commits.show()>"Edit commits"</Button></div>
                <Dialog title="Edit commits" state=editing_commits>
                    <CommitStyleForm workspace style=data.get().commit_style editing=editing_commits />
                </Dialog>
            </Section>
            <Section title="Variables and files">
                <Supplies workspace supplies=Signal::derive(move || data.get().supplies) />
            </Section>
            <Section title="Allowed hosts">
                <Hosts workspace hosts=Signal::derive(move || data.get().hosts) admin />
            </Section>
            <Section title="Pause or archive">
                <p class="muted">
                    "Either cuts off what its tasks are doing. They go on from there when it is active again. "
                    "An archived workspace also takes no new tasks."
                </p>
                <Problem of=setting />
                <div class="actions">{changes}</div>
            </Section>
        </Page>
    }
}

fn facts(settings: WorkspaceSettings) -> AnyView {
    Facts::default()
        .text("Name", &settings.name)
        .setting("Repository", settings.repo_url, "None")
        .text("Token or key", if settings.has_credential { "Stored" } else { "None" })
        .setting("Target branch", settings.target_branch, "The repository's default")
        .one("On GitHub", settings.github_repo.map(code))
        .setting("Set-up", settings.setup_command, "None")
        .setting("Check", settings.check_command, "None")
        .view()
}
