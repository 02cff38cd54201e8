//! A button that needs the WASM.

use leptos::prelude::*;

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
    view! {
        <button
            class=format!("button {class}")
            type=if on_click.is_some() { "button" } else { "submit" }
            disabled=hydration::waiting()
            aria-busy=move || starts.is_some_and(|mutation| mutation.busy.get()).then_some("true")
            on:click=move |_| _ = on_click.map(|click| click.run(()))
        >
            {children()}
        </button>
    }
}
