//! Adding and changing a program.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Program, ProgramPreset};
use crate::{api::schema, components::*};

const USUAL_MINUTES: i32 = 60;

#[derive(QueryVariables)]
struct Saving {
    id: Option<Id>,
    input: ProgramInput,
}

#[derive(InputObject)]
struct ProgramInput {
    name: String,
    preset: Option<String>,
    command: String,
    hosts: Option<Vec<String>>,
    folders: Option<Vec<String>>,
    time_limit_seconds: Option<i32>,
    login: Option<Vec<LoginInput>>,
    revision: Option<String>,
}

#[derive(InputObject)]
struct LoginInput {
    name: String,
    value: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Saving")]
struct SaveProgram {
    #[arguments(id: $id, input: $input)]
    #[cynic(rename = "saveProgram", alias)]
    _saved: Program,
}

/// Without an `old` one, it adds one. The preset is empty for a program that has none.
pub(super) fn program_form(old: Option<Program>, preset: ProgramPreset, dialog: DialogState) -> AnyView {
    let fields = Fields::new("program");
    let (id, revision) = old.as_ref().map(|old| (old.id.clone(), old.revision.clone())).unzip();
    let made_from = Some(preset.name.clone()).filter(|name| !name.is_empty());
    let (name, command, hosts, folders, minutes, stored) = match old {
        Some(old) => (old.name, old.command, old.hosts, old.folders, (old.time_limit_seconds + 59) / 60, old.login),
        None => (preset.name, preset.command, preset.hosts, Vec::new(), USUAL_MINUTES, Vec::new()),
    };
    let save = move || {
        let forgotten = fields.filled("forget").map(|name| LoginInput { name, value: None });
        let given = fields.filled("value").map(|value| LoginInput { name: fields.text("login"), value: Some(value) });
        let input = ProgramInput {
            name: fields.text("name"),
            preset: made_from.clone(),
            command: fields.text("command"),
            hosts: Some(fields.items("hosts", &['\n', ','])),
            folders: Some(fields.lines("folders")),
            time_limit_seconds: fields.number("timeLimitSeconds").map(|minutes| (minutes * 60.0) as i32),
            login: Some(forgotten.into_iter().chain(given).collect()),
            revision: revision.clone(),
        };
        let operation = Operation::<SaveProgram, _>::mutation(Saving { id: id.clone(), input });
        fields.mutation.tell_then(operation, move || dialog.finish());
    };
    let field = move |name: &'static str, label: &'static str, input: Input, value: String, hint: &'static str| {
        view! { <Field fields name label input value hint /> }.into_any()
    };
    let mut inputs = vec![
        view! { <Prose html=preset.guide_html /> }.into_any(),
        field("name", "Name", Input::Text, name, ""),
        field("login", "Sign in with", Input::Code, preset.login, "A variable, or a file such as ~/.tool/auth.json."),
        field(
            "value",
            "Its value",
            Input::Script,
            String::new(),
            "Stored encrypted, and never shown again. The program's commands can read it. Empty changes nothing.",
        ),
    ];
    if !stored.is_empty() {
        let choices = [("", "Nothing")].into_iter().chain(stored.iter().map(|name| (&**name, &**name)));
        inputs.push(field("forget", "Remove from its login", Input::choice(choices), String::new(), ""));
    }
    inputs.extend([
        field("hosts", "Hosts", Input::Script, hosts.join("\n"), "One on each line. It can reach no other unasked."),
        field("command", "Command", Input::Code, command, "It has to speak ACP on its input and output."),
        field(
            "folders",
            "Folders that it may read",
            Input::Script,
            folders.join("\n"),
            "Only for a program that is not on the server's PATH.",
        ),
        field(
            "timeLimitSeconds",
            "Time limit in minutes",
            Input::Whole,
            minutes.to_string(),
            "How long it may work without reporting a cost.",
        ),
    ]);
    view! {
        <Form fields on_submit=save>
            {inputs}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
    .into_any()
}
