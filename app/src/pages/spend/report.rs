//! Totals, and how they divide among days, agents and models.

use cynic::QueryFragment;
use leptos::prelude::*;

use crate::{
    api::schema,
    components::{Meter, Section, Spend, SpendLine},
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct SpendReport {
    today: Spend,
    month: Spend,
    days: Vec<SpendLine>,
    agents: Vec<SpendLine>,
    models: Vec<SpendLine>,
}

impl SpendReport {
    pub(super) fn view(self) -> AnyView {
        view! {
            <div class="totals">
                <Section title="Today">{self.today.figure()}</Section>
                <Section title="This month">{self.month.figure()}</Section>
            </div>
            <Section title="Last thirty days">{SpendLine::chart(&self.days)}</Section>
        }
        .into_any()
    }

    /// Only an admin is told these, since they cover every workspace.
    pub(super) fn shares(self) -> AnyView {
        view! {
            <div class="shares">
                <Section title="This month by agent">{shares(&self.agents)}</Section>
                <Section title="This month by model">{shares(&self.models)}</Section>
            </div>
        }
        .into_any()
    }
}

fn shares(lines: &[SpendLine]) -> AnyView {
    let row = |line: &SpendLine| {
        let (name, cost) = (line.name.clone(), line.spend.cost());
        let share = SpendLine::dearest(lines).map_or(0.0, |dearest| line.spend.weight() / dearest.weight());
        view! { <li><span class="doing">{name}</span> <span>{cost}</span> <Meter share /></li> }
    };
    view! { <ul>{lines.iter().map(row).collect_view()} <li class="if-empty">"No model calls yet."</li></ul> }.into_any()
}
