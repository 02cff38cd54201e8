//! The lines of a file. Unified and side by side are the same elements, which the stylesheet lays out.

use leptos::{ev::KeyboardEvent, prelude::*, wasm_bindgen::JsCast};
use web_sys::{Element, HtmlElement};

use super::{
    Desk,
    comments::{self, Place, Side},
    source::{DiffLine, DiffLineKind},
    typing,
};

/// Which comments belong to a file's lines.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub(super) desk: Desk,
    pub(super) path: StoredValue<String>,
    /// Only in the whole change do old lines have the numbers that comments name.
    pub(super) whole: bool,
    pub(super) undone: bool,
}

impl Scope {
    pub(super) fn has(self, place: &Place) -> bool {
        place.path.as_ref() == Some(&*self.path.read_value())
    }

    pub(super) fn is_on(self, place: &Place, line: &DiffLine) -> bool {
        let number = if place.side == Side::New { line.new_number } else { line.old_number.filter(|_| self.whole) };
        number.is_some() && number == place.line && self.has(place)
    }
}

pub(super) fn lines(scope: Scope, lines: &[DiffLine]) -> AnyView {
    let open = scope.desk.takes_comments.get() && !scope.undone;
    // Tab stops once in a file, and the arrow keys go on from there.
    let mut tab_stop = true;
    let mut row = |line: &DiffLine| {
        let open = open && (line.new_number.is_some() || (scope.whole && line.old_number.is_some()));
        row(scope, line, open, open && std::mem::take(&mut tab_stop))
    };
    view! { <div class="lines" on:keydown=|event| _ = step(&event)>{blocks(lines, &mut row)}</div> }.into_any()
}

/// For a diff that takes no comments.
pub(crate) fn plain_lines(lines: &[DiffLine]) -> AnyView {
    let mut row = |line: &DiffLine| {
        draw(line, view! { <span data-old=line.old_number data-new=line.new_number></span> }.into_any(), None)
    };
    view! { <div class="lines">{blocks(lines, &mut row)}</div> }.into_any()
}

pub(super) fn focus(element: Option<Element>) -> Option<()> {
    element?.unchecked_into::<HtmlElement>().focus().ok()
}

/// Side by side, each block is a grid in which the removed lines face those added after them.
fn blocks(lines: &[DiffLine], row: &mut dyn FnMut(&DiffLine) -> AnyView) -> AnyView {
    let blocks = lines.chunk_by(|line, next| {
        line.kind == next.kind || (line.kind, next.kind) == (DiffLineKind::Removed, DiffLineKind::Added)
    });
    let block = |block: &[DiffLine]| view! { <div class="block">{block.iter().map(&mut *row).collect_view()}</div> };
    blocks.map(block).collect_view().into_any()
}

fn row(scope: Scope, line: &DiffLine, open: bool, tab_stop: bool) -> AnyView {
    let (old, new) = (line.old_number, line.new_number);
    let place = move || Place {
        path: Some(scope.path.get_value()),
        line: new.or(old),
        side: if new.is_some() { Side::New } else { Side::Old },
    };
    let numbers = StoredValue::new(DiffLine { html: String::new(), ..*line });
    let is_here = move |place: &Place| scope.is_on(place, &numbers.read_value());
    let discussed = Memo::new(move |_| scope.desk.entries.read().iter().any(|entry| is_here(&entry.place)));
    let gutter = view! {
        <button
            data-old=old
            data-new=new
            aria-label=format!("Comment on {}", place().line_name())
            tabindex=if tab_stop { "0" } else { "-1" }
            disabled=!open
            on:click=move |_| typing::begin(scope.desk, place())
        ></button>
    };
    let thread = move || discussed.get().then(|| untrack(|| comments::thread(scope.desk, false, Box::new(is_here))));
    draw(line, gutter.into_any(), Some(thread.into_any()))
}

/// The numbers and the sign are drawn by CSS, so that copying takes only the code.
fn draw(line: &DiffLine, gutter: AnyView, thread: Option<AnyView>) -> AnyView {
    let (old, html) = (line.old_number, line.html.clone());
    let class = match line.kind {
        DiffLineKind::Hunk => return view! { <code class="hunk" inner_html=html></code> }.into_any(),
        DiffLineKind::Context => "line context",
        DiffLineKind::Added => "line added",
        DiffLineKind::Removed => "line removed",
    };
    let mirror = (line.kind == DiffLineKind::Context).then(|| {
        let html = html.clone();
        view! {
            <div class="line mirror" aria-hidden="true"><span data-old=old></span><code inner_html=html></code></div>
        }
    });
    view! {
        {mirror}
        <div class=class>
            {gutter}
            <code class=line.unterminated.then_some("unterminated") inner_html=html></code>
            {thread}
        </div>
    }
    .into_any()
}

fn step(event: &KeyboardEvent) -> Option<()> {
    let by = match event.key().as_str() {
        "ArrowDown" => 1,
        "ArrowUp" => -1,
        _ => return None,
    };
    let from = event_target::<Element>(event);
    let buttons = from.closest(".lines").ok()??.query_selector_all(".line > button:enabled").ok()?;
    let at = (0..buttons.length()).find(|&index| from.is_same_node(buttons.item(index).as_ref()))?;
    event.prevent_default();
    focus(buttons.item(at.checked_add_signed(by)?).map(JsCast::unchecked_into))
}
