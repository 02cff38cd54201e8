//! `/w/{slug}`: a workspace's tasks, in a column for each status.

mod column;
mod merge_queue;

use cynic::{Id, Operation, QueryFragment};
use icondata_lu::{LuPlus, LuSettings2, LuSquareKanban};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::{
    column::{BoardColumn, Column},
    merge_queue::merge_queue,
};
use crate::{
    api::{BySlug, BySlugFields, Query, TaskLink, TaskStatus, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "BySlug")]
struct BoardQuery {
    #[arguments(slug: $slug)]
    workspace_by_slug: Option<Workspace>,
    agents: Vec<Role>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Workspace {
    id: Id,
    slug: String,
    name: String,
    state: WorkspaceState,
    merge_queue: Vec<TaskLink>,
    #[arguments(first: 20)]
    board: Vec<BoardColumn>,
}

#[component]
pub(crate) fn BoardPage() -> impl IntoView {
    let params = use_params_map();
    let operation =
        move || Operation::<BoardQuery, _>::query(BySlug { slug: params.read().get("slug").unwrap_or_default() });
    Query::new(operation, Change::moves_a_card).view(|data| {
        let agents = Signal::derive(move || data.read().agents.clone());
        let board = move |workspace| view! { <Board workspace agents /> };
        view! {
            {each(move || data.get().workspace_by_slug, |workspace| workspace.id.inner().into(), board)}
            <Show when=move || data.read().workspace_by_slug.is_none()><NotFound /></Show>
        }
    })
}

#[component]
fn Board(workspace: Memo<Workspace>, agents: Signal<Vec<Role>>) -> impl IntoView {
    let id = StoredValue::new(workspace.read().id.clone());
    let adding = DialogState::default();
    // A phone shows one column: the chosen one, or else the first that has a card.
    let chosen = RwSignal::new(None::<TaskStatus>);
    let first_filled =
        move || workspace.read().board.iter().find(|column| !column.is_empty()).map(|column| column.status);
    let shown = Memo::new(move |_| first_filled().map(|first| chosen.get().unwrap_or(first)));

    let columns = move || workspace.get().board;
    let key = |column: &BoardColumn| column.status.label().to_owned();
    let tab = move |column: Memo<BoardColumn>| {
        let status = column.read().status;
        let pressed = move || (shown.get() == Some(status)).to_string();
        view! {
            <Button
                class="tab"
                class:vacant=move || column.read().is_empty()
                attr:aria-pressed=pressed
                on_click=move || chosen.set(Some(status))
            >
                {status.label()} <span class="muted">{move || column.read().tasks.total_count}</span>
            </Button>
        }
    };
    let column = move |column| view! { <Column workspace=id.get_value() column shown /> };
    let title = Signal::derive(move || workspace.read().name.clone());
    let parent = view! { <a href="/workspaces">"Workspaces"</a> }.into_any();
    let state = Memo::new(move |_| workspace.read().state);
    let settings = format!("/w/{}/settings", workspace.read().slug);
    let action = view! {
        <a class="button quiet square" href=settings aria-label="Workspace settings" title="Workspace settings">
            <Icon icon=LuSettings2 />
        </a>
        <Show when=move || state.get() != WorkspaceState::Archived>
            <Button class="primary" on_click=move || adding.show()><Icon icon=LuPlus /> "New task"</Button>
        </Show>
    };
    let empty = move || {
        view! {
            <Empty icon=LuSquareKanban title="No tasks yet">
                <p>"Tasks move across this board as agents code, check and review them."</p>
                <a class="button" href="/chat">"Ask the concierge for a change"</a>
            </Empty>
        }
    };
    view! {
        <Page title class="fill" parent action=action.into_any()>
            <StateNotice workspace=id state />
            {move || merge_queue(&workspace.read().merge_queue)}
            <Show when=move || shown.read().is_some() fallback=empty>
                <div class="tabs narrow-only" role="group" aria-label="Columns">{each(columns, key, tab)}</div>
                <div class="board">{each(columns, key, column)}</div>
            </Show>
            <Dialog title="New task" state=adding>
                <NewTask workspace=id.get_value() agents=agents.get() on_created=move || adding.finish() />
            </Dialog>
        </Page>
    }
}
