//! One approval: what was asked, the evidence, and the decision.

use cynic::QueryFragment;
use icondata_lu::LuChevronLeft;
use leptos::prelude::*;

use super::keys;
use crate::{
    api::{Agent, WorkspaceLink, schema},
    clock::Time,
    components::*,
};

#[derive(Clone, PartialEq)]
pub(super) struct Asked {
    approval: Approval,
    case: Case,
}

/// What there is to judge an approval by.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Approval")]
pub(super) struct Case {
    number: i32,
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
    agent: Option<Agent>,
    spend: Spend,
}

impl Asked {
    /// The two are read side by side, and the newest approval can change in between.
    pub(super) fn new(approval: Approval, case: Case) -> Option<Self> {
        (approval.number == case.number).then_some(Self { approval, case })
    }

    pub(super) fn number(&self) -> i32 {
        self.approval.number
    }
}

pub(super) fn view(asked: Memo<Asked>) -> AnyView {
    let Asked { approval, case: Case { receipt, plan, created_at, .. } } = asked.get();
    let number = approval.number;
    let task = Memo::new(move |_| asked.read().case.task.clone());
    let matter = match receipt.filter(|_| approval.is_merge()) {
        Some(first) => {
            let receipt = Signal::derive(move || asked.read().case.receipt.clone().unwrap_or_else(|| first.clone()));
            view! { <Evidence receipt /> }.into_any()
        }
        None => approval.matter(plan),
    };
    let approval = Memo::new(move |_| asked.read().approval.clone());
    let decided = move || {
        view! {
            <div class="decision decided" role="status">
                <Outcome approval=approval.get() />
                <Button class="onward" on_click=keys::onward(number)>"Next"</Button>
            </div>
        }
    };
    view! {
        <a class="back" href="/approvals"><Icon icon=LuChevronLeft /> "All approvals"</a>
        <article class="approval" aria-label=format!("Approval #{number}")>
            {move || header(number, task.get(), created_at)}
            {matter}
            <Show when=move || approval.read().is_pending() fallback=decided>
                <Decision approval place=number.to_string() />
            </Show>
        </article>
    }
    .into_any()
}

fn header(number: i32, task: Option<Task>, asked_at: Time) -> AnyView {
    let title = task.as_ref().map(|task| task_link(task.number, &task.title));
    let facts = task.as_ref().map(|Task { workspace, agent, spend, .. }| {
        view! {
            <a href=format!("/w/{}", workspace.slug)>{workspace.name.clone()}</a>
            {agent.as_ref().map(|agent| view! { <span>{agent.name.clone()}</span> })}
            <span>{spend.cost()}</span>
        }
    });
    let request = task.map(|task| task.description_html).filter(|html| !html.is_empty());
    view! {
        <header>
            <h2>{title}</h2>
            <p class="meta"><span>{format!("Approval #{number}")}</span> {facts} <Ago time=asked_at /></p>
            {request.map(|html| view! { <blockquote tabindex="0"><Prose html /></blockquote> })}
        </header>
    }
    .into_any()
}
