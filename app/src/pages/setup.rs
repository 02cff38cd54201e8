//! The steps that follow the owner's account: a model, then a repository.

use cynic::{Operation, QueryFragment};
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use crate::{
    api::{Query, WorkspaceLink, schema},
    components::{Model, ModelForm, Page, WorkspaceForm},
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct CurrentModel {
    model: Option<Model>,
}

#[component]
pub(crate) fn SetupModelPage() -> impl IntoView {
    Query::new(|| Operation::<CurrentModel>::query(()), |_| false).view(|data| {
        let navigate = use_navigate();
        let model = Signal::derive(move || data.get().model);
        view! {
            <Page title="Connect a model" class="narrow">
                <Steps current=1 />
                <p class="muted">
                    "Agents think with this model. Muster sends it one short request, and keeps it only if it answers."
                </p>
                <ModelForm model on_saved=move || navigate("/setup/repository", Default::default())>
                    <a class="button quiet" href="/setup/repository">
                        {move || if model.read().is_some() { "Continue" } else { "Skip for now" }}
                    </a>
                </ModelForm>
                <p class="muted">
                    "No key? Agents can run on " <a href="/settings/programs">"Claude Code, Codex or Gemini CLI"</a>
                    " instead."
                </p>
            </Page>
        }
    })
}

#[component]
pub(crate) fn SetupRepositoryPage() -> impl IntoView {
    let navigate = use_navigate();
    let open_board = move |workspace: WorkspaceLink| navigate(&format!("/w/{}", workspace.slug), Default::default());
    view! {
        <Page title="Add a repository" class="narrow">
            <Steps current=2 />
            <p class="muted">
                "Agents work in checkouts of their own. Nothing reaches your branch until you approve it."
            </p>
            <WorkspaceForm on_saved=open_board>
                <a class="button quiet" href="/">"Skip for now"</a>
            </WorkspaceForm>
        </Page>
    }
}

#[component]
pub(super) fn Steps(current: usize) -> impl IntoView {
    let step = |(index, label)| view! { <li aria-current={(index == current).then_some("step")}>{label}</li> };
    let steps = ["Account", "Model", "Repository"].into_iter().enumerate().map(step).collect_view();
    view! { <ol class="steps" aria-label="Set-up steps">{steps}</ol> }
}
