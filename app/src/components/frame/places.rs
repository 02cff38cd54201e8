//! The pages that the sidebar, the palette and the shortcuts lead to.

use icondata_lu::*;

pub(super) struct Place {
    pub(super) label: &'static str,
    /// A board's depends on the workspace.
    pub(super) path: Option<&'static str>,
    pub(super) icon: icondata_core::Icon,
    /// Pressed after `g`. None is `a`, which approves if the `g` is missed.
    pub(super) key: &'static str,
}

pub(super) static OVERVIEW: Place = Place { label: "Overview", path: Some("/"), icon: LuHouse, key: "o" };
pub(super) static APPROVALS: Place = Place { label: "Approvals", path: Some("/approvals"), icon: LuInbox, key: "i" };
pub(super) static BOARD: Place = Place { label: "Board", path: None, icon: LuSquareKanban, key: "b" };
pub(super) static CHAT: Place = Place { label: "Chat", path: Some("/chat"), icon: LuMessageCircle, key: "c" };
pub(super) static AGENTS: Place = Place { label: "Agents", path: Some("/agents"), icon: LuBot, key: "e" };
pub(super) static MESSAGES: Place = Place { label: "Messages", path: Some("/messages"), icon: LuMail, key: "t" };
pub(super) static ARTIFACTS: Place = Place { label: "Artifacts", path: Some("/artifacts"), icon: LuFiles, key: "f" };
pub(super) static ACTIVITY: Place = Place { label: "Activity", path: Some("/activity"), icon: LuActivity, key: "l" };
pub(super) static WORKSPACES: Place =
    Place { label: "Workspaces", path: Some("/workspaces"), icon: LuFolderGit2, key: "w" };
pub(super) static SPEND: Place = Place { label: "Spend", path: Some("/spend"), icon: LuWallet, key: "m" };
pub(super) static SETTINGS: Place = Place { label: "Settings", path: Some("/settings"), icon: LuSettings, key: "s" };

pub(super) static ALL: [&Place; 11] =
    [&OVERVIEW, &APPROVALS, &BOARD, &CHAT, &AGENTS, &MESSAGES, &ARTIFACTS, &ACTIVITY, &WORKSPACES, &SPEND, &SETTINGS];
