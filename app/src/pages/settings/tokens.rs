//! `/settings/tokens`: the reader's API tokens, and those of outside agents.

use chrono::{TimeDelta, Utc};
use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{
    outside_agents::{self, ClientGuide},
    reach::{self, Standing},
    secret, tab,
};
use crate::{
    api::{ById, ByIdFields, Mutation, Query, WorkspaceName, WorkspaceNames, schema},
    clock::{Clock, Time},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
pub(super) struct Tokens {
    viewer: Viewer,
    #[arguments(first: 200)]
    pub(super) workspaces: WorkspaceNames,
    pub(super) agent_token_entries: Vec<Entry>,
    pub(super) client_guides: Vec<ClientGuide>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Viewer {
    standing: Standing,
    api_tokens: Vec<ApiToken>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ApiToken {
    id: Id,
    name: String,
    standing: Option<Standing>,
    workspaces: Option<Vec<WorkspaceName>>,
    created_at: Time,
    expires_at: Option<Time>,
}

#[derive(QueryVariables)]
struct Creating {
    name: String,
    expires_at: Option<Time>,
    standing: Option<Standing>,
    workspaces: Option<Vec<Id>>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Creating")]
struct Create {
    #[arguments(name: $name, expiresAt: $expires_at, standing: $standing, workspaceIds: $workspaces)]
    create_api_token: NewToken,
}

#[derive(QueryFragment)]
pub(super) struct NewToken {
    pub(super) token: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Revoke {
    #[arguments(id: $id)]
    #[cynic(rename = "revokeApiToken", alias)]
    _revoked: Id,
}

#[component]
pub(crate) fn TokensPage() -> impl IntoView {
    let tokens = Query::new(|| Operation::<Tokens>::query(()), Change::concerns_no_task);
    tab("Tokens", move |_| {
        tokens.view(|data| {
            let (creating, made) = (DialogState::default(), RwSignal::new(None));
            view! {
                <Section title="API tokens">
                    <p class="muted">
                        "A token lets a script or the " <code>"muster"</code> " command act as you. The "
                        <a href="/explorer" rel="external">"explorer"</a> " shows all that the API can do."
                    </p>
                    <div class="rows">
                        {each(move || data.get().viewer.api_tokens, |token| token.id.inner().into(), |token| row(token.get()))}
                        <p class="if-empty">"You have none."</p>
                    </div>
                    {move || made.get().map(|token| secret("Copy this token now. It will not be shown again.", token))}
                    <div class="actions"><Button class="primary" on_click=move || creating.show()>"New token"</Button></div>
                    <Dialog title="New token" state=creating>{form(data.get_untracked(), creating, made)}</Dialog>
                </Section>
                {outside_agents::section(data)}
            }
        })
    })
}

fn form(Tokens { viewer, workspaces, .. }: Tokens, dialog: DialogState, made: RwSignal<Option<String>>) -> AnyView {
    let (fields, all) = (Fields::new("token"), workspaces.nodes);
    let boxes = reach::workspace_boxes(fields, "With none ticked, it sees all that you do.", all.clone(), &[]);
    let create = move || {
        let expires_at = fields.text("expiresAt").parse().ok().map(|days| Utc::now() + TimeDelta::days(days));
        let workspaces = Some(reach::ticked(fields, all.clone())).filter(|ticked| !ticked.is_empty());
        let creating =
            Creating { name: fields.text("name"), expires_at, standing: Standing::chosen(fields), workspaces };
        fields.mutation.send(Operation::mutation(creating), move |new: Create| {
            made.set(Some(new.create_api_token.token));
            dialog.finish();
        });
    };
    let lifetimes = Input::choice([("30", "In 30 days"), ("90", "In 90 days"), ("365", "In a year"), ("", "Never")]);
    let mut standings = viewer.standing.choices();
    standings.push((String::new(), "All that you may, your account too".into()));
    let usual = if viewer.standing == Standing::Viewer { Standing::Viewer } else { Standing::Member };
    view! {
        <Form fields on_submit=create>
            <div class="pair">
                <Field fields name="name" label="Token name" required=true />
                <Field fields name="expiresAt" label="Expires" input=lifetimes value="90" />
            </div>
            <Field fields name="standing" label="Rights" input=Input::Choice(standings) value=usual.name() />
            {boxes}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Create token"</Button></div>
        </Form>
    }
    .into_any()
}

fn row(ApiToken { id, name, standing, workspaces, created_at, expires_at }: ApiToken) -> impl IntoView {
    let rights = match (standing, workspaces) {
        (None, None) => "All your rights".into(),
        (Some(standing), None) => standing.name().into(),
        (None | Some(Standing::Admin), Some(workspaces)) => {
            format!("At most: {}", reach::in_words(Standing::Approver, &workspaces))
        }
        (Some(standing), Some(workspaces)) => reach::in_words(standing, &workspaces),
    };
    let (revoking, clock) = (Mutation::new(), expect_context::<Clock>());
    let revoke = move || revoking.tell(Operation::<Revoke, _>::mutation(ById { id: id.clone() }));
    let expiry = expires_at.map(|time| {
        let verb = move || if clock.seconds_since(time) < 0 { "Expires " } else { "Expired " };
        view! { <span>{verb} <Ago time /></span> }
    });
    view! {
        <div class="row">
            <div class="grow">
                <p class="title">{name}</p>
                <p class="meta"><span>{rights}</span> <span>"Created " <Ago time=created_at /></span> {expiry}</p>
                <Problem of=revoking />
            </div>
            <Button class="danger" starts=revoking on_click=revoke>"Revoke"</Button>
        </div>
    }
}
