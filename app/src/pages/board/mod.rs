//! `/w/{slug}`: a workspace's tasks, in a column for each status.

mod card;
mod column;
mod merge_queue;
mod moves;
mod toolbar;

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use icondata_lu::{LuPlus, LuSearchX, LuSettings2, LuSquareKanban};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::{
    column::{BoardColumn, Columns},
    merge_queue::merge_queue,
    moves::Mover,
    toolbar::{BoardFilter, FILTERS, Team, Toolbar},
};
use crate::{
    api::{Query, TaskLink, schema},
    components::*,
    live::Change,
};

#[derive(QueryVariables)]
struct Looking {
    slug: String,
    filter: BoardFilter,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Looking")]
struct BoardQuery {
    #[arguments(slug: $slug)]
    workspace_by_slug: Option<Workspace>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(variables = "Looking")]
struct Workspace {
    id: Id,
    slug: String,
    name: String,
    state: WorkspaceState,
    merge_queue: Vec<TaskLink>,
    #[arguments(first: 15, filter: $filter)]
    board: Vec<BoardColumn>,
}

#[component]
pub(crate) fn BoardPage() -> impl IntoView {
    let (params, filters) = (use_params_map(), Filters::new());
    let operation = move || {
        let slug = params.read().get("slug").unwrap_or_default();
        Operation::<BoardQuery, _>::query(Looking { slug, filter: BoardFilter::of(filters) })
    };
    let (query, team) = (Query::new(operation, Change::moves_a_card), Team::query());
    query.view(move |data| {
        let board = move |workspace| view! { <Board workspace filters team /> };
        view! {
            {each(move || data.get().workspace_by_slug, |workspace| workspace.id.inner().into(), board)}
            <Show when=move || data.read().workspace_by_slug.is_none()><NotFound /></Show>
        }
    })
}

#[component]
fn Board(workspace: Memo<Workspace>, filters: Filters, team: Query<Team>) -> impl IntoView {
    let id = StoredValue::new(workspace.read().id.clone());
    let (state, adding, mover) = (Memo::new(move |_| workspace.read().state), DialogState::default(), Mover::new());
    let takes_tasks = Signal::derive(move || state.get() != WorkspaceState::Archived);
    let NewTaskWanted(wanted) = expect_context();
    Effect::new(move || {
        if wanted.get() {
            wanted.set(false);
            adding.show();
        }
    });

    let title = Signal::derive(move || workspace.read().name.clone());
    let parent = view! { <a href="/workspaces">"Workspaces"</a> }.into_any();
    let settings = format!("/w/{}/settings", workspace.read().slug);
    let action = view! {
        <a class="button quiet square" href=settings aria-label="Workspace settings" title="Workspace settings">
            <Icon icon=LuSettings2 />
        </a>
        <Allowed to=Right::Work>
            <Show when=move || takes_tasks.get()>
                <Button class="primary" on_click=move || adding.show()><Icon icon=LuPlus /> "New task"</Button>
            </Show>
        </Allowed>
    };
    let new_task = move |team: Memo<Team>| {
        view! {
            <Dialog title="New task" state=adding>
                <NewTask workspace=id.get_value() agents=team.get().agents on_created=move || adding.finish() />
            </Dialog>
        }
    };
    let columns = Signal::derive(move || workspace.read().board.clone());
    let has_cards = move || workspace.read().board.iter().any(|column| !column.is_empty());
    view! {
        <Page title class="fill" parent action=action.into_any()>
            {team.view(move |team| (view! { <Toolbar filters team workspace=id /> }, new_task(team)))}
            <StateNotice workspace=id state />
            {move || merge_queue(&workspace.read().merge_queue)}
            <Show when=has_cards fallback=move || empty(filters)>
                <Columns workspace=id columns filters mover takes_tasks />
            </Show>
            {mover.view()}
        </Page>
    }
}

fn empty(filters: Filters) -> AnyView {
    if filters.any_of(FILTERS) {
        return view! {
            <Empty icon=LuSearchX title="No task matches">
                <p>"Try other words or filters."</p>
                <a class="button" href=filters.href(FILTERS, "")>"Show all tasks"</a>
            </Empty>
        }
        .into_any();
    }
    view! {
        <Empty icon=LuSquareKanban title="No tasks yet">
            <p>"Tasks move across this board as agents code, check and review them."</p>
            <Allowed to=Right::Work><a class="button" href="/chat">"Ask the concierge for a change"</a></Allowed>
        </Empty>
    }
    .into_any()
}
