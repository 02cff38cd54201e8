//! What model calls came to, and how full a limit is.

use cynic::QueryFragment;
use leptos::prelude::*;

use super::{Bar, Chart};
use crate::{api::schema, words};

/// Against a cap in money, this many tokens without a price count as a dollar.
const UNPRICED_TOKENS_PER_DOLLAR: f64 = 1e6;

#[derive(QueryFragment, Clone, Copy, PartialEq)]
pub(crate) struct Spend {
    pub(crate) dollars: f64,
    pub(crate) unpriced_tokens: f64,
    pub(crate) tokens: f64,
    cache_read_tokens: f64,
    calls: i32,
}

/// What a day, an agent or a model came to.
#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct SpendLine {
    pub(crate) name: String,
    pub(crate) spend: Spend,
}

impl SpendLine {
    pub(crate) fn dearest(lines: &[Self]) -> Option<Spend> {
        let spent = lines.iter().map(|line| line.spend).filter(|spend| spend.weight() > 0.0);
        spent.max_by(|a, b| a.weight().total_cmp(&b.weight()))
    }

    pub(crate) fn chart(days: &[Self]) -> AnyView {
        let bar = |day: &Self| Bar {
            day: day.name.clone(),
            text: day.spend.cost(),
            parts: vec![("money", day.spend.weight())],
        };
        let (bars, note) =
            (days.iter().map(bar).collect(), Self::dearest(days).map(|day| format!("Highest {}", day.cost())));
        view! { <Chart label="Spend by day" bars note /> }.into_any()
    }
}

impl Spend {
    /// In dollars as far as prices are known, and otherwise in tokens.
    pub(crate) fn cost(self) -> String {
        match (self.dollars > 0.0, self.unpriced_tokens > 0.0) {
            (_, false) => words::dollars(self.dollars),
            (false, true) => words::tokens(self.unpriced_tokens),
            (true, true) => format!("{} + {}", words::dollars(self.dollars), words::tokens(self.unpriced_tokens)),
        }
    }

    /// What a cap in money counts it as.
    pub(crate) fn weight(self) -> f64 {
        self.dollars + self.unpriced_tokens / UNPRICED_TOKENS_PER_DOLLAR
    }

    /// Its cost, large, above what that bought.
    pub(crate) fn figure(self) -> AnyView {
        let details = [
            Some(words::count(self.calls as usize, "call")),
            (self.tokens > self.unpriced_tokens).then(|| words::tokens(self.tokens)),
            (self.cache_read_tokens > 0.0).then(|| format!("{} from cache", words::rounded(self.cache_read_tokens))),
        ];
        let details = details.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        view! { <div class="figure"><b>{self.cost()}</b> <p class="meta">{details}</p></div> }.into_any()
    }
}

/// A bar that repeats the words beside it. `share` goes from 0 to 1.
#[component]
pub(crate) fn Meter(share: f64, #[prop(optional)] class: &'static str) -> impl IntoView {
    view! { <progress class=format!("meter {class}") value=format!("{share:.3}") aria-hidden="true"></progress> }
}
