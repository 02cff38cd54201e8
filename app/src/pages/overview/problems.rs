//! What stands in the way of the work.

use cynic::{Enum, QueryFragment};
use icondata_lu::{LuCirclePause, LuCircleX, LuCpu, LuHourglass, LuShieldAlert, LuUserRound, LuWallet, LuWifiOff};
use leptos::prelude::*;

use super::need::Need;
use crate::{
    api::{Query, TaskLink, schema},
    components::{Button, Cap, Section, Tone},
    words,
};

/// The rest are folded, so that they cannot push the agents off the page.
const SHOWN_AT_FIRST: usize = 5;

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Problem")]
pub(super) struct Trouble {
    kind: ProblemKind,
    summary: String,
    task: Option<TaskLink>,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum ProblemKind {
    NoModel,
    NoSandbox,
    ChatDown,
    OverBudget,
    Blocked,
    Failed,
    Stuck,
}

/// Asked for apart, since only admins may see these.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
pub(super) struct Strangers {
    #[arguments(first: 3)]
    strangers: ChatAccountConnection,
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

impl Trouble {
    /// The checklist asks for the same.
    pub(super) fn is_first_step(&self) -> bool {
        self.kind == ProblemKind::NoModel
    }
}

/// Nothing, while there are none.
pub(super) fn problems(troubles: Memo<Vec<Trouble>>, caps: Memo<Vec<Cap>>, strangers: Query<Strangers>) -> AnyView {
    let unfolded = RwSignal::new(false);
    strangers.settled(move |strangers| {
        move || {
            let strangers = strangers.get().into_iter().flat_map(|data| data.strangers.nodes).map(Need::from);
            let caps = caps.get().into_iter().filter(Cap::is_nearly_used).map(Need::from);
            let mut general = troubles.get();
            let of_tasks = general.split_off(general.partition_point(|trouble| trouble.task.is_none()));
            let general = general.into_iter().map(Need::from).chain(caps).chain(strangers);
            section(general.chain(of_tasks.into_iter().map(Need::from)).collect(), unfolded)
        }
    })
}

fn section(mut needs: Vec<Need>, unfolded: RwSignal<bool>) -> Option<AnyView> {
    let folded = if unfolded.get() { 0 } else { needs.len().saturating_sub(SHOWN_AT_FIRST) };
    needs.truncate(needs.len() - folded);
    let more = (folded > 0).then(|| {
        let label = format!("Show {folded} more");
        view! { <Button class="quiet more" on_click=move || unfolded.set(true)>{label}</Button> }
    });
    let rows: Vec<_> = needs.into_iter().map(Need::view).collect();
    (!rows.is_empty())
        .then(|| view! { <Section title="Problems"><div class="rows">{rows} {more}</div></Section> }.into_any())
}

impl From<Trouble> for Need {
    fn from(Trouble { kind, summary, task }: Trouble) -> Self {
        let (icon, label, href) = match kind {
            ProblemKind::NoModel => (LuCpu, "No model", Some("/settings/models")),
            ProblemKind::NoSandbox => (LuShieldAlert, "The sandbox does not work, so each command asks a person", None),
            ProblemKind::ChatDown => (LuWifiOff, "Chat down", Some("/settings/chats")),
            ProblemKind::OverBudget => (LuWallet, "Out of budget", Some("/spend#caps")),
            ProblemKind::Blocked => (LuCirclePause, "Blocked", None),
            ProblemKind::Failed => (LuCircleX, "Failed", None),
            ProblemKind::Stuck => (LuHourglass, "Stuck", None),
        };
        let need = match task {
            Some(TaskLink { number, title }) => Self {
                marks: vec![label.into_any()],
                ..Self::new(icon, format!("#{number} {title}"), summary, &format!("/tasks/{number}"))
            },
            None => Self { href: href.map(Into::into), ..Self::new(icon, label, summary, "") },
        };
        Self { tone: if kind == ProblemKind::Failed { Tone::Failed } else { need.tone }, ..need }
    }
}

impl From<Cap> for Need {
    fn from(cap: Cap) -> Self {
        let title = format!("{} is {}% used", cap.title(), cap.percent());
        Self::new(LuWallet, title, format!("{}. Work stops at the cap.", cap.usage()), "/spend#caps")
    }
}

impl From<ChatAccount> for Need {
    fn from(ChatAccount { name, platform }: ChatAccount) -> Self {
        let title = format!("{name} wrote on {}", words::capitalised(&platform));
        Self::new(LuUserRound, title, "This account is not paired. Pair it or dismiss it.", "/settings/chats#strangers")
    }
}
