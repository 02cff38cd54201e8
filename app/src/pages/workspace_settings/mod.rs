//! `/w/{slug}/settings`: a workspace's repository, people, pipeline, budget, supplies, hosts and state.

mod commits;
mod hosts;
mod members;
mod pipeline;
mod supplies;

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::{
    commits::{CommitStyle, CommitStyleForm},
    hosts::{AllowedHost, Hosts},
    members::{Members, SecondPerson},
    pipeline::PipelineForm,
    supplies::{Supplies, Supply},
};
use crate::{
    api::{BySlug, BySlugFields, Mutation, PersonName, PersonNames, Query, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "BySlug")]
struct WorkspaceQuery {
    #[arguments(slug: $slug)]
    workspace_by_slug: Option<Workspace>,
    #[arguments(slug: $slug)]
    #[cynic(rename = "workspaceBySlug", alias)]
    settings: Option<WorkspaceSettings>,
    #[arguments(first: 200)]
    people: PersonNames,
    caps: Vec<Cap>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Workspace {
    slug: String,
    state: WorkspaceState,
    pipeline: Pipeline,
    pipeline_revision: String,
    commit_style: CommitStyle,
    commit_style_revision: String,
    members: Vec<PersonName>,
    second_person: bool,
    spent_today: Spend,
    spent_this_month: Spend,
    caps: Vec<Cap>,
    supplies: Vec<Supply>,
    hosts: Vec<AllowedHost>,
}

#[component]
pub(crate) fn WorkspaceSettingsPage() -> impl IntoView {
    let params = use_params_map();
    let operation =
        move || Operation::<WorkspaceQuery, _>::query(BySlug { slug: params.read().get("slug").unwrap_or_default() });
    Query::new(operation, Change::is_event).view(|data| {
        let with_settings = move |found| when(move || data.get().settings, move |settings| page(found, settings, data));
        view! {
            {each(move || data.get().workspace_by_slug, |found| found.slug.clone(), with_settings)}
            <Show when=move || data.read().workspace_by_slug.is_none()><NotFound /></Show>
        }
    })
}

fn page(data: Memo<Workspace>, settings: Memo<WorkspaceSettings>, all: Memo<WorkspaceQuery>) -> impl IntoView {
    let (people, stored) = (Signal::derive(move || all.get().people.nodes), Signal::derive(move || all.get().caps));
    let (workspace, state) = (StoredValue::new(settings.get().id), Memo::new(move |_| data.read().state));
    let parent = view! { <a href=format!("/w/{}", data.read().slug)>{move || settings.get().name}</a> }.into_any();
    view! {
        <Page title="Workspace settings" class="narrow settings" parent>
            <StateNotice workspace state />
            <Section title="General">{general(workspace, settings.into())}</Section>
            <Section title="Members" id="members">
                <Members workspace members=Signal::derive(move || data.get().members) people />
            </Section>
            <Section title="Second person">
                <SecondPerson workspace required=Signal::derive(move || data.read().second_person) />
            </Section>
            <Section title="Pipeline">{pipeline(workspace, data)}</Section>
            <Section title="Budget" id="budget">{budget(data, settings, stored)}</Section>
            <Section title="Commits">{commits(workspace, data)}</Section>
            <Section title="Variables and files">
                <Supplies workspace supplies=Signal::derive(move || data.get().supplies) />
            </Section>
            <Section title="Allowed hosts"><Hosts workspace hosts=Signal::derive(move || data.get().hosts) /></Section>
            <Allowed to=Right::Administer>
                <Section title="Pause or archive">{halts(workspace, state)}</Section>
            </Allowed>
        </Page>
    }
}

fn general(workspace: StoredValue<Id>, settings: Signal<WorkspaceSettings>) -> AnyView {
    let removing = Mutation::new();
    view! {
        {move || facts(settings.get())}
        <Problem of=removing />
        <Allowed to=Right::Administer>
            <div class="actions">
                <EditWorkspace settings />
                <Show when=move || settings.read().has_credential><RemoveCredential workspace removing /></Show>
            </div>
        </Allowed>
    }
    .into_any()
}

fn pipeline(workspace: StoredValue<Id>, data: Memo<Workspace>) -> AnyView {
    let (editing, revision) = (DialogState::default(), Signal::derive(move || data.get().pipeline_revision));
    view! {
        {move || pipeline::summary(data.get().pipeline)}
        {edit_button("Edit pipeline", editing)}
        <Dialog title="Edit pipeline" state=editing revision>
            <PipelineForm workspace pipeline=data.get().pipeline editing />
        </Dialog>
    }
    .into_any()
}

fn budget(data: Memo<Workspace>, settings: Memo<WorkspaceSettings>, stored: Signal<Vec<Cap>>) -> AnyView {
    let spent = move || {
        let data = data.read();
        Facts::default()
            .text("Spent today", &data.spent_today.cost())
            .text("This month", &data.spent_this_month.cost())
            .view()
    };
    let subjects = Signal::derive(move || {
        let WorkspaceSettings { id, name, .. } = settings.get();
        vec![CapSubject { label: name, scope: CapScope::Workspace, id: Some(id) }]
    });
    let (caps, empty) =
        (Signal::derive(move || data.get().caps), "It has no cap of its own. The shared ones still hold.");
    view! { {spent} <CapList caps stored subjects empty /> }.into_any()
}

fn commits(workspace: StoredValue<Id>, data: Memo<Workspace>) -> AnyView {
    let (editing, revision) = (DialogState::default(), Signal::derive(move || data.get().commit_style_revision));
    view! {
        {move || data.get().commit_style.view()}
        {edit_button("Edit commits", editing)}
        <Dialog title="Edit commits" state=editing revision>
            <CommitStyleForm workspace style=data.get().commit_style editing />
        </Dialog>
    }
    .into_any()
}

fn halts(workspace: StoredValue<Id>, state: Memo<WorkspaceState>) -> AnyView {
    let setting = Mutation::new();
    let changes = move || {
        let others = [WorkspaceState::Paused, WorkspaceState::Archived].into_iter().filter(|&to| to != state.get());
        others.map(|to| view! { <StateButton workspace to setting /> }).collect_view()
    };
    view! {
        <p class="muted">
            "Either cuts off what its tasks are doing. They go on from there when it is active again. "
            "An archived workspace also takes no new tasks."
        </p>
        <Problem of=setting />
        <div class="actions">{changes}</div>
    }
    .into_any()
}

fn edit_button(label: &'static str, editing: DialogState) -> AnyView {
    view! {
        <Allowed to=Right::Administer>
            <div class="actions"><Button on_click=move || editing.show()>{label}</Button></div>
        </Allowed>
    }
    .into_any()
}

fn facts(settings: WorkspaceSettings) -> AnyView {
    Facts::default()
        .text("Name", &settings.name)
        .one("Description", Some(settings.description).filter(|text| !text.is_empty()).map(IntoAny::into_any))
        .setting("Repository", settings.repo_url, "None")
        .text("Token or key", if settings.has_credential { "Stored" } else { "None" })
        .setting("Target branch", settings.target_branch, "The repository's default")
        .one("On GitHub", settings.github_repo.map(code))
        .setting("Set-up", settings.setup_command, "None")
        .setting("Check", settings.check_command, "None")
        .view()
}
