//! Editing what someone else may change meanwhile.

use leptos::prelude::*;

use super::{Button, Fields};

/// The state of a thing that a form was filled from. The server refuses to save over any other.
#[derive(Clone, Copy)]
pub(crate) struct Revision {
    fields: Fields,
    opened: RwSignal<String>,
    current: Signal<String>,
}

impl Revision {
    pub(crate) fn new(fields: Fields, current: Signal<String>) -> Self {
        Self { fields, opened: RwSignal::new(current.get_untracked()), current }
    }

    /// The one to send.
    pub(crate) fn take(self) -> String {
        self.opened.get_untracked()
    }

    /// The form's buttons. After a conflict, a second one saves over the other person's change.
    pub(crate) fn actions(self, label: &'static str) -> AnyView {
        let Self { fields, opened, current } = self;
        // Only an answer brings or takes the button, since one that went with its click would not submit the form.
        let conflict =
            Memo::new(move |_| fields.mutation.failure.read().is_some() && *opened.read_untracked() != *current.read());
        let overwrite = move || {
            view! { <button class="button danger" on:click=move |_| opened.set(current.get())>"Save mine anyway"</button> }
        };
        // Enter presses a form's first button, which must not be the one that overwrites.
        view! {
            <div class="actions">
                <Button class="primary" starts=fields.mutation>{label}</Button>
                {move || conflict.get().then(overwrite)}
            </div>
        }
        .into_any()
    }
}

impl Fields {
    /// A field's text, unless it is as it `was`. Browsers turn each line break into a line feed.
    pub(crate) fn changed(self, name: &str, was: &str) -> Option<String> {
        Some(self.text(name)).filter(|text| !text.lines().eq(was.lines()))
    }
}
