//! Everything that waits for a person, in one list.

use cynic::QueryFragment;
use icondata_lu::{LuCirclePause, LuCpu, LuHand, LuShieldAlert, LuUserRound, LuWallet, LuWifiOff};
use leptos::prelude::*;

use crate::{
    api::{CheckCoverage, Query, TaskLink, is_unchecked, schema},
    components::{Approval, Cap, Icon, UncheckedBadge},
    words,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
pub(super) struct Troubles {
    installation: Installation,
    #[arguments(status: PENDING, first: 8)]
    approvals: ApprovalConnection,
    #[arguments(status: BLOCKED, first: 8)]
    tasks: TaskConnection,
    caps: Vec<Cap>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Installation {
    has_model: bool,
    sandbox_problem: Option<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ApprovalConnection {
    nodes: Vec<Question>,
    total_count: i32,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Approval")]
struct Question {
    #[cynic(spread)]
    approval: Approval,
    task: Option<TaskLink>,
    receipt: Option<CheckCoverage>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct TaskConnection {
    nodes: Vec<Task>,
    total_count: i32,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Task {
    number: i32,
    title: String,
    status_reason: Option<String>,
}

/// Asked for apart, since only admins may see these.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
pub(super) struct ChatTroubles {
    chat_platforms: Vec<ChatPlatform>,
    #[arguments(first: 3)]
    strangers: ChatAccountConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ChatPlatform {
    name: String,
    problem: Option<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ChatAccountConnection {
    nodes: Vec<ChatAccount>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ChatAccount {
    name: String,
    platform: String,
}

struct Need {
    icon: icondata_core::Icon,
    title: String,
    detail: String,
    href: Option<String>,
    command: Option<String>,
    unchecked: bool,
    unconfined: bool,
}

#[component]
pub(super) fn NeedsYou(troubles: Query<Troubles>, chat_troubles: Query<ChatTroubles>) -> impl IntoView {
    view! {
        <div class="rows">
            {troubles.view(|data| move || rows(data.get().needs()))}
            {chat_troubles.settled(|data| move || data.get().map(|data| rows(data.needs())))}
            <p class="if-empty">"Nothing needs you. Approvals and blocked tasks will appear here."</p>
        </div>
    }
}

impl Troubles {
    fn needs(self) -> Vec<Need> {
        let mut needs = Vec::new();
        if let Some(problem) = self.installation.sandbox_problem {
            needs.push(Need {
                href: None,
                ..Need::new(LuShieldAlert, "The sandbox does not work, so each command asks a person", problem, "")
            });
        }
        if !self.installation.has_model {
            needs.push(Need::new(LuCpu, "No model is connected", "Agents cannot work without one.", "/settings#model"));
        }

        for cap in self.caps.iter().filter(|cap| cap.is_nearly_used()) {
            let title = format!("{} is {}% used", cap.title(), cap.percent());
            needs.push(Need::new(LuWallet, title, format!("{}. Work stops at the cap.", cap.usage()), "/spend#caps"));
        }

        let more = (self.approvals.total_count as usize).saturating_sub(self.approvals.nodes.len());
        for Question { approval, task, receipt } in self.approvals.nodes {
            let (title, href) = match task {
                Some(task) => (format!("#{} {}", task.number, task.title), format!("/tasks/{}", task.number)),
                None => (format!("Approval #{}", approval.number), "/approvals".into()),
            };
            needs.push(Need {
                command: approval.command(),
                unchecked: approval.is_merge() && is_unchecked(&receipt),
                unconfined: approval.unconfined,
                ..Need::new(LuHand, title, approval.request(), href)
            });
        }
        if more > 0 {
            needs.push(Need::new(LuHand, words::count(more, "more approval"), "See them all.", "/approvals"));
        }

        let more = (self.tasks.total_count as usize).saturating_sub(self.tasks.nodes.len());
        for Task { number, title, status_reason } in self.tasks.nodes {
            let reason = status_reason.unwrap_or_else(|| "Blocked.".into());
            needs.push(Need::new(LuCirclePause, format!("#{number} {title}"), reason, format!("/tasks/{number}")));
        }
        if more > 0 {
            needs.push(Need::new(
                LuCirclePause,
                words::count(more, "more blocked task"),
                "See the boards.",
                "/workspaces",
            ));
        }
        needs
    }
}

impl ChatTroubles {
    fn needs(self) -> Vec<Need> {
        let platforms = self.chat_platforms.into_iter().filter_map(|ChatPlatform { name, problem }| {
            Some(Need::new(
                LuWifiOff,
                format!("{} has a problem", words::capitalised(&name)),
                problem?,
                "/settings#chats",
            ))
        });
        let strangers = self.strangers.nodes.into_iter().map(|ChatAccount { name, platform }| {
            let title = format!("{name} wrote on {}", words::capitalised(&platform));
            Need::new(LuUserRound, title, "This account is not paired. Pair it or dismiss it.", "/settings#strangers")
        });
        platforms.chain(strangers).collect()
    }
}

impl Need {
    fn new(
        icon: icondata_core::Icon,
        title: impl Into<String>,
        detail: impl Into<String>,
        href: impl Into<String>,
    ) -> Self {
        Self {
            icon,
            title: title.into(),
            detail: detail.into(),
            href: Some(href.into()),
            command: None,
            unchecked: false,
            unconfined: false,
        }
    }
}

fn rows(needs: Vec<Need>) -> impl IntoView {
    let row = |Need { icon, title, detail, href, command, unchecked, unconfined }| {
        view! {
            <a class="row" href=href>
                <Icon icon class="needs-you" />
                <div class="grow">
                    <p class="title">{title}</p>
                    <p class="muted verbatim">{detail}</p>
                    {command.map(|command| view! { <p class="doing"><code>{command}</code></p> })}
                </div>
                {unconfined.then(|| view! {
                    <span class="badge unchecked"><Icon icon=LuShieldAlert /> "UNCONFINED"</span>
                })}
                {unchecked.then(UncheckedBadge)}
            </a>
        }
    };
    needs.into_iter().map(row).collect_view()
}
