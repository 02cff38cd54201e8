//! Pausing, archiving and reactivating a workspace.

use cynic::{Enum, Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Allowed, Badge, Button, Notice, Problem, Right, Tone};
use crate::api::{Mutation, WorkspaceLink, schema};

#[derive(Enum, Clone, Copy, PartialEq)]
pub(crate) enum WorkspaceState {
    Active,
    Paused,
    Archived,
}

#[derive(QueryVariables)]
struct Setting {
    id: Id,
    state: WorkspaceState,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Setting")]
struct SetState {
    #[arguments(id: $id, state: $state)]
    #[cynic(rename = "setWorkspaceState", alias)]
    _set: WorkspaceLink,
}

impl WorkspaceState {
    pub(crate) fn badge(self) -> Option<AnyView> {
        self.look().map(|(tone, text, _)| view! { <Badge tone text /> }.into_any())
    }

    /// An active one needs no word.
    fn look(self) -> Option<(Tone, &'static str, &'static str)> {
        match self {
            Self::Active => None,
            Self::Paused => Some((Tone::NeedsYou, "Paused", "This workspace is paused. Its tasks wait.")),
            Self::Archived => Some((
                Tone::Waiting,
                "Archived",
                "This workspace is archived. Its tasks wait, and it takes no new ones.",
            )),
        }
    }
}

#[component]
pub(crate) fn StateNotice(workspace: StoredValue<Id>, state: Memo<WorkspaceState>) -> impl IntoView {
    let setting = Mutation::new();
    let notice = move |(tone, _, text): (Tone, &str, &'static str)| {
        view! {
            <div class="state-notice">
                <Notice tone>
                    <p>{text}</p>
                    <Allowed to=Right::Administer><StateButton workspace to=WorkspaceState::Active setting /></Allowed>
                </Notice>
                <Problem of=setting />
            </div>
        }
    };
    move || state.get().look().map(notice)
}

#[component]
pub(crate) fn StateButton(
    workspace: StoredValue<Id>,
    to: WorkspaceState,
    setting: Mutation,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    let set =
        move || setting.tell(Operation::<SetState, _>::mutation(Setting { id: workspace.get_value(), state: to }));
    let label = match to {
        WorkspaceState::Active => "Reactivate",
        WorkspaceState::Paused => "Pause",
        WorkspaceState::Archived => "Archive",
    };
    view! { <Button class starts=setting on_click=set>{label}</Button> }
}
