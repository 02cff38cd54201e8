//! The tokens with which outside agents join, and what to paste into their clients.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{
    secret,
    tokens::{NewToken, Tokens},
};
use crate::{
    api::{ById, ByIdFields, schema},
    clipboard,
    components::*,
};

/// Stands for the token in a guide's text.
const PLACEHOLDER: &str = "YOUR_AGENT_TOKEN";

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct ClientGuide {
    name: String,
    advice: String,
    text: String,
}

#[derive(QueryVariables)]
struct Creating {
    workspace: Id,
    name: String,
    roles: Option<Vec<String>>,
    silence: Option<i32>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Creating")]
struct Create {
    #[arguments(workspaceId: $workspace, name: $name, roles: $roles, silenceSeconds: $silence)]
    create_agent_token: NewToken,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Revoke {
    #[arguments(id: $id)]
    #[cynic(rename = "revokeAgentToken", alias)]
    _revoked: Id,
}

pub(super) fn section(data: Memo<Tokens>) -> AnyView {
    let (creating, made) = (DialogState::default(), RwSignal::new(None));
    let tokens = entries(Signal::derive(move || data.get().agent_token_entries), |revoking, id| {
        revoking.tell(Operation::<Revoke, _>::mutation(ById { id }));
    });
    let guides = data.get_untracked().client_guides.into_iter().enumerate();
    let guides: Vec<_> = guides.map(|(index, guide)| guide.view(index, made)).collect();
    view! {
        <Section title="Outside agents" id="outside-agents">
            <p class="muted">
                "With an agent token, Claude Code, Codex or another MCP client joins one workspace and takes tasks there."
            </p>
            <div class="rows">{tokens} <p class="if-empty">"There are no agent tokens."</p></div>
            {move || made.get().map(|token| secret("This token will not be shown again. For now, the texts below hold it.", token))}
            <Allowed to=Right::Work>
                <div class="actions"><Button on_click=move || creating.show()>"New agent token"</Button></div>
            </Allowed>
            <div class="rows">{guides}</div>
            <Dialog title="New agent token" state=creating>{form(data, creating, made)}</Dialog>
        </Section>
    }
    .into_any()
}

fn form(data: Memo<Tokens>, dialog: DialogState, made: RwSignal<Option<String>>) -> AnyView {
    let (fields, workspaces) = (Fields::new("agent-token"), Input::Choice(data.read_untracked().workspaces.choices()));
    let create = move || {
        let creating = Creating {
            workspace: Id::new(fields.text("workspaceId")),
            name: fields.text("name"),
            roles: Some(fields.items("roles", &[','])),
            silence: fields.text("silenceSeconds").parse().ok(),
        };
        fields.mutation.send(Operation::mutation(creating), move |new: Create| {
            made.set(Some(new.create_agent_token.token));
            dialog.finish();
        });
    };
    let silences =
        Input::choice([("300", "5 minutes"), ("1800", "30 minutes"), ("7200", "2 hours"), ("86400", "A day")]);
    view! {
        <Form fields on_submit=create>
            <div class="pair">
                <Field fields name="name" label="Name" placeholder="Such as laptop" required=true />
                <Field fields name="workspaceId" label="Workspace" input=workspaces required=true />
            </div>
            <Field fields name="roles" label="Roles" input=Input::Code placeholder="Such as coder, tester" hint="With none, its agents may take any." />
            <Field
                fields
                name="silenceSeconds"
                label="Longest silence"
                input=silences
                value="1800"
                hint="After that, an agent counts as offline and its tasks are handed back."
            />
            <div class="actions"><Button class="primary" starts=fields.mutation>"Create token"</Button></div>
        </Form>
    }
    .into_any()
}

impl ClientGuide {
    fn view(self, index: usize, token: RwSignal<Option<String>>) -> AnyView {
        let Self { name, advice, text } = self;
        let text = move || {
            let filled = text.replace(PLACEHOLDER, token.read().as_deref().unwrap_or(PLACEHOLDER));
            to_copy(format!("client-{index}"), filled)
        };
        view! { <details class="client"><summary>{name}</summary> <p class="muted">{advice}</p> {text}</details> }
            .into_any()
    }
}

fn to_copy(id: String, text: String) -> AnyView {
    let (label, place) = (RwSignal::new("Copy"), id.clone());
    let copy = move || label.set(if clipboard::copy(&place) { "Copied" } else { "Copy it by hand" });
    view! {
        <div id=id><Output text /></div>
        <Button on_click=copy>{move || label.get()}</Button>
    }
    .into_any()
}
