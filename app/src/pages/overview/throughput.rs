//! How many tasks ended on each of the last thirty days.

use cynic::QueryFragment;
use leptos::prelude::*;

use crate::{
    api::schema,
    components::{Bar, Chart, Tone},
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct DayOfWork {
    day: String,
    created: i32,
    completed: i32,
    dropped: i32,
}

pub(super) fn throughput(days: &[DayOfWork]) -> AnyView {
    let total = |count: fn(&DayOfWork) -> i32| days.iter().map(count).sum::<i32>();
    let bar = |DayOfWork { day, created, completed, dropped }: &DayOfWork| Bar {
        day: day.clone(),
        text: format!("{completed} completed, {dropped} failed or cancelled, {created} created"),
        parts: vec![(Tone::Proven.class(), (*completed).into()), (Tone::Waiting.class(), (*dropped).into())],
    };
    let bars = days.iter().map(bar).collect();
    let highest = days.iter().map(|day| day.completed + day.dropped).max().filter(|&highest| highest > 0);
    let others = format!("{} created · {} failed or cancelled", total(|day| day.created), total(|day| day.dropped));
    view! {
        <div class="figure">
            <b>{format!("{} completed", total(|day| day.completed))}</b> <p class="meta">{others}</p>
        </div>
        <Chart label="Tasks ended by day" bars note=highest.map(|highest| format!("Highest {highest}")) />
    }
    .into_any()
}
