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
    view! { <Button starts=freezing on_click=move || set(freezing, !frozen.get_untracked())>{face}</Button> }
}

#[component]
pub(crate) fn FrozenBanner(by: Memo<String>) -> impl IntoView {
    let resuming = Mutation::new();
    let text = move || match resuming.failure.get() {
        Some(failure) => failure.message,
        None => format!("{} has frozen all agents.", by.get()),
    };
    view! {
        <aside class="frozen-banner" aria-label="Frozen">
            <Icon icon=LuSnowflake />
            <span class="doing" role="status">{text}</span>
            <Button starts=resuming on_click=move || set(resuming, false)>"Resume"</Button>
        </aside>
    }
}

fn set(mutation: Mutation, frozen: bool) {
    mutation.tell(Operation::<SetFrozen, _>::mutation(Freezing { frozen }));
}
