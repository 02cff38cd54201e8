//! A modal dialog that keeps what was typed into it when it is closed by mistake.

use icondata_lu::LuX;
use leptos::{ev::MouseEvent, html, prelude::*, wasm_bindgen::JsCast, web_sys::HtmlFormElement};

use super::{Button, Icon, Notice, Tone, each};

#[derive(Clone, Copy, Default)]
pub(crate) struct DialogState {
    open: RwSignal<bool>,
    filled: RwSignal<bool>,
    /// Each has content of its own.
    round: RwSignal<u32>,
    revision: RwSignal<String>,
}

impl DialogState {
    pub(crate) fn show(self) {
        self.filled.set(true);
        self.open.set(true);
    }

    /// Drops whatever it held.
    pub(crate) fn show_afresh(self) {
        self.round.update(|round| *round += 1);
        self.show();
    }

    /// It keeps what it holds.
    pub(crate) fn close(self) {
        self.open.set(false);
    }

    /// Closes it, and has it start afresh next time.
    pub(crate) fn finish(self) {
        self.open.set(false);
        self.filled.set(false);
    }

    /// The one for its form to send: that which it was filled from, or that which the reader has chosen to save over.
    pub(crate) fn revision(self) -> String {
        self.revision.get_untracked()
    }

    pub(crate) fn is_open(self) -> bool {
        self.open.get()
    }
}

/// Esc, the overlay and its button close it, and the browser then gives the focus back.
#[component]
pub(crate) fn Dialog(
    title: &'static str,
    state: DialogState,
    #[prop(optional)] class: &'static str,
    /// Of the thing that its form edits. If that changes under the form, the reader chooses between the two.
    #[prop(optional, into)]
    revision: Signal<String>,
    children: ChildrenFn,
) -> impl IntoView {
    let element = NodeRef::<html::Dialog>::new();
    Effect::new(move || {
        if let Some(dialog) = element.get().filter(|_| !state.open.get()) {
            dialog.close();
        }
    });
    let content = move |_| {
        // Opening moves the focus to the first control, so it waits for the content and is repeated for new content.
        Effect::new(move || {
            if let Some(dialog) = element.get().filter(|_| state.open.get()) {
                dialog.close();
                _ = dialog.show_modal();
            }
        });
        state.revision.set(revision.get());
        let outdated = move || *revision.read() != *state.revision.read();
        (view! { <Show when=outdated>{outdated_notice(state, revision, element)}</Show> }, children())
    };
    // The event comes late, by when the dialog may be open again, or gone.
    let closed = move |_| {
        if element.try_get_untracked().flatten().is_some_and(|dialog| !dialog.open()) {
            state.open.try_set(false);
        }
    };
    // Only the overlay is the dialog's own. Selecting text can end there, so the press must begin there too.
    let pressed_overlay = StoredValue::new(false);
    let on_overlay = |event: &MouseEvent| event.target() == event.current_target();
    view! {
        <dialog
            class=format!("dialog {class}")
            aria-label=title
            node_ref=element
            on:close=closed
            on:mousedown=move |event| pressed_overlay.set_value(on_overlay(&event))
            on:click=move |event| {
                if on_overlay(&event) && pressed_overlay.get_value() {
                    state.open.set(false);
                }
            }
        >
            <div class="sheet">
                <h2>{title}</h2>
                {each(move || state.filled.get().then(|| state.round.get()), u32::to_string, content)}
                <Button class="quiet close" on_click=move || state.open.set(false) attr:aria-label="Close">
                    <Icon icon=LuX />
                </Button>
            </div>
        </dialog>
    }
}

fn outdated_notice(state: DialogState, current: Signal<String>, dialog: NodeRef<html::Dialog>) -> AnyView {
    let overwrite = move || {
        state.revision.set(current.get_untracked());
        if let Some(form) = dialog.get_untracked().and_then(|dialog| dialog.query_selector("form").ok()?) {
            _ = form.unchecked_into::<HtmlFormElement>().request_submit();
        }
    };
    view! {
        <Notice tone=Tone::NeedsYou>
            <p>"This has changed since you opened the form. The new version replaces what you typed."</p>
            <Button on_click=move || state.show_afresh()>"Load the new version"</Button>
            " "
            <Button class="danger" on_click=overwrite>"Save mine anyway"</Button>
        </Notice>
    }
    .into_any()
}
