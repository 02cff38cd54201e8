//! What a person or a token may do, and where.

use cynic::{Enum, Id};
use leptos::prelude::*;

use crate::{
    api::{WorkspaceName, schema},
    components::*,
};

#[derive(Enum, Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Viewer,
    Member,
    Approver,
    Admin,
}

const STANDINGS: [(Standing, &str, &str); 4] = [
    (Standing::Viewer, "Viewer", "reads"),
    (Standing::Member, "Member", "also creates and steers tasks"),
    (Standing::Approver, "Approver", "also decides approvals"),
    (Standing::Admin, "Admin", "also manages everything"),
];

impl Standing {
    pub(super) fn name(self) -> &'static str {
        STANDINGS[self as usize].1
    }

    /// This one and those below it.
    pub(super) fn choices(self) -> Vec<(String, String)> {
        STANDINGS[..=self as usize].iter().map(|&(_, name, does)| (name.into(), format!("{name}: {does}"))).collect()
    }

    pub(super) fn chosen(fields: Fields) -> Option<Self> {
        let chosen = fields.text("standing");
        STANDINGS.into_iter().find(|(_, name, _)| *name == chosen).map(|(standing, ..)| standing)
    }
}

pub(super) fn workspace_boxes(
    fields: Fields,
    hint: &'static str,
    all: Vec<WorkspaceName>,
    had: &[WorkspaceName],
) -> AnyView {
    let tick = |workspace: WorkspaceName| {
        let (checked, id) = (had.contains(&workspace), fields.id(workspace.id.inner()));
        view! { <label><input type="checkbox" id=id checked=checked /> {workspace.name}</label> }
    };
    let any = !all.is_empty();
    let boxes = all.into_iter().map(tick).collect_view();
    any.then(|| view! { <fieldset class="boxes"><legend>"Workspaces"</legend> {boxes} <p class="muted">{hint}</p></fieldset> }).into_any()
}

/// Of [`workspace_boxes`].
pub(super) fn ticked(fields: Fields, all: Vec<WorkspaceName>) -> Vec<Id> {
    all.into_iter().map(|workspace| workspace.id).filter(|id| fields.is_ticked(id.inner())).collect()
}

/// Such as "Member in Shop, Lab".
pub(super) fn in_words(standing: Standing, workspaces: &[WorkspaceName]) -> String {
    let names: Vec<_> = workspaces.iter().map(|workspace| workspace.name.as_str()).collect();
    match (standing, &names[..]) {
        (Standing::Admin, _) => "Admin".into(),
        (_, []) => format!("{}, in no workspace", standing.name()),
        _ => format!("{} in {}", standing.name(), names.join(", ")),
    }
}
