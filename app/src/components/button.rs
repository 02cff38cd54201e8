//! A button that needs the WASM.

use leptos::{ev::MouseEvent, prelude::*};

use crate::{api::Mutation, hydration};

/// Without `on_click` it submits its form. It is disabled until hydration, which also keeps Enter from submitting.
#[component]
pub(crate) fn Button(
    #[prop(optional)] class: &'static str,
    #[prop(optional, into)] on_click: Option<Callback<()>>,
    /// What it starts, to show when that is under way.
    #[prop(optional)]
    starts: Option<Mutation>,
    children: Children,
) -> impl IntoView {
    let click = move |event: MouseEvent| match on_click {
        // By the second half of a double click, the next approval's button may have slid under the pointer.
        _ if starts.is_some() && event.detail() > 1 => event.prevent_default(),
        Some(on_click) => on_click.run(()),
        None => {}
    };
    view! {
        <button
            class=format!("button {class}")
            type=if on_click.is_some() { "button" } else { "submit" }
            disabled=hydration::waiting()
            aria-busy=move || starts.is_some_and(|mutation| mutation.busy.get()).then_some("true")
            on:click=click
        >
            {children()}
        </button>
    }
}
