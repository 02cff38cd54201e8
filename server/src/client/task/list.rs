use std::num::NonZeroUsize;

use clap::Args;
use serde_json::json;

use super::{BRIEF, Brief, enum_value, workspace_id};
use crate::client::terminal::table;
use crate::client::{Connection, Report, Result};

const TASKS: &str =
    "query($in: ID, $status: TaskStatus, $search: String, $label: String, $first: Int, $after: String) {
    page: tasks(workspaceId: $in, status: $status, search: $search, label: $label, first: $first, after: $after) {
        nodes { ...Brief } pageInfo { hasNextPage endCursor }
    }
}";
const STATUSES: [&str; 8] =
    ["pending", "assigned", "in-progress", "review", "blocked", "completed", "failed", "cancelled"];

#[derive(Args)]
pub(crate) struct Filter {
    /// The workspace's slug [default: all of yours]
    #[arg(long, short, env = "MUSTER_WORKSPACE", value_name = "SLUG")]
    workspace: Option<String>,
    #[arg(long, short, ignore_case = true, value_parser = STATUSES)]
    status: Option<String>,
    /// Words that must all occur in the title, description or labels
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    #[arg(long, short)]
    label: Option<String>,
    /// The most tasks to list
    #[arg(long, value_name = "N", default_value = "50")]
    limit: NonZeroUsize,
}

pub(super) async fn run(server: &Connection, filter: Filter) -> Result<Report> {
    let Filter { workspace, status, search, label, limit } = filter;
    let mut variables = json!({ "status": status.map(enum_value), "search": search, "label": label });
    if let Some(slug) = workspace {
        variables["in"] = workspace_id(server, &slug).await?.into();
    }
    let listing = server.list(&format!("{TASKS} {BRIEF}"), variables, limit.get()).await?;
    Report::new(listing.nodes.into(), |tasks: Vec<Brief>| {
        if tasks.is_empty() {
            return "No tasks.".into();
        }
        let rows = tasks.iter().map(|task| {
            let Brief { number, status, priority, workspace, title, .. } = task;
            [&format!("#{number}") as &dyn ToString, status, priority, &workspace.slug, &task.agent(), title]
                .map(ToString::to_string)
        });
        let heading = ["TASK", "STATUS", "PRIORITY", "WORKSPACE", "AGENT", "TITLE"].map(String::from);
        let more = if listing.more { "There are more. Raise --limit to see them." } else { "" };
        table([heading].into_iter().chain(rows)) + more
    })
}
