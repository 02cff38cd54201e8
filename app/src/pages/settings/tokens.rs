//! The reader's API tokens.

use chrono::{TimeDelta, Utc};
use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use crate::{
    api::{ById, ByIdFields, Mutation, schema},
    clock::{Clock, Time},
    components::*,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct ApiToken {
    id: Id,
    name: String,
    created_at: Time,
    expires_at: Option<Time>,
}

#[derive(QueryVariables)]
struct Creating {
    name: String,
    expires_at: Option<Time>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Creating")]
struct Create {
    #[arguments(name: $name, expiresAt: $expires_at)]
    create_api_token: NewToken,
}

#[derive(QueryFragment)]
struct NewToken {
    token: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Revoke {
    #[arguments(id: $id)]
    #[cynic(rename = "revokeApiToken", alias)]
    _revoked: Id,
}

#[component]
pub(super) fn Tokens(tokens: Signal<Vec<ApiToken>>) -> impl IntoView {
    let fields = Fields::new("token");
    let secret = RwSignal::new(None);
    let create = move || {
        let expires_at = fields.text("expiresAt").parse().ok().map(|days| Utc::now() + TimeDelta::days(days));
        let operation = Operation::mutation(Creating { name: fields.text("name"), expires_at });
        fields.mutation.send(operation, move |new: Create| {
            fields.set("name", "");
            secret.set(Some(new.create_api_token.token));
        });
    };
    let reveal = |token: String| {
        view! {
            <Notice tone=Tone::Proven>
                <p>"Copy this token now. It will not be shown again."</p>
                <code class="secret">{token}</code>
            </Notice>
        }
    };
    let lifetimes = Input::choice([("30", "In 30 days"), ("90", "In 90 days"), ("365", "In a year"), ("", "Never")]);
    view! {
        <div class="rows">
            {each(move || tokens.get(), |token| token.id.inner().into(), |token| row(token.get()))}
            <p class="if-empty">"A token lets a script use the GraphQL API with your rights."</p>
        </div>
        {move || secret.get().map(reveal)}
        <Form fields on_submit=create>
            <div class="pair">
                <Field fields name="name" label="Token name" required=true />
                <Field fields name="expiresAt" label="Expires" input=lifetimes value="90" />
            </div>
            <div class="actions"><Button starts=fields.mutation>"Create token"</Button></div>
        </Form>
    }
}

fn row(ApiToken { id, name, created_at, expires_at }: ApiToken) -> impl IntoView {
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
                <p class="meta"><span>"Created " <Ago time=created_at /></span> {expiry}</p>
                <Problem of=revoking />
            </div>
            <Button class="danger" starts=revoking on_click=revoke>"Revoke"</Button>
        </div>
    }
}
