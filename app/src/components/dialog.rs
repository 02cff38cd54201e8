//! A modal dialog that keeps what was typed into it when it is closed by mistake.

use icondata_lu::LuX;
use leptos::{html, prelude::*};

use super::Icon;

#[derive(Clone, Copy, Default)]
pub(crate) struct DialogState {
    open: RwSignal<bool>,
    filled: RwSignal<bool>,
}

impl DialogState {
    pub(crate) fn show(self) {
        self.filled.set(true);
        self.open.set(true);
    }

    /// Closes it, and has it start afresh next time.
    pub(crate) fn finish(self) {
        self.open.set(false);
        self.filled.set(false);
    }
}

#[component]
pub(crate) fn Dialog(title: &'static str, state: DialogState, children: ChildrenFn) -> impl IntoView {
    let element = NodeRef::<html::Dialog>::new();
    Effect::new(move || match (element.get(), state.open.get()) {
        (Some(dialog), true) => _ = dialog.show_modal(),
        (Some(dialog), false) => dialog.close(),
        (None, _) => {}
    });
    view! {
        <dialog class="dialog" aria-label=title node_ref=element on:close=move |_| _ = state.open.try_set(false)>
            <h2>{title}</h2>
            <Show when=move || state.filled.get()>{untrack(|| children())}</Show>
            <button class="button quiet close" type="button" aria-label="Close" on:click=move |_| state.open.set(false)>
                <Icon icon=LuX />
            </button>
        </dialog>
    }
}
