//! What surrounds every signed-in page: the navigation, the palette, and word of a demo, a freeze or a lost connection.

mod commands;
mod palette;
mod places;
mod rights;
mod shell;
mod shortcuts;
mod sidebar;

use cynic::{Operation, QueryFragment};
use icondata_lu::LuWifiOff;
use leptos::prelude::*;
use leptos_router::components::Outlet;

use self::{palette::Palette, shell::Shell, shortcuts::Shortcuts, sidebar::Sidebar};
pub(crate) use self::{
    rights::{Allowed, Right, Rights, with_rights},
    shell::NewTaskWanted,
    shortcuts::plain_key,
};
use super::{Dialog, FrozenBanner, Icon, WorkspaceState, page::Unread, when};
use crate::{
    api::{Query, schema},
    live::{Change, Live},
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Surroundings {
    viewer: Viewer,
    #[cynic(rename = "viewer", alias)]
    rights: Rights,
    installation: Installation,
    #[arguments(mine: true, first: 1)]
    approvals: ApprovalConnection,
    #[arguments(first: 200)]
    workspaces: WorkspaceConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Viewer {
    username: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Installation {
    demo: bool,
    frozen_by: Option<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ApprovalConnection {
    total_count: i32,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct WorkspaceConnection {
    nodes: Vec<Workspace>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Workspace {
    slug: String,
    name: String,
    state: WorkspaceState,
}

#[component]
pub(crate) fn Frame() -> impl IntoView {
    let query = Query::new(|| Operation::<Surroundings>::query(()), Change::is_event);
    let (live, unread) = (expect_context::<Live>(), Unread::default());
    provide_context(query);
    provide_context(unread);
    provide_context(NewTaskWanted::default());
    let surroundings = query.settled(move |data| {
        let shell = Shell::new(data);
        Effect::new(move || unread.0.set(shell.waiting()));
        let may_resume = Signal::derive(move || shell.has(Right::Approve));
        let banner = move |by| view! { <FrozenBanner by may_resume /> };
        view! {
            <Show when=move || data.read().as_ref().is_some_and(|data| data.installation.demo)>
                <aside class="demo-banner" aria-label="Demo">
                    "A scripted model, not an AI, drives this demo. Nothing is kept."
                </aside>
            </Show>
            {when(move || shell.frozen_by(), banner)}
            <Sidebar shell />
            <Dialog title="Search and commands" class="palette" state=shell.palette><Palette shell /></Dialog>
            <Shortcuts shell />
        }
    });
    view! {
        <div class="frame">
            {surroundings}
            <main><Outlet /></main>
            <div role="status">
                <Show when=move || live.offline.get()>
                    <p class="offline"><Icon icon=LuWifiOff /> "Offline. Reconnecting…"</p>
                </Show>
            </div>
        </div>
    }
}
