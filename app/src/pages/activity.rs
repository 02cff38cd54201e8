//! `/activity`: all that people and agents have done, newest first.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use icondata_lu::{LuActivity, LuSearchX};
use leptos::prelude::*;

use crate::{
    api::{Query, schema},
    components::*,
};

const FILTERS: &[&str] = &["workspace", "agent", "kind", "task"];
const KINDS: [(&str, &str); 18] = [
    ("task", "Tasks"),
    ("approval", "Approvals"),
    ("check", "Checks"),
    ("review", "Reviews"),
    ("artifact", "Artifacts"),
    ("message", "Messages"),
    ("channel", "Channels"),
    ("decision", "Decisions"),
    ("workspace", "Workspaces"),
    ("host", "Hosts"),
    ("agent", "Agents"),
    ("agents", "Freezes"),
    ("role", "Roles"),
    ("cap", "Caps"),
    ("model", "Models"),
    ("price", "Prices"),
    ("chat", "Chats"),
    ("person", "People"),
];

#[derive(QueryVariables)]
struct Sifting {
    workspace: Option<Id>,
    agent: Option<Id>,
    task: Option<Id>,
    kind: Option<String>,
    after: Option<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Sifting")]
struct Log {
    #[arguments(workspaceId: $workspace, agentId: $agent, taskId: $task, kind: $kind, after: $after)]
    activity: EventConnection,
}

#[component]
pub(crate) fn ActivityPage() -> impl IntoView {
    let filters = Filters::new();
    let log = query(filters, None);
    let sources = Sources::query();
    log.view(move |data| {
        view! {
            <Page title="Activity" class="log">
                {sources.view(move |sources| controls(filters, sources))}
                <Show when=move || !data.read().activity.nodes.is_empty() fallback=move || empty(filters)>
                    <div class="rows">{lines(filters, data)}</div>
                </Show>
            </Page>
        }
    })
}

/// The log only grows at its head, so a later page changes only with its cursor.
fn query(filters: Filters, after: Option<Memo<String>>) -> Query<Log> {
    let operation = move || {
        Operation::query(Sifting {
            workspace: filters.get("workspace").map(Id::new),
            agent: filters.get("agent").map(Id::new),
            task: filters.get("task").map(|number| Id::new(number.trim_start_matches('#'))),
            kind: filters.get("kind"),
            after: after.map(|after| after.get()),
        })
    };
    Query::new(operation, move |change| after.is_none() && change.is_event())
}

fn controls(filters: Filters, sources: Memo<Sources>) -> AnyView {
    let kinds = KINDS.iter().map(|&(kind, label)| (kind.into(), label.into())).collect();
    view! {
        <FilterBar filters names=FILTERS>
            {move || filters.choice("workspace", "Workspace", sources.read().workspaces.choices())}
            {move || filters.choice("agent", "Agent", agent_choices(&sources.read().agents))}
            {filters.choice("kind", "Kind", kinds)}
            {filters.text("task", "Task number")}
        </FilterBar>
    }
    .into_any()
}

fn lines(filters: Filters, data: Memo<Log>) -> AnyView {
    let after = Signal::derive(move || data.read().activity.page_info.next());
    let earlier = move |after| query(filters, Some(after)).view(move |data| lines(filters, data));
    view! {
        <Activity events=Signal::derive(move || data.get().activity.nodes) />
        <More after label="Show earlier" page=earlier />
    }
    .into_any()
}

fn empty(filters: Filters) -> AnyView {
    let (icon, title, text) = match filters.any_of(FILTERS) {
        true => (LuSearchX, "Nothing matches", "Choose other filters, or clear them."),
        false => (LuActivity, "Nothing has happened yet", "What people and agents do will appear here."),
    };
    view! { <Empty icon title><p>{text}</p></Empty> }.into_any()
}
