//! The keys that work on every page, and the list of them.

use leptos::{
    ev::{self, KeyboardEvent},
    prelude::*,
    tachys::html::element::ElementExt,
};

use super::{places, shell::Shell};
use crate::components::Dialog;

const ANYWHERE: [(&str, &str); 6] = [
    ("Search and commands", "Ctrl/⌘ K"),
    ("Search", "/"),
    ("New task", "n"),
    ("Ask the concierge", "c"),
    ("This list", "?"),
    ("Close", "Esc"),
];
const IN_APPROVALS: [(&str, &str); 5] =
    [("Next", "j"), ("Previous", "k"), ("Approve", "a"), ("Reject", "r"), ("Open the task", "o")];

/// The key, unless it is being typed, is part of a chord, or belongs to a dialog.
pub(crate) fn plain_key(event: &KeyboardEvent) -> Option<String> {
    let typing =
        document().active_element().is_some_and(|active| active.matches("input, textarea, select") == Ok(true));
    let modified = event.ctrl_key() || event.meta_key() || event.alt_key();
    (!typing && !modified && !in_dialog() && !event.default_prevented()).then(|| event.key())
}

#[component]
pub(super) fn Shortcuts(shell: Shell) -> impl IntoView {
    // The root hears a key before the window does, where pages listen. An effect keeps what it returns.
    Effect::new(move |_: Option<Option<_>>| {
        let mut after_g = false;
        let listener = move |event: KeyboardEvent| {
            if obey(shell, &event, &mut after_g) {
                event.prevent_default();
                event.stop_propagation();
            }
        };
        document().document_element().map(|root| root.on(ev::keydown, listener))
    });
    let listed = |keys: &[(&'static str, &str)]| keys.iter().map(|&(deed, keys)| row(deed, keys)).collect();
    let going = || places::ALL.iter().map(|place| row(place.label, &format!("g {}", place.key))).collect();
    view! {
        <Dialog title="Keyboard shortcuts" state=shell.help>
            <div class="shortcuts">
                {group("Anywhere", listed(&ANYWHERE))}
                {group("In approvals", listed(&IN_APPROVALS))}
                {group("Go to", going())}
            </div>
        </Dialog>
    }
}

/// Whether the key was a shortcut.
fn obey(shell: Shell, event: &KeyboardEvent, after_g: &mut bool) -> bool {
    let going = std::mem::take(after_g);
    if (event.ctrl_key() || event.meta_key()) && event.key() == "k" {
        if shell.palette.is_open() {
            shell.palette.finish();
        } else if !in_dialog() {
            shell.palette.show_afresh();
        }
        return true;
    }
    match plain_key(event).as_deref() {
        Some("g") => *after_g = true,
        Some(key) if going && key.len() == 1 => {
            if let Some(place) = places::ALL.iter().find(|place| place.key == key) {
                shell.go(shell.href(place));
            }
        }
        Some("/") => shell.palette.show_afresh(),
        Some("?") => shell.help.show(),
        Some("c") => shell.go(shell.href(&places::CHAT)),
        Some("n") => shell.add_task(),
        _ => return false,
    }
    true
}

fn in_dialog() -> bool {
    matches!(document().query_selector("dialog[open]"), Ok(Some(_)))
}

fn group(title: &'static str, rows: Vec<AnyView>) -> AnyView {
    view! { <section><h3>{title}</h3> <dl>{rows}</dl></section> }.into_any()
}

fn row(deed: &'static str, keys: &str) -> AnyView {
    view! { <dt>{deed}</dt> <dd>{key_caps(keys)}</dd> }.into_any()
}

pub(super) fn key_caps(keys: &str) -> Vec<AnyView> {
    keys.split_whitespace().map(|key| view! { <kbd>{key.to_owned()}</kbd> }.into_any()).collect()
}
