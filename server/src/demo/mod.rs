//! `muster demo`: the real server on a real repository. Only the model is a script.

mod model;
mod papers;
mod shop;

use std::sync::Arc;

use anyhow::Context;
use futures::TryStreamExt;
use model::Scripted;
use muster_domain::approvals::{self, Decision};
use muster_domain::artifacts::{self, Upload};
use muster_domain::people::{self, Credentials};
use muster_domain::tasks::{self, NewTask};
use muster_domain::workspaces::{self, NewWorkspace};
use muster_domain::{Actor, Result, Store, StoreOptions, TaskId, WorkspaceId, events, random_token};
use shop::Play;
use tempfile::TempDir;

use crate::cli::Listen;
use crate::http::{ConsoleLink, LinkToken};
use crate::server::{Server, Settings};

const OWNER: &str = "visitor";
const WORKERS: usize = 4;

pub(crate) async fn run(listen: Listen) -> anyhow::Result<()> {
    let folder = TempDir::with_prefix("muster-demo-").context("The demo cannot make its folder")?;
    let settings = Settings {
        listen: listen.address,
        storage: StoreOptions { folder: folder.path().join("data"), database_url: None, secret_key: None },
        public_url: None,
        workers: WORKERS,
        model: Arc::new(Scripted),
        variables: Arc::new(Scripted::variable),
        demo: true,
    };
    let server = Server::open(settings).await?;
    let (store, repository) = (server.store().clone(), folder.path().join(shop::NAME));
    shop::create(&repository).await?;

    let credentials = Credentials { username: OWNER.into(), password: random_token().into() };
    let owner = people::create_owner(&store, credentials).await?;
    let workspace = NewWorkspace {
        name: shop::NAME.into(),
        description: Some("A corner shop's signs, in a throwaway git repository.".into()),
        repo_url: Some(repository.display().to_string()),
        check_command: Some(shop::CHECK.into()),
        ..NewWorkspace::default()
    };
    let workspace = workspaces::create(&store, &*server.repositories(), &owner, workspace).await?.id;
    let first = add_task(&store, &owner, workspace, &shop::HOURS, Some("coder")).await?;
    add_task(&store, &owner, workspace, &shop::TEA, Some("coder")).await?;
    add_task(&store, &owner, workspace, &shop::HOLIDAY, None).await?;
    add_task(&store, &owner, workspace, &shop::SOUP, Some("coder")).await?;
    add_papers(&store, &owner, workspace).await?;

    let token = LinkToken::new();
    let lead =
        "This demo's model is a script. All else is real, and is deleted when you stop it. This link signs you in:";
    server.announce(lead, &format!("/demo?token={token}"));
    let console_link = ConsoleLink::Demo { token, owner: owner.person() };
    tokio::spawn(async move {
        if let Err(error) = approve_when_asked(store, owner, first).await {
            tracing::info!(%error, "the demo did not approve its first task");
        }
    });
    server.run(console_link).await
}

async fn add_task(
    store: &Store,
    owner: &Actor,
    workspace: WorkspaceId,
    play: &Play,
    role: Option<&str>,
) -> Result<TaskId> {
    let (title, description) = (play.title.into(), Some(play.description.into()));
    let (owner, new) =
        (owner.clone(), NewTask { title, description, role: role.map(Into::into), ..Default::default() });
    Ok(store.write(async move |tx| tasks::create(&tx, &owner, workspace, new).await).await?.id)
}

async fn add_papers(store: &Store, owner: &Actor, workspace: WorkspaceId) -> Result<()> {
    let owner = owner.clone();
    let save_all = async move |tx| {
        for (path, tag, versions) in papers::PAPERS {
            for text in versions {
                let upload = Upload {
                    path: path.into(),
                    bytes: text.as_bytes().into(),
                    tags: Some(vec![tag.into()]),
                    ..Upload::default()
                };
                artifacts::save(&tx, &owner, workspace, upload).await?;
            }
        }
        Ok(())
    };
    store.write(save_all).await
}

/// So that the visitor finds one task that has gone all the way.
async fn approve_when_asked(store: Store, owner: Actor, task: TaskId) -> Result<()> {
    let mut events = Box::pin(events::follow(store.clone(), owner.clone(), Some("0".into())).await?);
    while events.try_next().await?.is_some() {
        if let Some(asked) = approvals::pending_for(store.db(), &[task]).await?.pop() {
            let decision = Decision {
                approve: true,
                comment: Some("Approved by the demo, to show a merge.".into()),
                always: false,
            };
            return store
                .write(async move |tx| approvals::decide(&tx, &owner, asked.id, decision).await)
                .await
                .map(drop);
        }
    }
    Ok(())
}
