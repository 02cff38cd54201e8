//! What surrounds every signed-in page: the navigation, and word of a demo, a freeze or a lost connection.

use cynic::{Operation, QueryFragment};
use icondata_lu::*;
use leptos::{ev, prelude::*, web_sys::Element};
use leptos_router::{
    components::Outlet,
    hooks::{use_location, use_navigate},
};

use super::{FrozenBanner, Icon, Logo, each, when};
use crate::{
    api::{Query, WorkspaceLink, schema},
    live::{Change, Live},
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Surroundings {
    viewer: Viewer,
    installation: Installation,
    #[arguments(status: PENDING, first: 1)]
    approvals: ApprovalConnection,
    #[arguments(first: 12)]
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
    nodes: Vec<WorkspaceLink>,
}

#[component]
pub(crate) fn Frame() -> impl IntoView {
    let query = Query::new(|| Operation::<Surroundings>::query(()), Change::is_event);
    let live = expect_context::<Live>();
    open_chat_on_keystroke();
    let surroundings = query.settled(|data| {
        let frozen_by = move || data.read().as_ref()?.installation.frozen_by.clone();
        view! {
            <Show when=move || data.read().as_ref().is_some_and(|data| data.installation.demo)>
                <aside class="demo-banner" aria-label="Demo">
                    "A scripted model, not an AI, drives this demo. Nothing is kept."
                </aside>
            </Show>
            {when(frozen_by, |by| view! { <FrozenBanner by /> })}
            <Navigation data />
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

fn open_chat_on_keystroke() {
    let navigate = use_navigate();
    Effect::new(move || {
        let navigate = navigate.clone();
        let listener = window_event_listener(ev::keydown, move |event| {
            let typing = event_target::<Element>(&event).closest("input, textarea, select, dialog");
            let modified = event.ctrl_key() || event.meta_key() || event.alt_key();
            if matches!(typing, Ok(None)) && !modified && event.key() == "c" {
                event.prevent_default();
                navigate("/chat", Default::default());
            }
        });
        on_cleanup(move || listener.remove());
    });
}

#[component]
fn Navigation(data: ReadSignal<Option<Surroundings>>) -> impl IntoView {
    let workspaces = move || data.read().as_ref().map(|data| data.workspaces.nodes.clone()).unwrap_or_default();
    let waiting = move || data.read().as_ref().map(|data| data.approvals.total_count).filter(|&count| count > 0);
    let username = move || data.read().as_ref().map(|data| data.viewer.username.clone());

    // A phone has room for one board: the one last seen, or else the first.
    let path = use_location().pathname;
    let last_board = Memo::new(move |last: Option<&Option<String>>| {
        let is_board = |path: &String| path.strip_prefix("/w/").is_some_and(|slug| !slug.contains('/'));
        Some(path.get()).filter(is_board).or_else(|| last.cloned().flatten())
    });
    let first_board = move || workspaces().first().map_or("/workspaces".into(), |first| format!("/w/{}", first.slug));
    let board = Signal::derive(move || last_board.get().unwrap_or_else(first_board));

    let workspace = |workspace: Memo<WorkspaceLink>| {
        let href = format!("/w/{}", workspace.read().slug);
        let label = Signal::derive(move || workspace.get().name);
        view! { <Item href icon=LuSquareKanban label class="wide-only nested" /> }
    };
    view! {
        <nav class="sidebar" aria-label="Main">
            <p class="brand wide-only"><Logo /> "Muster"</p>
            <Item href="/" icon=LuHouse label="Overview" />
            <Item href="/approvals" icon=LuInbox label="Approvals">
                {move || waiting().map(|count| view! { <span class="count">{count}</span> })}
            </Item>
            <Item href=board icon=LuSquareKanban label="Board" class="narrow-only" />
            <Item href="/chat" icon=LuMessageCircle label="Chat" attr:aria-keyshortcuts="c">
                <kbd class="wide-only" aria-hidden="true" title="Press C on any page">"C"</kbd>
            </Item>
            <Item href="/spend" icon=LuWallet label="Spend" class="wide-only" />
            <Item href="/workspaces" icon=LuFolderGit2 label="Workspaces" class="wide-only" />
            {each(workspaces, |workspace| workspace.slug.clone(), workspace)}
            <Item href="/settings" icon=LuSettings label="Settings" class="foot">
                <span class="account wide-only">{username}</span>
            </Item>
        </nav>
    }
}

#[component]
fn Item(
    #[prop(into)] href: Signal<String>,
    icon: icondata_core::Icon,
    #[prop(into)] label: Signal<String>,
    #[prop(optional)] class: &'static str,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let path = use_location().pathname;
    view! {
        <a href=href class=class aria-current=move || (path.get() == href.get()).then_some("page")>
            <Icon icon />
            <span class="label">{label}</span>
            {children.map(|children| children())}
        </a>
    }
}
