//! The agents by status, with what each is doing.

use cynic::{Id, QueryFragment};
use leptos::prelude::*;

use crate::{
    api::schema,
    components::each,
    pages::agents::{AgentStatus, CurrentTask},
};

/// Of one agent's. It can have as many as there are workers.
const TASKS_SHOWN: usize = 4;
/// Of those with one status. The rest are on their own page.
const AGENTS_SHOWN: usize = 12;

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Agent {
    id: Id,
    name: String,
    status: AgentStatus,
    origin: Option<String>,
    current_tasks: Vec<CurrentTask>,
}

#[component]
pub(super) fn Agents(agents: Signal<Vec<Agent>>) -> impl IntoView {
    let that_are = move |status| agents.get().into_iter().filter(move |agent| agent.status == status);
    let busy = |agent: Memo<Agent>| move || agent.get().busy();
    // The first few that are busy have rows of their own.
    let resting = move |status, with_rows: usize, label: &'static str| {
        let names = Memo::new(move |_| that_are(status).skip(with_rows).collect::<Vec<_>>());
        move || {
            let count = names.read().len();
            let mut links: Vec<_> = names.read().iter().take(AGENTS_SHOWN).map(Agent::link).collect();
            if count > AGENTS_SHOWN {
                links.push(link("/agents#guests".into(), format!("and {} more", count - AGENTS_SHOWN), None));
            }
            let links: Vec<_> = links.into_iter().map(|link| view! { <li>{link}</li> }).collect();
            (count > 0).then(|| {
                view! {
                    <div class="row agent-row">
                        <p class="who muted"><i class="pulse idle"></i> {format!("{count} {label}")}</p>
                        <ul class="chips grow" aria-label=label>{links}</ul>
                    </div>
                }
            })
        }
    };
    view! {
        <div class="rows">
            {each(move || that_are(AgentStatus::Busy).take(AGENTS_SHOWN), |agent| agent.id.inner().into(), busy)}
            {resting(AgentStatus::Busy, AGENTS_SHOWN, "more busy")}
            {resting(AgentStatus::Active, 0, "active")}
            {resting(AgentStatus::Idle, 0, "idle")}
            {resting(AgentStatus::Offline, 0, "offline")}
        </div>
    }
}

impl Agent {
    fn link(&self) -> AnyView {
        link(format!("/agents#agent-{}", self.id.inner()), self.name.clone(), self.origin.clone())
    }

    fn busy(self) -> AnyView {
        let task = |task: &CurrentTask| view! { <li>{task.view()}</li> };
        let name = self.link();
        // It may be in a conversation, or in a workspace that is not the reader's.
        let rest = match self.current_tasks.len() {
            0 => Some("Busy".into()),
            count => (count > TASKS_SHOWN).then(|| format!("and {} more", count - TASKS_SHOWN)),
        };
        view! {
            <div class="row agent-row">
                <p class="who title"><i class="pulse working"></i> {name}</p>
                <ul class="grow current-tasks">
                    {self.current_tasks.iter().take(TASKS_SHOWN).map(task).collect_view()}
                    {rest.into_iter().chain(self.origin).map(|note| view! { <li class="muted">{note}</li> }).collect_view()}
                </ul>
            </div>
        }
        .into_any()
    }
}

fn link(href: String, text: String, title: Option<String>) -> AnyView {
    view! { <a class="doing" href=href title=title>{text}</a> }.into_any()
}
