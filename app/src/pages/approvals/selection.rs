//! Which approval is open. Only the reader changes that: not a new one, and not a decision.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use super::detail::{Asked, Case};
use crate::{
    api::{Query, schema},
    components::Approval,
    live::Change,
};

#[derive(QueryVariables)]
struct Opening {
    id: Id,
    known: bool,
}

/// The approval that is `known`, or else the newest that waits.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Opening")]
struct Opened {
    #[arguments(id: $id)]
    #[directives(include(if: $known))]
    approval: Option<Approval>,
    #[arguments(id: $id)]
    #[directives(include(if: $known))]
    #[cynic(rename = "approval", alias)]
    case: Option<Case>,
    #[arguments(status: PENDING, first: 1)]
    #[directives(skip(if: $known))]
    approvals: Option<ApprovalConnection>,
    #[arguments(status: PENDING, first: 1)]
    #[directives(skip(if: $known))]
    #[cynic(rename = "approvals", alias)]
    cases: Option<Cases>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ApprovalConnection {
    nodes: Vec<Approval>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "ApprovalConnection")]
struct Cases {
    nodes: Vec<Case>,
}

#[derive(Clone, Copy)]
pub(super) struct Selection {
    in_address: Memo<Option<i32>>,
    /// The first one that was shown while the address named none.
    pinned: RwSignal<Option<i32>>,
    /// The inbox was empty, so what is shown came by itself.
    unbidden: RwSignal<bool>,
    query: Query<Opened>,
    asked: RwSignal<Option<Asked>>,
}

impl Selection {
    pub(super) fn new() -> Self {
        let address = use_query_map();
        let in_address = Memo::new(move |_| address.read().get_str("id")?.parse().ok());
        let pinned = RwSignal::new(None::<i32>);
        let operation = move || {
            let number = in_address.get().or(pinned.get());
            Operation::query(Opening { id: Id::new(number.unwrap_or_default().to_string()), known: number.is_some() })
        };
        let query = Query::new(operation, Change::is_event);
        Self { in_address, pinned, unbidden: RwSignal::new(false), query, asked: RwSignal::new(None) }
    }

    /// `render` is given the number of the approval that is shown.
    pub(super) fn view(self, render: impl Fn(Memo<Option<i32>>) -> AnyView + Send + Sync + 'static) -> AnyView {
        self.query.view(move |data| {
            self.take_in(data.get());
            Effect::new(move || self.take_in(data.get()));
            Effect::new(move || self.pin(&data.read()));
            render(Memo::new(move |_| self.asked.read().as_ref().map(Asked::number)))
        })
    }

    pub(super) fn read(self) -> Option<Asked> {
        self.asked.get()
    }

    pub(super) fn is_in_address(self) -> bool {
        self.in_address.read().is_some()
    }

    /// The one that the reader opened the page on or went to, which may not be shown yet.
    pub(super) fn meant(self) -> Option<i32> {
        self.in_address.get().or(self.pinned.get().filter(|_| !self.unbidden.get()))
    }

    fn take_in(self, Opened { approval, case, approvals, cases }: Opened) {
        let parts = approval.zip(case).or_else(|| approvals?.nodes.pop().zip(cases?.nodes.pop()));
        self.asked.set(parts.and_then(|(approval, case)| Asked::new(approval, case)));
    }

    fn pin(self, opened: &Opened) {
        if self.is_in_address() {
            self.pinned.set(None);
            self.unbidden.set(false);
        } else if let Some(newest) = &opened.approvals {
            match newest.nodes.first() {
                Some(approval) => self.pinned.set(Some(approval.number)),
                None => self.unbidden.set(true),
            }
        }
    }
}
