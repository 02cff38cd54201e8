//! The cards of one status.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use crate::{
    api::{Query, TaskStatus, schema},
    components::{Card, Cards, More},
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct BoardColumn {
    pub(super) status: TaskStatus,
    pub(super) tasks: Cards,
}

#[derive(QueryVariables)]
struct Further {
    workspace: Id,
    status: TaskStatus,
    after: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Further")]
struct FurtherCards {
    #[arguments(workspaceId: $workspace, status: $status, after: $after)]
    tasks: Cards,
}

impl BoardColumn {
    pub(super) fn is_empty(&self) -> bool {
        self.tasks.nodes.is_empty()
    }
}

#[component]
pub(super) fn Column(workspace: Id, column: Memo<BoardColumn>, shown: Memo<Option<TaskStatus>>) -> impl IntoView {
    let status = column.read().status;
    view! {
        <section
            class="column"
            class:folded=move || column.read().is_empty()
            class:shown=move || shown.get() == Some(status)
            aria-label=status.label()
        >
            <h2>
                {status.icon()}
                <span>{status.label()}</span>
                <span class="muted">{move || column.read().tasks.total_count}</span>
            </h2>
            <div class="cards">
                {cards(StoredValue::new(workspace), status, Signal::derive(move || column.get().tasks))}
            </div>
        </section>
    }
}

fn cards(workspace: StoredValue<Id>, status: TaskStatus, page: Signal<Cards>) -> AnyView {
    let next_page = move |after: Memo<String>| {
        let operation = move || {
            Operation::<FurtherCards, _>::query(Further {
                workspace: workspace.get_value(),
                status,
                after: after.get(),
            })
        };
        Query::new(operation, Change::moves_a_card)
            .view(move |data| cards(workspace, status, Signal::derive(move || data.get().tasks)))
    };
    view! {
        {Card::list(move || page.get().nodes)}
        <More after=Signal::derive(move || page.get().page_info.next()) page=next_page />
    }
    .into_any()
}
