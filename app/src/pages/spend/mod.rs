//! `/spend`: where the money went, the caps on it, and the prices that it is counted by.

mod prices;
mod report;
mod terms;

use cynic::{Operation, QueryFragment};
use leptos::prelude::*;

use self::{prices::Prices, report::SpendReport, terms::Terms};
use crate::{
    api::{Query, schema},
    components::{Allowed, Cap, CapList, Page, Right, Section},
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Spending {
    spend: SpendReport,
    caps: Vec<Cap>,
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
                    <p class="muted">
                        "Work stops at a cap until it is raised. A million tokens without a price count as $1."
                    </p>
                    <CapList
                        caps
                        stored=caps
                        subjects=Signal::derive(move || terms.get().subjects())
                        empty="There is no cap, so agents can spend without limit."
                    />
                </Section>
                <Section title="Prices" id="prices">
                    <Prices prices=Signal::derive(move || terms.get().prices) />
                </Section>
            }
        };
        view! {
            <Page title="Spend" class="spend">
                {move || report.get().view()}
                <Allowed to=Right::Administer>{move || report.get().shares()}</Allowed>
                {terms.view(controls)}
            </Page>
        }
    })
}
