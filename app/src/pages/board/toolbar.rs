//! Which of a board's tasks are shown, and how.

use cynic::{Id, InputObject, Operation, QueryFragment};
use icondata_lu::{LuList, LuSquareKanban};
use leptos::prelude::*;

use crate::{
    api::{PersonNames, Priority, Query, schema},
    components::{FilterBar, Filters, Icon, Role, agent_choices},
    live::Change,
};

pub(super) const FILTERS: &[&str] = &["search", "agent", "owner", "priority", "label"];
const LIST: &str = "list";

#[derive(InputObject)]
pub(super) struct BoardFilter {
    pub(super) search: Option<String>,
    pub(super) agent_id: Option<Id>,
    pub(super) owner_id: Option<Id>,
    pub(super) priority: Option<Priority>,
    pub(super) label: Option<String>,
}

/// Asked for apart from the cards, which are read again far more often.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
pub(super) struct Team {
    pub(super) agents: Vec<Role>,
    #[arguments(first: 200)]
    people: PersonNames,
}

impl BoardFilter {
    pub(super) fn of(filters: Filters) -> Self {
        let priority = filters.get("priority");
        Self {
            search: filters.get("search"),
            agent_id: filters.get("agent").map(Id::new),
            owner_id: filters.get("owner").map(Id::new),
            priority: Priority::ALL.into_iter().find(|&known| Some(in_address(known)) == priority),
            label: filters.get("label"),
        }
    }
}

impl Team {
    pub(super) fn query() -> Query<Self> {
        Query::new(|| Operation::query(()), Change::concerns_no_task)
    }
}

pub(super) fn is_list(filters: Filters) -> bool {
    filters.get("view").as_deref() == Some(LIST)
}

#[component]
pub(super) fn Toolbar(filters: Filters, team: Memo<Team>, workspace: StoredValue<Id>) -> impl IntoView {
    let agents = move || {
        let mut agents = team.get().agents;
        agents.retain(|agent| agent.works_in(&workspace.read_value()));
        agent_choices(&agents)
    };
    let owners =
        move || team.get().people.nodes.into_iter().map(|person| (person.id.into_inner(), person.name)).collect();
    let priorities = Priority::ALL.into_iter().rev().map(|priority| (in_address(priority), priority.label().into()));
    let priorities = priorities.collect();
    let layout = move |view: &'static str, icon, label: &'static str| {
        let href = move || filters.href(&["view"], view);
        let current = move || (is_list(filters) == (view == LIST)).then_some("true");
        view! {
            <a class="button tab" href=href aria-current=current aria-label=label title=label>
                <Icon icon />
            </a>
        }
    };
    view! {
        <div class="toolbar">
            <FilterBar filters names=FILTERS>
                {filters.text("search", "Search tasks")}
                {move || filters.choice("agent", "Agent", agents())}
                {move || filters.choice("owner", "Owner", owners())}
                {filters.choice("priority", "Priority", priorities)}
                {filters.text("label", "Label")}
            </FilterBar>
            <div class="tabs">
                {layout("", LuSquareKanban, "Show as columns")} {layout(LIST, LuList, "Show as a list")}
            </div>
        </div>
    }
}

fn in_address(priority: Priority) -> String {
    priority.label().to_ascii_lowercase()
}
