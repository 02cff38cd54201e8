//! Connecting a server, or changing how it is reached.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::ToolServer;
use crate::{api::schema, components::*};

#[derive(QueryVariables)]
struct Saving {
    input: ToolServerInput,
}

#[derive(InputObject)]
struct ToolServerInput {
    id: Option<Id>,
    name: String,
    command: Option<String>,
    url: Option<String>,
    secrets: Option<Vec<SecretInput>>,
    timeout_seconds: Option<i32>,
    revision: Option<String>,
}

#[derive(InputObject)]
struct SecretInput {
    name: String,
    value: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Saving")]
struct Save {
    #[arguments(input: $input)]
    #[cynic(rename = "saveToolServer", alias)]
    _saved: ToolServer,
}

pub(super) fn view(old: Option<ToolServer>, dialog: DialogState) -> AnyView {
    let fields = Fields::new("server");
    let text = |of: fn(ToolServer) -> Option<String>| old.clone().and_then(of).unwrap_or_default();
    let (command, url) = (text(|old| old.command), text(|old| old.url));
    let timeout = text(|old| Some(old.timeout_seconds.to_string()));
    let secrets = text(|old| {
        let mark = if old.url.is_some() { ": \n" } else { "=\n" };
        Some(old.secret_names.into_iter().map(|name| name + mark).collect())
    });
    let name = match &old {
        Some(old) => view! { <p><b>{old.name.clone()}</b></p> }.into_any(),
        None => {
            view! { <Field fields name="name" label="Name" input=Input::Code placeholder="github" required=true /> }
                .into_any()
        }
    };
    let save = move || {
        let input = ToolServerInput {
            id: old.as_ref().map(|old| old.id.clone()),
            name: old.as_ref().map_or_else(|| fields.text("name"), |old| old.name.clone()),
            command: fields.filled("command"),
            url: fields.filled("url"),
            secrets: Some(fields.lines("secrets").iter().map(|line| secret(line)).collect()),
            timeout_seconds: fields.number("timeoutSeconds").map(|seconds| seconds as i32),
            revision: old.as_ref().map(|old| old.revision.clone()),
        };
        fields.mutation.tell_then(Operation::<Save, _>::mutation(Saving { input }), move || dialog.finish());
    };
    view! {
        <Form fields on_submit=save>
            {name}
            <Field
                fields
                name="command"
                label="Command"
                input=Input::Code
                value=command
                hint="For a stdio server. It runs outside the sandbox, with all the rights of Muster's user."
            />
            <Field fields name="url" label="Or URL" input=Input::Code value=url hint="For a Streamable HTTP server." />
            <Field
                fields
                name="secrets"
                label="Secrets"
                input=Input::Script
                value=secrets
                hint="One on each line: NAME=value for a command, Header: value for a URL. Values are never shown again. A name without one keeps its own."
            />
            <Field fields name="timeoutSeconds" label="Seconds that a call may take" input=Input::Whole value=timeout placeholder="120" />
            <div class="actions"><Button class="primary" starts=fields.mutation>"Test and save"</Button></div>
        </Form>
    }
    .into_any()
}

fn secret(line: &str) -> SecretInput {
    let (name, value) = line.split_once(['=', ':']).unwrap_or((line, ""));
    SecretInput { name: name.into(), value: Some(value.into()) }
}
