//! `/`: what needs the reader, what is being worked on, and what has happened.

mod needs_you;

use cynic::{Operation, QueryFragment};
use icondata_lu::{LuCircle, LuCircleCheck, LuWallet};
use leptos::prelude::*;

use self::needs_you::{ChatTroubles, NeedsYou, Troubles};
use crate::{
    api::{Mutation, Query, TaskLink, WorkspaceLink, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Overview {
    #[arguments(status: IN_PROGRESS, first: 12)]
    #[cynic(rename = "tasks", alias)]
    coding: Cards,
    #[arguments(status: REVIEW, first: 12)]
    #[cynic(rename = "tasks", alias)]
    reviewing: Cards,
    #[arguments(status: ASSIGNED, first: 6)]
    #[cynic(rename = "tasks", alias)]
    queued: Cards,
    #[arguments(first: 1)]
    tasks: TaskConnection,
    #[arguments(first: 1)]
    workspaces: WorkspaceConnection,
    installation: Installation,
    spend: SpendReport,
    agents: Vec<Agent>,
    #[arguments(first: 12)]
    activity: EventConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct TaskConnection {
    nodes: Vec<TaskLink>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct WorkspaceConnection {
    nodes: Vec<WorkspaceLink>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Installation {
    has_model: bool,
    frozen_by: Option<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct SpendReport {
    today: Spend,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Agent {
    name: String,
    role: String,
    working: bool,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct EventConnection {
    nodes: Vec<Event>,
}

#[component]
pub(crate) fn OverviewPage() -> impl IntoView {
    let overview = Query::new(|| Operation::<Overview>::query(()), |_| true);
    let troubles = Query::new(|| Operation::<Troubles>::query(()), Change::is_event);
    let chat_troubles = Query::new(|| Operation::<ChatTroubles>::query(()), Change::is_event);
    overview.view(move |data| {
        let in_flight = move || {
            let Overview { coding, reviewing, queued, .. } = data.get();
            let cards = [coding, reviewing, queued].into_iter().flat_map(|cards| cards.nodes);
            cards.filter(|card| !card.needs_you()).collect()
        };
        let (freezing, frozen) =
            (Mutation::new(), Signal::derive(move || data.read().installation.frozen_by.is_some()));
        let action = view! {
            <a class="button quiet square narrow-only" href="/spend" aria-label="Spend"><Icon icon=LuWallet /></a>
            <FreezeSwitch frozen freezing />
        }
        .into_any();
        view! {
            <Page title="Overview" class="split" action>
                <div class="lead">
                    <Problem of=freezing />
                    {move || checklist(&data.read())}
                    <Section title="Needs you"><NeedsYou troubles chat_troubles /></Section>
                    <Section title="In flight">
                        <div class="card-grid">
                            {Card::list(in_flight)}
                            <p class="if-empty">
                                "No agent is at work on a task. " <a href="/chat">"Ask for a change"</a> "."
                            </p>
                        </div>
                    </Section>
                    <Section title="Recent activity">
                        <Activity events=Signal::derive(move || data.get().activity.nodes) />
                    </Section>
                </div>
                <aside>
                    <Section title="Spent today">
                        <a class="today" href="/spend">{move || data.read().spend.today.figure()}</a>
                    </Section>
                    <Section title="Agents">
                        <ul class="agents">{move || data.get().agents.into_iter().map(agent).collect_view()}</ul>
                    </Section>
                </aside>
            </Page>
        }
    })
}

/// Shown until the first task exists.
fn checklist(overview: &Overview) -> Option<AnyView> {
    let steps = [
        (
            overview.installation.has_model,
            "Connect a model",
            "Anthropic, OpenAI or a compatible server.",
            "/setup/model",
        ),
        (
            !overview.workspaces.nodes.is_empty(),
            "Add a repository",
            "With the command that checks it.",
            "/setup/repository",
        ),
        (false, "Ask for a change", "Tell the concierge what you want, in your own words.", "/chat"),
    ];
    let step = |(done, title, text, href)| {
        let (icon, class) = if done { (LuCircleCheck, "proven") } else { (LuCircle, "waiting") };
        view! {
            <a class="row" href=href>
                <Icon icon class />
                <div class="grow"><p class="title">{title}</p> <p class="muted">{text}</p></div>
                {done.then(|| view! { <span class="muted">"Done"</span> })}
            </a>
        }
    };
    overview.tasks.nodes.is_empty().then(|| {
        view! {
            <Section title="Get started"><div class="rows">{steps.into_iter().map(step).collect_view()}</div></Section>
        }
        .into_any()
    })
}

fn agent(Agent { name, role, working }: Agent) -> impl IntoView {
    let role = (!name.eq_ignore_ascii_case(&role)).then_some(role);
    view! {
        <li class:working=working>
            <i class=if working { "pulse" } else { "pulse idle" }></i>
            <b>{name}</b>
            <span class="muted grow">{role}</span>
            <span>{if working { "Working" } else { "Idle" }}</span>
        </li>
    }
}
