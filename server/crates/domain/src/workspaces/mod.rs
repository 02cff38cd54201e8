//! Workspaces: a project, and perhaps its git repository and check command.

mod commits;
mod edit;
pub mod hosts;
mod pipeline;
mod record;
mod repository;
pub mod supplies;

pub use commits::{CommitStyle, ISSUE_REFERENCES, MergeStyle, set_commit_style};
pub use edit::{NewWorkspace, WorkspaceChanges, create, update};
pub use pipeline::{Gate, Pipeline, Preset, Rule, USUAL_DEADLINE, presets, set_pipeline};
use record::{ActiveModel, Column, Entity};
pub use record::{Model as Workspace, WorkspaceState};
pub use repository::{Address, CheckRun, Inspection, Remote, RepositoryProbe, Trial, inspect, try_check};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::Expr;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::events::{self, About};
use crate::input::{Field, within_limit};
use crate::jobs::{self, Change};
use crate::pipeline::AdvanceTask;
use crate::{Actor, Db, Error, Page, PageRequest, Result, Right, Tx, WorkspaceId, money, tasks};

const SETUP_COMMAND: Field = Field { name: "setupCommand", label: "set-up command", max_chars: 2000 };
const CHECK_COMMAND: Field = Field { name: "checkCommand", label: "check command", max_chars: 10_000 };

/// Pausing or archiving cuts off what its tasks are doing. They go on from there when it is active again.
pub async fn set_state(tx: &Tx, actor: &Actor, id: WorkspaceId, state: WorkspaceState) -> Result<Workspace> {
    actor.require(Right::Administer)?;
    let workspace = Workspace { state, ..get(tx, id).await? };
    ActiveModel { id: Set(id), state: Set(state), ..Default::default() }.update(tx.db()).await?;
    if state == WorkspaceState::Active {
        jobs::announce(tx, Change::Go).await?;
    } else {
        jobs::recall(tx, &tasks::under_way(tx, id).await?.into_iter().map(AdvanceTask).collect::<Vec<_>>()).await?;
        money::charge_cut_off_calls(tx).await?;
    }
    let summary = format!("made the workspace {} {state}", workspace.name);
    events::record(tx, About::Workspace(id), "workspace.updated", actor, summary).await?;
    Ok(workspace)
}

/// By slug.
pub async fn list(db: &Db, actor: &Actor, page: &PageRequest) -> Result<Page<Workspace>> {
    actor.require(Right::View)?;
    page.fetch(db, actor.reach().limit(Entity::find(), Column::Id), (Column::Slug, Order::Asc), |workspace| {
        workspace.slug.clone()
    })
    .await
}

pub async fn find(db: &Db, actor: &Actor, id: WorkspaceId) -> Result<Option<Workspace>> {
    actor.require(Right::View)?;
    Ok(Entity::find_by_id(id).one(db).await?.filter(|_| actor.sees(id)))
}

/// For an id that the actor has named. One that they may not see is refused as if it did not exist.
pub async fn seen_by(db: &Db, actor: &Actor, id: WorkspaceId) -> Result<Workspace> {
    find(db, actor, id).await?.ok_or_else(no_such)
}

pub(crate) async fn all(db: &Db, actor: &Actor) -> Result<Vec<Workspace>> {
    actor.require(Right::View)?;
    Ok(actor.reach().limit(Entity::find(), Column::Id).order_by_asc(Column::Slug).all(db).await?)
}

/// For where none is named: the actor's one workspace that is not archived. The error lists those that there are.
pub async fn only(db: &Db, actor: &Actor) -> Result<Workspace> {
    let mut open = all(db, actor).await?;
    open.retain(|workspace| workspace.state != WorkspaceState::Archived);
    match &open[..] {
        [only] => Ok(only.clone()),
        [] => Err(none_yet()),
        several => Err(Error::invalid("workspace", format!("Name a workspace: {}.", slugs(several)))),
    }
}

pub async fn find_by_slug(db: &Db, actor: &Actor, slug: &str) -> Result<Option<Workspace>> {
    actor.require(Right::View)?;
    Ok(by_slug(db, slug).await?.filter(|workspace| actor.sees(workspace.id)))
}

/// By slug, name or id, as agents and chats give it. The error lists those that there are.
pub async fn named(db: &Db, actor: &Actor, name: &str) -> Result<Workspace> {
    let name = name.trim();
    if let Some(workspace) = find_by_slug(db, actor, name).await? {
        return Ok(workspace);
    }
    let all = all(db, actor).await?;
    let matches: Vec<_> = all.iter().filter(|workspace| workspace.name.to_lowercase() == name.to_lowercase()).collect();
    match matches[..] {
        [only] => Ok(only.clone()),
        [_, _, ..] => {
            Err(Error::invalid("workspace", format!("Several have that name. Use a slug: {}.", slugs(matches))))
        }
        [] if all.is_empty() => Err(none_yet()),
        [] => all
            .iter()
            .find(|one| Ok(one.id) == name.parse() || one.slug == slug::slugify(name))
            .cloned()
            .ok_or_else(|| Error::NotFound(format!("There is no such workspace. Choose from {}.", slugs(&all)))),
    }
}

pub async fn get(db: &Db, id: WorkspaceId) -> Result<Workspace> {
    Entity::find_by_id(id).one(db).await?.ok_or_else(no_such)
}

pub async fn by_ids(db: &Db, ids: &[WorkspaceId]) -> Result<Vec<Workspace>> {
    Ok(Entity::find().filter(Column::Id.is_in(ids.iter().copied())).order_by_asc(Column::Slug).all(db).await?)
}

/// [`by_ids`], for ids that must all exist.
pub(crate) async fn all_of(db: &Db, ids: &[WorkspaceId]) -> Result<Vec<Workspace>> {
    const MAX_NAMED: usize = 1000;
    within_limit("workspaceIds", ids.len(), MAX_NAMED)?;
    let found = by_ids(db, ids).await?;
    if ids.iter().all(|&id| found.iter().any(|workspace| workspace.id == id)) { Ok(found) } else { Err(no_such()) }
}

/// Holds for another table's rows if the workspace in this column of theirs wants a second person.
pub(crate) fn wants_second_person(workspace: impl ColumnTrait) -> Expr {
    workspace
        .in_subquery(Entity::find().filter(Column::SecondPerson.eq(true)).select_only().column(Column::Id).into_query())
}

fn slugs<'a>(among: impl IntoIterator<Item = &'a Workspace>) -> String {
    among.into_iter().take(50).map(|one| one.slug.as_str()).collect::<Vec<_>>().join(", ")
}

fn none_yet() -> Error {
    Error::NotFound(
        "There is no workspace yet. An admin can create one, add you to one, or link one to a group.".into(),
    )
}

fn no_such() -> Error {
    Error::NotFound("There is no such workspace.".into())
}

async fn by_slug(db: &Db, slug: &str) -> Result<Option<Workspace>> {
    Ok(Entity::find().filter(Column::Slug.eq(slug)).one(db).await?)
}

async fn by_repo_url(db: &Db, repo_url: &str) -> Result<Option<Workspace>> {
    Ok(Entity::find().filter(Column::RepoUrl.eq(repo_url)).one(db).await?)
}

/// `what` goes before the workspace's name in the event.
async fn change(tx: &Tx, actor: &Actor, changes: ActiveModel, what: &str) -> Result<Workspace> {
    let workspace = changes.update(tx.db()).await?;
    let summary = format!("changed {what} {}", workspace.name);
    events::record(tx, About::Workspace(workspace.id), "workspace.updated", actor, summary).await?;
    Ok(workspace)
}
