//! A workspace's repository, set-up and check, which can be tried before they are saved.

use cynic::{Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Button, CheckRun, Field, Fields, Input, Notice, Problem, Tone};
use crate::api::{Mutation, schema};

#[derive(QueryVariables)]
struct Inspecting {
    repo_url: String,
    credential: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Inspecting")]
struct Inspect {
    #[arguments(repoUrl: $repo_url, credential: $credential)]
    inspect_repository: RepositoryInspection,
}

#[derive(QueryFragment)]
struct RepositoryInspection {
    branch: String,
    protected: bool,
    suggested_setup: Option<String>,
    suggested_check: Option<String>,
}

#[derive(QueryVariables)]
struct Trying {
    repo_url: String,
    credential: Option<String>,
    setup_command: Option<String>,
    command: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Trying")]
struct TryCheck {
    #[arguments(repoUrl: $repo_url, credential: $credential, setupCommand: $setup_command, command: $command)]
    try_check: CheckTrial,
}

#[derive(QueryFragment, Clone)]
struct CheckTrial {
    passed: bool,
    output: String,
    seconds: f64,
}

/// The repository and the way in to it, of which one may be `stored`. An inspection sets `protected`.
#[component]
pub(super) fn RepositoryFields(
    fields: Fields,
    value: String,
    stored: bool,
    protected: RwSignal<bool>,
) -> impl IntoView {
    const HINT: &str = "A git URL, or a folder on the server.";
    let mut inspecting = Mutation::new();
    // Its failures are the form's, so they mark the field.
    inspecting.failure = fields.mutation.failure;
    let hint = RwSignal::new(HINT.to_owned());
    let found = move |Inspect { inspect_repository: found }| {
        let check =
            found.suggested_check.as_ref().map_or("no check to suggest".into(), |check| format!("suggests {check}"));
        hint.set(format!("Reached branch {}; {check}.", found.branch));
        protected.set(found.protected);
        for (name, suggestion) in [("setupCommand", found.suggested_setup), ("checkCommand", found.suggested_check)] {
            if let (Some(command), None) = (suggestion, fields.filled(name)) {
                fields.set(name, &command);
            }
        }
    };
    let inspect = move || {
        hint.set(HINT.into());
        protected.set(false);
        let credential = fields.filled("credential");
        match fields.filled("repoUrl") {
            Some(repo_url) => inspecting.send(Operation::mutation(Inspecting { repo_url, credential }), found),
            None => fields.focus("repoUrl"),
        }
    };
    let changed = move |_| {
        if fields.filled("repoUrl").is_some() {
            inspect();
        }
    };
    let placeholder = if stored { "One is stored. Paste another to replace it." } else { "Only if it is private" };
    view! {
        <Field fields name="repoUrl" label="Repository" input=Input::Code value hint on:change=changed>
            <Button starts=inspecting on_click=inspect>"Inspect"</Button>
        </Field>
        <Show when=move || protected.get()>
            <Notice tone=Tone::NeedsYou>
                "Its branch is protected on GitHub, so the pipeline should end in a pull request."
            </Notice>
        </Show>
        <Field
            fields
            name="credential"
            label="Token or SSH key"
            input=Input::Script
            placeholder
            hint="It is never shown again, and agents never see it."
            on:change=changed
        />
    }
}

#[component]
pub(super) fn SetupField(fields: Fields, value: String) -> impl IntoView {
    let hint = "Fetches dependencies, such as npm ci. It has the network, and runs on the target branch's code.";
    view! {
        <Field fields name="setupCommand" label="Set-up command" input=Input::Code value placeholder="Optional" hint />
    }
}

#[component]
pub(super) fn CheckField(fields: Fields, value: String) -> impl IntoView {
    let trying = Mutation::new();
    let trial = RwSignal::new(None);
    let try_check = move || match (fields.filled("repoUrl"), fields.filled("checkCommand")) {
        (None, _) => fields.focus("repoUrl"),
        (_, None) => fields.focus("checkCommand"),
        (Some(repo_url), Some(command)) => {
            trial.set(None);
            let (credential, setup_command) = (fields.filled("credential"), fields.filled("setupCommand"));
            let operation =
                Operation::mutation(Trying { repo_url, credential, setup_command, command: command.clone() });
            trying.send(operation, move |done: TryCheck| trial.set(Some((command, done.try_check))));
        }
    };
    let result = |(command, CheckTrial { passed, output, seconds })| {
        view! { <div class="evidence" role="status"><CheckRun command passed output seconds open=true /></div> }
    };
    view! {
        <Field
            fields
            name="checkCommand"
            label="Check command"
            input=Input::Code
            value
            hint="Runs in the sandbox on every submitted commit. Without one, approvals say UNCHECKED."
        >
            <Button starts=trying on_click=try_check>"Try it"</Button>
        </Field>
        <Show when=move || trying.busy.get()>
            <Notice tone=Tone::Working>"Running in the sandbox. This can take minutes."</Notice>
        </Show>
        <Problem of=trying />
        {move || trial.get().map(result)}
    }
}
