//! `/workspaces`: every workspace with its counts, and the form to add one.

use cynic::{Operation, QueryFragment};
use icondata_lu::{LuFolderGit2, LuPlus};
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use crate::{
    api::{After, AfterFields, PageInfo, Query, TaskStatus, WorkspaceLink, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "After")]
struct Workspaces {
    #[arguments(after: $after)]
    workspaces: WorkspaceConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct WorkspaceConnection {
    nodes: Vec<Workspace>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Workspace {
    slug: String,
    state: WorkspaceState,
    task_counts: Vec<TaskCount>,
    #[cynic(spread)]
    settings: WorkspaceSettings,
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
            <Button class="primary" on_click=move || adding.show()><Icon icon=LuPlus /> "New workspace"</Button>
        };
        view! {
            <Page title="Workspaces" action=action.into_any()>
                <Show when=move || data.read().workspaces.nodes.is_empty()>
                    <Empty icon=LuFolderGit2 title="No workspaces yet">
                        <p>"A workspace is a project with its repository and its board."</p>
                        <Button on_click=move || adding.show()>"Add a repository"</Button>
                    </Empty>
                </Show>
                <div class="rows">{rows(data)}</div>
                <Dialog title="New workspace" state=adding><WorkspaceForm on_saved=open_board.clone() /></Dialog>
            </Page>
        }
    })
}

fn query(after: impl Fn() -> Option<String> + Send + Sync + 'static) -> Query<Workspaces> {
    Query::new(move || Operation::query(After { after: after() }), Change::is_event)
}

fn rows(data: Memo<Workspaces>) -> AnyView {
    let after = Signal::derive(move || data.read().workspaces.page_info.next());
    view! {
        {each(move || data.get().workspaces.nodes, |workspace| workspace.slug.clone(), row)}
        <More after page=|after| query(move || Some(after.get())).view(rows) />
    }
    .into_any()
}

fn row(workspace: Memo<Workspace>) -> impl IntoView {
    view! {
        <article class="row workspace">
            {move || summary(workspace.get())}
            <a class="button" href=format!("/w/{}/settings", workspace.read().slug)>"Settings"</a>
        </article>
    }
}

fn summary(Workspace { slug, state, task_counts, settings }: Workspace) -> impl IntoView {
    let unchecked = settings.repo_url.is_some() && settings.check_command.is_none();
    let counts = task_counts.into_iter().filter(|tasks| tasks.count > 0).map(|TaskCount { status, count }| {
        view! { <li>{status.icon()} {status.label()} <span class="muted">{count}</span></li> }
    });
    view! {
        <div class="grow">
            <h2 class="title"><a href=format!("/w/{slug}")>{settings.name}</a> {state.badge()}</h2>
            {(!settings.description.is_empty()).then(|| view! { <p>{settings.description}</p> })}
            <p class="meta">
                <span>{settings.repo_url.unwrap_or_else(|| "No repository".into())}</span>
                {settings.check_command.map(|command| view! { <code>{command}</code> })}
                {unchecked.then(|| view! { <Badge tone=Tone::NeedsYou text="No check command" /> })}
            </p>
            <ul class="task-counts">{counts.collect_view()}</ul>
        </div>
    }
}
