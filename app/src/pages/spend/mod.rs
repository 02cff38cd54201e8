//! `/spend`: where the money went, the caps on it, and the prices that it is counted by.

mod caps;
mod prices;
mod report;

use cynic::{Operation, QueryFragment};
use leptos::prelude::*;

use self::{
    caps::{Caps, Subjects},
    prices::{Price, Prices},
    report::SpendReport,
};
use crate::{
    api::{Query, schema},
    components::{Cap, Page, Section},
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Spending {
    spend: SpendReport,
    caps: Vec<Cap>,
}

/// Asked for apart, since a model call changes none of it.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Terms {
    prices: Vec<Price>,
    #[cynic(spread)]
    subjects: Subjects,
}

#[component]
pub(crate) fn SpendPage() -> impl IntoView {
    let spending = Query::new(|| Operation::<Spending>::query(()), |_| true);
    let terms = Query::new(|| Operation::<Terms>::query(()), Change::is_event);
    spending.view(move |data| {
        let (report, caps) = (Memo::new(move |_| data.get().spend), Signal::derive(move || data.get().caps));
        let controls = move |terms: Memo<Terms>| {
            view! {
                <Section title="Caps" id="caps">
                    <Caps caps subjects=Signal::derive(move || terms.get().subjects) />
                </Section>
                <Section title="Prices" id="prices">
                    <Prices prices=Signal::derive(move || terms.get().prices) />
                </Section>
            }
        };
        view! { <Page title="Spend" class="spend">{move || report.get().view()} {terms.view(controls)}</Page> }
    })
}
