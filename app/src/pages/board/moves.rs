//! Moving a card, by dragging it or from its menu. The server says what a move means, and why it refuses one.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use icondata_lu::LuX;
use leptos::{ev::DragEvent, html, prelude::*, wasm_bindgen::JsCast, web_sys::HtmlElement};

use crate::{
    api::{Mutation, TaskLink, TaskStatus, schema},
    components::{Button, Card, Dialog, DialogState, Icon, Problem},
};

#[derive(QueryVariables)]
struct Moving {
    id: Id,
    from: TaskStatus,
    to: TaskStatus,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Moving")]
struct MoveTask {
    #[arguments(id: $id, from: $from, to: $to)]
    #[cynic(rename = "moveTask", alias)]
    _moved: TaskLink,
}

#[derive(Clone, Copy)]
pub(super) struct Mover {
    dragged: RwSignal<Option<Card>>,
    /// The column under the dragged card.
    over: RwSignal<Option<TaskStatus>>,
    menu: DialogState,
    /// The card whose menu was opened last.
    chosen: StoredValue<Option<Card>>,
    moving: Mutation,
}

impl Mover {
    pub(super) fn new() -> Self {
        Self {
            dragged: RwSignal::new(None),
            over: RwSignal::new(None),
            menu: DialogState::default(),
            chosen: StoredValue::new(None),
            moving: Mutation::new(),
        }
    }

    /// The menu, and why the last move was refused.
    pub(super) fn view(self) -> AnyView {
        let dismiss = move || self.moving.failure.set(None);
        view! {
            <Dialog title="Move task" class="moves" state=self.menu>
                {self.chosen.get_value().map(|card| self.choices(&card))}
            </Dialog>
            <Show when=move || self.moving.failure.read().is_some()>
                <div class="refusal">
                    <Problem of=self.moving />
                    <Button class="quiet square" on_click=dismiss attr:aria-label="Dismiss">
                        <Icon icon=LuX />
                    </Button>
                </div>
            </Show>
        }
        .into_any()
    }

    pub(super) fn open_menu(self, card: Card) {
        self.chosen.set_value(Some(card));
        self.menu.show_afresh();
    }

    /// A card that changes columns is built anew, so the one that was moved from its menu takes the focus back.
    pub(super) fn focus_on_arrival(self, number: i32, element: NodeRef<html::Article>) {
        if self.chosen.read_value().as_ref().is_none_or(|card| card.number != number) {
            return;
        }
        Effect::new(move |_| {
            let link = element.get()?.query_selector("a").ok()??;
            // By the next frame, the old card has gone.
            request_animation_frame(move || {
                if document().active_element().is_none_or(|active| active.tag_name() == "BODY") {
                    _ = link.unchecked_into::<HtmlElement>().focus();
                }
            });
            Some(())
        });
    }

    pub(super) fn pick_up(self, card: Card) {
        self.dragged.set(Some(card).filter(|card| !card.moves.is_empty()));
    }

    pub(super) fn put_down(self) {
        self.dragged.set(None);
        self.over.set(None);
    }

    pub(super) fn holds(self, number: i32) -> bool {
        self.dragged.read().as_ref().is_some_and(|card| card.number == number)
    }

    /// How a column looks while a card is dragged.
    pub(super) fn welcome(self, column: TaskStatus) -> Option<&'static str> {
        let open = self.dragged.read().as_ref().filter(|card| card.status != column)?.moves.contains(&column);
        Some(match (open, self.over.get() == Some(column)) {
            (true, true) => "over",
            (true, false) => "open",
            (false, _) => "closed",
        })
    }

    /// A closed column takes the drop too, so that the reader learns why it is closed.
    pub(super) fn drag_over(self, event: &DragEvent, column: TaskStatus) {
        if self.dragged.read_untracked().is_some() {
            event.prevent_default();
            if self.over.get_untracked() != Some(column) {
                self.over.set(Some(column));
            }
        }
    }

    pub(super) fn drop_on(self, event: &DragEvent, column: TaskStatus) {
        let Some(card) = self.dragged.get_untracked() else { return };
        event.prevent_default();
        if card.status != column {
            self.send(card.number, card.status, column);
        }
        self.put_down();
    }

    fn choices(self, card: &Card) -> AnyView {
        let (number, from) = (card.number, card.status);
        let choice = |&to: &TaskStatus| {
            let choose = move || {
                self.menu.finish();
                self.send(number, from, to);
            };
            view! {
                <Button on_click=choose>
                    {to.icon()} <span class="grow">{to.label()}</span> <span class="muted">{effect(from, to)}</span>
                </Button>
            }
        };
        view! {
            <p><span class="muted">{format!("#{number} ")}</span> {card.title.clone()}</p>
            <div class="choices">{card.moves.iter().map(choice).collect_view()}</div>
            <p class="meta">"Only its pipeline takes it to the other columns."</p>
        }
        .into_any()
    }

    fn send(self, number: i32, from: TaskStatus, to: TaskStatus) {
        self.moving.tell(Operation::<MoveTask, _>::mutation(Moving { id: Id::new(number.to_string()), from, to }));
    }
}

fn effect(from: TaskStatus, to: TaskStatus) -> &'static str {
    match (from, to) {
        (_, TaskStatus::Cancelled) => "Cancels it",
        (_, TaskStatus::Blocked) => "Pauses it",
        (TaskStatus::Pending, _) => "Starts it",
        (TaskStatus::Blocked, _) => "Sets it going again",
        _ => "Retries it",
    }
}
