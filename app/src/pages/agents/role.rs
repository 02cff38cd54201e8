//! A role: a line that opens to its prompt and its tools.

use cynic::{Id, QueryFragment};
use leptos::prelude::*;

use super::{Roster, role_form::RoleForm};
use crate::{
    api::schema,
    components::{Button, Dialog, DialogState, Facts, Output, chips},
    words,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Role {
    pub(super) name: String,
    pub(super) model_id: Option<Id>,
    pub(super) built_in: bool,
    based_on: String,
    pub(super) takes_tasks: bool,
    pub(super) description: String,
    pub(super) prompt: String,
    edited: bool,
    pub(super) tools: Vec<RoleTool>,
    pub(super) revision: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct RoleTool {
    pub(super) name: String,
    pub(super) allowed: bool,
    pub(super) required: bool,
}

pub(super) fn row(role: Memo<Role>, roster: Roster) -> AnyView {
    let editing = DialogState::default();
    view! {
        <article class="role" aria-label=words::role(&role.read().name)>
            <details>
                <summary>{move || role.read().line(roster)}</summary>
                {move || role.read().particulars()}
            </details>
            <Show when=move || roster.admin.get()>
                <Button class="quiet" on_click=move || editing.show()>"Edit"</Button>
            </Show>
            <Dialog title="Edit role" state=editing revision=Signal::derive(move || role.get().revision)>
                <RoleForm role roster editing />
            </Dialog>
        </article>
    }
    .into_any()
}

impl Role {
    pub(super) fn tool_names(&self, allowed: bool) -> Vec<String> {
        self.tools.iter().filter(|tool| tool.allowed == allowed).map(|tool| tool.name.clone()).collect()
    }

    fn line(&self, roster: Roster) -> AnyView {
        let origin = match self.built_in {
            true => self.edited.then(|| "Own prompt".into()),
            false => Some(format!("Based on {}", words::role(&self.based_on))),
        };
        let notes = origin.into_iter().chain(roster.models.name(&self.model_id));
        view! {
            <b>{words::role(&self.name)}</b>
            <span class="muted grow">{self.description.clone()}</span>
            {notes.map(|note| view! { <span class="badge plain waiting">{note}</span> }).collect_view()}
        }
        .into_any()
    }

    fn particulars(&self) -> AnyView {
        Facts::default()
            .one("Tools", chips(self.tool_names(true), "paths"))
            .one("Withheld", chips(self.tool_names(false), "paths"))
            .one("Prompt", Some(view! { <Output text=self.prompt.clone() /> }.into_any()))
            .view()
    }
}
