//! The dashboard's pages and components.

mod api;
mod http_status;

pub use api::Executor;
pub use http_status::StatusSetter;
use leptos::prelude::*;

#[component]
pub fn App(executor: Executor) -> impl IntoView {
    provide_context(executor);
    http_status::set_status(200);
    view! { <nav>"Muster"</nav> }
}
