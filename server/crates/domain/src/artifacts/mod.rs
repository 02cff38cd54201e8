//! Artifacts: versioned files that people and agents share within a workspace.

mod content;
mod edit;
mod record;
pub mod versions;

pub use content::{Kind, text};
pub use edit::{ArtifactChanges, MAX_BYTES, Upload, may_remove, remove, save, update};
pub use record::Model as Artifact;
use record::{Column, Entity};
use sea_orm::sea_query::{BinOper, Expr, ExprTrait, Func};
use sea_orm::{ColumnTrait, EntityTrait, Order, QueryFilter, QueryTrait};

use crate::search::{Index, Words, tagged};
use crate::{Actor, ArtifactId, Db, Error, Page, PageRequest, Result, Right, TaskId, WorkspaceId};

#[derive(Clone, Debug, Default)]
pub struct ArtifactFilter {
    pub workspace: Option<WorkspaceId>,
    pub task: Option<TaskId>,
    pub kind: Option<Kind>,
    pub tag: Option<String>,
    /// A username or an agent's name.
    pub owner: Option<String>,
    /// For the whole path, in any letter case. `*` stands for any run of characters, and `?` for one.
    pub pattern: Option<String>,
    /// Words that all occur in the path, the tags, the metadata or the start of the newest text.
    pub search: Option<String>,
}

/// Newest first.
pub async fn list(db: &Db, actor: &Actor, filter: &ArtifactFilter, page: &PageRequest) -> Result<Page<Artifact>> {
    actor.require(Right::View)?;
    let owner = filter.owner.as_deref().map(str::trim).filter(|owner| !owner.is_empty());
    let is_owner = |owner| Func::lower(Expr::col(Column::Owner)).eq(Func::lower(Expr::val(owner)));
    let artifacts = Entity::find()
        .apply_if(filter.task, |artifacts, id| artifacts.filter(Column::TaskId.eq(id)))
        .apply_if(filter.kind, |artifacts, kind| artifacts.filter(Column::Kind.eq(kind)))
        .apply_if(filter.pattern.as_deref().map(matching).transpose()?, QueryFilter::filter)
        .apply_if(owner.map(is_owner), QueryFilter::filter)
        .apply_if(tagged(db, Index::ARTIFACTS, [Column::Id, Column::Tags], filter.tag.as_deref())?, QueryFilter::filter)
        .apply_if(Words::new(filter.search.as_deref())?, |artifacts, words| {
            artifacts.filter(Index::ARTIFACTS.finds(db, Column::Id, &words))
        });
    let artifacts = actor.reach().at(filter.workspace).limit(artifacts, Column::WorkspaceId);
    page.fetch(db, artifacts, (Column::Id, Order::Desc), |artifact| artifact.id).await
}

pub async fn find(db: &Db, actor: &Actor, id: ArtifactId) -> Result<Option<Artifact>> {
    actor.require(Right::View)?;
    Ok(by_id(db, id).await?.filter(|artifact| actor.sees(artifact.workspace_id)))
}

/// As agents name it.
pub async fn at_path(db: &Db, actor: &Actor, workspace: WorkspaceId, path: &str) -> Result<Artifact> {
    actor.require(Right::View)?;
    let found = edit::at(db, workspace, &edit::cleaned(path)?).await?.filter(|_| actor.sees(workspace));
    found.ok_or_else(|| Error::NotFound("There is no artifact at that path.".into()))
}

pub async fn newest_bytes(db: &Db, artifact: &Artifact) -> Result<Vec<u8>> {
    let newest = versions::find(db, artifact.id, artifact.version).await?;
    versions::bytes(db, &newest.ok_or_else(|| Error::NotFound("The artifact has just been removed.".into()))?).await
}

pub(crate) async fn by_id(db: &Db, id: ArtifactId) -> Result<Option<Artifact>> {
    Ok(Entity::find_by_id(id).one(db).await?)
}

async fn seen_by(db: &Db, actor: &Actor, id: ArtifactId) -> Result<Artifact> {
    find(db, actor, id).await?.ok_or_else(|| Error::NotFound("There is no such artifact.".into()))
}

fn matching(pattern: &str) -> Result<Expr> {
    let escaped = edit::cleaned(pattern)?.replace('!', "!!").replace('%', "!%").replace('_', "!_");
    let like = escaped.replace("**/", "*").replace('*', "%").replace('?', "_");
    // The database folds both sides, since SQLite folds only ASCII.
    let folded = Expr::from(Func::lower(Expr::val(like))).binary(BinOper::Escape, Expr::Constant('!'.into()));
    Ok(Func::lower(Expr::col(Column::Path)).binary(BinOper::Like, folded))
}
