//! `muster serve`.

use std::env;
use std::sync::Arc;

use muster_agents::models::HttpModel;
use muster_domain::people;

use crate::cli::Serve;
use crate::http::{ConsoleLink, LinkToken};
use crate::server::{Server, Settings};

pub(crate) async fn run(options: Serve) -> anyhow::Result<()> {
    let settings = Settings {
        listen: options.listen.address,
        storage: options.storage.options()?,
        public_url: options.public_url,
        workers: options.workers.get(),
        model: Arc::new(HttpModel::new()),
        variables: Arc::new(|name| env::var(name).ok()),
        demo: false,
    };
    let server = Server::open(settings).await?;
    if people::has_owner(server.store().db()).await? {
        server.announce("Muster is running at", "/");
        return server.run(ConsoleLink::None).await;
    }
    let token = LinkToken::new();
    server.announce("Muster is running. Create its owner with this one-time link:", &format!("/setup?token={token}"));
    server.run(ConsoleLink::SetUp(token)).await
}
