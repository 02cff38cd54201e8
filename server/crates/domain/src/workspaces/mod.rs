//! Workspaces: a project, and perhaps its git repository and check command.

pub mod hosts;
mod record;
mod repository;
pub mod supplies;

use chrono::Utc;
use record::{ActiveModel, Column, Entity};
pub use record::{Model as Workspace, WorkspaceState};
use repository::Address;
pub use repository::{CheckRun, Inspection, RepositoryProbe, Trial, inspect, try_check};
use sea_orm::ActiveValue::{self, NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, Order, QueryFilter, Value};

use crate::events::{self, About};
use crate::input::Field;
use crate::jobs::{self, Change};
use crate::pipeline::AdvanceTask;
use crate::{Actor, Db, Error, Page, PageRequest, Result, Right, Store, Tx, WorkspaceId, money, tasks};

const NAME: Field = Field { name: "name", label: "name", max_chars: 100 };
const DESCRIPTION: Field = Field { name: "description", label: "description", max_chars: 10_000 };
const SETUP_COMMAND: Field = Field { name: "setupCommand", label: "set-up command", max_chars: 2000 };
const CHECK_COMMAND: Field = Field { name: "checkCommand", label: "check command", max_chars: 10_000 };

#[derive(Clone, Debug, Default)]
pub struct NewWorkspace {
    pub name: String,
    pub description: Option<String>,
    pub repo_url: Option<String>,
    pub setup_command: Option<String>,
    pub check_command: Option<String>,
}

/// `None` leaves a field as it is, and blank text clears it.
#[derive(Clone, Debug, Default)]
pub struct WorkspaceChanges {
    pub name: Option<String>,
    pub description: Option<String>,
    pub repo_url: Option<String>,
    pub setup_command: Option<String>,
    pub check_command: Option<String>,
}

pub async fn create(store: &Store, probe: &dyn RepositoryProbe, actor: &Actor, new: NewWorkspace) -> Result<Workspace> {
    actor.require(Right::Administer)?;
    let name = NAME.line(&new.name)?;
    let description = DESCRIPTION.optional(new.description.as_deref())?.unwrap_or_default();
    let setup_command = SETUP_COMMAND.optional(new.setup_command.as_deref())?;
    let check_command = CHECK_COMMAND.optional(new.check_command.as_deref())?;
    let address = Address::reach(store, probe, new.repo_url.as_deref()).await?;
    let by = actor.name().to_owned();
    store
        .write(async move |tx| {
            let row = ActiveModel {
                id: NotSet,
                slug: Set(free_slug(&tx, &name).await?),
                name: Set(name),
                description: Set(description),
                repo_url: Set(address.shown),
                sealed_repo_url: Set(address.sealed),
                state: Set(WorkspaceState::Active),
                setup_command: Set(setup_command),
                check_command: Set(check_command),
                created_at: Set(Utc::now()),
            };
            let workspace = row.insert(tx.db()).await?;
            let summary = format!("created the workspace {}", workspace.name);
            events::record(&tx, About::Workspace(workspace.id), "workspace.created", &by, summary).await?;
            Ok(workspace)
        })
        .await
}

pub async fn update(
    store: &Store,
    probe: &dyn RepositoryProbe,
    actor: &Actor,
    id: WorkspaceId,
    changes: WorkspaceChanges,
) -> Result<Workspace> {
    actor.require(Right::Administer)?;
    let old = get(store.db(), id).await?;
    let mut row = ActiveModel {
        id: Set(id),
        name: if_given(changes.name, |name| NAME.line(name))?,
        description: if_given(changes.description, |text| Ok(DESCRIPTION.optional(Some(text))?.unwrap_or_default()))?,
        setup_command: if_given(changes.setup_command, |command| SETUP_COMMAND.optional(Some(command)))?,
        check_command: if_given(changes.check_command, |command| CHECK_COMMAND.optional(Some(command)))?,
        ..Default::default()
    };
    let mut moves = false;
    if let Some(url) = changes.repo_url.filter(|url| url.trim() != old.repo_url.as_deref().unwrap_or_default()) {
        let address = Address::reach(store, probe, Some(&url)).await?;
        moves = address.shown != old.repo_url;
        (row.repo_url, row.sealed_repo_url) = (Set(address.shown), Set(address.sealed));
    }
    let by = actor.name().to_owned();
    store
        .write(async move |tx| {
            // Their work and their approvals are about the old repository.
            if moves && !tasks::under_way(&tx, id).await?.is_empty() {
                let message = "Tasks are under way in this workspace. Finish or cancel them to change its repository.";
                return Err(Error::invalid("repoUrl", message));
            }
            let workspace = row.update(tx.db()).await?;
            let summary = format!("changed the workspace {}", workspace.name);
            events::record(&tx, About::Workspace(id), "workspace.updated", &by, summary).await?;
            Ok(workspace)
        })
        .await
}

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
    events::record(tx, About::Workspace(id), "workspace.updated", actor.name(), summary).await?;
    Ok(workspace)
}

/// By slug.
pub async fn list(db: &Db, actor: &Actor, page: &PageRequest) -> Result<Page<Workspace>> {
    actor.require(Right::View)?;
    page.fetch(db, Entity::find(), (Column::Slug, Order::Asc), |workspace| workspace.slug.clone()).await
}

pub async fn find(db: &Db, actor: &Actor, id: WorkspaceId) -> Result<Option<Workspace>> {
    actor.require(Right::View)?;
    Ok(Entity::find_by_id(id).one(db).await?)
}

pub async fn find_by_slug(db: &Db, actor: &Actor, slug: &str) -> Result<Option<Workspace>> {
    actor.require(Right::View)?;
    by_slug(db, slug).await
}

/// By slug, name or id, as agents and chats give it. The error lists those that there are.
pub async fn named(db: &Db, actor: &Actor, name: &str) -> Result<Workspace> {
    actor.require(Right::View)?;
    let name = name.trim();
    if let Some(workspace) = by_slug(db, name).await? {
        return Ok(workspace);
    }
    let all = Entity::find().all(db).await?;
    let matches: Vec<_> = all.iter().filter(|workspace| workspace.name.to_lowercase() == name.to_lowercase()).collect();
    let slugs =
        |among: &[&Workspace]| among.iter().take(50).map(|one| one.slug.as_str()).collect::<Vec<_>>().join(", ");
    match matches[..] {
        [only] => Ok(only.clone()),
        [_, _, ..] => {
            Err(Error::invalid("workspace", format!("Several have that name. Use a slug: {}.", slugs(&matches))))
        }
        [] if all.is_empty() => Err(Error::NotFound("There is no workspace yet. Create one in the dashboard.".into())),
        [] => all.iter().find(|one| Ok(one.id) == name.parse() || one.slug == slug::slugify(name)).cloned().ok_or_else(
            || Error::NotFound(format!("There is no such workspace. Choose from {}.", slugs(&Vec::from_iter(&all)))),
        ),
    }
}

pub async fn get(db: &Db, id: WorkspaceId) -> Result<Workspace> {
    Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::NotFound("There is no such workspace.".into()))
}

pub async fn by_ids(db: &Db, ids: &[WorkspaceId]) -> Result<Vec<Workspace>> {
    Ok(Entity::find().filter(Column::Id.is_in(ids.iter().copied())).all(db).await?)
}

async fn by_slug(db: &Db, slug: &str) -> Result<Option<Workspace>> {
    Ok(Entity::find().filter(Column::Slug.eq(slug)).one(db).await?)
}

async fn by_repo_url(db: &Db, repo_url: &str) -> Result<Option<Workspace>> {
    Ok(Entity::find().filter(Column::RepoUrl.eq(repo_url)).one(db).await?)
}

/// A slug is never just a number, which could be taken for another workspace's id.
async fn free_slug(db: &Db, name: &str) -> Result<String> {
    let mut stem = slug::slugify(name);
    if stem.chars().all(|c| c.is_ascii_digit()) {
        stem = slug::slugify(format!("workspace {stem}"));
    }
    let (mut slug, mut count) = (stem.clone(), 1);
    while by_slug(db, &slug).await?.is_some() {
        count += 1;
        slug = format!("{stem}-{count}");
    }
    Ok(slug)
}

fn if_given<T: Into<Value>>(text: Option<String>, check: impl FnOnce(&str) -> Result<T>) -> Result<ActiveValue<T>> {
    text.map_or(Ok(NotSet), |text| check(&text).map(Set))
}
