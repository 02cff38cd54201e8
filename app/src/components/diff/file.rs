//! One file of a diff.

use cynic::Id;
use leptos::{html::Div, prelude::*};

use super::{
    Desk,
    comments::{Place, thread},
    lines::{self, Scope},
    source::{self, ChangedFile, FileChange, FileDiff, Part},
};
use crate::{
    components::{Button, LoadFailure},
    words,
};

pub(super) fn file(desk: Desk, since: Option<Id>, index: usize, shown: FileDiff) -> AnyView {
    let (path, heading, remark) = (StoredValue::new(shown.file.path.clone()), shown.file.heading(), remark(&shown));
    let one_sided = matches!(shown.file.change, FileChange::Added | FileChange::Deleted);
    let scope = Scope { desk, path, whole: since.is_none(), undone: shown.undone };
    let unfold = format!("Show {}", words::count((shown.file.added + shown.file.removed) as usize, "changed line"));

    let (lines, folded) = (RwSignal::new(shown.lines), shown.folded);
    let (asked, failure) = (RwSignal::new(false), RwSignal::new(None));
    Effect::new(move || {
        if asked.get() {
            let done =
                move |mut diff: source::Diff| lines.set(diff.files.pop().map(|file| file.lines).unwrap_or_default());
            source::read(desk, since.clone(), Part::File(index), failure, Box::new(done));
        }
    });
    let unfold = move || {
        let label = if asked.get() { "Loading…".into() } else { unfold.clone() };
        (folded && lines.read().is_empty())
            .then(|| view! { <Button class="quiet more" on_click=move || asked.set(true)>{label}</Button> })
    };

    let root = NodeRef::<Div>::new();
    Effect::new(move |_| {
        let root = root.get().filter(|_| desk.sought.get() == Some(index))?;
        desk.sought.set(None);
        root.first_element_child()?.set_attribute("open", "").ok()?;
        root.scroll_into_view();
        lines::focus(root.query_selector("summary").ok()?)
    });

    let count = move || {
        let count =
            desk.entries.read().iter().filter(|entry| entry.comment.is_some() && scope.has(&entry.place)).count();
        (count > 0).then(|| words::count(count, "comment"))
    };
    let off_the_lines =
        move |place: &Place| scope.has(place) && !lines.read().iter().any(|line| scope.is_on(place, line));
    view! {
        <div class=if one_sided { "file" } else { "file two-sided" } node_ref=root>
            <details open>
                <summary>{heading} <span class="comment-count">{count}</span></summary>
                {thread(desk, true, Box::new(off_the_lines))}
                {unfold}
                <LoadFailure failure />
                {move || lines::lines(scope, &lines.read())}
                {remark.map(|remark| view! { <p class="muted">{remark}</p> })}
            </details>
        </div>
    }
    .into_any()
}

impl ChangedFile {
    pub(super) fn heading(&self) -> AnyView {
        let change = match (self.change, &self.old_path) {
            (_, Some(old)) => Some(format!("renamed from {}", printable(old))),
            (FileChange::Added, _) => Some("new".into()),
            (FileChange::Deleted, _) => Some("deleted".into()),
            _ => None,
        };
        let mode = self.new_mode.as_ref().map(|mode| format!("now {mode}"));
        let change = change.into_iter().chain(mode).reduce(|change, mode| format!("{change}, {mode}"));
        view! {
            <span class="grow"><code>{printable(&self.path)}</code> <span class="change">{change}</span></span>
            {(self.added + self.removed > 0).then(|| line_counts(self.added, self.removed))}
        }
        .into_any()
    }
}

pub(super) fn line_counts(added: i32, removed: i32) -> AnyView {
    view! {
        <span class="line-counts">
            <span class="proven">{format!("+{added}")}</span>
            <span class="failed">{format!("−{removed}")}</span>
        </span>
    }
    .into_any()
}

/// Spells out what cannot be seen, so that one name cannot pass for another.
pub(crate) fn printable(path: &str) -> String {
    path.escape_debug().to_string().replace("\\'", "'").replace("\\\"", "\"")
}

/// What the lines, or their absence, do not say.
fn remark(FileDiff { file, lines, folded, cut, undone }: &FileDiff) -> Option<&'static str> {
    Some(match (file.change, *folded || !lines.is_empty()) {
        (_, true) if *cut => "The diff of this file is cut short for its size. Read the rest in git.",
        (_, false) if *cut => "The diff of this file is left out for size. Read it in git.",
        _ if *undone => "The whole change no longer touches this file, so it takes no comments.",
        (_, true) => return None,
        _ if file.binary => "A binary file, which is not shown.",
        (FileChange::Renamed, _) => "Its content is unchanged.",
        (FileChange::Modified, _) => "Only its mode changed.",
        (FileChange::Added | FileChange::Deleted, _) => "An empty file.",
    })
}
