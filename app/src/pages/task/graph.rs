//! The tasks around a task, drawn in the order in which they can be done.

use leptos::prelude::*;

use super::{
    facts::Relative,
    layout::{HEIGHT, Layout, WIDTH},
};
use crate::components::Section;

/// More would be a thicket. The nearest come first.
const MOST_ARROWS: usize = 100;

/// Each edge is a task and one that waits for it. `own` is the number of the page's task.
pub(super) fn section(edges: Memo<Vec<(Relative, Relative)>>, own: i32) -> AnyView {
    let cut = move || (edges.read().len() > MOST_ARROWS).then(|| format!("Only the nearest {MOST_ARROWS} are drawn."));
    view! {
        <Show when=move || !edges.read().is_empty()>
            <Section title="Dependencies">
                <div class="graph" role="group" aria-label="Dependency graph" tabindex="0">
                    {move || drawing(&edges.read(), own)}
                </div>
                <p class="meta">"An arrow leads from a task to one that waits for it. " {cut}</p>
            </Section>
        </Show>
    }
    .into_any()
}

fn drawing(edges: &[(Relative, Relative)], own: i32) -> AnyView {
    let mut tasks = Vec::<Relative>::new();
    let mut index = |task: &Relative| {
        tasks.iter().position(|known| known.number == task.number).unwrap_or_else(|| {
            tasks.push(task.clone());
            tasks.len() - 1
        })
    };
    let edges: Vec<_> = edges.iter().take(MOST_ARROWS).map(|(from, to)| (index(from), index(to))).collect();
    let Layout { corners, arrows, size: (width, height) } = Layout::of(tasks.len(), &edges);
    let node = |(Relative { number, title, status }, (x, y)): (Relative, (usize, usize))| {
        view! {
            <foreignObject x=x y=y width=WIDTH height=HEIGHT>
                <div class="node">
                    <a href=format!("/tasks/{number}") title=title.clone() aria-current=(number == own).then_some("page")>
                        <span class="meta">{status.icon()} {format!("#{number} · {}", status.label())}</span>
                        <span class="doing">{title.clone()}</span>
                    </a>
                </div>
            </foreignObject>
        }
    };
    let nodes = tasks.into_iter().zip(corners).map(node).collect_view();
    view! { <svg width=width height=height><path class="arrows" d=arrows></path> {nodes}</svg> }.into_any()
}
