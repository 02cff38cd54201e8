//! What a diff is compared with, how it is laid out, and the list of its files.

use cynic::Id;
use leptos::prelude::*;
use web_sys::Storage;

use super::{
    Desk,
    comments::Discussion,
    file::line_counts,
    source::{self, Diff, FileDiff, Part},
};
use crate::{components::LoadFailure, words};

const LAYOUT_KEY: &str = "diff";
const SPLIT: &str = "side-by-side";

thread_local! {
    /// For every diff in this browser. The server never reads it.
    static SIDE_BY_SIDE: ArcRwSignal<bool> =
        ArcRwSignal::new(storage().and_then(|storage| storage.get_item(LAYOUT_KEY).ok()?).as_deref() == Some(SPLIT));
}

pub(super) fn side_by_side() -> bool {
    SIDE_BY_SIDE.with(Get::get)
}

pub(super) fn toolbar(desk: Desk, discussion: &Discussion) -> AnyView {
    let comparison = |label, since: Option<Id>| {
        let own = since.clone();
        let choose = move || {
            desk.since.set(since.clone());
            desk.offset.set(0);
        };
        tab(label, Box::new(move || *desk.since.read() == own), Box::new(choose))
    };
    let before = discussion.before(&desk.receipt.read_value()).filter(|id| Some(id) != discussion.last_look.as_ref());
    let mut comparisons = Vec::new();
    for (label, since) in [("Since your last look", discussion.last_look.clone()), ("Since the round before", before)] {
        comparisons.extend(since.map(|since| comparison(label, Some(since))));
    }
    if !comparisons.is_empty() {
        comparisons.push(comparison("Whole change", None));
    }
    let layout = |label, split| tab(label, Box::new(move || side_by_side() == split), Box::new(move || lay_out(split)));
    view! {
        <div class="diff-bar">
            <div class="tabs">{comparisons}</div>
            <div class="tabs wide-only">{layout("Unified", false)} {layout("Side by side", true)}</div>
        </div>
    }
    .into_any()
}

/// The totals, which open to all the files of all pages.
pub(super) fn file_list(desk: Desk, since: Option<Id>, diff: &Diff) -> AnyView {
    let when = if since.is_some() { " since then" } else { "" };
    let heading = format!("{} changed{when}", words::count(diff.file_count as usize, "file"));
    let (asked, files, failure) = (RwSignal::new(false), RwSignal::new(Vec::new()), RwSignal::new(None));
    Effect::new(move || {
        if asked.get() && files.read_untracked().is_empty() {
            source::read(desk, since.clone(), Part::Names, failure, Box::new(move |diff| files.set(diff.files)));
        }
    });
    let item = move |(index, shown): (usize, &FileDiff)| {
        view! { <button on:click=move |_| desk.go_to(index)>{shown.file.heading()}</button> }.into_any()
    };
    view! {
        <details class="file-list">
            <summary on:click=move |_| asked.set(true)>
                <b>{heading}</b> {line_counts(diff.added, diff.removed)}
            </summary>
            <LoadFailure failure />
            <nav aria-label="Files">{move || files.read().iter().enumerate().map(item).collect_view()}</nav>
        </details>
    }
    .into_any()
}

fn tab(label: &'static str, chosen: Box<dyn Fn() -> bool + Send + Sync>, choose: Box<dyn Fn() + Send>) -> AnyView {
    let pressed = move || if chosen() { "true" } else { "false" };
    view! { <button class="button tab" aria-pressed=pressed on:click=move |_| choose()>{label}</button> }.into_any()
}

fn lay_out(split: bool) {
    SIDE_BY_SIDE.with(|layout| layout.set(split));
    _ = storage().map(|storage| storage.set_item(LAYOUT_KEY, if split { SPLIT } else { "unified" }));
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}
