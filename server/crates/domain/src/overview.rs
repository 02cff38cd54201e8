//! What stands in the way, and what a new installation has yet to do.

use chrono::{TimeDelta, Utc};

use crate::chats::{Health, accounts};
use crate::models::{Models, NONE_SET};
use crate::people::{self, invitations};
use crate::tasks::{self, Status, Task, TaskFilter};
use crate::workspaces::{self, RepositoryProbe};
use crate::{Actor, Db, PageRequest, Result, Right, agents, approvals, runs};

const MAX_PROBLEMS: i32 = 50;
/// Longer than a model may stay silent, and than most checks take.
const STUCK_AFTER: TimeDelta = TimeDelta::minutes(30);
const FAILURES_SHOWN_FOR: TimeDelta = TimeDelta::days(7);

#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    /// A sentence for a person.
    pub summary: String,
    pub task: Option<Task>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    NoModel,
    NoSandbox,
    ChatDown,
    OverBudget,
    Blocked,
    Failed,
    Stuck,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstStep {
    Model,
    Workspace,
    Task,
    Completion,
    Chat,
    Team,
}

/// Those of the installation come first, and only for an admin. A task that someone has paused is no problem.
pub async fn problems(
    db: &Db,
    models: &Models,
    probe: &dyn RepositoryProbe,
    chats: &Health,
    actor: &Actor,
) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    if actor.may(Right::Administer) {
        let model = (!can_work(db, models).await?).then(|| (ProblemKind::NoModel, NONE_SET.into()));
        let sandbox = probe.sandbox_problem().await.map(|problem| (ProblemKind::NoSandbox, problem));
        let chats = chats.report(actor)?.into_iter().filter_map(|(service, health)| {
            Some((ProblemKind::ChatDown, format!("{service} is down. {}", health.problem?)))
        });
        problems.extend(model.into_iter().chain(sandbox).chain(chats).map(|(kind, summary)| Problem {
            kind,
            summary,
            task: None,
        }));
    }
    let newest = async |status| {
        let filter = TaskFilter { status: Some(status), paused: Some(false), ..Default::default() };
        tasks::list(db, actor, &filter, &PageRequest::first(MAX_PROBLEMS)).await.map(|page| page.items)
    };
    let (stuck, blocked, mut failed) =
        tokio::try_join!(stuck(db, actor), newest(Status::Blocked), newest(Status::Failed))?;
    failed.retain(|task| Utc::now() - task.updated_at < FAILURES_SHOWN_FOR);
    problems.extend(stuck);
    for approval in approvals::undecidable(db, actor).await?.into_iter().take(MAX_PROBLEMS as usize) {
        let summary =
            format!("Nobody here may approve #{}. It takes a second person, so add an approver.", approval.id);
        problems.push(Problem {
            kind: ProblemKind::Blocked,
            summary,
            task: Some(tasks::get(db, approval.task_id).await?),
        });
    }
    problems.extend(blocked.into_iter().chain(failed).map(|task| {
        let kind = match task.status {
            Status::Failed => ProblemKind::Failed,
            _ if task.over_budget => ProblemKind::OverBudget,
            _ => ProblemKind::Blocked,
        };
        Problem { kind, summary: task.status_reason.clone().unwrap_or_default(), task: Some(task) }
    }));
    problems.truncate(MAX_PROBLEMS as usize);
    Ok(problems)
}

/// Each step in order, and whether it is done. There are none for anyone but an admin.
pub async fn first_steps(db: &Db, models: &Models, actor: &Actor) -> Result<Vec<(FirstStep, bool)>> {
    if !actor.may(Right::Administer) {
        return Ok(Vec::new());
    }
    let (one, any_task) = (PageRequest::first(1), TaskFilter::default());
    let (model, workspaces, tasks, chat, people, invitations) = tokio::try_join!(
        can_work(db, models),
        workspaces::list(db, actor, &one),
        tasks::count_by_status(db, actor, &any_task),
        accounts::any_paired(db),
        people::list(db, actor, &one),
        invitations::list(db, actor),
    )?;
    Ok(vec![
        (FirstStep::Model, model),
        (FirstStep::Workspace, !workspaces.items.is_empty()),
        (FirstStep::Task, tasks.iter().any(|&(_, count)| count > 0)),
        (FirstStep::Completion, tasks.iter().any(|&(status, count)| status == Status::Completed && count > 0)),
        (FirstStep::Chat, chat),
        (FirstStep::Team, people.has_more || !invitations.is_empty()),
    ])
}

/// Agents that run as programs need no model.
async fn can_work(db: &Db, models: &Models) -> Result<bool> {
    Ok(models.is_set().await? || !agents::program::users(db).await?.is_empty())
}

/// The tasks that hold a worker, and have long shown no sign of life.
async fn stuck(db: &Db, actor: &Actor) -> Result<Vec<Problem>> {
    let (now, mut stuck) = (Utc::now(), Vec::new());
    for task in agents::running_tasks(db).await? {
        let moved = task.activity_since.unwrap_or(task.updated_at).max(task.updated_at);
        if !actor.sees(task.workspace_id)
            || now - moved < STUCK_AFTER
            || !matches!(task.status, Status::InProgress | Status::Review)
        {
            continue;
        }
        let silence = now - runs::last_step_of(db, task.id).await?.unwrap_or(moved).max(moved);
        if silence >= STUCK_AFTER {
            let summary = format!(
                "Nothing has happened for {} minutes. {}",
                silence.num_minutes(),
                task.news().unwrap_or_default()
            );
            stuck.push(Problem { kind: ProblemKind::Stuck, summary: summary.trim_end().into(), task: Some(task) });
        }
    }
    Ok(stuck)
}
