//! What model calls came to, and how full a limit is.

use cynic::QueryFragment;
use leptos::prelude::*;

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
