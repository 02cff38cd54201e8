use std::path::{Path, PathBuf};

use futures::future::join_all;
use muster_testkit::{Repo, Subscription, Workspace, World};
use serde_json::json;

use super::{FILES, Model, Product};
use crate::model::make_cheap;
use crate::runs::repository;

pub(super) struct Muster {
    world: World,
    shop: Workspace,
    events: Subscription,
    database: PathBuf,
    _repo: Repo,
}

impl Muster {
    pub(super) async fn start(binary: &Path, model: &Model) -> Self {
        let world = World::setup(binary).without_telegram().env("OPENAI_BASE_URL", &model.url()).start().await;
        let repo = repository(FILES);
        let shop = world.workspace("shop", &repo, Some("true")).await;
        make_cheap(&world).await;
        let events = world.subscribe("subscription { events(after: \"0\") { kind } }", json!({})).await;
        Self { database: world.data().join("muster.db"), world, shop, events, _repo: repo }
    }
}

impl Product for Muster {
    async fn run(&mut self, at_once: usize) {
        join_all((0..at_once).map(|_| self.world.task(&self.shop, "Read files"))).await;
        for _ in 0..at_once {
            self.events.until("a run to end", |event| event["kind"] == "task.completed").await;
        }
    }

    fn database(&self) -> Option<&Path> {
        Some(&self.database)
    }
}
