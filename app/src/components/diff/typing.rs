//! Comments that are still being typed.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::{ev::KeyboardEvent, html::Div, prelude::*};

use super::{
    Desk,
    comments::{Comment, Place, Side},
    lines::focus,
};
use crate::{
    api::schema,
    components::{Button, Field, Fields, Form, Input},
};

thread_local! {
    /// Apart from any view, so that the text outlasts another comparison, another page, and a new round.
    static OPEN: ArcRwSignal<Vec<Typing>> = ArcRwSignal::default();
}

struct Typing {
    /// A receipt, and a place in its diff.
    at: (Id, Place),
    text: String,
}

#[derive(QueryVariables)]
struct Drafting {
    input: DraftCommentInput,
}

#[derive(InputObject)]
struct DraftCommentInput {
    receipt_id: Id,
    path: Option<String>,
    line: Option<i32>,
    side: Side,
    text: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Drafting")]
struct DraftComment {
    #[arguments(input: $input)]
    #[cynic(rename = "draftComment", alias)]
    _drafted: Comment,
}

pub(super) fn places(receipt: &Id) -> Vec<Place> {
    open().read().iter().filter(|typing| typing.at.0 == *receipt).map(|typing| typing.at.1.clone()).collect()
}

pub(super) fn begin(desk: Desk, place: Place) {
    let at = (desk.receipt.get_value(), place);
    if open().read_untracked().iter().all(|typing| typing.at != at) {
        open().write().push(Typing { at, text: String::new() });
    }
}

pub(super) fn form(desk: Desk, place: Place) -> AnyView {
    let (name, root) = (place.name(), NodeRef::<Div>::new());
    // An id may hold no space.
    let fields = Fields::new(format!("comment-{}-{}", desk.receipt.read_value().inner(), name.replace(' ', "//")));
    let at = StoredValue::new((desk.receipt.get_value(), place));
    let is_mine = move |typing: &Typing| typing.at == *at.read_value();
    Effect::new(move || match open().read_untracked().iter().find(|typing| is_mine(typing)) {
        Some(typing) if !typing.text.is_empty() => fields.set("text", &typing.text),
        _ => fields.focus("text"),
    });
    let keep = move |_| {
        if let Some(typing) = open().write_untracked().iter_mut().find(|typing| is_mine(typing)) {
            typing.text = fields.text("text");
        }
    };
    let close = move || {
        focus(root.get_untracked().and_then(|root| root.closest(".line").ok()??.first_element_child()));
        open().write().retain(|typing| !is_mine(typing));
    };
    let add = move || {
        let (receipt_id, Place { path, line, side }) = at.get_value();
        let input = DraftCommentInput { receipt_id, path, line, side, text: fields.text("text") };
        fields.mutation.tell_then(Operation::<DraftComment, _>::mutation(Drafting { input }), close);
    };
    let shortcut = move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" if event.ctrl_key() || event.meta_key() => add(),
        "Escape" if fields.filled("text").is_none() => close(),
        _ => {}
    };
    view! {
        <div class="comment" node_ref=root on:input=keep on:keydown=shortcut>
            <Form fields on_submit=add>
                <Field fields name="text" label=format!("Comment on {name}") input=Input::Lines />
                <Button on_click=close>"Cancel"</Button>
                <Button class="primary" starts=fields.mutation>"Add comment"</Button>
            </Form>
        </div>
    }
    .into_any()
}

fn open() -> ArcRwSignal<Vec<Typing>> {
    OPEN.with(Clone::clone)
}
