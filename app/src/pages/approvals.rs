//! `/approvals`: each waiting approval with all that is needed to decide it, then those that were decided.

use cynic::{Operation, QueryFragment};
use icondata_lu::LuInbox;
use leptos::prelude::*;

use crate::{
    api::{After, AfterFields, CheckCoverage, PageInfo, Query, TaskLink, WorkspaceLink, is_unchecked, schema},
    clock::Time,
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "After")]
struct Waiting {
    /// Few at a time, since each brings its diff.
    #[arguments(status: PENDING, first: 20, after: $after)]
    approvals: Questions,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "ApprovalConnection")]
struct Questions {
    nodes: Vec<Question>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Approval")]
struct Question {
    #[cynic(spread)]
    approval: Approval,
    task: Option<Task>,
    receipt: Option<Receipt>,
    plan: Option<Plan>,
    created_at: Time,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Task {
    number: i32,
    title: String,
    description_html: String,
    workspace: WorkspaceLink,
    spend: Spend,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "After")]
struct History {
    #[arguments(after: $after)]
    approvals: Records,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "ApprovalConnection")]
struct Records {
    nodes: Vec<Record>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Approval")]
struct Record {
    task: Option<TaskLink>,
    receipt: Option<CheckCoverage>,
    #[cynic(spread)]
    approval: Approval,
}

#[component]
pub(crate) fn ApprovalsPage() -> impl IntoView {
    let (waiting, history) = (waiting(|| None), history(|| None));
    let waiting = waiting.view(|data| {
        view! {
            <Show when=move || data.read().approvals.nodes.is_empty()>
                <Empty icon=LuInbox title="Nothing to approve">
                    <p>"Finished work, plans, and commands that need your permission, wait here for your decision."</p>
                    <a class="button" href="/chat">"Ask for a change"</a>
                </Empty>
            </Show>
            {questions(data)}
        }
    });
    view! {
        <Page title="Approvals">
            {waiting}
            <Section title="History" id="approval-history"><div class="rows">{history.view(records)}</div></Section>
        </Page>
    }
}

fn waiting(after: impl Fn() -> Option<String> + Send + Sync + 'static) -> Query<Waiting> {
    Query::new(move || Operation::query(After { after: after() }), Change::concerns_approvals)
}

fn history(after: impl Fn() -> Option<String> + Send + Sync + 'static) -> Query<History> {
    Query::new(move || Operation::query(After { after: after() }), Change::concerns_approvals)
}

/// Oldest first, so that a new one does not take the place of the one that is being decided.
fn questions(data: Memo<Waiting>) -> AnyView {
    let question = |question: Memo<Question>| {
        let approval = question.get().approval;
        let number = approval.number;
        view! {
            <article class="approval" aria-label=format!("Approval #{number}")>
                {move || asked(question.get())}
                <Decision approval place=number.to_string() />
            </article>
        }
    };
    let key = |question: &Question| question.approval.number.to_string();
    let after = Signal::derive(move || data.read().approvals.page_info.next());
    view! {
        <More after label="Show earlier" page=|after| waiting(move || Some(after.get())).view(questions) />
        {each(move || data.get().approvals.nodes.into_iter().rev(), key, question)}
    }
    .into_any()
}

fn asked(Question { approval, task, receipt, plan, created_at }: Question) -> impl IntoView {
    let number = approval.number;
    let title = task.as_ref().map(|task| task_link(task.number, &task.title));
    let facts = task.as_ref().map(|Task { workspace, spend, .. }| {
        view! {
            <a href=format!("/w/{}", workspace.slug)>{workspace.name.clone()}</a>
            <span>{spend.cost()}</span>
        }
    });
    let request = task.map(|task| task.description_html).filter(|html| !html.is_empty());
    view! {
        <header>
            <h2>{title}</h2>
            <p class="meta"><span>{format!("Approval #{number}")}</span> {facts} <Ago time=created_at /></p>
            {request.map(|html| view! { <blockquote><Prose html /></blockquote> })}
        </header>
        {match (receipt.filter(|_| approval.is_merge()), plan) {
            (Some(receipt), _) => view! { <Evidence receipt /> }.into_any(),
            (_, Some(plan)) => plan.view(),
            _ => view! { <Permit approval /> }.into_any(),
        }}
    }
}

fn records(data: Memo<History>) -> AnyView {
    let decided = move || data.get().approvals.nodes.into_iter().filter(|record| !record.approval.is_pending());
    let after = Signal::derive(move || data.read().approvals.page_info.next());
    view! {
        {each(decided, |record| record.approval.number.to_string(), |data| move || record(data.get()))}
        <More after label="Show earlier" page=|after| history(move || Some(after.get())).view(records) />
    }
    .into_any()
}

fn record(Record { task, receipt, approval }: Record) -> impl IntoView {
    view! {
        <div class="row">
            <div class="grow">
                <p class="title">
                    {task.map(|task| task_link(task.number, &task.title))}
                    {(approval.is_merge() && is_unchecked(&receipt)).then(UncheckedBadge)}
                </p>
                {approval.command().map(|command| view! { <p class="doing"><code>{command}</code></p> })}
                <Outcome approval=approval.clone() />
            </div>
            <span class="muted">{format!("Approval #{}", approval.number)}</span>
        </div>
    }
}
