use async_graphql::{Context, ID, Object};
use chrono::{DateTime, Utc};
use muster_domain::people::{self, members};
use muster_domain::{Db, PersonId, Result, Right, WorkspaceId};

use super::Standing;
use crate::batch::{self, Batched, Loader};
use crate::context::Call;
use crate::workspaces::Workspace;

pub(crate) struct Person(Batched<people::Person, Loaders>);

#[derive(Default)]
struct Loaders {
    memberships: Loader<PersonId, WorkspaceId>,
    workspaces: Loader<PersonId, Workspace>,
}

#[Object]
impl Person {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn username(&self) -> &str {
        &self.0.username
    }

    /// What they have chosen to be called, or else their username.
    async fn name(&self) -> &str {
        people::Person::name(&self.0)
    }

    /// For crediting them in commits. Only they and admins see it.
    async fn email(&self, ctx: &Context<'_>) -> Result<Option<&str>> {
        let actor = ctx.actor()?;
        Ok(self.0.email.as_deref().filter(|_| actor.person() == self.0.id || actor.may(Right::Administer)))
    }

    async fn standing(&self) -> Standing {
        self.0.standing.into()
    }

    /// Those that they were added to, as far as the caller sees them. An admin belongs to all others too.
    #[graphql(complexity = "crate::limits::list_cost(child_complexity)")]
    async fn workspaces(&self, ctx: &Context<'_>) -> Result<&[Workspace]> {
        let load = || async { Workspace::along(ctx.db(), &self.memberships(ctx).await?).await };
        self.0.loaders().workspaces.many(self.0.id, load).await
    }

    async fn revision(&self, ctx: &Context<'_>) -> Result<String> {
        let workspaces = self.0.loaders().memberships.many(self.0.id, || self.memberships(ctx)).await?;
        Ok(people::revision(&self.0, workspaces).to_string())
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }
}

impl Person {
    pub(crate) fn all(records: Vec<people::Person>) -> impl Iterator<Item = Self> {
        Batched::all(records).map(Self)
    }

    /// The person that each pair names second, under what it names first. By username.
    pub(crate) async fn along<K: Copy>(db: &Db, pairs: &[(K, PersonId)]) -> Result<Vec<(K, Self)>> {
        let found = people::by_ids(db, &batch::seconds(pairs)).await?;
        let mut along: Vec<_> =
            batch::along(pairs, found, |person| person.id).map(|(key, person)| (key, Self(person))).collect();
        along.sort_by(|(_, one), (_, other)| one.0.username.cmp(&other.0.username));
        Ok(along)
    }

    async fn memberships(&self, ctx: &Context<'_>) -> Result<Vec<(PersonId, WorkspaceId)>> {
        members::of_people(ctx.db(), ctx.actor()?, &self.0.keys(|person| [person.id])).await
    }
}

impl From<people::Person> for Person {
    fn from(record: people::Person) -> Self {
        Self(Batched::alone(record))
    }
}
