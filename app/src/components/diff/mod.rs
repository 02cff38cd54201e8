//! The changes of a commit, file by file, and the comments on them.
//!
//! The server renders only the files' names. The browser reads the lines once they come near the screen, and does not
//! read them again on live updates, since a diff never changes.

mod batch;
mod comments;
mod file;
mod lines;
mod sight;
mod source;
mod toolbar;
mod typing;

use cynic::{Id, Operation, QueryFragment};
use leptos::{html::Div, prelude::*};

use self::{
    comments::{Discussion, Entry, Identified},
    source::{Diff, PAGE_FILES, Part},
};
pub(super) use self::{file::printable, source::ChangedFile};
pub(crate) use self::{lines::plain_lines, source::DiffLine};
use super::{Button, LoadFailure, Notice, Right, Rights, Tone, each};
use crate::{
    api::{ById, ByIdFields, Query, once, schema},
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "ById")]
struct DiscussionQuery {
    #[arguments(id: $id)]
    receipt: Option<Discussion>,
    viewer: Rights,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct MarkLooked {
    #[arguments(receiptId: $id)]
    #[cynic(rename = "markLooked", alias)]
    _looked: Identified,
}

/// What all the parts of one receipt's diff share.
#[derive(Clone, Copy)]
struct Desk {
    receipt: StoredValue<Id>,
    entries: Memo<Vec<Entry>>,
    takes_comments: Memo<bool>,
    /// The earlier receipt to compare with. Without one, it is the whole change.
    since: RwSignal<Option<Id>>,
    /// How many files come before the page.
    offset: RwSignal<usize>,
    /// The index of a file to scroll to, as soon as it is there.
    sought: RwSignal<Option<usize>>,
}

/// The files that are shown, which are the last ones until the next have been read.
#[derive(Clone)]
struct Page {
    since: Option<Id>,
    offset: usize,
    diff: Diff,
}

impl Desk {
    fn go_to(self, file: usize) {
        let offset = file - file % PAGE_FILES;
        self.offset.maybe_update(|shown| std::mem::replace(shown, offset) != offset);
        self.sought.set(Some(file));
    }
}

/// `outline` stands in until the diff has been read. Of a `merged` commit, the whole change comes first.
pub(super) fn changes(receipt: Id, outline: Vec<ChangedFile>, merged: bool) -> AnyView {
    let (receipt, root, near) = (StoredValue::new(receipt), NodeRef::<Div>::new(), RwSignal::new(false));
    sight::on_first(root, "150%", near);
    let page = RwSignal::new(None);
    let review = move || {
        let operation = move || Operation::<DiscussionQuery, _>::query(ById { id: receipt.get_value() });
        Query::new(operation, Change::is_event).view(move |data| {
            let first = data.get().receipt?;
            let discussion = Memo::new(move |_| data.get().receipt.unwrap_or_else(|| first.clone()));
            Some(review(receipt, discussion, page, merged, data.read().viewer.has(Right::Work)))
        })
    };
    let outline = move || {
        let names = || outline.iter().map(|file| view! { <li>{file.heading()}</li> }).collect_view();
        page.read().is_none().then(|| view! { <ul class="outline">{names()}</ul> })
    };
    view! { <div class="diff" node_ref=root>{move || near.get().then(|| untrack(review))} {outline}</div> }.into_any()
}

fn review(
    receipt: StoredValue<Id>,
    discussion: Memo<Discussion>,
    page: RwSignal<Option<Page>>,
    merged: bool,
    may_work: bool,
) -> AnyView {
    let desk = Desk {
        receipt,
        entries: Memo::new(move |_| discussion.read().entries(&receipt.read_value())),
        takes_comments: Memo::new(move |_| may_work && !discussion.read().task.status.is_over()),
        since: RwSignal::new(discussion.read().last_look.clone().filter(|_| !merged)),
        offset: RwSignal::new(0),
        sought: RwSignal::new(None),
    };
    let failure = RwSignal::new(None);
    Effect::new(move || {
        let (since, offset) = (desk.since.get(), desk.offset.get());
        source::read(
            desk,
            since.clone(),
            Part::Page(offset),
            failure,
            Box::new(move |diff| page.set(Some(Page { since: since.clone(), offset, diff }))),
        );
    });
    // Keyed, or a folded file would hand its state on to the one that takes its place.
    let key = move || {
        page.read().as_ref().map(|page| format!("{} {}", page.offset, page.since.as_ref().map_or("", Id::inner)))
    };
    view! {
        {toolbar::toolbar(desk, &discussion.read())}
        <LoadFailure failure />
        {each(key, String::clone, move |_| page.get().map(|page| files(desk, page)))}
        {batch::bar(desk, discussion)}
    }
    .into_any()
}

fn files(desk: Desk, Page { since, offset, diff }: Page) -> AnyView {
    let (root, seen) = (NodeRef::<Div>::new(), RwSignal::new(false));
    sight::on_first(root, "0%", seen);
    Effect::new(move || {
        if seen.get() {
            let operation = Operation::<MarkLooked, _>::mutation(ById { id: desk.receipt.get_value() });
            once(operation, RwSignal::new(None), drop);
        }
    });

    let paths: Vec<_> = diff.files.iter().map(|shown| shown.file.path.clone()).collect();
    let elsewhere = comments::thread(
        desk,
        true,
        Box::new(move |place| place.path.as_ref().is_none_or(|path| !paths.contains(path))),
    );
    let (list, pager) = (toolbar::file_list(desk, since.clone(), &diff), pager(desk, offset, diff.file_count as usize));
    let cut = diff.cut.then(|| view! {
        <Notice tone=Tone::NeedsYou>"This change is too large to show whole. The files that lack lines say so."</Notice>
    });
    let files =
        diff.files.into_iter().zip(offset..).map(|(shown, index)| file::file(desk, since.clone(), index, shown));
    view! {
        <div class=move || if toolbar::side_by_side() { "files side-by-side" } else { "files" } node_ref=root>
            {list} {cut} {elsewhere} {files.collect_view()} {pager}
        </div>
    }
    .into_any()
}

fn pager(desk: Desk, offset: usize, count: usize) -> Option<AnyView> {
    let end = count.min(offset + PAGE_FILES);
    let turn = |label: &'static str, to: Option<usize>| {
        to.map(|to| view! { <Button on_click=move || desk.go_to(to)>{label}</Button> })
    };
    (count > PAGE_FILES).then(|| {
        view! {
            <div class="actions">
                <span class="grow muted">{format!("Files {} to {end} of {count}", offset + 1)}</span>
                {turn("Previous files", offset.checked_sub(PAGE_FILES))}
                {turn("Next files", (end < count).then_some(end))}
            </div>
        }
        .into_any()
    })
}
