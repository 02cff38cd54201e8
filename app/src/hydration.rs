//! Whether the WASM has taken the page over. Until then, controls that need it are disabled.

use leptos::prelude::*;

/// Leptos's `is_server` says no whenever it is asked outside a reactive owner.
pub(crate) const ON_SERVER: bool = cfg!(not(target_arch = "wasm32"));

#[derive(Clone, Copy)]
struct Hydrated(RwSignal<bool>);

pub(crate) fn provide() {
    let hydrated = RwSignal::new(false);
    provide_context(Hydrated(hydrated));
    Effect::new(move || {
        hydrated.set(true);
        if let Some(body) = document().body() {
            _ = body.set_attribute("data-hydrated", "");
        }
    });
}

pub(crate) fn waiting() -> impl Fn() -> bool + Copy + Send + Sync {
    let Hydrated(hydrated) = expect_context();
    move || !hydrated.get()
}
