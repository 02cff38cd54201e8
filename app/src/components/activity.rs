//! Lines of the activity log.

use cynic::{Id, QueryFragment};
use leptos::prelude::*;

use super::{Ago, each};
use crate::{api::schema, clock::Time};

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Event {
    cursor: String,
    actor: String,
    summary: String,
    task_id: Option<Id>,
    created_at: Time,
}

#[component]
pub(crate) fn Activity(events: Signal<Vec<Event>>, #[prop(optional)] link_tasks: bool) -> impl IntoView {
    let line = move |event: Memo<Event>| {
        let event = event.get();
        let href = event.task_id.filter(|_| link_tasks).map(|id| format!("/tasks/{}", id.inner()));
        view! {
            <li>
                <a href=href><b>{event.actor}</b> {format!(" {}", event.summary)}</a>
                <Ago time=event.created_at />
            </li>
        }
    };
    view! {
        <ol class="activity">
            {each(move || events.get(), |event| event.cursor.clone(), line)}
            <li class="if-empty">"What people and agents do will appear here."</li>
        </ol>
    }
}
