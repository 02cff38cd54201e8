//! The hosts that a workspace's commands may reach without asking.

pub use record::Model as Host;
use record::{Column, Entity};
use sea_orm::{EntityTrait, IntoActiveModel, QueryOrder};

use super::{RepositoryProbe, seen_by};
use crate::events::{self, About};
use crate::{Actor, Db, Error, Reach, Result, Right, Store, Tx, WorkspaceId};

/// Only an admin may allow one that is, or leads to, a private address.
pub async fn allow(
    store: &Store,
    probe: &dyn RepositoryProbe,
    actor: &Actor,
    workspace: WorkspaceId,
    pattern: &str,
    private: bool,
) -> Result<()> {
    actor.require(if private { Right::Administer } else { Right::Govern })?;
    let (pattern, actor) =
        (probe.check_host(pattern).map_err(|problem| Error::invalid("host", problem))?, actor.clone());
    store.write(async move |tx| grant(&tx, &actor, workspace, pattern, private).await).await
}

pub async fn revoke(tx: &Tx, actor: &Actor, workspace: WorkspaceId, pattern: &str) -> Result<()> {
    actor.require(Right::Govern)?;
    let name = seen_by(tx, actor, workspace).await?.name;
    if Entity::delete_by_id((workspace, pattern.to_owned())).exec(tx.db()).await?.rows_affected == 0 {
        return Err(Error::NotFound("This workspace does not allow that host.".into()));
    }
    let summary = format!("closed {pattern} to the commands of {name}");
    events::record(tx, About::Workspace(workspace), "host.revoked", actor, summary).await
}

pub async fn list(db: &Db, workspace: WorkspaceId) -> Result<Vec<Host>> {
    within(db, &Reach::Only([workspace].into())).await
}

/// Of all the workspaces within reach.
pub async fn within(db: &Db, reach: &Reach) -> Result<Vec<Host>> {
    let hosts = reach.limit(Entity::find(), Column::WorkspaceId);
    Ok(hosts.order_by_asc(Column::WorkspaceId).order_by_asc(Column::Pattern).all(db).await?)
}

/// Never takes back what an admin has allowed. The pattern has been checked.
pub(crate) async fn grant(
    tx: &Tx,
    actor: &Actor,
    workspace: WorkspaceId,
    pattern: String,
    private: bool,
) -> Result<()> {
    let (name, id) = (seen_by(tx, actor, workspace).await?.name, (workspace, pattern.clone()));
    if Entity::find_by_id(id.clone()).one(tx.db()).await?.is_some_and(|known| known.private || !private) {
        return Ok(());
    }
    Entity::delete_by_id(id).exec(tx.db()).await?;
    let summary = format!("opened {pattern} to the commands of {name}");
    let host = Host { workspace_id: workspace, pattern, private, granted_by: actor.name().into() };
    Entity::insert(host.into_active_model()).exec_without_returning(tx.db()).await?;
    events::record(tx, About::Workspace(workspace), "host.allowed", actor, summary).await
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::WorkspaceId;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "hosts")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: WorkspaceId,
        /// Such as `pypi.org`, `*.example.com` or `registry.lan:8080`.
        #[sea_orm(primary_key, auto_increment = false)]
        pub pattern: String,
        /// It may be a loopback or private address, or lead to one.
        pub private: bool,
        /// A username.
        pub granted_by: String,
    }
    crate::store::entity!();
}
