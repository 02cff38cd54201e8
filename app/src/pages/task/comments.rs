//! What people have written on a task, oldest first. Comments on a commit stand with its diff.

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;

use crate::{
    api::{PageInfo, PageOf, PageOfFields, Query, schema},
    clock::Time,
    components::{Ago, More, Prose},
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "PageOf")]
struct TaskComments {
    #[arguments(id: $id)]
    task: Option<Task>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(variables = "PageOf")]
struct Task {
    #[arguments(after: $after)]
    comments: CommentConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct CommentConnection {
    nodes: Vec<Comment>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Comment {
    author: String,
    html: String,
    created_at: Time,
}

#[derive(Clone, Copy)]
pub(super) struct Comments {
    task: Memo<Id>,
    query: Query<TaskComments>,
}

impl Comments {
    pub(super) fn new(task: Memo<Id>) -> Self {
        Self::page(task, None)
    }

    pub(super) fn view(self) -> AnyView {
        view! { <div class="rows">{self.rows()}</div> }.into_any()
    }

    fn page(task: Memo<Id>, after: Option<Memo<String>>) -> Self {
        let operation = move || Operation::query(PageOf { id: task.get(), after: after.map(|after| after.get()) });
        let cares = move |change: &Change| change.is_event() && change.concerns_task(&task.read_untracked());
        Self { task, query: Query::new(operation, cares) }
    }

    fn rows(self) -> AnyView {
        self.query.view(move |data| {
            let comments = move || data.get().task.map(|task| task.comments);
            let rows = move || comments().into_iter().flat_map(|page| page.nodes).map(row).collect::<Vec<_>>();
            let after = Signal::derive(move || comments()?.page_info.next());
            view! {
                {rows}
                <More after label="Show later" page=move |after| Self::page(self.task, Some(after)).rows() />
            }
        })
    }
}

fn row(Comment { author, html, created_at }: Comment) -> AnyView {
    view! {
        <div class="remark">
            <p class="meta"><b>{author}</b> <Ago time=created_at /></p>
            <Prose html />
        </div>
    }
    .into_any()
}
