//! `/`: what needs the reader, what stands in the way, who is doing what, and how the work is going.

mod agents;
mod checklist;
mod decisions;
mod need;
mod problems;
mod throughput;

use cynic::{Operation, QueryFragment};
use icondata_lu::LuUsers;
use leptos::prelude::*;

use self::{
    agents::{Agent, Agents},
    checklist::{FirstStep, Progress, checklist},
    decisions::Decisions,
    problems::{Strangers, Trouble, problems},
    throughput::{DayOfWork, throughput},
};
use crate::{
    api::{Mutation, Query, WorkspaceNames, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Overview {
    installation: Installation,
    #[arguments(first: 1)]
    workspaces: WorkspaceNames,
    #[arguments(mine: true, first: 8)]
    approvals: Decisions,
    problems: Vec<Trouble>,
    caps: Vec<Cap>,
    throughput: Vec<DayOfWork>,
    #[arguments(first: 10)]
    activity: EventConnection,
}

/// What moves with each step of an agent, and not only with an event.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Work {
    agents: Vec<Agent>,
    spend: SpendReport,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Installation {
    frozen_by: Option<String>,
    first_steps: Vec<FirstStep>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct SpendReport {
    today: Spend,
    days: Vec<SpendLine>,
}

#[derive(Clone, Copy)]
struct Parts {
    data: Memo<Overview>,
    work: Query<Work>,
    strangers: Query<Strangers>,
    progress: Memo<Progress>,
}

#[component]
pub(crate) fn OverviewPage() -> impl IntoView {
    let overview = Query::new(|| Operation::<Overview>::query(()), Change::is_event);
    let work = Query::new(|| Operation::<Work>::query(()), |_| true);
    let strangers = Query::new(|| Operation::<Strangers>::query(()), Change::is_event);
    overview.view(move |data| {
        let progress = Memo::new(move |_| Progress::of(&data.read().installation.first_steps));
        let parts = Parts { data, work, strangers, progress };
        let (freezing, frozen) =
            (Mutation::new(), Signal::derive(move || data.read().installation.frozen_by.is_some()));
        let action = view! { <Allowed to=Right::Approve><FreezeSwitch frozen freezing /></Allowed> }.into_any();
        // Only an admin has first steps, and can add a workspace.
        let outsider =
            move || data.with(|data| data.workspaces.nodes.is_empty() && data.installation.first_steps.is_empty());
        view! {
            <Page title="Overview" class="split overview" action>
                <Show when=move || !outsider() fallback=no_workspace>
                    <div class="lead"><Problem of=freezing /> {parts.lead()}</div>
                    <Show when=move || progress.get() != Progress::Fresh><aside>{parts.aside()}</aside></Show>
                </Show>
            </Page>
        }
    })
}

impl Parts {
    fn lead(self) -> AnyView {
        let Self { data, work, strangers, progress } = self;
        let under_way = move || progress.get() != Progress::Fresh;
        let unlisted = move |trouble: &Trouble| under_way() || !trouble.is_first_step();
        let troubles = Memo::new(move |_| data.get().problems.into_iter().filter(unlisted).collect());
        let caps = Memo::new(move |_| data.get().caps);
        let decisions = Memo::new(move |_| data.get().approvals);
        view! {
            <Show when=move || !under_way()>{self.checklist()}</Show>
            <Show when=under_way><Section title="Needs you">{move || decisions.get().view()}</Section></Show>
            {problems(troubles, caps, strangers)}
            <Show when=under_way>
                <Section title="Agents">
                    {work.view(|work| view! { <Agents agents=Signal::derive(move || work.get().agents) /> })}
                </Section>
                <Section title="Recent activity">
                    <a class="see-all" href="/activity">"All activity"</a>
                    <Activity events=Signal::derive(move || data.get().activity.nodes) />
                </Section>
            </Show>
        }
        .into_any()
    }

    fn aside(self) -> AnyView {
        let days = Memo::new(move |_| self.data.get().throughput);
        let spend = |work: Memo<Work>| {
            let report = Memo::new(move |_| work.get().spend);
            move || report.with(|report| (report.today.figure(), SpendLine::chart(&report.days)))
        };
        view! {
            <Show when=move || self.progress.get() == Progress::Started>{self.checklist()}</Show>
            <Section title="Throughput">{move || throughput(&days.read())}</Section>
            <Section title="Spent today">
                <a class="see-all" href="/spend">"All spend"</a>
                {self.work.view(spend)}
            </Section>
        }
        .into_any()
    }

    fn checklist(self) -> AnyView {
        let steps = move || checklist(&self.data.read().installation.first_steps);
        view! { <Section title="Get started">{steps}</Section> }.into_any()
    }
}

fn no_workspace() -> AnyView {
    view! {
        <Empty icon=LuUsers title="You are not in a workspace yet">
            <p>"Ask an admin to add you to one. Its tasks, approvals and activity will then appear here."</p>
            <a class="button" href="/settings">"Go to your account"</a>
        </Empty>
    }
    .into_any()
}
