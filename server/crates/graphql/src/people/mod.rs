mod invitations;
mod person;
mod viewer;

use async_graphql::{Context, Enum, ID, InputObject, Object};
use invitations::{Invitation, InvitationInput, NewInvitation};
use muster_domain::people::{self, PersonChanges};
use muster_domain::{PageRequest, Result};
pub(crate) use person::Person;
pub(crate) use viewer::{NewToken, ViewerMutation, ViewerQuery};

use crate::context::{Call, all_known, known};
use crate::limits;
use crate::page::Connection;

#[derive(Default)]
pub(crate) struct PeopleQuery;

#[Object]
impl PeopleQuery {
    /// By username: the admins, and whoever shares a workspace with the caller. An admin sees everyone.
    #[graphql(complexity = "limits::page_cost(first, child_complexity)")]
    async fn people(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Connection<Person>> {
        Ok(Connection::new(people::list(ctx.db(), ctx.actor()?, &PageRequest { first, after }).await?, Person::all))
    }

    /// Those that can still be used, newest first. Admins only.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn invitations(&self, ctx: &Context<'_>) -> Result<Vec<Invitation>> {
        Ok(Invitation::all(people::invitations::list(ctx.db(), ctx.actor()?).await?).collect())
    }
}

#[derive(Default)]
pub(crate) struct PeopleMutation;

#[Object]
impl PeopleMutation {
    /// A link that lets one person create an account, within seven days. Shown once. Admins only.
    async fn create_invitation(
        &self,
        ctx: &Context<'_>,
        input: InvitationInput,
        idempotency_key: Option<String>,
    ) -> Result<NewInvitation> {
        input.create(ctx, idempotency_key).await
    }

    /// Returns its id.
    async fn revoke_invitation(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        ctx.write(async move |tx, actor| {
            people::invitations::revoke(&tx, &actor, known(&id, "invitation")?).await.map(|()| id)
        })
        .await
    }

    /// Anyone may change their own name and address. All else takes an admin, who gets the unfinished tasks that the
    /// person can no longer work on.
    async fn update_person(&self, ctx: &Context<'_>, input: UpdatePersonInput) -> Result<Person> {
        let UpdatePersonInput { id, name, email, standing, workspace_ids, revision } = input;
        let (standing, workspaces) = (standing.map(Into::into), all_known(workspace_ids, "workspace")?);
        let changes = PersonChanges { name, email, standing, workspaces, revision };
        ctx.write(async move |tx, actor| people::update(&tx, &actor, known(&id, "person")?, changes).await)
            .await
            .map(Into::into)
    }

    /// Ends their logins, tokens, pairings and invitations. Their unfinished tasks go to the heir wherever that one may
    /// work, and otherwise to the caller. Returns their id.
    async fn remove_person(&self, ctx: &Context<'_>, id: ID, heir_id: Option<ID>) -> Result<ID> {
        let heir = heir_id.map(|id| known(&id, "person")).transpose()?;
        ctx.write(async move |tx, actor| people::remove(&tx, &actor, known(&id, "person")?, heir).await.map(|()| id))
            .await
    }
}

/// A field that is left out stays as it is. An empty string clears it.
#[derive(InputObject)]
struct UpdatePersonInput {
    id: ID,
    name: Option<String>,
    email: Option<String>,
    standing: Option<Standing>,
    /// All that they are to belong to.
    workspace_ids: Option<Vec<ID>>,
    revision: Option<String>,
}

/// Each has the rights of those before it.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "muster_domain::Standing")]
enum Standing {
    /// Reads.
    Viewer,
    /// Creates and steers tasks, and talks to the concierge.
    Member,
    /// Decides approvals, freezes agents, raises a task's cap and allows hosts.
    Approver,
    /// Sees every workspace, and manages people and settings.
    Admin,
}
