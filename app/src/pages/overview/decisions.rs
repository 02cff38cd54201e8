//! The approvals that the reader can decide.

use cynic::QueryFragment;
use icondata_lu::{LuHand, LuInbox, LuShieldAlert};
use leptos::prelude::*;

use super::need::Need;
use crate::{
    api::{CheckCoverage, TaskLink, is_unchecked, schema},
    clock::Time,
    components::{Ago, Approval, Icon, UncheckedBadge},
    words,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "ApprovalConnection")]
pub(super) struct Decisions {
    nodes: Vec<Approval>,
    #[cynic(rename = "nodes", alias)]
    subjects: Vec<Subject>,
    total_count: i32,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Approval")]
struct Subject {
    task: Option<TaskLink>,
    receipt: Option<CheckCoverage>,
    created_at: Time,
}

impl Decisions {
    pub(super) fn view(self) -> AnyView {
        let more = (self.total_count as usize).saturating_sub(self.nodes.len());
        let more = (more > 0).then(|| Need::new(LuInbox, words::count(more, "more approval"), "", "/approvals"));
        let rows: Vec<_> = self.nodes.into_iter().zip(self.subjects).map(need).chain(more).map(Need::view).collect();
        view! {
            <div class="rows">
                {rows}
                <p class="if-empty">"Nothing needs you. Changes, plans, commands and questions will wait here."</p>
            </div>
        }
        .into_any()
    }
}

fn need((approval, Subject { task, receipt, created_at }): (Approval, Subject)) -> Need {
    let title = task
        .map_or_else(|| format!("Approval #{}", approval.number), |task| format!("#{} {}", task.number, task.title));
    let mut marks = Vec::new();
    if approval.unconfined {
        marks.push(view! { <span class="badge unchecked"><Icon icon=LuShieldAlert /> "UNCONFINED"</span> }.into_any());
    }
    if approval.is_merge() && is_unchecked(&receipt) {
        marks.push(UncheckedBadge().into_any());
    }
    marks.push(view! { <Ago time=created_at /> }.into_any());
    let href = format!("/approvals?id={}", approval.number);
    Need { command: approval.command(), marks, ..Need::new(LuHand, title, approval.request(), &href) }
}
