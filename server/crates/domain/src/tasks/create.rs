use chrono::Utc;
use sea_orm::ActiveModelTrait;
use sea_orm::ActiveValue::Set;

use super::{Changes, Priority, Stage, Status, Task, by_ids, counts, waiting};
use crate::events::{self, About};
use crate::input::Field;
use crate::money::caps;
use crate::workspaces::{Workspace, WorkspaceState};
use crate::{Actor, ConversationId, Db, Error, Json, Result, Right, TaskId, Tx, WorkspaceId, agents, workspaces};

const TITLE: Field = Field { name: "title", label: "title", max_chars: 500 };
const DESCRIPTION: Field = Field { name: "description", label: "description", max_chars: 200_000 };
const FILE: Field = Field { name: "files", label: "path", max_chars: 1000 };
/// Of files, and of tasks to wait for.
const MAX_LISTED: usize = 500;

#[derive(Clone, Debug, Default)]
pub struct NewTask {
    pub title: String,
    pub description: Option<String>,
    pub priority: Priority,
    /// Without one, it stays pending until it is assigned.
    pub role: Option<String>,
    pub files: Vec<String>,
    pub depends_on: Vec<TaskId>,
    pub budget_tokens: Option<i64>,
    pub origin: Option<ConversationId>,
}

/// With a role, work starts at once, unless it has to wait for other tasks.
pub async fn create(tx: &Tx, actor: &Actor, workspace: WorkspaceId, new: NewTask) -> Result<Task> {
    actor.require(Right::Work)?;
    let Workspace { state, name, .. } = workspaces::get(tx, workspace).await?;
    if state == WorkspaceState::Archived {
        return Err(Error::Conflict(format!("The workspace {name} is archived, and takes no new tasks.")));
    }
    let title = TITLE.line(&new.title)?;
    let agent = match &new.role {
        Some(role) => Some(agents::for_task(tx, role).await?.id),
        None => None,
    };
    let now = Utc::now();
    let row = Changes {
        description: Set(DESCRIPTION.optional(new.description.as_deref())?.unwrap_or_default()),
        files: Set(Json(files(&new.files)?)),
        depends_on: Set(Json(dependencies(tx, workspace, new.depends_on).await?)),

        id: Set(TaskId(tx.next_number().await?)),
        workspace_id: Set(workspace),
        owner_id: Set(actor.person()),
        origin_id: Set(new.origin),
        agent_id: Set(agent),
        folded_title: Set(title.to_lowercase()),
        title: Set(title),
        priority: Set(new.priority),
        paused: Set(false),
        over_budget: Set(false),
        instructions: Set(String::new()),
        failed_agents: Set(Json(Vec::new())),
        status: Set(Status::Pending),
        stage: Set(Stage::Code),
        reworks: Set(0),
        created_at: Set(now),
        updated_at: Set(now),
        ..Default::default()
    };
    let task = row.insert(tx.db()).await?;
    if let Some(tokens) = new.budget_tokens {
        caps::limit_tokens(tx, task.id, tokens).await?;
    }
    counts::add(tx, workspace, &[(Status::Pending, 1)]).await?;
    events::record(tx, About::Task(&task), "task.created", actor.name(), format!("created {}", task.label())).await?;
    if agent.is_some() { waiting::start_or_wait(tx, task).await } else { Ok(task) }
}

fn files(patterns: &[String]) -> Result<Vec<String>> {
    within_limit(FILE.name, patterns.len())?;
    patterns
        .iter()
        .map(|pattern| FILE.required(pattern.trim().trim_start_matches("./").trim_start_matches('/')))
        .collect()
}

/// They exist before the new task does, so there can be no cycle.
async fn dependencies(db: &Db, workspace: WorkspaceId, mut ids: Vec<TaskId>) -> Result<Vec<TaskId>> {
    ids.sort_unstable();
    ids.dedup();
    within_limit("dependsOn", ids.len())?;
    let found = by_ids(db, &ids).await?;
    match ids.iter().find(|&&id| !found.iter().any(|task| task.id == id && task.workspace_id == workspace)) {
        Some(id) => Err(Error::invalid("dependsOn", format!("There is no task #{id} in this workspace."))),
        None => Ok(ids),
    }
}

fn within_limit(field: &'static str, count: usize) -> Result<()> {
    if count > MAX_LISTED {
        return Err(Error::Limit { field, message: format!("{field} may list at most {MAX_LISTED}.") });
    }
    Ok(())
}
