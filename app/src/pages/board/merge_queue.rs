//! The tasks that wait to land in a workspace's repository.

use icondata_lu::LuGitMerge;
use leptos::prelude::*;

use crate::{
    api::TaskLink,
    components::{Icon, task_link},
};

/// Only the next one has its title spelled out, so that twenty fit on a line.
pub(super) fn merge_queue(tasks: &[TaskLink]) -> Option<AnyView> {
    let entry = |(index, task): (usize, &TaskLink)| {
        let link = task_link(task.number, if index == 0 { &task.title } else { "" });
        view! { <li title=task.title.clone()>{link}</li> }.into_any()
    };
    let entries: Vec<_> = tasks.iter().enumerate().map(entry).collect();
    (!entries.is_empty()).then(|| {
        view! {
            <section class="merge-queue" aria-label="Merge queue">
                <h2><Icon icon=LuGitMerge class="working" /> "Merge queue"</h2>
                <ol>{entries}</ol>
            </section>
        }
        .into_any()
    })
}
