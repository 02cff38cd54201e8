//! Lucide's icons. They only ever repeat what words beside them say.

use leptos::prelude::*;

#[component]
pub(crate) fn Icon(icon: icondata_core::Icon, #[prop(optional)] class: &'static str) -> impl IntoView {
    view! { <svg class=format!("icon {class}") viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data></svg> }
}

#[component]
pub(crate) fn Logo() -> impl IntoView {
    view! { <span class="logo" aria-hidden="true" inner_html=include_str!("../../../style/icon.svg")></span> }
}
