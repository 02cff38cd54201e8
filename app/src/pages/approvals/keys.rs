//! Working through the inbox by keyboard. The keys press what is on the page, so they can do nothing that it does not offer.

use std::time::Duration;

use leptos::{
    ev::{self, KeyboardEvent},
    prelude::*,
    task::spawn_local_scoped_with_cancellation,
    wasm_bindgen::JsCast,
};
use leptos_router::{NavigateOptions, hooks::use_navigate};
use web_sys::{Element, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};

use super::{list, selection::Selection};
use crate::{clock::sleep, components::plain_key};

/// A key that comes sooner than this after an approval appeared was meant for another.
const GLANCE: Duration = Duration::from_millis(600);
const BOX: &str = ".inbox-detail .decision textarea";

/// Returns whether `a` is armed: the reader chose the approval that is `shown`, and has had time to see it.
pub(super) fn listen(selection: Selection, shown: Memo<Option<i32>>) -> Memo<bool> {
    let seen = RwSignal::new(None);
    let meant = Memo::new(move |_| shown.get().filter(|&shown| selection.meant() == Some(shown)));
    Effect::new(move || {
        let meant = meant.get();
        seen.set(None);
        spawn_local_scoped_with_cancellation(async move {
            sleep(GLANCE).await;
            seen.set(meant);
        });
    });
    let armed = Memo::new(move |_| seen.read().is_some() && seen.get() == meant.get());

    let go = go();
    let press = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            _ = find(BOX).map(|field| field.blur());
        }
        let Some(key) = plain_key(&event) else { return };
        let step = |older| match selection.meant() {
            Some(from) => neighbour(from, older),
            None => shown.get(),
        };
        match key.as_str() {
            "j" | "k" => _ = step(key == "j").map(|number| go.run(number)),
            "a" if armed.get() && !event.repeat() => _ = approve(),
            "r" => _ = find(BOX).map(|field| field.focus()),
            "o" => _ = find(".inbox-detail h2 a").map(|link| link.click()),
            _ => return,
        }
        event.prevent_default();
    };
    Effect::new(move || {
        let listener = window_event_listener(ev::keydown, move |event| untrack(|| press(event)));
        on_cleanup(move || listener.remove());
    });
    armed
}

pub(super) fn legend() -> AnyView {
    let keys = [("J K", "move"), ("A", "approve"), ("R", "reply"), ("O", "open task")];
    let keys = keys.map(|(key, does)| view! { <span><kbd>{key}</kbd> {does}</span> });
    view! { <p class="meta legend wide-only">{keys.into_iter().collect_view()}</p> }.into_any()
}

/// Leads from an approval that was decided to the next that waits.
pub(super) fn onward(from: i32) -> impl Fn() + Send + Sync + 'static {
    let go = go();
    move || _ = neighbour(from, true).map(|number| go.run(number))
}

fn go() -> Callback<i32> {
    let navigate = use_navigate();
    Callback::new(move |number| {
        navigate(&list::address(number), NavigateOptions { replace: true, ..Default::default() });
        if let Some(row) = find(&format!(".inbox-list [data-number='{number}']")) {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            row.scroll_into_view_with_scroll_into_view_options(&options);
        }
    })
}

/// The nearest that waits, by number, so that it does not matter what has come or gone. At the end of what has been read,
/// it asks for more. From one that no longer waits, it turns round rather than find none.
fn neighbour(from: i32, older: bool) -> Option<i32> {
    let rows = document().query_selector_all("#approvals-waiting [data-number]").ok()?;
    let number = |index| rows.item(index)?.unchecked_into::<Element>().get_attribute("data-number")?.parse().ok();
    let numbers: Vec<i32> = (0..rows.length()).filter_map(number).collect();
    let below = numbers.iter().copied().filter(|&number| number < from).max();
    let above = numbers.iter().copied().filter(|&number| number > from).min();
    if let Some(more) = find("#approvals-waiting .more").filter(|_| older && below.is_none()) {
        more.click();
        return None;
    }
    let (ahead, behind) = if older { (below, above) } else { (above, below) };
    ahead.or(behind.filter(|_| !numbers.contains(&from)))
}

/// On a phone the approval may be out of sight, behind the list.
fn approve() -> Option<()> {
    find(".inbox-detail .decision > .primary")
        .filter(|button| button.offset_parent().is_some())
        .map(|button| button.click())
}

fn find(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()?.map(JsCast::unchecked_into)
}
