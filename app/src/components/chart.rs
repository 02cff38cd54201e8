//! A bar for each day.

use leptos::prelude::*;

pub(crate) struct Bar {
    /// Such as `2027-01-02`.
    pub(crate) day: String,
    /// Its values in words.
    pub(crate) text: String,
    /// From the axis up, each with the class that colours it.
    pub(crate) parts: Vec<(&'static str, f64)>,
}

/// The content security policy allows no inline style, so each bar is a small SVG.
#[component]
pub(crate) fn Chart(label: &'static str, bars: Vec<Bar>, note: Option<String>) -> impl IntoView {
    let highest = bars.iter().map(|bar| bar.parts.iter().map(|(_, value)| value).sum()).fold(0.0, f64::max);
    let first = bars.first().map(|bar| bar.day.clone());
    let bar = |Bar { day, text, parts }| {
        let mut top = 0.0;
        let part = |(class, value): (&'static str, f64)| {
            // Next to a great day, a small one must still show.
            let (bottom, height) = (top, (value / highest * 100.0).max(2.0));
            top += height;
            view! { <rect class=class width="100%" y=format!("{bottom:.1}%") height=format!("{height:.1}%") /> }
        };
        let parts = parts.into_iter().filter(|&(_, value)| value > 0.0).map(part).collect_view();
        let text = format!("{day}: {text}");
        view! { <li title=text.clone()><svg role="img" aria-label=text.clone()>{parts}</svg></li> }
    };
    view! {
        <ol class="chart" aria-label=label>{bars.into_iter().map(bar).collect_view()}</ol>
        <p class="meta axis"><span>{first}</span> <span>{note}</span> <span>"Today (UTC)"</span></p>
    }
}
