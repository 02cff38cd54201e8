//! A module for each address.

mod activity;
mod agents;
mod approvals;
mod artifacts;
mod board;
mod chat;
mod messages;
mod overview;
mod settings;
mod setup;
mod sign_in;
mod spend;
mod task;
mod workspace_settings;
mod workspaces;

pub(crate) use activity::ActivityPage;
pub(crate) use agents::AgentsPage;
pub(crate) use approvals::{ApprovalsPage, GrantsPage};
pub(crate) use artifacts::{ArtifactPage, ArtifactsPage};
pub(crate) use board::BoardPage;
pub(crate) use chat::ChatPage;
pub(crate) use messages::MessagesPage;
pub(crate) use overview::OverviewPage;
pub(crate) use settings::{
    AccountPage, AuditPage, ChatsPage, ModelsPage, PeoplePage, ProgramsPage, TokensPage, ToolServersPage,
};
pub(crate) use setup::{SetupModelPage, SetupRepositoryPage};
pub(crate) use sign_in::{JoinPage, LoginPage, SetupOwnerPage};
pub(crate) use spend::SpendPage;
pub(crate) use task::TaskPage;
pub(crate) use workspace_settings::WorkspaceSettingsPage;
pub(crate) use workspaces::WorkspacesPage;
