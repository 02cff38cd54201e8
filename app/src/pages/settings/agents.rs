//! Which model each role and each agent uses, and adding an agent.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::models::ListedModel;
use crate::{
    api::{Mutation, schema},
    components::{Button, Field, Fields, Form, Input, each},
    words,
};

/// There is only one, so no agent can be added to this role.
const CONCIERGE: &str = "concierge";

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Role {
    name: String,
    model_id: Option<Id>,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Agent {
    id: Id,
    name: String,
    role: String,
    model_id: Option<Id>,
}

#[derive(QueryVariables)]
struct ForRole {
    role: String,
    model_id: Option<Id>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ForRole")]
struct SetRoleModel {
    #[arguments(role: $role, modelId: $model_id)]
    #[cynic(rename = "setRoleModel", alias)]
    _roles: Vec<Role>,
}

#[derive(QueryVariables)]
struct ForAgent {
    id: Id,
    model_id: Option<Id>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ForAgent")]
struct SetAgentModel {
    #[arguments(id: $id, modelId: $model_id)]
    #[cynic(rename = "setAgentModel", alias)]
    _agent: Agent,
}

#[derive(QueryVariables)]
struct Creating {
    name: String,
    role: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Creating")]
struct CreateAgent {
    #[arguments(name: $name, role: $role)]
    #[cynic(rename = "createAgent", alias)]
    _created: Agent,
}

#[component]
pub(super) fn Roles(roles: Memo<Vec<Role>>, models: Memo<Vec<ListedModel>>) -> impl IntoView {
    let row = move |role: Memo<Role>| {
        let name = role.get().name;
        let (form, label) = (format!("role-{name}"), words::role(&name));
        let chosen = Signal::derive(move || role.get().model_id);
        let choose = Callback::new(move |(choosing, model_id): (Mutation, _)| {
            choosing.tell(Operation::<SetRoleModel, _>::mutation(ForRole { role: name.clone(), model_id }));
        });
        view! { <ModelChoice form label otherwise="The default model" models chosen choose /> }
    };
    view! { <div class="rows">{each(move || roles.get(), |role| role.name.clone(), row)}</div> }
}

#[component]
pub(super) fn Agents(
    agents: Signal<Vec<Agent>>,
    roles: Memo<Vec<Role>>,
    models: Memo<Vec<ListedModel>>,
) -> impl IntoView {
    let row = move |agent: Memo<Agent>| {
        let Agent { id, name, role, .. } = agent.get();
        let form = format!("agent-{}", id.inner());
        let label = if name.eq_ignore_ascii_case(&role) { name } else { format!("{name} ({role})") };
        let chosen = Signal::derive(move || agent.get().model_id);
        let choose = Callback::new(move |(choosing, model_id): (Mutation, _)| {
            choosing.tell(Operation::<SetAgentModel, _>::mutation(ForAgent { id: id.clone(), model_id }));
        });
        view! { <ModelChoice form label otherwise="Its role's model" models chosen choose /> }
    };
    let fields = Fields::new("agent-new");
    let create = move || {
        let creating = Creating { name: fields.text("name"), role: fields.text("role") };
        fields.mutation.tell_then(Operation::<CreateAgent, _>::mutation(creating), move || fields.set("name", ""));
    };
    let open_roles = roles.get().into_iter().filter(|role| role.name != CONCIERGE);
    let open_roles = Input::Choice(open_roles.map(|role| (role.name.clone(), words::role(&role.name))).collect());
    view! {
        <p class="muted">"A second agent of a role takes over work that the first fails at."</p>
        <div class="rows">{each(move || agents.get(), |agent| agent.id.inner().into(), row)}</div>
        <Form fields on_submit=create>
            <div class="pair">
                <Field fields name="name" label="Agent name" required=true />
                <Field fields name="role" label="Role" input=open_roles value="coder" />
            </div>
            <div class="actions"><Button starts=fields.mutation>"Add agent"</Button></div>
        </Form>
    }
}

/// Saves as soon as a model is chosen.
#[component]
fn ModelChoice(
    form: String,
    label: String,
    otherwise: &'static str,
    models: Memo<Vec<ListedModel>>,
    chosen: Signal<Option<Id>>,
    choose: Callback<(Mutation, Option<Id>)>,
) -> impl IntoView {
    let fields = Fields::new(form);
    let value = move || chosen.get().map(Id::into_inner).unwrap_or_default();
    // It shows what is stored, also after a refusal or a change made elsewhere.
    Effect::new(move || {
        fields.mutation.failure.track();
        let stored = value();
        if !fields.mutation.busy.get_untracked() {
            fields.set("modelId", &stored);
        }
    });
    let save = move || choose.run((fields.mutation, fields.filled("modelId").map(Id::new)));
    let field = move || {
        let mut choices = vec![(String::new(), otherwise.into())];
        choices.extend(models.read().iter().filter_map(ListedModel::choice));
        let (label, input) = (label.clone(), Input::Choice(choices));
        view! { <Field fields name="modelId" label input value=untrack(value) on:change=move |_| save() /> }
    };
    view! { <Form fields class="model-choice" on_submit=save>{field}</Form> }
}
