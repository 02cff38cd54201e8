//! The one switch that stops every agent.

use cynic::{Operation, QueryFragment, QueryVariables};
use icondata_lu::{LuPlay, LuSnowflake};
use leptos::prelude::*;

use super::{Button, Icon};
use crate::api::{Mutation, schema};

#[derive(QueryVariables)]
struct Freezing {
    frozen: bool,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Freezing")]
struct SetFrozen {
    #[arguments(frozen: $frozen)]
    #[cynic(rename = "setFrozen", alias)]
    _installation: Installation,
}

#[derive(QueryFragment)]
struct Installation {
    #[cynic(rename = "frozenBy", alias)]
    _by: Option<String>,
}

#[component]
pub(crate) fn FreezeSwitch(frozen: Signal<bool>, freezing: Mutation) -> impl IntoView {
    let face = move || {
        let (icon, label) = if frozen.get() { (LuPlay, "Resume agents") } else { (LuSnowflake, "Freeze agents") };
        view! { <Icon icon /> {label} }
    };
    let switch = move || set_frozen(freezing, !frozen.get_untracked(), || ());
    view! { <Button starts=freezing on_click=switch>{face}</Button> }
}

#[component]
pub(crate) fn FrozenBanner(by: Memo<String>, may_resume: Signal<bool>) -> impl IntoView {
    let resuming = Mutation::new();
    let text = move || match resuming.failure.get() {
        Some(failure) => failure.message,
        None => format!("{} has frozen all agents.", by.get()),
    };
    view! {
        <aside class="frozen-banner" aria-label="Frozen">
            <Icon icon=LuSnowflake />
            <span class="doing" role="status">{text}</span>
            <Show when=move || may_resume.get()>
                <Button starts=resuming on_click=move || set_frozen(resuming, false, || ())>"Resume"</Button>
            </Show>
        </aside>
    }
}

pub(super) fn set_frozen(mutation: Mutation, frozen: bool, done: impl FnOnce() + 'static) {
    mutation.tell_then(Operation::<SetFrozen, _>::mutation(Freezing { frozen }), done);
}
