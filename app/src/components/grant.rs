//! A host that commands may reach without asking.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Allowed, Badge, Button, Problem, Right, Tone};
use crate::api::{Mutation, WorkspaceLink, schema};

#[derive(QueryVariables)]
struct Revoking {
    workspace: Id,
    host: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Revoking")]
struct RevokeHost {
    #[arguments(workspaceId: $workspace, host: $host)]
    #[cynic(rename = "revokeHost", alias)]
    _revoked: WorkspaceLink,
}

/// `origin` says who granted it.
pub(crate) fn grant_row(workspace: Id, host: String, private: bool, origin: String) -> AnyView {
    let (revoking, name) = (Mutation::new(), host.clone());
    let revoke = Callback::new(move |()| {
        let variables = Revoking { workspace: workspace.clone(), host: host.clone() };
        revoking.tell(Operation::<RevokeHost, _>::mutation(variables));
    });
    view! {
        <div class="row slim">
            <div class="grow">
                <p class="title">
                    <code>{name}</code>
                    {private.then(|| view! { <Badge tone=Tone::NeedsYou text="Private address" /> })}
                </p>
                <p class="meta">{origin}</p>
                <Problem of=revoking />
            </div>
            <Allowed to=Right::Approve><Button class="quiet" starts=revoking on_click=revoke>"Revoke"</Button></Allowed>
        </div>
    }
    .into_any()
}
