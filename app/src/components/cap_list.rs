//! Caps with how full they are, which an admin can add to, change and remove.

use cynic::Id;
use leptos::prelude::*;

use super::{
    Allowed, Button, Cap, CapForm, CapScope, Dialog, DialogState, Field, Fields, Form, Input, Problem, Right,
    cap::{CapAmounts, CapKey, CapPeriod},
    each,
};
use crate::api::Mutation;

/// What can be given a cap. Without an id, each of its scope.
#[derive(Clone)]
pub(crate) struct CapSubject {
    pub(crate) label: String,
    pub(crate) scope: CapScope,
    pub(crate) id: Option<Id>,
}

#[component]
pub(crate) fn CapList(
    caps: Signal<Vec<Cap>>,
    /// Those that were set as they are. Any other follows from a cap for each of its kind, and cannot be removed.
    stored: Signal<Vec<Cap>>,
    subjects: Signal<Vec<CapSubject>>,
    empty: &'static str,
) -> impl IntoView {
    let (dialog, edited) = (DialogState::default(), StoredValue::new(None::<Cap>));
    let edit = move |cap| {
        edited.set_value(cap);
        dialog.show_afresh();
    };
    let row = move |cap: Memo<Cap>| {
        let (removing, identity) = (Mutation::new(), cap.read().identity());
        // A memo goes with its row. A closure could run once more after the row has gone.
        let removable = Memo::new(move |_| stored.read().iter().any(|other| other.identity() == identity));
        let remove = move || cap.get_untracked().key().remove(removing);
        view! {
            <div class="row cap">
                <div class="grow">
                    <p class="title">{cap.read().title()} <span class="muted">{move || cap.read().usage()}</span></p>
                    {move || cap.read().meter()}
                    <Problem of=removing />
                </div>
                <Allowed to=Right::Administer>
                    <div class="actions">
                        <Button class="quiet" on_click=move || edit(Some(cap.get_untracked()))>"Edit"</Button>
                        <Show when=move || removable.get()>
                            <Button class="quiet" starts=removing on_click=remove>"Remove"</Button>
                        </Show>
                    </div>
                </Allowed>
            </div>
        }
    };
    let form = move || match edited.get_value() {
        Some(cap) => view! {
            <p class="subject">{cap.title()}</p>
            <CapForm cap place="edit" label="Save" on_saved=move || dialog.finish() />
        }
        .into_any(),
        None => view! { <NewCap subjects=subjects.get() on_saved=move || dialog.finish() /> }.into_any(),
    };
    view! {
        <div class="rows">{each(move || caps.get(), Cap::identity, row)} <p class="if-empty">{empty}</p></div>
        <Allowed to=Right::Administer>
            <div class="actions"><Button on_click=move || edit(None)>"Add a cap"</Button></div>
        </Allowed>
        <Dialog title="Cap" state=dialog>{form()}</Dialog>
    }
}

#[component]
fn NewCap(subjects: Vec<CapSubject>, #[prop(into)] on_saved: Callback<()>) -> impl IntoView {
    let fields = Fields::new("cap-new");
    let options =
        subjects.iter().enumerate().map(|(index, subject)| (index.to_string(), subject.label.clone())).collect();
    let subjects = StoredValue::new(subjects);
    let chosen = move || subjects.read_value().get(fields.text("subjectId").parse::<usize>().ok()?).cloned();
    let for_life = RwSignal::new(false);
    let choose = move |_| for_life.set(chosen().is_some_and(|subject| subject.scope == CapScope::Task));
    let save = move || {
        let Some(CapSubject { scope, id, .. }) = chosen() else { return };
        let period = match fields.text("period").as_str() {
            "day" => CapPeriod::Day,
            "month" => CapPeriod::Month,
            _ => CapPeriod::Total,
        };
        CapKey { scope, subject_id: id, period, revision: None }.save(fields, on_saved);
    };
    let periods = move || match for_life.get() {
        true => Input::choice([("total", "Its whole life")]),
        false => Input::choice([("day", "A day"), ("month", "A month")]),
    };
    view! {
        <Form fields on_submit=save>
            <div class="pair">
                <Field fields name="subjectId" label="Applies to" input=Input::Choice(options) on:change=choose />
                {move || view! { <Field fields name="period" label="Period" input=periods() /> }}
            </div>
            <CapAmounts fields dollars=None tokens=None />
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
}
