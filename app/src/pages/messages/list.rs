//! One list serves each view of the page, and the thread in the dialog.

use cynic::{Enum, Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use crate::{
    api::{ById, ByIdFields, Mutation, Query, schema},
    components::{Entry, Filters, More, Prose, entries},
    live::Change,
};

/// In the address, a view is its label in lower case.
pub(super) const VIEWS: [(MessageView, &str); 7] = [
    (MessageView::Recent, "Recent"),
    (MessageView::Threads, "Threads"),
    (MessageView::Unanswered, "Unanswered"),
    (MessageView::Channels, "Channels"),
    (MessageView::Inboxes, "Inboxes"),
    (MessageView::Decisions, "Decisions"),
    (MessageView::Graph, "Graph"),
];

#[derive(Enum, Clone, Copy, PartialEq)]
pub(super) enum MessageView {
    Recent,
    Threads,
    Unanswered,
    Channels,
    Inboxes,
    Decisions,
    Graph,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Page,
    Dialog,
}

#[derive(QueryVariables)]
pub(super) struct Choosing {
    view: Option<MessageView>,
    workspace: Option<Id>,
    channel: Option<Id>,
    inbox: Option<Id>,
    message: Option<Id>,
    after: Option<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Choosing")]
pub(super) struct List {
    #[arguments(view: $view, workspaceId: $workspace, channelId: $channel, inboxId: $inbox, messageId: $message, after: $after)]
    pub(super) message_list: MessageList,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct MessageList {
    heading: Option<Entry>,
    drawing: Option<String>,
    entries: Vec<Entry>,
    if_empty: String,
    earlier: Option<String>,
    pub(super) workspace_id: Option<Id>,
    pub(super) unread_ids: Vec<Id>,
    pub(super) reply_reader: Option<String>,
    pub(super) address: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Approve {
    #[arguments(id: $id)]
    #[cynic(rename = "approveDecision", alias)]
    _approved: Decision,
}

#[derive(QueryFragment)]
struct Decision {
    #[cynic(rename = "id", alias)]
    _id: Id,
}

pub(super) fn chosen_view(filters: Filters) -> MessageView {
    let name = filters.get("view").unwrap_or_default();
    VIEWS.iter().find(|(_, label)| label.eq_ignore_ascii_case(&name)).unwrap_or(&VIEWS[0]).0
}

impl List {
    pub(super) fn query(filters: Filters, place: Place, after: Option<Memo<String>>) -> Query<Self> {
        let id = move |name| filters.get(name).map(Id::new);
        // The dialog is built anew for each message.
        let message = untrack(|| id("message")).filter(|_| place == Place::Dialog);
        let operation = move || {
            Operation::query(Choosing {
                view: Some(chosen_view(filters)),
                workspace: id("workspace"),
                channel: id("channel"),
                inbox: id("inbox"),
                message: message.clone(),
                after: after.map(|after| after.get()),
            })
        };
        // Word of an inbox comes in the same form as word of a chat.
        Query::new(operation, |change| change.is_event() || *change == Change::Chat)
    }

    pub(super) fn view(filters: Filters, place: Place, list: Memo<Self>) -> AnyView {
        let heading = Signal::derive(move || Vec::from_iter(list.read().message_list.heading.clone()));
        view! {
            <div class="rows heading">{entries(heading, approve)}</div>
            {move || list.read().message_list.drawing.clone().map(|html| view! { <Prose html /> })}
            <div class="rows">
                {Self::rows(filters, place, list)}
                <p class="if-empty">{move || list.read().message_list.if_empty.clone()}</p>
            </div>
        }
        .into_any()
    }

    fn rows(filters: Filters, place: Place, list: Memo<Self>) -> AnyView {
        let after = Signal::derive(move || list.read().message_list.earlier.clone());
        let page =
            move |after| Self::query(filters, place, Some(after)).view(move |list| Self::rows(filters, place, list));
        let earlier = view! { <More after label="Show earlier" page /> }.into_any();
        let rows = entries(Signal::derive(move || list.read().message_list.entries.clone()), approve);
        // A thread reads downwards.
        if place == Place::Dialog { vec![earlier, rows] } else { vec![rows, earlier] }.into_any()
    }
}

fn approve(mutation: Mutation, id: Id) {
    mutation.tell(Operation::<Approve, _>::mutation(ById { id }));
}
