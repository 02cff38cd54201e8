//! Notices when an element comes into sight. Nothing does on the server, in a background tab or in a folded round.

use leptos::{
    html::Div,
    prelude::*,
    wasm_bindgen::{JsCast, closure::Closure},
};
use web_sys::{IntersectionObserver, IntersectionObserverEntry, IntersectionObserverInit, js_sys::Array};

/// Sets `seen` once the element is within `margin` of the window.
pub(super) fn on_first(element: NodeRef<Div>, margin: &'static str, seen: RwSignal<bool>) {
    // An effect keeps what it returns until it runs again or is disposed of.
    Effect::new(move |_: Option<Option<Watch>>| {
        let element = element.get().filter(|_| !seen.get())?;
        let callback = Closure::<dyn Fn(Array)>::new(move |entries: Array| {
            if entries.iter().any(|entry| entry.unchecked_into::<IntersectionObserverEntry>().is_intersecting()) {
                seen.try_set(true);
            }
        });
        let options = IntersectionObserverInit::new();
        options.set_root_margin(margin);
        let observer = IntersectionObserver::new_with_options(callback.as_ref().unchecked_ref(), &options).ok()?;
        observer.observe(&element);
        Some(Watch { observer, _callback: callback })
    });
}

struct Watch {
    observer: IntersectionObserver,
    _callback: Closure<dyn Fn(Array)>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        // What is queued would still be delivered, to a callback that is gone.
        self.observer.take_records();
        self.observer.disconnect();
    }
}
