//! Ending an outside agent or a teammate, by asking it or without.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::agent::Agent;
use crate::{
    api::{self, ById, ByIdFields, schema},
    components::{Button, Dialog, DialogState, Field, Fields, Form, Right, Rights},
};

#[derive(QueryVariables)]
struct Asking {
    id: Id,
    reason: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Asking")]
struct RequestShutdown {
    #[arguments(id: $id, reason: $reason)]
    #[cynic(rename = "requestShutdown", alias)]
    _asked: api::Agent,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Dismiss {
    #[arguments(id: $id)]
    #[cynic(rename = "dismissAgent", alias)]
    _dismissed: Id,
}

pub(super) fn button(agent: Memo<Agent>, rights: Memo<Rights>) -> AnyView {
    let ending = DialogState::default();
    view! {
        <Show when=move || rights.read().has(Right::Work)>
            <Button class="quiet" on_click=move || ending.show()>"Shut down"</Button>
        </Show>
        <Dialog title="Shut down" state=ending>{form(agent, rights, ending)}</Dialog>
    }
    .into_any()
}

fn form(agent: Memo<Agent>, rights: Memo<Rights>, ending: DialogState) -> AnyView {
    let Agent { id, name, .. } = agent.get_untracked();
    let (fields, id) = (Fields::new(format!("end-agent-{}", id.inner())), StoredValue::new(id));
    let ask = move || {
        let asking = Asking { id: id.get_value(), reason: fields.text("reason") };
        fields.mutation.tell_then(Operation::<RequestShutdown, _>::mutation(asking), move || ending.finish());
    };
    let dismiss = move || fields.mutation.tell(Operation::<Dismiss, _>::mutation(ById { id: id.get_value() }));
    let advice = format!(
        "If you ask, {name} may decline. If it is dismissed, it leaves at once. When it goes, its tasks are handed back."
    );
    view! {
        <Form fields on_submit=ask>
            <p>{advice}</p>
            <Field fields name="reason" label="Reason" value="Your work is done." required=true />
            <div class="actions">
                <Show when=move || rights.read().has(Right::Approve)>
                    <Button class="danger" on_click=dismiss>"Dismiss"</Button>
                </Show>
                <Button class="primary" starts=fields.mutation>"Ask to shut down"</Button>
            </div>
        </Form>
    }
    .into_any()
}
