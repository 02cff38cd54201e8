//! A task on the board.

use icondata_lu::{LuArrowRightLeft, LuHand};
use leptos::{html, prelude::*};

use super::moves::Mover;
use crate::{
    api::{Stage, TaskStatus},
    components::{Button, Card, Icon, PriorityMark, chips},
};

#[component]
pub(super) fn TaskCard(card: Memo<Card>, mover: Mover) -> impl IntoView {
    let (number, element) = (card.read().number, NodeRef::<html::Article>::new());
    mover.focus_on_arrival(number, element);
    let movable = move || !card.read().moves.is_empty();
    view! {
        <article
            class="card"
            class:held=move || mover.holds(number)
            draggable=move || movable().then_some("true")
            node_ref=element
            on:dragstart=move |_| mover.pick_up(card.get_untracked())
            on:dragend=move |_| mover.put_down()
        >
            {move || face(card.get())}
            <Show when=movable>
                <Button
                    class="quiet move"
                    on_click=move || mover.open_menu(card.get_untracked())
                    attr:aria-label=format!("Move #{number}")
                    attr:title="Move"
                >
                    <Icon icon=LuArrowRightLeft />
                </Button>
            </Show>
        </article>
    }
}

fn face(task: Card) -> impl IntoView {
    let (track, line) = (task.outlined_track(), line(&task));
    let place = match task.stage {
        stage if stage == Stage::Code || task.status.is_over() => format!("#{}", task.number),
        stage => format!("#{} · {}", task.number, stage.label()),
    };
    view! {
        <header>
            <span class="place doing">{place}</span>
            <PriorityMark priority=task.priority />
        </header>
        <h3><a href=format!("/tasks/{}", task.number) draggable="false">{task.title}</a></h3>
        {chips(task.labels, "labels")}
        {track}
        {line}
        <footer>
            <span class="agent doing">{task.agent.map_or_else(|| "Unassigned".into(), |agent| agent.name)}</span>
            <span class="cost">{(task.spend.tokens > 0.0 || task.spend.dollars > 0.0).then(|| task.spend.cost())}</span>
        </footer>
    }
}

/// What is happening, or else why nothing is.
fn line(task: &Card) -> Option<AnyView> {
    if task.needs_you() {
        return Some(view! { <p class="live-line needs-you"><Icon icon=LuHand /> "Needs you"</p> }.into_any());
    }
    let reason = |reason: &str| view! { <p class="reason">{reason.to_owned()}</p> }.into_any();
    if task.awaits_decision() {
        return Some(reason("Waiting for an approver"));
    }
    let queued = (task.status == TaskStatus::Assigned).then_some("Waiting for its turn");
    task.live_line().or_else(|| task.status_reason.as_deref().or(queued).map(reason))
}
