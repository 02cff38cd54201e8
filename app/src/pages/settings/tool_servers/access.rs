//! Granting tools to roles, and marking one as safe.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{RoleName, ServerTool};
use crate::{api::schema, components::*};

#[derive(QueryVariables)]
struct Setting {
    tools: Vec<ToolAccessInput>,
}

#[derive(InputObject)]
struct ToolAccessInput {
    id: Id,
    roles: Option<Vec<String>>,
    safe: Option<bool>,
    revision: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Setting")]
struct SetAccess {
    #[arguments(tools: $tools)]
    #[cynic(rename = "setToolAccess", alias)]
    _set: Vec<ServerTool>,
}

/// From the ticked roles.
type Changes = Box<dyn Fn(Vec<String>) -> Vec<ToolAccessInput> + Send + Sync>;

pub(super) fn of_one(tool: ServerTool, roles: Vec<RoleName>, dialog: DialogState) -> AnyView {
    let (fields, ServerTool { id, name, description, parameters, safe, revision, .. }) =
        (Fields::new("access"), tool.clone());
    let choices = Input::choice([("", "Asks a person first"), ("safe", "Is safe, and asks nobody")]);
    let about = view! {
        <p><b>{name}</b></p>
        <p class="verbatim">{description}</p>
        <details><summary>"Its arguments"</summary> <Output text=parameters /></details>
        <Field
            fields
            name="safe"
            label="Each call"
            input=choices
            value=if safe { "safe" } else { "" }
            hint="It asks again if its server changes its description or arguments."
        />
    };
    let changes = move |roles| {
        let safe = Some(fields.filled("safe").is_some());
        vec![ToolAccessInput { id: id.clone(), roles: Some(roles), safe, revision: Some(revision.clone()) }]
    };
    form(fields, about.into_any(), roles, &tool.roles, Box::new(changes), dialog)
}

pub(super) fn of_all(tools: Vec<ServerTool>, roles: Vec<RoleName>, dialog: DialogState) -> AnyView {
    let about =
        view! { <p>"The roles that you tick get all of this server's tools. Other grants stay as they are."</p> };
    let changes = move |ticked: Vec<String>| {
        let widen = |tool: &ServerTool| {
            let roles = Some([&tool.roles[..], &ticked].concat());
            ToolAccessInput { id: tool.id.clone(), roles, safe: None, revision: None }
        };
        tools.iter().filter(|tool| tool.listed).map(widen).collect()
    };
    form(Fields::new("access"), about.into_any(), roles, &[], Box::new(changes), dialog)
}

fn form(
    fields: Fields,
    about: AnyView,
    roles: Vec<RoleName>,
    had: &[String],
    changes: Changes,
    dialog: DialogState,
) -> AnyView {
    let key = |name: &str| format!("role-{}", name.replace(' ', "_"));
    let tick = |RoleName { name }: &RoleName| {
        view! { <label><input type="checkbox" id=fields.id(&key(name)) checked=had.contains(name) /> {name.clone()}</label> }
    };
    let boxes = roles.iter().map(tick).collect_view();
    let save = move || {
        let ticked = roles.iter().map(|role| role.name.clone()).filter(|name| fields.is_ticked(&key(name)));
        let setting = Setting { tools: changes(ticked.collect()) };
        fields.mutation.tell_then(Operation::<SetAccess, _>::mutation(setting), move || dialog.finish());
    };
    view! {
        <Form fields on_submit=save>
            {about}
            <fieldset class="boxes">
                <legend>"Roles"</legend>
                {boxes}
                <p class="muted">"A grant holds in every workspace. The concierge gets only safe tools, from its next " <code>"/new"</code> "."</p>
            </fieldset>
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save access"</Button></div>
        </Form>
    }
    .into_any()
}
