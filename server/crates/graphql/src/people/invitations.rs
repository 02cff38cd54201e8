use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::people::{self, invitations};
use muster_domain::{InvitationId, PersonId, Result, idempotency};
use secrecy::ExposeSecret;

use super::Standing;
use crate::batch::{Batched, Loader};
use crate::context::{Call, all_known};
use crate::workspaces::Workspace;

#[derive(InputObject)]
pub(super) struct InvitationInput {
    standing: Standing,
    workspace_ids: Option<Vec<ID>>,
    /// Whom it is for. Only admins see it.
    note: Option<String>,
}

#[derive(SimpleObject)]
pub(super) struct NewInvitation {
    /// It goes after the server's address.
    path: String,
    invitation: Invitation,
}

impl InvitationInput {
    pub(super) async fn create(self, ctx: &Context<'_>, key: Option<String>) -> Result<NewInvitation> {
        let (key, workspaces) =
            (ctx.idempotency(key)?, all_known(self.workspace_ids, "workspace")?.unwrap_or_default());
        let new = invitations::NewInvitation {
            standing: self.standing.into(),
            workspaces,
            note: self.note.unwrap_or_default(),
        };
        let create = ctx.write(async move |tx, actor| {
            idempotency::once_only(&tx, &actor, key, invitations::create(&tx, &actor, new)).await
        });
        let (invitation, token) = create.await?;
        Ok(NewInvitation {
            path: format!("/join?token={}", token.expose_secret()),
            invitation: Invitation(Batched::alone(invitation)),
        })
    }
}

pub(super) struct Invitation(Batched<invitations::Invitation, Loaders>);

#[derive(Default)]
struct Loaders {
    workspaces: Loader<InvitationId, Workspace>,
    inviter: Loader<PersonId, String>,
}

#[Object]
impl Invitation {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn note(&self) -> &str {
        &self.0.note
    }

    async fn standing(&self) -> Standing {
        self.0.standing.into()
    }

    #[graphql(complexity = "crate::limits::list_cost(child_complexity)")]
    async fn workspaces(&self, ctx: &Context<'_>) -> Result<&[Workspace]> {
        let pairs = || self.0.keys(|one| one.workspaces.iter().map(|&workspace| (one.id, workspace)));
        self.0.loaders().workspaces.many(self.0.id, || async { Workspace::along(ctx.db(), &pairs()).await }).await
    }

    /// A username.
    async fn created_by(&self, ctx: &Context<'_>) -> Result<&String> {
        let load = || async {
            let inviters = people::by_ids(ctx.db(), &self.0.keys(|one| [one.inviter_id])).await?;
            Ok(inviters.into_iter().map(|person| (person.id, person.username)).collect())
        };
        self.0.loaders().inviter.one(self.0.inviter_id, load).await
    }

    async fn expires_at(&self) -> DateTime<Utc> {
        self.0.expires_at
    }
}

impl Invitation {
    pub(super) fn all(records: Vec<invitations::Invitation>) -> impl Iterator<Item = Self> {
        Batched::all(records).map(Self)
    }
}
