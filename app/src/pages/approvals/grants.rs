//! `/approvals/grants`: the hosts that commands may reach without asking, in all of the reader's workspaces.

use cynic::{Operation, QueryFragment};
use icondata_lu::LuGlobe;
use leptos::prelude::*;

use crate::{
    api::{Query, WorkspaceName, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Grants {
    grants: Vec<Grant>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Grant {
    workspace: WorkspaceName,
    host: String,
    private: bool,
    granted_by: String,
}

#[component]
pub(crate) fn GrantsPage() -> impl IntoView {
    let grants = Query::new(|| Operation::<Grants>::query(()), Change::is_event).view(|data| {
        let key = |grant: &Grant| format!("{} {}", grant.workspace.id.inner(), grant.host);
        let row = |grant: Memo<Grant>| move || row(grant.get());
        let none = || {
            view! {
                <Empty icon=LuGlobe title="No standing grants">
                    <p>"When a command asks for the network, “Always allow these hosts” adds them here."</p>
                </Empty>
            }
        };
        view! {
            <Show when=move || !data.read().grants.is_empty() fallback=none>
                <p class="muted">"Commands may reach these hosts without asking."</p>
                <div class="rows">{each(move || data.get().grants, key, row)}</div>
            </Show>
        }
    });
    let parent = view! { <a href="/approvals">"Approvals"</a> }.into_any();
    view! { <Page title="Standing grants" class="narrow" parent>{grants}</Page> }
}

fn row(Grant { workspace, host, private, granted_by }: Grant) -> AnyView {
    grant_row(workspace.id, host, private, format!("In {}, granted by {granted_by}", workspace.name))
}
