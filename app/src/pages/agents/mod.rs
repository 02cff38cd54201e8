//! `/agents`: who is at work on what, and the roles that agents are made from.

mod agent;
mod agent_form;
mod models;
mod role;
mod role_form;
mod shutdown;

use cynic::{Operation, QueryFragment};
use leptos::prelude::*;
use leptos_router::hooks::use_location;

pub(super) use self::agent::{AgentStatus, CurrentTask};
use self::{agent::Agent, agent_form::AgentForm, models::Models, role::Role, role_form::RoleForm};
use crate::{
    api::{Query, schema},
    components::{Button, Dialog, DialogState, FilterBar, Filters, Page, Right, Rights, Section, each},
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Crew {
    agents: Vec<Agent>,
    viewer: Rights,
}

/// Apart, since prompts are long and the agents are read again at every step.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Roles {
    roles: Vec<Role>,
}

/// What the rows and the forms share.
#[derive(Clone, Copy)]
struct Roster {
    rights: Memo<Rights>,
    admin: Memo<bool>,
    roles: Memo<Vec<Role>>,
    models: Models,
}

#[component]
pub(crate) fn AgentsPage() -> impl IntoView {
    let crew = Query::new(|| Operation::<Crew>::query(()), Change::moves_a_card);
    let roles =
        Query::new(|| Operation::<Roles>::query(()), |change| change.is_about("role") || change.is_about("model"));
    Models::view(move |models| {
        roles.view(move |roles| {
            crew.view(move |crew| {
                let (admin, roles) = (
                    Memo::new(move |_| crew.read().viewer.has(Right::Administer)),
                    Memo::new(move |_| roles.get().roles),
                );
                page(crew, Roster { rights: Memo::new(move |_| crew.read().viewer), admin, roles, models })
            })
        })
    })
}

fn page(crew: Memo<Crew>, roster: Roster) -> AnyView {
    let (new_agent, new_role) = (DialogState::default(), DialogState::default());
    // The router looks for a link's anchor before the rows are there.
    let hash = use_location().hash;
    Effect::new(move |_| {
        document().get_element_by_id(hash.read().strip_prefix('#')?).map(|row| row.scroll_into_view())
    });
    let action = view! {
        <Show when=move || roster.admin.get()>
            <Button on_click=move || new_role.show()>"New role"</Button>
            <Button class="primary" on_click=move || new_agent.show()>"New agent"</Button>
        </Show>
    };
    let filters = Filters::new();
    let agents = move |of_one_workspace: bool| {
        let shown = move || {
            let words = filters.get("search").filter(|_| of_one_workspace).unwrap_or_default();
            let mut agents = crew.get().agents;
            agents.retain(|agent| agent.origin.is_some() == of_one_workspace && agent.matches(&words));
            agents
        };
        each(shown, Agent::key, move |agent| agent::row(agent, roster))
    };
    let roles = each(move || roster.roles.get(), |role| role.name.clone(), move |role| role::row(role, roster));
    view! {
        <Page title="Agents" class="crew" action=action.into_any()>
            <section class="rows" aria-label="Agents">{agents(false)}</section>
            <Section title="Outside agents and teammates" id="guests">
                <a class="see-all" href="/settings/tokens#outside-agents">"Connect"</a>
                <FilterBar filters names=&["search"]>{filters.text("search", "Search these")}</FilterBar>
                <div class="rows" tabindex="0">
                    {agents(true)}
                    <p class="if-empty">"None found. Agents that join over MCP, and those that a lead spawns, appear here."</p>
                </div>
            </Section>
            <Section title="Roles" id="roles">
                <p class="muted">"A role is a prompt, a set of tools and a model. A second agent of a role takes over work that the first fails at."</p>
                <div class="rows">{roles}</div>
            </Section>
            <Dialog title="New agent" state=new_agent><AgentForm roster editing=new_agent /></Dialog>
            <Dialog title="New role" state=new_role><RoleForm roster editing=new_role /></Dialog>
        </Page>
    }
    .into_any()
}
