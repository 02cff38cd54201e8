//! Creating and changing a role.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{
    Roster,
    models::Models,
    role::{Role, RoleTool},
};
use crate::{
    api::schema,
    components::{Button, DialogState, Field, Fields, Form, Input},
    words,
};

const USUAL_BASE: &str = "coder";

#[derive(QueryFragment)]
#[cynic(graphql_type = "Role")]
struct Named {
    name: String,
}

#[derive(QueryVariables)]
struct Creating {
    input: CreateRoleInput,
}

#[derive(InputObject)]
struct CreateRoleInput {
    name: String,
    based_on: String,
    description: Option<String>,
    prompt: String,
    withheld_tools: Option<Vec<String>>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Creating")]
struct CreateRole {
    #[arguments(input: $input)]
    #[cynic(rename = "createRole", alias)]
    saved: Named,
}

#[derive(QueryVariables)]
struct Updating {
    input: UpdateRoleInput,
}

#[derive(InputObject)]
struct UpdateRoleInput {
    name: String,
    description: Option<String>,
    prompt: Option<String>,
    withheld_tools: Option<Vec<String>>,
    revision: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Updating")]
struct UpdateRole {
    #[arguments(input: $input)]
    #[cynic(rename = "updateRole", alias)]
    saved: Named,
}

#[derive(QueryVariables)]
struct Giving {
    role: String,
    model_id: Option<Id>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Giving")]
struct SetRoleModel {
    #[arguments(role: $role, modelId: $model_id)]
    #[cynic(rename = "setRoleModel", alias)]
    _roles: Vec<Named>,
}

/// Without a `role`, it creates one.
#[component]
pub(super) fn RoleForm(
    #[prop(optional)] role: Option<Memo<Role>>,
    roster: Roster,
    editing: DialogState,
) -> impl IntoView {
    let old = role.map(|role| role.get());
    let text = |read: fn(&Role) -> &String| old.as_ref().map(read).cloned().unwrap_or_default();
    let fields = Fields::new(format!("edit-role-{}", text(|old| &old.name).replace(' ', "/")));
    let tools = RwSignal::new(old.as_ref().map_or_else(|| tools_of(roster, USUAL_BASE), |old| old.tools.clone()));
    let old_model = old.as_ref().and_then(|old| old.model_id.clone());
    let hint = match &old {
        Some(old) if old.built_in => "It applies from the next run on. Empty it to go back to the built-in one.",
        Some(_) => "It applies from the next run on.",
        None => "Say who the agent is and what it cares about.",
    };
    let inputs = view! {
        {old.is_none().then(|| origin_fields(fields, roster, tools))}
        <Field fields name="description" label="Description" value=text(|old| &old.description) />
        <Field fields name="prompt" label="Prompt" input=Input::Lines value=text(|old| &old.prompt) hint />
        {tool_boxes(tools)}
        {roster.models.field(fields, old_model.clone(), "The default model")}
    };
    let label = if old.is_some() { "Save" } else { "Create role" };

    // The name is the one that the server made of what was typed.
    let give_model = move |Named { name }| match Models::chosen(fields) {
        model_id if model_id == old_model => editing.finish(),
        model_id => {
            let operation = Operation::<SetRoleModel, _>::mutation(Giving { role: name, model_id });
            fields.mutation.tell_then(operation, move || editing.finish());
        }
    };
    let save = move || {
        let then = give_model.clone();
        let withheld = tools.get_untracked().into_iter().filter(|tool| !tool.allowed).map(|tool| tool.name).collect();
        match &old {
            Some(old) => {
                fields.mutation.send(update(fields, old, withheld, editing.revision()), move |done| then(done.saved))
            }
            None => fields.mutation.send(create(fields, withheld), move |done| then(done.saved)),
        }
    };
    view! {
        <Form fields on_submit=save>
            {inputs}
            <div class="actions"><Button class="primary" starts=fields.mutation>{label}</Button></div>
        </Form>
    }
}

fn origin_fields(fields: Fields, roster: Roster, tools: RwSignal<Vec<RoleTool>>) -> AnyView {
    let bases = roster.roles.get().into_iter().filter(|role| role.built_in && role.takes_tasks);
    let input = Input::Choice(bases.map(|role| (role.name.clone(), words::role(&role.name))).collect());
    let rebase = move |_| tools.set(tools_of(roster, &fields.text("basedOn")));
    view! {
        <div class="pair">
            <Field fields name="name" label="Name" input=Input::Code required=true hint="Its first agent is named so too." />
            <Field fields name="basedOn" label="Works like" input value=USUAL_BASE on:change=rebase />
        </div>
    }
    .into_any()
}

fn tools_of(roster: Roster, base: &str) -> Vec<RoleTool> {
    let base = roster.roles.get_untracked().into_iter().find(|role| role.name == base);
    base.map(|base| base.tools).unwrap_or_default()
}

fn tool_boxes(tools: RwSignal<Vec<RoleTool>>) -> AnyView {
    let tool = move |(index, RoleTool { name, allowed, required }): (usize, _)| {
        let choose = move |event| tools.write()[index].allowed = event_target_checked(&event);
        view! {
            <label title=required.then_some("The work cannot be done without it")>
                <input type="checkbox" prop:checked=allowed disabled=required on:change=choose />
                <code>{name}</code>
            </label>
        }
    };
    view! {
        <fieldset class="tools">
            <legend>"Tools"</legend>
            {move || tools.get().into_iter().enumerate().map(tool).collect_view()}
        </fieldset>
    }
    .into_any()
}

fn create(fields: Fields, withheld: Vec<String>) -> Operation<CreateRole, Creating> {
    let input = CreateRoleInput {
        name: fields.text("name"),
        based_on: fields.text("basedOn"),
        description: fields.filled("description"),
        prompt: fields.text("prompt"),
        withheld_tools: Some(withheld),
    };
    Operation::mutation(Creating { input })
}

/// Of only what was edited, so that a built-in prompt stays the built-in one.
fn update(fields: Fields, old: &Role, withheld: Vec<String>, revision: String) -> Operation<UpdateRole, Updating> {
    let input = UpdateRoleInput {
        name: old.name.clone(),
        description: fields.changed("description", &old.description),
        prompt: fields.changed("prompt", &old.prompt),
        withheld_tools: Some(withheld).filter(|withheld| *withheld != old.tool_names(false)),
        revision: Some(revision),
    };
    Operation::mutation(Updating { input })
}
