//! The side of a task's page: its facts and its history.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use crate::{
    api::{PageInfo, Query, TaskLink, TaskStatus, WorkspaceLink, schema},
    clock::Time,
    components::{Activity, Ago, Card, Event, More, PriorityMark, task_link},
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Task")]
pub(super) struct TaskFacts {
    pub(super) workspace: WorkspaceLink,
    owner: String,
    files: Vec<String>,
    depends_on: Vec<Dependency>,
    created_at: Time,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Task")]
struct Dependency {
    number: i32,
    title: String,
    status: TaskStatus,
}

#[derive(QueryVariables)]
struct Earlier {
    id: Id,
    after: Option<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Earlier")]
struct TaskEvents {
    #[arguments(taskId: $id, first: 20, after: $after)]
    activity: EventConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct EventConnection {
    nodes: Vec<Event>,
    page_info: PageInfo,
}

#[component]
pub(super) fn Facts(card: Card, facts: TaskFacts) -> impl IntoView {
    let files = facts.files.into_iter().map(|file| view! { <dd><code>{file}</code></dd> }).collect::<Vec<_>>();
    let dependencies = facts.depends_on.into_iter();
    let dependencies = dependencies
        .map(|task| view! { <dd>{task.status.icon()} {task_link(task.number, &task.title)}</dd> })
        .collect::<Vec<_>>();
    view! {
        <dl class="facts">
            <dt>"Status"</dt>
            <dd>{card.status.icon()} {card.status.label()}</dd>
            <dt>"Priority"</dt>
            <dd><PriorityMark priority=card.priority /></dd>
            <dt>"Agent"</dt>
            <dd>{card.agent.map_or_else(|| "Unassigned".into(), |agent| agent.name)}</dd>
            <dt>"Owner"</dt>
            <dd>{facts.owner}</dd>
            <dt>"Created"</dt>
            <dd><Ago time=facts.created_at /></dd>
            {(!files.is_empty()).then(|| view! { <dt>"Files"</dt> {files} })}
            {(!dependencies.is_empty()).then(|| view! { <dt>"Depends on"</dt> {dependencies} })}
        </dl>
    }
}

#[derive(Clone, Copy)]
pub(super) struct History {
    task: Memo<Id>,
    query: Query<TaskEvents>,
}

impl History {
    pub(super) fn new(task: Memo<Id>) -> Self {
        Self::page(task, None)
    }

    pub(super) fn view(self, of: Signal<TaskLink>) -> AnyView {
        self.query.view(move |data| {
            let after = Signal::derive(move || data.read().activity.page_info.next());
            view! {
                <Activity events=Signal::derive(move || data.get().activity.nodes) of />
                <More after label="Show earlier" page=move |after| Self::page(self.task, Some(after)).view(of) />
            }
        })
    }

    fn page(task: Memo<Id>, after: Option<Memo<String>>) -> Self {
        let operation = move || Operation::query(Earlier { id: task.get(), after: after.map(|after| after.get()) });
        let cares = move |change: &Change| change.is_event() && change.concerns_task(&task.read_untracked());
        Self { task, query: Query::new(operation, cares) }
    }
}
