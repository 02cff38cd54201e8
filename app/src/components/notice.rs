//! Boxes that say how something went.

use leptos::prelude::*;

use super::{Button, Icon, Tone};
use crate::{
    api::{Failure, Mutation},
    http_status::set_status,
    live::{Change, Live},
};

#[component]
pub(crate) fn Notice(tone: Tone, children: Children) -> impl IntoView {
    view! {
        <div class=format!("notice {}", tone.class()) role=if tone == Tone::Failed { "alert" } else { "status" }>
            <Icon icon=tone.icon() />
            <div>{children()}</div>
        </div>
    }
}

/// Why a mutation failed, if it did.
#[component]
pub(crate) fn Problem(of: Mutation) -> impl IntoView {
    move || of.failure.get().map(|failure| view! { <Notice tone=Tone::Failed>{failure.message}</Notice> })
}

#[component]
pub(crate) fn LoadFailure(failure: RwSignal<Option<Failure>>) -> impl IntoView {
    if failure.read().is_some() {
        set_status(500);
    }
    let live = expect_context::<Live>();
    let notice = move |failure: Failure| {
        view! {
            <div class="load-failure">
                <Notice tone=Tone::Failed>
                    <p>"This could not be loaded. " {failure.message}</p>
                    <Button on_click=move || live.announce(&Change::Anything)>"Try again"</Button>
                </Notice>
            </div>
        }
    };
    move || failure.get().map(notice)
}
