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

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Agent {
    id: Id,
    name: String,
    status: AgentStatus,
    current_tasks: Vec<CurrentTask>,
}

#[component]
pub(super) fn Agents(agents: Signal<Vec<Agent>>) -> impl IntoView {
    let that_are = move |status| agents.get().into_iter().filter(move |agent| agent.status == status);
    let busy = |agent: Memo<Agent>| move || agent.get().busy();
    let resting = move |status, label: &'static str| {
        let names = Memo::new(move |_| that_are(status).collect::<Vec<_>>());
        move || {
            let links: Vec<_> = names.read().iter().map(|agent| view! { <li>{agent.link()}</li> }).collect();
            (!links.is_empty()).then(|| {
                view! {
                    <div class="row agent-row">
                        <p class="who muted"><i class="pulse idle"></i> {format!("{} {label}", links.len())}</p>
                        <ul class="chips grow" aria-label=label>{links}</ul>
                    </div>
                }
            })
        }
    };
    view! {
        <div class="rows">
            {each(move || that_are(AgentStatus::Busy), |agent| agent.id.inner().into(), busy)}
            {resting(AgentStatus::Active, "active")}
            {resting(AgentStatus::Idle, "idle")}
            {resting(AgentStatus::Offline, "offline")}
        </div>
    }
}

impl Agent {
    fn link(&self) -> AnyView {
        view! { <a class="doing" href=format!("/agents#agent-{}", self.id.inner())>{self.name.clone()}</a> }.into_any()
    }

    fn busy(self) -> AnyView {
        let task = |task: &CurrentTask| view! { <li>{task.view()}</li> };
        // It may be in a conversation, or in a workspace that is not the reader's.
        let rest = match self.current_tasks.len() {
            0 => Some("Busy".into()),
            count => (count > TASKS_SHOWN).then(|| format!("and {} more", count - TASKS_SHOWN)),
        };
        view! {
            <div class="row agent-row">
                <p class="who title"><i class="pulse working"></i> {self.link()}</p>
                <ul class="grow current-tasks">
                    {self.current_tasks.iter().take(TASKS_SHOWN).map(task).collect_view()}
                    {rest.map(|rest: String| view! { <li class="muted">{rest}</li> })}
                </ul>
            </div>
        }
        .into_any()
    }
}
