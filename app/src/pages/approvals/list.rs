//! The approvals that wait and those that were decided, newest first.

use cynic::{Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use crate::{
    api::{ApprovalStatus, CheckCoverage, PageInfo, Query, WorkspaceLink, is_unchecked, schema},
    clock::Time,
    components::*,
    live::Change,
};

#[derive(QueryVariables)]
struct Listing {
    status: Option<ApprovalStatus>,
    decided: Option<bool>,
    first: i32,
    after: Option<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Listing")]
struct Inbox {
    #[arguments(status: $status, decided: $decided, first: $first, after: $after)]
    approvals: ApprovalConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ApprovalConnection {
    nodes: Vec<Entry>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Approval")]
struct Entry {
    #[cynic(spread)]
    approval: Approval,
    task: Option<Task>,
    receipt: Option<CheckCoverage>,
    created_at: Time,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Task {
    number: i32,
    title: String,
    workspace: WorkspaceLink,
}

#[derive(Clone, Copy)]
pub(super) struct List {
    decided: bool,
    query: Query<Inbox>,
}

impl List {
    pub(super) fn waiting() -> Self {
        Self::page(false, None)
    }

    pub(super) fn history() -> Self {
        Self::page(true, None)
    }

    /// `shown` is the number of the approval that is open.
    pub(super) fn view(self, shown: Memo<Option<i32>>) -> AnyView {
        self.query.view(move |data| {
            let key = |entry: &Entry| entry.approval.number.to_string();
            let after = Signal::derive(move || data.read().approvals.page_info.next());
            view! {
                {each(move || data.get().approvals.nodes, key, move |entry| row(entry, shown))}
                <More after label="Show earlier" page=move |after| Self::page(self.decided, Some(after)).view(shown) />
            }
        })
    }

    fn page(decided: bool, after: Option<Memo<String>>) -> Self {
        let operation = move || {
            Operation::query(Listing {
                status: (!decided).then_some(ApprovalStatus::Pending),
                decided: decided.then_some(true),
                first: if decided { 10 } else { 20 },
                after: after.map(|after| after.get()),
            })
        };
        Self { decided, query: Query::new(operation, Change::concerns_approvals) }
    }
}

pub(super) fn address(number: i32) -> String {
    format!("/approvals?id={number}")
}

fn row(entry: Memo<Entry>, shown: Memo<Option<i32>>) -> AnyView {
    let number = entry.read().approval.number;
    let current = move || (shown.get() == Some(number)).then_some("true");
    view! { <a class="row" href=address(number) data-number=number aria-current=current>{move || summary(entry.get())}</a> }
        .into_any()
}

fn summary(Entry { approval, task, receipt, created_at }: Entry) -> AnyView {
    let (icon, kind) = approval.subject();
    let is_mine = approval.is_pending() && approval.why_not.is_none();
    let (title, workspace) = match task {
        Some(Task { number, title, workspace }) => (format!("#{number} {title}"), Some(workspace.name)),
        None => (format!("Approval #{}", approval.number), None),
    };
    let about = workspace.map_or_else(|| kind.into(), |workspace| format!("{kind} · {workspace}"));
    let standing = match approval.is_pending() {
        true => view! { <Ago time=created_at /> }.into_any(),
        false => view! { <Outcome approval=approval.clone() /> }.into_any(),
    };
    view! {
        <Icon icon class=if is_mine { "needs-you" } else { "waiting" } />
        <div class="grow">
            <p class="gist">{title}</p>
            {approval.command().map(|command| view! { <p class="doing"><code>{command}</code></p> })}
            <div class="meta">
                <span class="doing">{about}</span>
                {(approval.is_pending() && !is_mine).then(|| view! { <span>"For someone else"</span> })}
                {(approval.is_merge() && is_unchecked(&receipt)).then(UncheckedBadge)}
                {approval.unconfined.then(|| view! { <Badge tone=Tone::Failed text="Unconfined" /> })}
                {standing}
            </div>
        </div>
    }
    .into_any()
}
