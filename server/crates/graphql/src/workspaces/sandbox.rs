//! What a workspace's commands are given: variables, files and hosts.

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use muster_domain::workspaces::{self, hosts, supplies};
use muster_domain::{Result, WorkspaceId};

use super::Workspace;
use crate::Backend;
use crate::context::{Call, known};

#[derive(Default)]
pub(crate) struct SandboxQuery;

#[Object]
impl SandboxQuery {
    /// The standing grants in all of the caller's workspaces. Take one back with `revokeHost`.
    #[graphql(complexity = "crate::limits::list_cost(child_complexity)")]
    async fn grants(&self, ctx: &Context<'_>) -> Result<Vec<Grant>> {
        let hosts = hosts::within(ctx.db(), ctx.actor()?.reach()).await?;
        let pairs: Vec<_> = hosts.iter().map(|host| (host, host.workspace_id)).collect();
        let grants = Workspace::along(ctx.db(), &pairs).await?.into_iter();
        Ok(grants.map(|(host, workspace)| Grant { workspace, host: host.clone().into() }).collect())
    }
}

#[derive(Default)]
pub(crate) struct SandboxMutation;

#[Object]
impl SandboxMutation {
    /// Gives the workspace's commands a variable or an untracked file. Its agents can read it; the API never shows it.
    async fn set_supply(&self, ctx: &Context<'_>, input: SupplyInput) -> Result<Workspace> {
        let (Backend { store, repositories, .. }, id) = (ctx.backend(), known(&input.workspace_id, "workspace")?);
        let supply = supplies::Supply { kind: input.kind.into(), name: input.name, value: input.value.into() };
        supplies::set(store, &**repositories, ctx.actor()?, id, supply).await?;
        workspace(ctx, id).await
    }

    async fn remove_supply(
        &self,
        ctx: &Context<'_>,
        workspace_id: ID,
        kind: SupplyKind,
        name: String,
    ) -> Result<Workspace> {
        let id = known(&workspace_id, "workspace")?;
        ctx.write(async move |tx, actor| supplies::remove(&tx, &actor, id, kind.into(), &name).await).await?;
        workspace(ctx, id).await
    }

    /// Lets commands reach a host, such as `pypi.org` or `*.example.com`, without asking. With `private`, which is for
    /// admins, it may be a loopback or private address, and the set-up may reach it too.
    async fn allow_host(
        &self,
        ctx: &Context<'_>,
        workspace_id: ID,
        host: String,
        private: Option<bool>,
    ) -> Result<Workspace> {
        let (Backend { store, repositories, .. }, id) = (ctx.backend(), known(&workspace_id, "workspace")?);
        hosts::allow(store, &**repositories, ctx.actor()?, id, &host, private.unwrap_or_default()).await?;
        workspace(ctx, id).await
    }

    async fn revoke_host(&self, ctx: &Context<'_>, workspace_id: ID, host: String) -> Result<Workspace> {
        let id = known(&workspace_id, "workspace")?;
        ctx.write(async move |tx, actor| hosts::revoke(&tx, &actor, id, &host).await).await?;
        workspace(ctx, id).await
    }
}

#[derive(InputObject)]
struct SupplyInput {
    workspace_id: ID,
    kind: SupplyKind,
    /// A variable's name, or a file's path in the checkout.
    name: String,
    #[graphql(secret)]
    value: String,
}

#[derive(SimpleObject)]
pub(super) struct Supply {
    pub(super) kind: SupplyKind,
    pub(super) name: String,
}

#[derive(SimpleObject)]
pub(super) struct AllowedHost {
    host: String,
    /// It may be a loopback or private address.
    private: bool,
    /// A username.
    granted_by: String,
}

impl From<hosts::Host> for AllowedHost {
    fn from(host: hosts::Host) -> Self {
        Self { host: host.pattern, private: host.private, granted_by: host.granted_by }
    }
}

#[derive(SimpleObject)]
struct Grant {
    workspace: Workspace,
    #[graphql(flatten)]
    host: AllowedHost,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "supplies::SupplyKind")]
pub(super) enum SupplyKind {
    Variable,
    File,
}

pub(super) async fn workspace(ctx: &Context<'_>, id: WorkspaceId) -> Result<Workspace> {
    workspaces::seen_by(ctx.db(), ctx.actor()?, id).await.map(Workspace::from)
}
