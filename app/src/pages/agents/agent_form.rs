//! Creating and changing an agent.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Roster, agent::Agent, models::Models};
use crate::{
    api::{self, schema},
    components::{Button, DialogState, Field, Fields, Form, Input},
    words,
};

/// There is only one, so it can neither get a second agent nor go offline.
const CONCIERGE: &str = "concierge";

#[derive(QueryVariables)]
struct Creating {
    name: String,
    role: String,
    model_id: Option<Id>,
    program_id: Option<Id>,
    capabilities: Option<Vec<String>>,
    instructions: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Creating")]
struct CreateAgent {
    #[arguments(
        name: $name, role: $role, modelId: $model_id, programId: $program_id, capabilities: $capabilities,
        instructions: $instructions
    )]
    #[cynic(rename = "createAgent", alias)]
    _created: api::Agent,
}

#[derive(QueryVariables)]
struct Updating {
    input: UpdateAgentInput,
}

#[derive(InputObject)]
struct UpdateAgentInput {
    id: Id,
    name: Option<String>,
    capabilities: Option<Vec<String>>,
    instructions: Option<String>,
    offline: Option<bool>,
    revision: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Updating")]
struct UpdateAgent {
    #[arguments(input: $input)]
    #[cynic(rename = "updateAgent", alias)]
    _updated: api::Agent,
}

#[derive(QueryVariables)]
struct Giving {
    id: Id,
    given: Option<Id>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Giving")]
struct SetAgentModel {
    #[arguments(id: $id, modelId: $given)]
    #[cynic(rename = "setAgentModel", alias)]
    _given: api::Agent,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Giving")]
struct SetAgentProgram {
    #[arguments(id: $id, programId: $given)]
    #[cynic(rename = "setAgentProgram", alias)]
    _given: api::Agent,
}

/// Without an `agent`, it creates one.
#[component]
pub(super) fn AgentForm(
    #[prop(optional)] agent: Option<Memo<Agent>>,
    roster: Roster,
    editing: DialogState,
) -> impl IntoView {
    let old = agent.map(|agent| agent.get());
    let fields = Fields::new(format!("edit-agent-{}", old.as_ref().map(Agent::key).unwrap_or_default()));
    let text = |read: fn(&Agent) -> String| old.as_ref().map(read).unwrap_or_default();
    let standing = match &old {
        Some(old) if old.role == CONCIERGE => ().into_any(),
        Some(old) => {
            let input = Input::choice([("on", "Takes work"), ("off", "Offline: gets no new work")]);
            let value = if old.switched_off { "off" } else { "on" };
            view! { <Field fields name="offline" label="Availability" input value /> }.into_any()
        }
        None => {
            let roles = roster.roles.get().into_iter().filter(|role| role.name != CONCIERGE);
            let input = Input::Choice(roles.map(|role| (role.name.clone(), words::role(&role.name))).collect());
            view! { <Field fields name="role" label="Role" input value="coder" /> }.into_any()
        }
    };
    // An outside agent brings its own model and prompt.
    let run_here = !old.as_ref().is_some_and(|old| old.outside);
    let runs_on = old
        .as_ref()
        .is_none_or(|old| run_here && old.role != CONCIERGE)
        .then(|| roster.models.program_field(fields, old.as_ref().and_then(|old| old.program_id.clone())));
    let instructions = view! {
        <Field
            fields
            name="instructions"
            label="Instructions"
            input=Input::Lines
            value=text(|old| old.instructions.clone())
            hint="Added to its role's prompt, from its next run on."
        />
    };
    let inputs = view! {
        <Field fields name="name" label="Name" value=text(|old| old.name.clone()) required=true />
        <div class="pair">
            {standing}
            {run_here.then(|| roster.models.field(fields, old.as_ref().and_then(|old| old.model_id.clone()), "Its role's model"))}
        </div>
        {runs_on}
        <Field
            fields
            name="capabilities"
            label="Capabilities"
            value=text(|old| old.capabilities.join(", "))
            placeholder="Such as rust, databases"
        />
        {run_here.then(|| instructions.into_any())}
    };
    let label = if old.is_some() { "Save" } else { "Create agent" };
    let save = move || match &old {
        Some(old) => {
            let (operation, old) = (update(fields, old, editing.revision()), old.clone());
            fields.mutation.tell_then(operation, move || give_model(fields, old, editing));
        }
        None => fields.mutation.tell_then(create(fields), move || editing.finish()),
    };
    view! {
        <Form fields on_submit=save>
            {inputs}
            <div class="actions"><Button class="primary" starts=fields.mutation>{label}</Button></div>
        </Form>
    }
}

fn create(fields: Fields) -> Operation<CreateAgent, Creating> {
    Operation::mutation(Creating {
        name: fields.text("name"),
        role: fields.text("role"),
        model_id: Models::chosen(fields),
        program_id: fields.filled("programId").map(Id::new),
        capabilities: Some(fields.items("capabilities", &[','])),
        instructions: fields.filled("instructions"),
    })
}

/// Of only what was edited.
fn update(fields: Fields, old: &Agent, revision: String) -> Operation<UpdateAgent, Updating> {
    let input = UpdateAgentInput {
        id: old.id.clone(),
        name: fields.changed("name", &old.name),
        capabilities: Some(fields.items("capabilities", &[','])).filter(|new| *new != old.capabilities),
        instructions: fields.changed("instructions", &old.instructions),
        offline: Some(fields.text("offline") == "off").filter(|&new| new != old.switched_off),
        revision: Some(revision),
    };
    Operation::mutation(Updating { input })
}

/// In a request of its own, since the server goes on to a mutation's second field after refusing its first.
fn give_model(fields: Fields, old: Agent, editing: DialogState) {
    match Models::chosen(fields) {
        given if given == old.model_id => give_program(fields, old, editing),
        given => {
            let operation = Operation::<SetAgentModel, _>::mutation(Giving { id: old.id.clone(), given });
            fields.mutation.tell_then(operation, move || give_program(fields, old, editing));
        }
    }
}

fn give_program(fields: Fields, old: Agent, editing: DialogState) {
    match fields.filled("programId").map(Id::new) {
        given if given == old.program_id => editing.finish(),
        given => {
            let operation = Operation::<SetAgentProgram, _>::mutation(Giving { id: old.id, given });
            fields.mutation.tell_then(operation, move || editing.finish());
        }
    }
}
