//! Comments on a commit: people's and agents', sent or not.

use cynic::{Enum, Id, Operation, QueryFragment};
use leptos::prelude::*;

use super::{Desk, printable, typing};
use crate::{
    api::{ById, ByIdFields, Mutation, TaskStatus, schema},
    clock::Time,
    components::{Ago, Badge, Button, Problem, Prose, Tone, each},
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Receipt")]
pub(super) struct Discussion {
    pub(super) last_look: Option<Id>,
    comments: Vec<Comment>,
    pub(super) task: Task,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Task {
    pub(super) id: Id,
    pub(super) status: TaskStatus,
    pub(super) receipts: Vec<Identified>,
    pub(super) unsent_comments: Vec<Comment>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Receipt")]
pub(super) struct Identified {
    pub(super) id: Id,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Comment {
    id: Id,
    author: String,
    path: Option<String>,
    line: Option<i32>,
    side: Side,
    html: String,
    pub(super) draft: bool,
    created_at: Time,
}

#[derive(Enum, Clone, Copy, PartialEq)]
pub(super) enum Side {
    Old,
    New,
}

#[derive(Clone, PartialEq)]
pub(super) struct Place {
    pub(super) path: Option<String>,
    pub(super) line: Option<i32>,
    pub(super) side: Side,
}

/// A comment or, without one, the form for a new one.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    pub(super) place: Place,
    pub(super) comment: Option<Comment>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct DiscardComment {
    #[arguments(id: $id)]
    #[cynic(rename = "discardComment", alias)]
    _discarded: bool,
}

impl Discussion {
    pub(super) fn entries(&self, receipt: &Id) -> Vec<Entry> {
        let entry = |comment: &Comment| Entry {
            place: Place { path: comment.path.clone(), line: comment.line, side: comment.side },
            comment: Some(comment.clone()),
        };
        self.comments
            .iter()
            .map(entry)
            .chain(typing::places(receipt).into_iter().map(|place| Entry { place, comment: None }))
            .collect()
    }

    /// The receipt of the round before.
    pub(super) fn before(&self, receipt: &Id) -> Option<Id> {
        self.task.receipts.windows(2).find(|pair| pair[1].id == *receipt).map(|pair| pair[0].id.clone())
    }
}

impl Place {
    pub(super) fn line_name(&self) -> String {
        format!("{}line {}", if self.side == Side::Old { "old " } else { "" }, self.line.unwrap_or_default())
    }

    pub(super) fn name(&self) -> String {
        match (&self.path, self.line) {
            (Some(path), Some(_)) => format!("{}, {}", printable(path), self.line_name()),
            (Some(path), None) => printable(path),
            (None, _) => String::new(),
        }
    }
}

/// The entries that belong here. If they are `astray` from their lines, each says where it is meant.
pub(super) fn thread(desk: Desk, astray: bool, belongs: Box<dyn Fn(&Place) -> bool + Send + Sync>) -> AnyView {
    let entries = move || desk.entries.read().iter().filter(|entry| belongs(&entry.place)).cloned().collect::<Vec<_>>();
    let key = |entry: &Entry| match &entry.comment {
        Some(comment) => format!("{} {}", comment.id.inner(), comment.draft),
        None => entry.place.name(),
    };
    let entry = move |entry: Memo<Entry>| {
        let Entry { place, comment } = entry.get();
        let name = astray.then(|| place.name());
        match comment {
            Some(comment) => written(comment, name),
            None => typing::form(desk, place),
        }
    };
    view! { <div class="thread">{each(entries, key, entry)}</div> }.into_any()
}

fn written(Comment { id, author, html, draft, created_at, .. }: Comment, place: Option<String>) -> AnyView {
    let discarding = Mutation::new();
    let discard = move || discarding.tell(Operation::<DiscardComment, _>::mutation(ById { id: id.clone() }));
    let draft = draft.then(|| {
        view! {
            <Badge tone=Tone::NeedsYou text="Unsent" />
            <Button class="quiet" starts=discarding on_click=discard>"Discard"</Button>
        }
    });
    view! {
        <div class="comment">
            <p class="meta"><b>{author}</b> <Ago time=created_at /> <code>{place}</code> {draft}</p>
            <Prose html />
            <Problem of=discarding />
        </div>
    }
    .into_any()
}
