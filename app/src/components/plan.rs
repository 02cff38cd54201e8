//! A plan that waits to be accepted, with the tasks that it would create.

use cynic::QueryFragment;
use leptos::prelude::*;

use super::{Prose, chips};
use crate::{api::schema, words};

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Plan {
    html: String,
    tasks: Vec<PlannedTask>,
    share_branch: bool,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct PlannedTask {
    title: String,
    description_html: String,
    role: String,
    files: Vec<String>,
    after: Vec<i32>,
}

impl Plan {
    pub(crate) fn view(self) -> AnyView {
        let landing = if self.share_branch { ", which land together by way of one feature branch" } else { "" };
        let effect = format!("Accepting it creates {}{landing}.", words::count(self.tasks.len(), "task"));
        let tasks: Vec<_> = self.tasks.into_iter().zip(1..).map(|(task, place)| task.row(place)).collect();
        let tasks = (!tasks.is_empty()).then(|| {
            view! { <p class="muted">{effect}</p> <ol class="rows" aria-label="Planned tasks">{tasks}</ol> }.into_any()
        });
        view! { <div class="plan"><b>"Proposed plan"</b> <Prose html=self.html /> {tasks}</div> }.into_any()
    }
}

impl PlannedTask {
    fn row(self, place: i32) -> AnyView {
        let order = match self.after.iter().map(i32::to_string).collect::<Vec<_>>().join(", ") {
            after if after.is_empty() => after,
            after => format!(", after {after}"),
        };
        view! {
            <li class="row">
                <span class="muted">{place}</span>
                <div class="grow">
                    <p class="title">{self.title} <span class="muted">{words::role(&self.role) + &order}</span></p>
                    <Prose html=self.description_html />
                    {chips(self.files, "paths")}
                </div>
            </li>
        }
        .into_any()
    }
}
