use chrono::Utc;
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter};

use super::record::{Column, Entity};
use super::{Changes, Priority, Stage, Status, Task, change, counts, graph, seen_by, waiting};
use crate::events::{self, About};
use crate::input::{self, Field, abridge};
use crate::money::caps;
use crate::search::Index;
use crate::store::Signal;
use crate::workspaces::Workspace;
use crate::{
    Actor, ConversationId, Db, Error, Json, Result, Right, TaskId, Tx, WorkspaceId, agents, messages, paths, receipts,
    workspaces,
};

pub(super) const TITLE: Field = Field { name: "title", label: "title", max_chars: 500 };
pub(super) const DESCRIPTION: Field = Field { name: "description", label: "description", max_chars: 200_000 };
pub(super) const LABEL: Field = Field { name: "labels", label: "label", max_chars: 50 };

#[derive(Clone, Debug, Default)]
pub struct NewTask {
    pub title: String,
    pub description: Option<String>,
    pub priority: Priority,
    /// Or an agent's name. Without one, it stays pending until it is assigned.
    pub role: Option<String>,
    pub files: Vec<String>,
    pub labels: Vec<String>,
    pub depends_on: Vec<TaskId>,
    /// If that one has yet to start, it waits for this.
    pub parent: Option<TaskId>,
    /// By default its parent's, or else the workspace's.
    pub target_branch: Option<String>,
    /// A branch to review, test or continue.
    pub start_branch: Option<String>,
    /// The number of a pull request to review, test or continue.
    pub start_pull_request: Option<i64>,
    /// Has its subtasks land on one feature branch, which it then takes to the target.
    pub share_branch: bool,
    pub budget_tokens: Option<i64>,
    pub origin: Option<ConversationId>,
}

/// With a role, work starts at once, unless it has to wait for other tasks.
pub async fn create(tx: &Tx, actor: &Actor, workspace: WorkspaceId, new: NewTask) -> Result<Task> {
    start(tx, new.insert(tx, actor, workspace, Default::default()).await?).await
}

/// [`create`], for an agent that wants to hear how it goes. `at_work_on` is the task of its own run.
pub async fn delegate(
    tx: &Tx,
    actor: &Actor,
    workspace: WorkspaceId,
    new: NewTask,
    at_work_on: Option<TaskId>,
) -> Result<Task> {
    messages::forget_cause_if_outside(tx, actor, workspace).await?;
    let cause = Set(Json(messages::cause_of(tx, actor, workspace, at_work_on).await?));
    let reported = Changes { reporter_id: Set(Some(actor.as_agent()?)), cause, ..Default::default() };
    start(tx, new.insert(tx, actor, workspace, reported).await?).await
}

/// Creates the task that takes a merged change back. It goes through the same pipeline.
pub async fn revert(tx: &Tx, actor: &Actor, id: TaskId, origin: Option<ConversationId>) -> Result<Task> {
    actor.require(Right::Work)?;
    let task = seen_by(tx, actor, id).await?;
    if !task.status.has_ended() {
        return Err(Error::Conflict(format!("#{id} is still under way. Cancel it, or revert it once it is merged.")));
    }
    let Some(receipts::Receipt { merged_commit: Some(commit), branch, .. }) = receipts::merged(tx, id).await?.pop()
    else {
        return Err(Error::Conflict(format!("Nothing of #{id} was merged, so there is nothing to revert.")));
    };
    let standing = Entity::find()
        .filter(Column::RevertsId.eq(id))
        .filter(Column::Status.is_not_in([Status::Cancelled, Status::Failed]));
    if let Some(earlier) = standing.one(tx.db()).await? {
        return Err(Error::Conflict(format!("#{} already reverts #{id}.", earlier.id)));
    }
    // Once its feature branch has been merged, the change is where that went.
    let owner = graph::feature_owner(tx, &task).await?;
    let (parent, target_branch) = match owner {
        Some(owner) if owner.status == Status::Completed => (None, owner.branch),
        Some(owner) => (Some(owner.id), None),
        None => (None, Some(branch)),
    };
    let new = NewTask {
        title: format!("Revert \"{}\"", abridge(&task.title, TITLE.max_chars - 20)),
        description: Some(format!("This reverts commit {commit}.")),
        priority: Priority::High,
        role: Some(agents::Role::Coder.to_string()),
        parent,
        target_branch,
        origin,
        ..NewTask::default()
    };
    let reverting = Changes { reverts_id: Set(Some(id)), unattended: Set(true), ..Default::default() };
    let revert = new.insert(tx, actor, task.workspace_id, reverting).await?;
    events::record(
        tx,
        About::Task(&task),
        "task.reverting",
        actor,
        format!("asked to revert {}, in #{}", task.label(), revert.id),
    )
    .await?;
    start(tx, revert).await
}

async fn start(tx: &Tx, task: Task) -> Result<Task> {
    waiting::reconsider(tx, task.parent_id.into_iter().collect()).await?;
    if task.agent_id.is_some() || task.feature_branch.is_some() {
        waiting::start_or_wait(tx, task).await
    } else {
        tx.signal(Signal::FreeTask(task.workspace_id));
        Ok(task)
    }
}

impl NewTask {
    /// From a request in a person's own words, whose first line is the title.
    pub(crate) fn asking(request: &str) -> Self {
        const SUBJECT_CHARS: usize = 72;
        let request = request.trim();
        let title = abridge(request.lines().next().unwrap_or_default(), SUBJECT_CHARS);
        Self { description: (title != request).then(|| request.into()), title, ..Self::default() }
    }

    /// Stores it as pending. `more` has the columns that only the server sets.
    pub(crate) async fn insert(self, tx: &Tx, actor: &Actor, workspace: WorkspaceId, more: Changes) -> Result<Task> {
        actor.require(Right::Work)?;
        let workspace = workspaces::seen_by(tx, actor, workspace).await?;
        let mut row = self.row(tx, actor, &workspace, more).await?;
        (row.id, row.owner_id) = (Set(TaskId(tx.next_number().await?)), Set(actor.person()));
        if row.requesters.is_not_set() {
            row.requesters = Set(Json(vec![actor.person()]));
        }
        let mut task = row.insert(tx.db()).await?;
        Index::TASKS.add(tx, task.id.0, task.words()).await?;
        if self.share_branch && !task.into_feature_branch {
            task.feature_branch = Some(task.branch_name());
            change(tx, task.id, Changes { feature_branch: Set(task.feature_branch.clone()), ..Default::default() })
                .await?;
        }
        graph::join(tx, &task, self.depends_on).await?;
        if let Some(tokens) = self.budget_tokens {
            caps::limit_tokens(tx, task.id, tokens).await?;
        }
        counts::note_move(tx, workspace.id, None, Status::Pending).await?;
        events::record(tx, About::Task(&task), "task.created", actor, format!("created {}", task.label())).await?;
        Ok(task)
    }

    /// Refuses all that is wrong with it but its dependencies, and writes nothing.
    pub(crate) async fn row(&self, db: &Db, actor: &Actor, workspace: &Workspace, more: Changes) -> Result<Changes> {
        workspace.refuse_if_archived()?;
        let (title, now) = (TITLE.line(&self.title)?, Utc::now());
        let agent = match &self.role {
            Some(role) => Some(agents::for_task(db, actor, workspace.id, role).await?.id),
            None => None,
        };
        let row = Changes {
            description: Set(DESCRIPTION.optional(self.description.as_deref())?.unwrap_or_default()),
            files: Set(Json(paths::cleaned("files", &self.files)?)),
            labels: Set(Json(input::tags(&LABEL, &self.labels)?)),
            workspace_id: Set(workspace.id),
            parent_id: Set(self.parent),
            origin_id: Set(self.origin),
            agent_id: Set(agent),
            title: Set(title),
            priority: Set(self.priority),
            unattended: Set(more.unattended.try_as_ref() == Some(&true)),
            cause: Set(more.cause.try_as_ref().cloned().unwrap_or_default()),
            paused: Set(false),
            over_budget: Set(false),
            capped_by: Set(Json(None)),
            instructions: Set(String::new()),
            refused_files: Set(Json(Vec::new())),
            failed_agents: Set(Json(Vec::new())),
            status: Set(Status::Pending),
            stage: Set(Stage::Code),
            edits: Set(0),
            reworks: Set(0),
            created_at: Set(now),
            updated_at: Set(now),
            ..more
        };
        self.with_branches(db, workspace, row).await
    }

    async fn with_branches(&self, db: &Db, workspace: &Workspace, row: Changes) -> Result<Changes> {
        let mut branch = input::branch("targetBranch", self.target_branch.as_deref())?;
        let start_branch = input::branch("startBranch", self.start_branch.as_deref())?;
        let pull_request = |fault| Err(Error::invalid("startPullRequest", fault));
        match self.start_pull_request {
            Some(..=0) => return pull_request("A pull request's number starts at 1."),
            Some(_) if start_branch.is_some() => {
                return pull_request("Start from a branch or from a pull request, not from both.");
            }
            Some(_) if workspace.github_repo.is_none() => {
                return pull_request("This workspace has no GitHub repository. Name it in the workspace's settings.");
            }
            _ => {}
        }
        if workspace.repo_url.is_none() && (branch.is_some() || start_branch.is_some() || self.share_branch) {
            return Err(Error::invalid("targetBranch", "This workspace has no repository, and so no branches."));
        }
        let mut into_feature_branch = false;
        if let Some(parent) = self.parent {
            let parent = graph::parent(db, workspace.id, parent).await?;
            if branch.is_none() {
                into_feature_branch = parent.into_feature_branch || parent.feature_branch.is_some();
                branch = parent.feature_branch.or(parent.branch);
            }
        }
        Ok(Changes {
            branch: Set(branch),
            into_feature_branch: Set(into_feature_branch),
            start_branch: Set(start_branch),
            start_pull_request: Set(self.start_pull_request),
            ..row
        })
    }
}
