//! What there is, and what has been happening.

use chrono::{DateTime, Utc};
use muster_domain::events::{self, Event, EventFilter};
use muster_domain::tasks::{self, StatusCounts};
use muster_domain::workspaces::{self, Workspace};
use muster_domain::{Actor, Db, Page, PageRequest, Result, WorkspaceId, abridge};
use schemars::JsonSchema;
use serde::Deserialize;

use super::schema::{Reference, optional_number};
use super::{Action, Report, Tool};

const WORKSPACES_LISTED: i32 = 200;
const DESCRIPTION_CHARS: usize = 200;
const EVENTS_LISTED: i32 = 30;

/// Lists the workspaces, with how many tasks each has.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GetWorkspaces {}

impl Tool for GetWorkspaces {
    const NAME: &str = "get_workspaces";

    fn action(self) -> Action {
        Action::query(async |store, caller| {
            let page = workspaces::list(store.db(), &caller.actor, &PageRequest::first(WORKSPACES_LISTED)).await?;
            let counts = tasks::counts(store.db(), caller.actor.reach()).await?;
            let lines = page.items.iter().map(|workspace| {
                format!("{} {}", heading(workspace, &counts), abridge(&workspace.description, DESCRIPTION_CHARS))
            });
            Ok(Report::success("Listed the workspaces", listing(lines, page.has_more)))
        })
    }
}

/// Shows one workspace: its repository, check command and tasks by status.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GetWorkspace {
    workspace: Reference,
}

impl Tool for GetWorkspace {
    const NAME: &str = "get_workspace";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let workspace = workspaces::named(store.db(), &caller.actor, &self.workspace.text()).await?;
            let output = format!(
                "{}\nRepository: {}\nCheck: {}\n{}",
                heading(&workspace, &tasks::counts(store.db(), caller.actor.reach()).await?),
                workspace.repo_url.as_deref().unwrap_or("none"),
                workspace.check_command.as_deref().unwrap_or("none"),
                workspace.description,
            );
            Ok(Report::success(format!("Looked at {}", workspace.name), output))
        })
    }
}

/// Lists what has happened lately, newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GetRecentActivity {
    workspace: Option<Reference>,
}

impl Tool for GetRecentActivity {
    const NAME: &str = "get_recent_activity";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let filter = EventFilter {
                workspace: within(store.db(), &caller.actor, self.workspace).await?,
                ..Default::default()
            };
            let page = events::list(store.db(), &caller.actor, filter, &PageRequest::first(EVENTS_LISTED)).await?;
            let lines = page.items.iter().map(event_line);
            Ok(Report::success("Looked at recent activity", listing(lines, page.has_more)))
        })
    }
}

/// For an optional `workspace` argument. Models often send a blank for one that they mean to leave out.
pub(super) async fn within(db: &Db, actor: &Actor, workspace: Option<Reference>) -> Result<Option<WorkspaceId>> {
    match workspace.map(|workspace| workspace.text()).filter(|name| !name.trim().is_empty()) {
        Some(name) => Ok(Some(workspaces::named(db, actor, &name).await?.id)),
        None => Ok(None),
    }
}

pub(super) fn event_line(event: &Event) -> String {
    format!("{}: {} {}", ago(event.created_at), event.actor, event.summary)
}

pub(super) fn ago(time: DateTime<Utc>) -> String {
    format!("{} min ago", (Utc::now() - time).num_minutes())
}

/// [`listing`], with how to read on.
pub(super) fn paged<T>(page: &Page<T>, line: impl Fn(&T) -> String) -> String {
    let more = page.end_cursor.as_ref().filter(|_| page.has_more).map(|end| format!("[For more, pass before: {end}.]"));
    listing(page.items.iter().map(line).chain(more), false)
}

/// The newest `count`, from where [`paged`] left off.
pub(super) fn page_of(count: i32, before: Option<Reference>) -> Result<PageRequest> {
    Ok(PageRequest { first: Some(count), after: optional_number("before", before)?.map(|id| id.to_string()) })
}

pub(super) fn listing(lines: impl Iterator<Item = String>, has_more: bool) -> String {
    let lines: Vec<_> = lines.chain(has_more.then(|| "[There are more.]".into())).collect();
    if lines.is_empty() { "There are none.".into() } else { lines.join("\n") }
}

fn heading(workspace: &Workspace, counts: &StatusCounts) -> String {
    let counts = counts.of(workspace.id).into_iter().filter(|&(_, count)| count > 0);
    let counts: Vec<_> = counts.map(|(status, count)| format!("{count} {status}")).collect();
    let tasks = if counts.is_empty() { "no tasks".into() } else { counts.join(", ") };
    format!("{} (slug {}): {tasks}.", workspace.name, workspace.slug)
}
