//! The dialog for the message that the address names: its thread, and a box for a reply.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{
    form,
    list::{List, Place},
};
use crate::{
    api::{Mutation, schema},
    components::{Dialog, DialogState, Filters},
};

#[derive(QueryVariables)]
struct Marking {
    workspace: Id,
    ids: Option<Vec<Id>>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Marking")]
struct MarkRead {
    #[arguments(workspaceId: $workspace, ids: $ids)]
    #[cynic(rename = "markMessagesRead", alias)]
    _marked: i32,
}

pub(super) fn dialog(filters: Filters) -> AnyView {
    let (state, named) = (DialogState::default(), Memo::new(move |_| filters.get("message")));
    // The same message again keeps what was typed under it.
    let last = StoredValue::new(None);
    Effect::new(move || match named.get() {
        None => state.close(),
        same if same == last.get_value() => state.show(),
        other => {
            last.set_value(other);
            state.show_afresh();
        }
    });
    Effect::new(move |was_open: Option<bool>| {
        let is_open = state.is_open();
        if was_open == Some(true) && !is_open && named.read_untracked().is_some() {
            filters.set("message", "");
        }
        is_open
    });
    let content = move || {
        let id = Id::new(last.get_value().unwrap_or_default());
        List::query(filters, Place::Dialog, None).view(move |list| thread(filters, state, id.clone(), list))
    };
    view! { <Dialog title="Message" class="reading" state>{content()}</Dialog> }.into_any()
}

fn thread(filters: Filters, state: DialogState, id: Id, list: Memo<List>) -> AnyView {
    Effect::new(move || {
        let thread = list.get().message_list;
        if let Some(workspace) = thread.workspace_id.filter(|_| state.is_open() && !thread.unread_ids.is_empty()) {
            let marking = Marking { workspace, ids: Some(thread.unread_ids) };
            Mutation::new().tell(Operation::<MarkRead, _>::mutation(marking));
        }
    });
    Effect::new(|| {
        if let Ok(Some(opened)) = document().query_selector(".entry[aria-current]") {
            opened.scroll_into_view();
        }
    });
    vec![List::view(filters, Place::Dialog, list), form::reply(id, list.get_untracked().message_list)].into_any()
}
