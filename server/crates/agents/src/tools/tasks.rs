//! Creating tasks and asking after them.

use std::fmt::Write;
use std::str::FromStr;

use muster_domain::agents::Role;
use muster_domain::pipeline::short;
use muster_domain::tasks::{self, NewTask, Task, TaskFilter};
use muster_domain::{Error, PageRequest, Result, TaskId, abridge, money, pulls, receipts, workspaces};
use schemars::JsonSchema;
use serde::Deserialize;

use super::overview::{listing, within};
use super::schema::Reference;
use super::{Action, Report, Tool};

const TASKS_LISTED: i32 = 30;
const QUOTED_CHARS: usize = 4000;

/// Creates a task, which its agent starts at once.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TaskCreate {
    workspace: Reference,
    /// Short and imperative. It becomes the commit's subject.
    title: String,
    /// All that the agent needs to know. It does not see this conversation.
    description: Option<String>,
    /// low, medium (default), high or urgent
    priority: Option<String>,
    /// coder (default), tester or devops change files; reviewer or security read and answer; architect or pm answer or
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
            let workspace = workspaces::named(&tx, &caller.actor, &self.workspace.text()).await?;
            let (origin, message) = caller.origin.as_ref().map(|(id, message)| (*id, message.text.clone())).unzip();
            let new = NewTask {
                title: self.title,
                // Small models leave it out, and a title alone seldom says what is wanted.
                description: self.description.filter(|text| !text.trim().is_empty()).or(message),
                priority: choice("priority", self.priority)?.unwrap_or_default(),
                role: self.role.filter(|role| !role.trim().is_empty()).or_else(|| Some(Role::Coder.to_string())),
                files: self.files.unwrap_or_default(),
                depends_on: self
                    .depends_on
                    .iter()
                    .flatten()
                    .map(|task| number("depends_on", task).map(TaskId))
                    .collect::<Result<_>>()?,
                target_branch: self.target_branch,
                start_branch: self.start_branch,
                start_pull_request: self
                    .start_pull_request
                    .filter(|given| !matches!(given.text().trim(), "" | "0"))
                    .map(|given| number("start_pull_request", &given))
                    .transpose()?,
                origin,
                ..NewTask::default()
            };
            let task = tasks::create(&tx, &caller.actor, workspace.id, new).await?;
            caller.attach(&tx, self.attachments, task.id).await?;
            Ok(Report::success(
                format!("Created {}", task.label()),
                format!("Created in {}: {}", workspace.slug, line(&task)),
            ))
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
            let id = TaskId(number("task", &self.task)?);
            let task = tasks::seen_by(store.db(), &caller.actor, id).await?;
            let mut output = format!("{}\nAsked: {}", line(&task), abridge(&task.description, QUOTED_CHARS));
            if let Some(receipt) = receipts::latest(store.db(), id).await? {
                let check = match receipt.checks_passed {
                    Some(true) => "passed",
                    Some(false) => "failed",
                    None => "not run",
                };
                let merged = receipt
                    .merged_commit
                    .as_deref()
                    .map_or("not merged".into(), |as_| format!("merged as {}", short(as_)));
                let (commit, summary) = (short(&receipt.commit), abridge(&receipt.summary, QUOTED_CHARS));
                let _ = write!(output, "\nCommit {commit}: check {check}, {merged}.\nIts agent says: {summary}");
            }
            if let Some(url) = pulls::of_task(store.db(), id).await?.and_then(|pull| pull.url) {
                let _ = write!(output, "\nPull request: {url}");
            }
            let spend = money::of_tasks(store.db(), &[id]).await?.remove(&id).unwrap_or_default();
            let _ = write!(output, "\nSpent: {spend}.");
            if let Some(answer) = &task.answer {
                let _ = write!(output, "\nIts agent's answer: {}", abridge(answer, QUOTED_CHARS));
            }
            Ok(Report::success(format!("Looked at {}", task.label()), output))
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
}

impl Tool for TaskList {
    const NAME: &str = "task_list";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let workspace = within(store.db(), &caller.actor, self.workspace).await?;
            let filter = TaskFilter {
                workspace,
                status: choice("status", self.status)?,
                search: self.search,
                ..Default::default()
            };
            let page = tasks::list(store.db(), &caller.actor, &filter, &PageRequest::first(TASKS_LISTED)).await?;
            Ok(Report::success("Listed tasks", listing(page.items.iter().map(line), page.has_more)))
        })
    }
}

fn line(task: &Task) -> String {
    format!("{} [{}] {}", task.label(), task.status, task.news().unwrap_or_default())
}

/// With or without its `#`.
fn number(field: &'static str, given: &Reference) -> Result<i64> {
    given
        .text()
        .parse()
        .map(|TaskId(number)| number)
        .map_err(|_| Error::invalid(field, format!("Give {field} as a number.")))
}

/// In any letter case. Blank counts as left out.
fn choice<T: FromStr>(field: &'static str, text: Option<String>) -> Result<Option<T>> {
    let parse = |text: String| {
        text.trim()
            .parse()
            .map_err(|_| Error::invalid(field, format!("{text:?} is not a {field}. The tool lists them.")))
    };
    text.filter(|text| !text.trim().is_empty()).map(parse).transpose()
}
