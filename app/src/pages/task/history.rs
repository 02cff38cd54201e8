//! What has happened to a task, newest first.

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;

use crate::{
    api::{PageOf, PageOfFields, Query, TaskLink, schema},
    components::{Activity, EventConnection, More},
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "PageOf")]
struct TaskEvents {
    #[arguments(taskId: $id, first: 20, after: $after)]
    activity: EventConnection,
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
        let operation = move || Operation::query(PageOf { id: task.get(), after: after.map(|after| after.get()) });
        let cares = move |change: &Change| change.is_event() && change.concerns_task(&task.read_untracked());
        Self { task, query: Query::new(operation, cares) }
    }
}
