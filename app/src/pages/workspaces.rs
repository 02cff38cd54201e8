//! `/workspaces`: every workspace at a glance, and the form to add one.

use cynic::{Operation, QueryFragment};
use icondata_lu::{LuFolderGit2, LuPlus};
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use crate::{
    api::{After, AfterFields, Mutation, PageInfo, PersonName, Query, TaskStatus, WorkspaceLink, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "After")]
struct Workspaces {
    #[arguments(first: 20, after: $after)]
    workspaces: WorkspaceConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct WorkspaceConnection {
    nodes: Vec<Workspace>,
    #[cynic(rename = "nodes", alias)]
    settings: Vec<WorkspaceSettings>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Workspace {
    slug: String,
    state: WorkspaceState,
    task_counts: Vec<TaskCount>,
    members: Vec<PersonName>,
    pipeline: Pipeline,
    spent_this_month: Spend,
    caps: Vec<Cap>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct TaskCount {
    status: TaskStatus,
    count: i32,
}

#[component]
pub(crate) fn WorkspacesPage() -> impl IntoView {
    query(|| None).view(|data| {
        let (adding, navigate) = (DialogState::default(), use_navigate());
        let open_board = move |new: WorkspaceLink| navigate(&format!("/w/{}", new.slug), Default::default());
        let action = view! {
            <Allowed to=Right::Administer>
                <Button class="primary" on_click=move || adding.show()><Icon icon=LuPlus /> "New workspace"</Button>
            </Allowed>
        };
        view! {
            <Page title="Workspaces" action=action.into_any()>
                <Show when=move || data.read().workspaces.nodes.is_empty()>
                    <Empty icon=LuFolderGit2 title="No workspaces yet">
                        <p>"A workspace is a project with its repository and its board."</p>
                        {first_step(adding)}
                    </Empty>
                </Show>
                <div class="workspaces">{rows(data)}</div>
                <Dialog title="New workspace" state=adding><WorkspaceForm on_saved=open_board.clone() /></Dialog>
            </Page>
        }
    })
}

fn first_step(adding: DialogState) -> AnyView {
    with_rights(move |rights| {
        move || match rights.read().has(Right::Administer) {
            true => view! { <Button on_click=move || adding.show()>"Add a repository"</Button> }.into_any(),
            false => view! { <p>"Ask an admin to add you to one."</p> }.into_any(),
        }
    })
}

fn query(after: impl Fn() -> Option<String> + Send + Sync + 'static) -> Query<Workspaces> {
    Query::new(move || Operation::query(After { after: after() }), Change::is_event)
}

fn rows(data: Memo<Workspaces>) -> AnyView {
    let after = Signal::derive(move || data.read().workspaces.page_info.next());
    let workspaces = move || {
        let WorkspaceConnection { nodes, settings, .. } = data.get().workspaces;
        nodes.into_iter().zip(settings)
    };
    view! {
        {each(workspaces, |(workspace, _)| workspace.slug.clone(), row)}
        <More after page=|after| query(move || Some(after.get())).view(rows) />
    }
    .into_any()
}

fn row(data: Memo<(Workspace, WorkspaceSettings)>) -> impl IntoView {
    let settings = Signal::derive(move || data.get().1);
    let (workspace, setting) = (StoredValue::new(settings.get().id), Mutation::new());
    let (slug, state) = (data.get().0.slug, Memo::new(move |_| data.read().0.state));
    let changes = move || {
        let changes = match state.get() {
            WorkspaceState::Active => vec![WorkspaceState::Paused, WorkspaceState::Archived],
            WorkspaceState::Paused => vec![WorkspaceState::Active, WorkspaceState::Archived],
            WorkspaceState::Archived => vec![WorkspaceState::Active],
        };
        changes.into_iter().map(|to| view! { <StateButton class="quiet" workspace to setting /> }).collect_view()
    };
    view! {
        <article class="workspace">
            <header>
                <h2><a href=format!("/w/{slug}")>{move || settings.get().name}</a> {move || state.get().badge()}</h2>
                <div class="actions">
                    <Allowed to=Right::Administer>
                        {changes}
                        <EditWorkspace class="quiet" settings />
                    </Allowed>
                    <a class="button quiet" href=format!("/w/{slug}/settings")>"Settings"</a>
                </div>
            </header>
            <Problem of=setting />
            {move || summary(data.get())}
        </article>
    }
}

fn summary((workspace, settings): (Workspace, WorkspaceSettings)) -> impl IntoView {
    let Workspace { task_counts, members, pipeline, spent_this_month, caps, .. } = workspace;
    let counts = task_counts.into_iter().filter(|tasks| tasks.count > 0).map(|TaskCount { status, count }| {
        view! { <li>{status.icon()} {status.label()} <span class="muted">{count}</span></li> }
    });
    let unchecked = settings.repo_url.is_some() && settings.check_command.is_none();
    let warning = || unchecked.then(|| view! { <Badge tone=Tone::NeedsYou text="No check command" /> }.into_any());
    let stages = pipeline.stages.into_iter().map(|stage| stage.name.unwrap_or_else(|| stage.stage.label().into()));
    let members = chips(members.into_iter().map(|person| person.name).collect(), "labels");
    let limits = caps.iter().map(|cap| format!("{}: {}", cap.period_label(), cap.usage()));
    let budget = [format!("{} this month", spent_this_month.cost())].into_iter().chain(limits);
    let facts = Facts::default()
        .setting("Repository", settings.repo_url, "None")
        .one("Check", settings.check_command.map(code).or_else(warning))
        .text("Pipeline", &stages.collect::<Vec<_>>().join(" → "))
        .one("Members", members.or_else(|| Some("Only admins".into_any())))
        .list("Budget", budget.map(IntoAny::into_any).collect());
    view! {
        {(!settings.description.is_empty()).then(|| view! { <p class="muted">{settings.description}</p> })}
        <ul class="task-counts">{counts.collect_view()} <li class="if-empty">"No tasks yet"</li></ul>
        {facts.view()}
    }
}
