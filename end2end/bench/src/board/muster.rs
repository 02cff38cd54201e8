use std::path::Path;

use muster_testkit::{Workspace, World};
use serde_json::json;

use super::{CARD_TEXT, Product, Visit};

/// What the dashboard's board asks for.
pub(crate) const BOARD: &str = "query($id: ID!) { workspace(id: $id) { name board(first: 15) { status tasks {
    totalCount pageInfo { hasNextPage endCursor }
    nodes {
        id number title status stage outline priority labels statusReason activity moves
        spend { dollars } agent { name } pendingApproval { whyNot }
    }
} } } }";

pub(super) struct Muster {
    pub(super) world: World,
    shop: Workspace,
    cookie: String,
}

impl Muster {
    pub(super) async fn start(binary: &Path) -> Self {
        let world = World::setup(binary).without_telegram().start().await;
        Self { shop: world.create_workspace(json!({ "name": "shop" })).await, cookie: world.login().await, world }
    }
}

impl Product for Muster {
    async fn create(&self, title: String) -> String {
        self.world.create_task(json!({ "workspaceId": self.shop.id, "title": title })).await.id
    }

    async fn cancel(&self, id: String) {
        self.world.graphql("mutation($id: ID!) { cancelTask(id: $id) { id } }", json!({ "id": id })).await;
    }

    async fn load(&self) {
        let request = json!({ "query": BOARD, "variables": { "id": self.shop.id } });
        let response = self.world.owner().http(reqwest::Method::POST, "/graphql").json(&request).send().await;
        assert!(response.expect("the board").text().await.expect("its body").contains(CARD_TEXT));
    }

    fn visit(&self) -> Visit {
        let url = format!("{}/w/{}", self.world.url(), self.shop.slug);
        Visit { url, cookie: Some(self.cookie.clone()), storage: None, usable: "[data-hydrated]" }
    }
}
