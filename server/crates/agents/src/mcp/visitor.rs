use muster_domain::agents::presence;
use muster_domain::agents::tokens::{self, AgentToken};
use muster_domain::{Actor, Db, Result, people};
use secrecy::{ExposeSecret, SecretString};

/// Whoever has sent a request, by their token.
#[derive(Clone)]
pub struct Visitor {
    secret: SecretString,
    pub(super) holder: Holder,
}

#[derive(Clone)]
pub(super) enum Holder {
    Agents(AgentToken),
    Person(Actor),
}

impl Visitor {
    pub async fn authenticate(db: &Db, secret: SecretString) -> Result<Self> {
        let holder = match secret.expose_secret() {
            token if token.starts_with(tokens::PREFIX) => Holder::Agents(tokens::authenticate(db, token).await?),
            token => Holder::Person(people::tokens::authenticate(db, token).await?),
        };
        Ok(Self { secret, holder })
    }

    /// For what outlasts the request: the token may have been revoked since.
    pub(super) async fn again(&self, db: &Db) -> Result<Self> {
        Self::authenticate(db, self.secret.clone()).await
    }

    /// For what is the same to all agents of a token.
    pub(super) async fn reader(&self, db: &Db) -> Result<Actor> {
        match &self.holder {
            Holder::Agents(token) => presence::onlooker(db, token).await,
            Holder::Person(actor) => Ok(actor.clone()),
        }
    }
}
