//! Creating tasks and asking after them.

use std::fmt::Write;

use muster_domain::agents::{self, Role};
use muster_domain::events::{self, EventFilter};
use muster_domain::pipeline::short;
use muster_domain::tasks::{self, NewTask, Status, Task, TaskFilter};
use muster_domain::{
    Actor, Db, Page, PageRequest, Result, TaskId, WorkspaceId, abridge, comments, money, people, pulls, receipts,
    workspaces,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::overview::{event_line, listing, page_of, paged, within};
use super::schema::{Reference, choice, given, number, optional_number};
use super::{Action, Report, Tool};

const TASKS_LISTED: i32 = 30;
const EVENTS_LISTED: i32 = 100;
const QUOTED_CHARS: usize = 4000;

/// Creates a task. With a role, its agent starts at once.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TaskCreate {
    workspace: Option<Reference>,
    /// Short and imperative. It becomes the commit's subject.
    title: String,
    /// All that the agent needs to know. It does not see this conversation.
    description: Option<String>,
    /// low, medium (default), high or urgent
    priority: Option<String>,
    /// coder, tester or devops change files; reviewer or security read and answer; architect or pm answer or
    /// plan; lead splits a large request into tasks. Or any role or name from list_agents.
    role: Option<String>,
    /// Paths or globs that no other task may own meanwhile.
    files: Option<Vec<String>>,
    /// The numbers of tasks that must be complete first.
    depends_on: Option<Vec<Reference>>,
    /// The branch to merge into, if they name one.
    target_branch: Option<String>,
    /// An existing branch to review, test or continue.
    start_branch: Option<String>,
    /// The number of a GitHub pull request to review, test or continue.
    start_pull_request: Option<Reference>,
    /// The numbers of earlier attachments. Those of the latest message go along anyway.
    attachments: Option<Vec<i64>>,
}

impl Tool for TaskCreate {
    const NAME: &str = "task_create";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let workspace = workspaces::get(&tx, caller.workspace(&tx, self.workspace).await?).await?;
            let (origin, message) = caller.origin.as_ref().map(|(id, message)| (*id, message.text.clone())).unzip();
            let new = NewTask {
                title: self.title,
                // Small models leave it out, and a title alone seldom says what is wanted.
                description: given(self.description).or(message),
                priority: choice("priority", self.priority)?.unwrap_or_default(),
                // Over MCP, it is left for an agent to claim.
                role: given(self.role).or_else(|| caller.run.map(|_| Role::Coder.to_string())),
                files: self.files.unwrap_or_default(),
                depends_on: self
                    .depends_on
                    .iter()
                    .flatten()
                    .map(|task| number("depends_on", task).map(TaskId))
                    .collect::<Result<_>>()?,
                target_branch: self.target_branch,
                start_branch: self.start_branch,
                start_pull_request: optional_number("start_pull_request", self.start_pull_request)?,
                origin,
                ..NewTask::default()
            };
            // The concierge reports for its person.
            let task = match caller.actor.agent().filter(|_| origin.is_none()) {
                Some(_) => tasks::delegate(&tx, &caller.actor, workspace.id, new, caller.task).await?,
                None => tasks::create(&tx, &caller.actor, workspace.id, new).await?,
            };
            caller.attach(&tx, self.attachments, task.id).await?;
            Ok(Report::success(
                format!("Created {}", task.label()),
                format!("Created in {}: {}", workspace.slug, line(&tx, &task).await?),
            ))
        })
    }
}

/// Gives a task to an agent, or takes it from one for another.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AssignTask {
    task: Reference,
    /// A role or a name.
    to: String,
}

impl Tool for AssignTask {
    const NAME: &str = "assign_task";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let task = tasks::assign(&tx, &caller.actor, TaskId(number("task", &self.task)?), &self.to).await?;
            Ok(Report::success(format!("Assigned {}", task.label()), line(&tx, &task).await?))
        })
    }
}

/// Shows one task: where it stands, why, and what has been checked and merged.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TaskGet {
    /// Its number.
    task: Reference,
}

impl Tool for TaskGet {
    const NAME: &str = "task_get";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let task = tasks::seen_by(store.db(), &caller.actor, TaskId(number("task", &self.task)?)).await?;
            Ok(Report::success(format!("Looked at {}", task.label()), describe_task(store.db(), &task).await?))
        })
    }
}

/// Lists tasks, newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TaskList {
    workspace: Option<Reference>,
    /// pending, assigned, in_progress, review, blocked, completed, failed or cancelled
    status: Option<String>,
    /// Words from the title or the description.
    search: Option<String>,
    assignee: Option<String>,
    role: Option<String>,
    capability: Option<String>,
    before: Option<Reference>,
}

impl Tool for TaskList {
    const NAME: &str = "task_list";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let (db, actor) = (store.db(), &caller.actor);
            let filter = TaskFilter {
                workspace: within(db, actor, self.workspace).await?,
                status: choice("status", self.status)?,
                search: self.search,
                agent: match given(self.assignee) {
                    Some(name) => Some(agents::named(db, actor, &name).await?.id),
                    None => None,
                },
                role: self.role,
                capability: self.capability,
                ..Default::default()
            };
            let page = tasks::list(db, actor, &filter, &page_of(TASKS_LISTED, self.before)?).await?;
            let page =
                Page { items: lines(db, &page.items).await?, has_more: page.has_more, end_cursor: page.end_cursor };
            Ok(Report::success("Listed tasks", paged(&page, String::clone)))
        })
    }
}

/// Lists all that has happened to a task, newest first, and its notes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TaskHistory {
    task: Reference,
    before: Option<Reference>,
}

impl Tool for TaskHistory {
    const NAME: &str = "task_history";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let (db, actor, page) = (store.db(), &caller.actor, page_of(EVENTS_LISTED, self.before)?);
            let task = tasks::seen_by(db, actor, TaskId(number("task", &self.task)?)).await?;
            let filter = EventFilter { task: Some(task.id), ..EventFilter::default() };
            let mut output = paged(&events::list(db, actor, filter, &page).await?, event_line);
            if page.after.is_none() {
                for note in comments::of_task(db, task.id, &PageRequest::first(EVENTS_LISTED)).await?.items {
                    let _ = write!(output, "\nNote by {}: {:?}", note.author, abridge(&note.text, QUOTED_CHARS));
                }
            }
            Ok(Report::success(format!("Read the history of {}", task.label()), output))
        })
    }
}

pub(crate) async fn describe_task(db: &Db, task: &Task) -> Result<String> {
    let reporter = match task.reporter_id {
        Some(id) => Some(agents::get(db, id).await?.name),
        None => people::by_ids(db, &[task.owner_id]).await?.pop().map(|owner| owner.username),
    };
    let (id, asked) = (task.id, abridge(&task.description, QUOTED_CHARS));
    let mut output = format!("{}\nReporter: {}\nAsked: {asked}", line(db, task).await?, reporter.unwrap_or_default());
    if let Some(receipt) = receipts::latest(db, id).await? {
        let check = match receipt.checks_passed {
            Some(true) => "passed",
            Some(false) => "failed",
            None => "not run",
        };
        let merged =
            receipt.merged_commit.as_deref().map_or("not merged".into(), |as_| format!("merged as {}", short(as_)));
        let (commit, summary) = (short(&receipt.commit), abridge(&receipt.summary, QUOTED_CHARS));
        let _ = write!(output, "\nCommit {commit}: check {check}, {merged}.\nIts agent says: {summary}");
    }
    if let Some(url) = pulls::of_task(db, id).await?.and_then(|pull| pull.url) {
        let _ = write!(output, "\nPull request: {url}");
    }
    let _ = write!(output, "\nSpent: {}.", money::of_tasks(db, &[id]).await?.remove(&id).unwrap_or_default());
    if let Some(answer) = &task.answer {
        let _ = write!(output, "\nIts agent's answer: {}", abridge(answer, QUOTED_CHARS));
    }
    Ok(output)
}

/// The newest of each status.
pub(crate) async fn open_tasks(db: &Db, actor: &Actor, workspace: Option<WorkspaceId>) -> Result<String> {
    let (mut open, mut has_more) = (Vec::new(), false);
    for status in Status::UNDER_WAY.into_iter().chain([Status::Pending]) {
        let filter = TaskFilter { workspace, status: Some(status), ..TaskFilter::default() };
        let page = tasks::list(db, actor, &filter, &PageRequest::first(TASKS_LISTED)).await?;
        has_more |= page.has_more;
        open.extend(page.items);
    }
    Ok(listing(lines(db, &open).await?.into_iter(), has_more))
}

pub(super) async fn line(db: &Db, task: &Task) -> Result<String> {
    Ok(lines(db, std::slice::from_ref(task)).await?.concat())
}

pub(super) async fn lines(db: &Db, tasks: &[Task]) -> Result<Vec<String>> {
    let agents = agents::by_ids(db, &tasks.iter().filter_map(|task| task.agent_id).collect::<Vec<_>>()).await?;
    let line = |task: &Task| {
        let agent =
            agents.iter().find(|agent| Some(agent.id) == task.agent_id).map(|agent| format!("({}) ", agent.name));
        let line = format!(
            "{} [{}] {}{}",
            task.label(),
            task.status,
            agent.unwrap_or_default(),
            task.news().unwrap_or_default()
        );
        line.trim_end().to_owned()
    };
    Ok(tasks.iter().map(line).collect())
}
