use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use muster_domain::Result;
use muster_domain::people::members;
use muster_domain::workspaces::{self, Address, NewWorkspace, WorkspaceChanges};

use super::{Workspace, WorkspaceState, sandbox};
use crate::Backend;
use crate::context::{Call, known};

#[derive(Default)]
pub(crate) struct WorkspaceMutation;

#[Object]
impl WorkspaceMutation {
    async fn create_workspace(
        &self,
        ctx: &Context<'_>,
        input: CreateWorkspaceInput,
        idempotency_key: Option<String>,
    ) -> Result<Workspace> {
        let Backend { store, repositories, .. } = ctx.backend();
        let CreateWorkspaceInput {
            name,
            description,
            repo_url,
            credential,
            target_branch,
            github_repo,
            setup_command,
            check_command,
            preset,
        } = input;
        let (credential, preset) = (credential.map(Into::into), preset.map(|id| id.0));
        let new = NewWorkspace {
            name,
            description,
            repo_url,
            credential,
            target_branch,
            github_repo,
            setup_command,
            check_command,
            preset,
            idempotency_key: ctx.idempotency(idempotency_key)?,
        };
        workspaces::create(store, &**repositories, ctx.actor()?, new).await.map(Workspace::from)
    }

    async fn update_workspace(&self, ctx: &Context<'_>, input: UpdateWorkspaceInput) -> Result<Workspace> {
        let Backend { store, repositories, .. } = ctx.backend();
        let UpdateWorkspaceInput {
            id,
            name,
            description,
            repo_url,
            credential,
            target_branch,
            github_repo,
            setup_command,
            check_command,
            second_person,
            revision,
        } = input;
        let credential = credential.map(Into::into);
        let changes = WorkspaceChanges {
            name,
            description,
            repo_url,
            credential,
            target_branch,
            github_repo,
            setup_command,
            check_command,
            second_person,
            revision,
        };
        let (actor, id) = (ctx.actor()?, known(&id, "workspace")?);
        workspaces::update(store, &**repositories, actor, id, changes).await.map(Workspace::from)
    }

    /// Pausing or archiving cuts off what its tasks are doing. They go on from there when it is active again.
    async fn set_workspace_state(&self, ctx: &Context<'_>, id: ID, state: WorkspaceState) -> Result<Workspace> {
        let set = ctx.write(async move |tx, actor| {
            workspaces::set_state(&tx, &actor, known(&id, "workspace")?, state.into()).await
        });
        set.await.map(Workspace::from)
    }

    /// The unfinished tasks of someone who is taken out pass to the caller. Admins only.
    async fn set_member(&self, ctx: &Context<'_>, workspace_id: ID, person_id: ID, member: bool) -> Result<Workspace> {
        let (id, person) = (known(&workspace_id, "workspace")?, known(&person_id, "person")?);
        ctx.write(async move |tx, actor| members::set(&tx, &actor, id, person, member).await).await?;
        sandbox::workspace(ctx, id).await
    }

    /// Reaches a repository and suggests a set-up and a check command from its files.
    async fn inspect_repository(
        &self,
        ctx: &Context<'_>,
        repo_url: String,
        #[graphql(secret)] credential: Option<String>,
    ) -> Result<RepositoryInspection> {
        let Backend { store, repositories, .. } = ctx.backend();
        let found = workspaces::inspect(
            store,
            &**repositories,
            ctx.actor()?,
            Address { repo_url, credential: credential.map(Into::into) },
        )
        .await?;
        Ok(RepositoryInspection {
            branch: found.branch,
            protected: found.protected,
            suggested_setup: found.suggested_setup,
            suggested_check: found.suggested_check,
        })
    }

    /// Runs the set-up and the check in the sandbox on a repository's target branch. May take minutes.
    async fn try_check(
        &self,
        ctx: &Context<'_>,
        repo_url: String,
        #[graphql(secret)] credential: Option<String>,
        setup_command: Option<String>,
        command: String,
    ) -> Result<CheckTrial> {
        let Backend { store, repositories, .. } = ctx.backend();
        let run = workspaces::try_check(
            store,
            &**repositories,
            ctx.actor()?,
            Address { repo_url, credential: credential.map(Into::into) },
            setup_command.as_deref(),
            &command,
        )
        .await?;
        Ok(CheckTrial { passed: run.passed, output: run.output, seconds: run.took.as_secs_f64() })
    }
}

#[derive(InputObject)]
struct CreateWorkspaceInput {
    name: String,
    description: Option<String>,
    /// A git URL or a folder on the server.
    repo_url: Option<String>,
    /// A token for an https URL, or a private key for an ssh one. It cannot be read back, and agents never see it.
    #[graphql(secret)]
    credential: Option<String>,
    /// By default the repository's default branch.
    target_branch: Option<String>,
    /// `owner/name`. Needed for pull requests only where `repoUrl` does not tell.
    github_repo: Option<String>,
    /// The id of one of `pipelinePresets`.
    preset: Option<ID>,
    /// Fetches dependencies, with the network, on the target branch's code.
    setup_command: Option<String>,
    /// Run by the server on every submitted commit.
    check_command: Option<String>,
}

/// A field that is left out stays as it is. An empty string clears it.
#[derive(InputObject)]
struct UpdateWorkspaceInput {
    id: ID,
    name: Option<String>,
    description: Option<String>,
    /// Another repository clears the credential, the target branch and the GitHub repository, unless they are given.
    repo_url: Option<String>,
    #[graphql(secret)]
    credential: Option<String>,
    target_branch: Option<String>,
    github_repo: Option<String>,
    setup_command: Option<String>,
    check_command: Option<String>,
    second_person: Option<bool>,
    revision: Option<String>,
}

#[derive(SimpleObject)]
struct RepositoryInspection {
    branch: String,
    /// GitHub refuses direct pushes to it, so the `pull-request` preset is the one to choose.
    protected: bool,
    suggested_setup: Option<String>,
    suggested_check: Option<String>,
}

#[derive(SimpleObject)]
struct CheckTrial {
    passed: bool,
    output: String,
    seconds: f64,
}
