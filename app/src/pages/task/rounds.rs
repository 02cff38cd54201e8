//! Each commit that a task submitted, newest first, and the decision that it waits for.

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;

use crate::{
    api::{ApprovalStatus, ById, ByIdFields, Query, schema},
    components::*,
    live::Change,
    words,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "ById")]
struct RoundsQuery {
    #[arguments(id: $id)]
    task: Option<Task>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Task {
    id: Id,
    spend: Spend,
    receipts: Vec<Receipt>,
}

#[derive(Clone, Copy)]
pub(super) struct Rounds(Query<RoundsQuery>);

impl Rounds {
    pub(super) fn new(task: Memo<Id>) -> Self {
        let cares = move |change: &Change| change.is_event() && change.concerns_task(&task.read_untracked());
        Self(Query::new(move || Operation::query(ById { id: task.get() }), cares))
    }

    pub(super) fn view(self, shown: StoredValue<Id>) -> AnyView {
        self.0.view(move |data| {
            // On the way from one task to another, the last one's approval must not stand under the new title.
            let task = move || data.get().task.filter(|task| task.id == *shown.read_value());
            let rounds = move || task().map(|task| task.receipts).unwrap_or_default().into_iter().enumerate().rev();
            let count = move || rounds().len();
            let round = move |numbered: Memo<(usize, Receipt)>| {
                let number = numbered.read().0 + 1;
                let cost = move || task().filter(|_| number == count()).map(|task| task.spend.cost());
                round(number, Signal::derive(move || numbered.get().1), Memo::new(move |_| cost()))
            };
            view! {
                <Show when=move || count() != 0>
                    <Section title="Changes">
                        {each(rounds, |(_, round)| round.id.inner().into(), round)}
                    </Section>
                </Show>
            }
        })
    }
}

/// Only the newest round has a `cost`, which is that of them all.
fn round(number: usize, round: Signal<Receipt>, cost: Memo<Option<String>>) -> impl IntoView {
    let (Receipt { asked_html, created_at, commit, .. }, open) = (round.get(), cost.read().is_some());
    let voided = move || cost.read().is_none() && round.read().merged_commit.is_none();
    let approval = move || round.get().approval.filter(Approval::is_merge);
    let outcome = move || {
        approval().filter(|approval| matches!(approval.status, ApprovalStatus::Approved | ApprovalStatus::Rejected))
    };
    let decision = |asked: Memo<Approval>| view! { <Decision approval=asked place=asked.get().number.to_string() /> };
    let badges = move || {
        let round = round.get();
        // A pass is no longer one, but a failure still says why there was another round.
        let result = result(&round).filter(|(tone, _)| !voided() || *tone == Tone::Failed);
        let badges = voided().then_some((Tone::Waiting, "Voided")).into_iter().chain(result);
        (badges.map(|(tone, text)| view! { <Badge tone text /> }).collect_view(), round.warnings())
    };
    let void =
        || view! { <Notice tone=Tone::Waiting>"Later work has voided these checks, reviews and decisions."</Notice> };
    view! {
        <details class=move || if voided() { "approval round voided" } else { "approval round" } open=open>
            <summary>
                <b>{format!("Round {number}")}</b>
                <code class="muted">{words::short_commit(&commit)}</code>
                {badges}
                <Ago time=created_at />
            </summary>
            {move || voided().then(void)}
            <Evidence receipt=round asked=asked_html cost>
                {move || outcome().map(|approval| view! { <Outcome approval /> })}
            </Evidence>
            {each(move || approval().filter(Approval::is_pending), |approval| approval.number.to_string(), decision)}
        </details>
    }
}

fn result(receipt: &Receipt) -> Option<(Tone, &'static str)> {
    Some(match &receipt.approval {
        _ if receipt.merged_commit.is_some() => (Tone::Proven, "Merged"),
        _ if receipt.checks_passed == Some(false) => (Tone::Failed, "Check failed"),
        _ if receipt.changes_requested() => (Tone::Failed, "Changes requested"),
        approval => approval.as_ref().filter(|approval| approval.is_merge())?.status.look(),
    })
}
