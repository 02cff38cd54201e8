//! Asking before an action.

use leptos::prelude::*;

use super::{Button, Dialog, DialogState, Fields, Form};

/// Its children are the action's consequences.
#[component]
pub(crate) fn Confirm(
    title: &'static str,
    asking: DialogState,
    fields: Fields,
    class: &'static str,
    yes: &'static str,
    #[prop(into)] on_yes: Callback<()>,
    children: ChildrenFn,
) -> impl IntoView {
    let consequences = StoredValue::new(children);
    view! {
        <Dialog title state=asking>
            <Form fields on_submit=on_yes>
                <p>{consequences.read_value()()}</p>
                <div class="actions">
                    <Button on_click=move || asking.finish()>"Keep it"</Button>
                    <Button class starts=fields.mutation>{yes}</Button>
                </div>
            </Form>
        </Dialog>
    }
}
