//! The hosts that a workspace's commands may reach without asking.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use crate::{
    api::{WorkspaceLink, schema},
    components::*,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct AllowedHost {
    host: String,
    private: bool,
    granted_by: String,
}

#[derive(QueryVariables)]
struct Allowing {
    workspace: Id,
    host: String,
    private: bool,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Allowing")]
struct AllowHost {
    #[arguments(workspaceId: $workspace, host: $host, private: $private)]
    #[cynic(rename = "allowHost", alias)]
    _allowed: WorkspaceLink,
}

#[component]
pub(super) fn Hosts(workspace: StoredValue<Id>, hosts: Signal<Vec<AllowedHost>>) -> impl IntoView {
    let fields = Fields::new("host");
    let allow = move || {
        let (host, private) = (fields.filled("host").unwrap_or_default(), fields.text("private") == "private");
        let allowing = Allowing { workspace: workspace.get_value(), host, private };
        fields.mutation.tell_then(Operation::<AllowHost, _>::mutation(allowing), move || {
            fields.set("host", "");
            fields.set("private", "public");
        });
    };
    let addresses = move || {
        let input = Input::choice([("public", "Public only"), ("private", "Private too")]);
        let hint = "Private ones are this machine and its network.";
        view! { <Field fields name="private" label="Addresses" input hint /> }
    };
    let hint = "Such as pypi.org or *.example.com.";
    view! {
        <div class="rows">
            {each(move || hosts.get(), |host| host.host.clone(), move |host| move || row(workspace, host.get()))}
            <p class="if-empty">"Commands may reach the hosts listed here. For any other, they ask a person."</p>
        </div>
        <Allowed to=Right::Approve>
            <Form fields on_submit=allow>
                <div class="pair">
                    <Field fields name="host" label="Host" input=Input::Code required=true hint />
                    <Allowed to=Right::Administer>{addresses()}</Allowed>
                </div>
                <div class="actions"><Button starts=fields.mutation>"Allow host"</Button></div>
            </Form>
        </Allowed>
    }
}

fn row(workspace: StoredValue<Id>, AllowedHost { host, private, granted_by }: AllowedHost) -> AnyView {
    grant_row(workspace.get_value(), host, private, format!("Granted by {granted_by}"))
}
