//! What a task has spent, against its cap.

use leptos::prelude::*;

use crate::components::{Button, Cap, CapForm, Right, Rights, Spend};

#[component]
pub(super) fn Budget(cap: Memo<Cap>, spend: Memo<Spend>, rights: Memo<Rights>) -> impl IntoView {
    let changing = RwSignal::new(false);
    let limit = move || {
        let cap = cap.read();
        cap.limit().map_or("No cap".into(), |limit| format!("{}% of {limit}", cap.percent()))
    };
    view! {
        {move || spend.get().figure()}
        {move || cap.read().meter()}
        <div class="cap-line">
            <span class="muted grow">{limit}</span>
            <Show when=move || rights.read().has(Right::Approve)>
                <Button class="quiet" on_click=move || changing.update(|changing| *changing = !*changing)>
                    {move || if changing.get() { "Keep cap" } else { "Change cap" }}
                </Button>
            </Show>
        </div>
        <Show when=move || changing.get()>
            <CapForm cap=cap.get_untracked() place="change" label="Save" on_saved=move || changing.set(false) />
        </Show>
    }
}

/// The cap that stopped a task is its own, or one that it shares with others.
#[component]
pub(super) fn OverBudget(cap: Memo<Cap>, reason: Signal<Option<String>>) -> impl IntoView {
    let is_own = move || reason.get().is_some_and(|reason| reason.contains(&cap.read().name));
    let elsewhere =
        || view! { <div class="actions"><a class="button primary" href="/spend#caps">"See the caps"</a></div> };
    view! {
        <Show when=is_own fallback=elsewhere>
            <CapForm cap=cap.get_untracked() place="raise" label="Raise the cap" on_saved=|| () />
        </Show>
        <p class="meta">"The task goes on by itself once there is room."</p>
    }
}
