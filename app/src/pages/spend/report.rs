//! Totals, and how they divide among days, agents and models.

use cynic::QueryFragment;
use leptos::prelude::*;

use crate::{
    api::schema,
    components::{Meter, Section, Spend},
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct SpendReport {
    today: Spend,
    month: Spend,
    days: Vec<SpendLine>,
    agents: Vec<SpendLine>,
    models: Vec<SpendLine>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct SpendLine {
    name: String,
    spend: Spend,
}

impl SpendReport {
    pub(super) fn view(self) -> AnyView {
        view! {
            <div class="totals">
                <Section title="Today">{self.today.figure()}</Section>
                <Section title="This month">{self.month.figure()}</Section>
            </div>
            <Section title="Last thirty days">{chart(&self.days)}</Section>
            <div class="shares">
                <Section title="This month by agent">{shares(&self.agents)}</Section>
                <Section title="This month by model">{shares(&self.models)}</Section>
            </div>
        }
        .into_any()
    }
}

/// The content security policy allows no inline style, so each bar is a small SVG.
fn chart(days: &[SpendLine]) -> AnyView {
    let bar = |day: &SpendLine| {
        let (text, height) = (format!("{}: {}", day.name, day.spend.cost()), share(day, days) * 100.0);
        view! {
            <li title=text.clone()>
                <svg role="img" aria-label=text.clone()><rect width="100%" height=format!("{height:.1}%") /></svg>
            </li>
        }
    };
    let highest = dearest(days).map(|day| format!("Highest {}", day.spend.cost()));
    view! {
        <ol class="chart">{days.iter().map(bar).collect_view()}</ol>
        <p class="meta axis">
            <span>{days.first().map(|day| day.name.clone())}</span>
            <span>{highest}</span>
            <span>"Today, in UTC"</span>
        </p>
    }
    .into_any()
}

fn shares(lines: &[SpendLine]) -> AnyView {
    let row = |line: &SpendLine| {
        let (name, cost, share) = (line.name.clone(), line.spend.cost(), share(line, lines));
        view! { <li><span class="doing">{name}</span> <span>{cost}</span> <Meter share /></li> }
    };
    view! { <ul>{lines.iter().map(row).collect_view()} <li class="if-empty">"No model calls yet."</li></ul> }.into_any()
}

/// Of the dearest line.
fn share(line: &SpendLine, lines: &[SpendLine]) -> f64 {
    dearest(lines).map_or(0.0, |dearest| line.spend.weight() / dearest.spend.weight())
}

fn dearest(lines: &[SpendLine]) -> Option<&SpendLine> {
    lines.iter().filter(|line| line.spend.weight() > 0.0).max_by(|a, b| a.spend.weight().total_cmp(&b.spend.weight()))
}
