//! What the sidebar, the palette and the shortcuts all know and can do.

use leptos::{prelude::*, web_sys::Storage};
use leptos_router::hooks::{use_location, use_navigate};

use super::{Right, Rights, Surroundings, Workspace, places::Place};
use crate::components::{DialogState, WorkspaceState};

const LAST_WORKSPACE: &str = "workspace";

/// Set from any page. The board opens its form, and clears it.
#[derive(Clone, Copy, Default)]
pub(crate) struct NewTaskWanted(pub(crate) RwSignal<bool>);

#[derive(Clone, Copy)]
pub(super) struct Shell {
    pub(super) palette: DialogState,
    pub(super) help: DialogState,
    /// The one that is open, or else was open last, or else the first.
    pub(super) workspace: Memo<Option<Workspace>>,
    pub(super) path: Memo<String>,
    data: ReadSignal<Option<Surroundings>>,
    rights: Memo<Rights>,
    navigate: Callback<String>,
    new_task: NewTaskWanted,
}

impl Shell {
    pub(super) fn new(data: ReadSignal<Option<Surroundings>>) -> Self {
        let (path, navigate) = (use_location().pathname, use_navigate());
        let slug = last_slug(path);
        let workspace = Memo::new(move |_| {
            let data = data.read();
            let all = &data.as_ref()?.workspaces.nodes;
            let last = all.iter().find(|workspace| slug.read().as_ref() == Some(&workspace.slug));
            last.or_else(|| all.iter().find(|workspace| workspace.state != WorkspaceState::Archived)).cloned()
        });
        Self {
            palette: DialogState::default(),
            help: DialogState::default(),
            workspace,
            path,
            data,
            rights: Rights::of(data),
            navigate: Callback::new(move |path: String| navigate(&path, Default::default())),
            new_task: expect_context(),
        }
    }

    pub(super) fn has(self, right: Right) -> bool {
        self.rights.read().has(right)
    }

    pub(super) fn username(self) -> Option<String> {
        self.data.read().as_ref().map(|data| data.viewer.username.clone())
    }

    pub(super) fn frozen_by(self) -> Option<String> {
        self.data.read().as_ref()?.installation.frozen_by.clone()
    }

    /// How many approvals the reader could decide.
    pub(super) fn waiting(self) -> i32 {
        self.data.read().as_ref().map_or(0, |data| data.approvals.total_count)
    }

    /// Without the archived ones.
    pub(super) fn workspaces(self) -> Vec<Workspace> {
        let all = self.data.read().as_ref().map(|data| data.workspaces.nodes.clone()).unwrap_or_default();
        all.into_iter().filter(|workspace| workspace.state != WorkspaceState::Archived).collect()
    }

    pub(super) fn href(self, place: &Place) -> String {
        let board = || Some(format!("/w/{}", self.workspace.read().as_ref()?.slug));
        place.path.map(Into::into).or_else(board).unwrap_or_else(|| "/workspaces".into())
    }

    pub(super) fn go(self, path: String) {
        self.navigate.run(path);
    }

    /// The workspace that a new task would go to, if the reader can add one.
    pub(super) fn taking_tasks(self) -> Option<Workspace> {
        self.workspace.get().filter(|workspace| workspace.state != WorkspaceState::Archived && self.has(Right::Work))
    }

    pub(super) fn add_task(self) {
        let Some(workspace) = self.taking_tasks() else { return };
        self.new_task.0.set(true);
        let board = format!("/w/{}", workspace.slug);
        if *self.path.read() != board {
            self.go(board);
        }
    }
}

/// Of the workspace in the address, or else of the one that this browser showed last.
fn last_slug(path: Memo<String>) -> Memo<Option<String>> {
    let open = move || Some(path.read().strip_prefix("/w/")?.split('/').next()?.to_owned());
    let stored = RwSignal::new(None);
    Effect::new(move || {
        let storage: Option<Storage> = window().local_storage().ok().flatten();
        match open() {
            Some(slug) => _ = storage.map(|storage| storage.set_item(LAST_WORKSPACE, &slug)),
            None => stored.set(storage.and_then(|storage| storage.get_item(LAST_WORKSPACE).ok()?)),
        }
    });
    Memo::new(move |last: Option<&Option<String>>| open().or_else(|| last.cloned().flatten()).or_else(|| stored.get()))
}
