//! The cards of each status: side by side, as tabs on a phone, or one below the other as a list.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::{
    ev::Event,
    prelude::*,
    wasm_bindgen::JsCast,
    web_sys::{Element, HtmlElement},
};

use super::{
    card::TaskCard,
    moves::Mover,
    toolbar::{BoardFilter, is_list},
};
use crate::{
    api::{PageInfo, Priority, Query, TaskStatus, schema},
    components::{Allowed, Button, Card, Filters, More, QuickAdd, Right, each},
    live::Change,
};

/// How near to its end a column asks for more.
const READ_AHEAD_PX: i32 = 600;

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct BoardColumn {
    status: TaskStatus,
    tasks: Cards,
    #[cynic(rename = "tasks", alias)]
    all: Total,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "TaskConnection")]
struct Cards {
    nodes: Vec<Card>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "TaskConnection")]
struct Total {
    total_count: i32,
}

#[derive(QueryVariables)]
struct Further {
    workspace: Id,
    status: TaskStatus,
    after: String,
    search: Option<String>,
    agent_id: Option<Id>,
    owner_id: Option<Id>,
    priority: Option<Priority>,
    label: Option<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Further")]
struct FurtherCards {
    #[arguments(
        workspaceId: $workspace, status: $status, after: $after,
        search: $search, agentId: $agent_id, ownerId: $owner_id, priority: $priority, label: $label,
    )]
    tasks: Cards,
}

#[derive(Clone, Copy)]
struct Column {
    workspace: StoredValue<Id>,
    status: TaskStatus,
    filters: Filters,
    mover: Mover,
}

impl BoardColumn {
    pub(super) fn is_empty(&self) -> bool {
        self.tasks.nodes.is_empty()
    }
}

#[component]
pub(super) fn Columns(
    workspace: StoredValue<Id>,
    columns: Signal<Vec<BoardColumn>>,
    filters: Filters,
    mover: Mover,
    takes_tasks: Signal<bool>,
) -> impl IntoView {
    let columns = Memo::new(move |_| columns.get());
    // A phone shows one column: the chosen one, or else the first that has a card.
    let chosen = RwSignal::new(None::<TaskStatus>);
    let first_filled = move || columns.read().iter().find(|column| !column.is_empty()).map(|column| column.status);
    let shown = Memo::new(move |_| chosen.get().or_else(first_filled));
    let tab = move |column: Memo<BoardColumn>| {
        let status = column.read().status;
        view! {
            <Button
                class="tab"
                class:vacant=move || column.read().is_empty() && status != TaskStatus::Pending
                attr:aria-pressed=move || (shown.get() == Some(status)).to_string()
                on_click=move || chosen.set(Some(status))
            >
                {status.label()} <span class="muted">{move || column.read().all.total_count}</span>
            </Button>
        }
    };
    let column = move |data: Memo<BoardColumn>| {
        let column = Column { workspace, status: data.read().status, filters, mover };
        column.view(data, shown, takes_tasks)
    };
    let key = |column: &BoardColumn| column.status.label().to_owned();
    view! {
        <div class="tabs column-tabs narrow-only" role="group" aria-label="Columns">
            {each(move || columns.get(), key, tab)}
        </div>
        <div class=move || if is_list(filters) { "board list" } else { "board columns" }>
            {each(move || columns.get(), key, column)}
        </div>
    }
}

impl Column {
    fn view(self, data: Memo<BoardColumn>, shown: Memo<Option<TaskStatus>>, takes_tasks: Signal<bool>) -> AnyView {
        let Self { workspace, status, mover, .. } = self;
        let quick_add = (status == TaskStatus::Pending).then(|| {
            view! {
                <Allowed to=Right::Work><Show when=move || takes_tasks.get()><QuickAdd workspace /></Show></Allowed>
            }
        });
        view! {
            <section
                class="column"
                class:vacant=move || data.read().is_empty()
                class:shown=move || shown.get() == Some(status)
                data-drop=move || mover.welcome(status)
                aria-label=status.label()
                on:dragover=move |event| mover.drag_over(&event, status)
                on:drop=move |event| mover.drop_on(&event, status)
            >
                <h2>
                    {status.icon()}
                    <span>{status.label()}</span>
                    <span class="muted">{move || data.read().all.total_count}</span>
                </h2>
                {quick_add}
                <div class="cards" on:scroll=read_ahead>{self.cards(Signal::derive(move || data.get().tasks))}</div>
            </section>
        }
        .into_any()
    }

    fn cards(self, page: Signal<Cards>) -> AnyView {
        let card = move |card| view! { <TaskCard card mover=self.mover /> };
        view! {
            {each(move || page.get().nodes, |card| card.number.to_string(), card)}
            <More after=Signal::derive(move || page.read().page_info.next()) page=move |after| self.further(after) />
        }
        .into_any()
    }

    fn further(self, after: Memo<String>) -> AnyView {
        let Self { workspace, status, filters, .. } = self;
        let operation = move || {
            let BoardFilter { search, agent_id, owner_id, priority, label } = BoardFilter::of(filters);
            let (workspace, after) = (workspace.get_value(), after.get());
            Operation::<FurtherCards, _>::query(Further {
                workspace,
                status,
                after,
                search,
                agent_id,
                owner_id,
                priority,
                label,
            })
        };
        // The long columns are those at either end, where no agent is at work.
        let at_rest = status == TaskStatus::Pending || status.is_over();
        Query::new(operation, if at_rest { Change::is_event } else { Change::moves_a_card })
            .view(move |data| self.cards(Signal::derive(move || data.get().tasks)))
    }
}

/// Presses "Show more" as it comes near. The button stays for a list, and for a column too short to scroll.
fn read_ahead(event: Event) {
    let cards = event_target::<Element>(&event);
    if cards.scroll_height() - cards.scroll_top() - cards.client_height() < READ_AHEAD_PX
        && let Ok(Some(more)) = cards.query_selector(".more")
    {
        more.unchecked_into::<HtmlElement>().click();
    }
}
