//! `/w/{slug}/settings`: a workspace's repository, what its commands are given and may reach, and its state.

mod hosts;
mod supplies;

use cynic::{Operation, QueryFragment};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::{
    hosts::{AllowedHost, Hosts},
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
                <div class="actions"><Button on_click=move || editing.show()>"Edit"</Button></div>
                <Dialog title="Edit workspace" state=editing>
                    <WorkspaceForm workspace=data.get().settings on_saved=move |_| editing.finish() />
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

fn facts(settings: WorkspaceSettings) -> impl IntoView {
    let fact = |(label, value): (&'static str, Option<String>)| {
        let value = value.map_or_else(|| "None".into_any(), |value| view! { <code>{value}</code> }.into_any());
        view! { <dt>{label}</dt> <dd>{value}</dd> }
    };
    let facts =
        [("Repository", settings.repo_url), ("Set-up", settings.setup_command), ("Check", settings.check_command)];
    let facts = facts.into_iter().map(fact).collect_view();
    view! { <dl class="facts"><dt>"Name"</dt> <dd>{settings.name}</dd> {facts}</dl> }
}
