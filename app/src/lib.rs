//! The dashboard's pages and components. It is a client of the GraphQL API and knows nothing else of the server.

#![allow(unreachable_pub, reason = "the code that Leptos and cynic generate is `pub` wherever it stands")]

mod api;
mod clipboard;
mod clock;
mod components;
mod http_status;
mod hydration;
mod live;
mod pages;
mod theme;
mod words;

use leptos::prelude::*;
use leptos_router::{
    components::{ParentRoute, Route, Router, Routes},
    path,
};

pub use crate::{
    api::Executor,
    clock::sleep,
    http_status::StatusSetter,
    live::{Change, Live, Writing, subscriptions},
    theme::Theme,
};
use crate::{
    components::{Frame, NotFound},
    pages::*,
};

#[component]
pub fn App(executor: Executor, #[prop(optional)] live: Live, #[prop(optional)] theme: Theme) -> impl IntoView {
    provide_context(executor);
    provide_context(live);
    provide_context(theme);
    clock::provide();
    hydration::provide();
    leptos_meta::provide_meta_context();

    // With `set_is_routing`, a page stays until the next one has its data.
    let (routing, set_is_routing) = signal(false);
    view! {
        <div class="routing" class:active=routing></div>
        <Router set_is_routing>
            <Routes fallback=NotFound>
                <Route path=path!("/join") view=JoinPage />
                <Route path=path!("/login") view=LoginPage />
                <Route path=path!("/setup") view=SetupOwnerPage />
                <ParentRoute path=path!("") view=Frame>
                    <Route path=path!("") view=OverviewPage />
                    <Route path=path!("/activity") view=ActivityPage />
                    <Route path=path!("/agents") view=AgentsPage />
                    <Route path=path!("/approvals") view=ApprovalsPage />
                    <Route path=path!("/approvals/grants") view=GrantsPage />
                    <Route path=path!("/artifacts") view=ArtifactsPage />
                    <Route path=path!("/artifacts/:id") view=ArtifactPage />
                    <Route path=path!("/chat") view=ChatPage />
                    <Route path=path!("/messages") view=MessagesPage />
                    <Route path=path!("/settings") view=AccountPage />
                    <Route path=path!("/settings/audit") view=AuditPage />
                    <Route path=path!("/settings/chats") view=ChatsPage />
                    <Route path=path!("/settings/models") view=ModelsPage />
                    <Route path=path!("/settings/tools") view=ToolServersPage />
                    <Route path=path!("/settings/people") view=PeoplePage />
                    <Route path=path!("/settings/programs") view=ProgramsPage />
                    <Route path=path!("/settings/tokens") view=TokensPage />
                    <Route path=path!("/setup/model") view=SetupModelPage />
                    <Route path=path!("/setup/repository") view=SetupRepositoryPage />
                    <Route path=path!("/spend") view=SpendPage />
                    <Route path=path!("/tasks/:id") view=TaskPage />
                    <Route path=path!("/w/:slug") view=BoardPage />
                    <Route path=path!("/w/:slug/settings") view=WorkspaceSettingsPage />
                    <Route path=path!("/workspaces") view=WorkspacesPage />
                    <Route path=path!("/*unknown") view=NotFound />
                </ParentRoute>
            </Routes>
        </Router>
    }
}
