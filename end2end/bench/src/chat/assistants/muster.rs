use std::path::Path;
use std::time::Duration;

use muster_testkit::{Person, World};

use super::Assistant;
use crate::chat::connected::{ALL_FIVE, Connected};
use crate::model::BareModel;

/// Connected to all five platforms, and spoken to on Telegram.
pub(super) struct Muster {
    connected: Connected<5>,
    newest_user: i64,
}

impl Muster {
    pub(super) async fn new(binary: &Path, model: &BareModel) -> Self {
        let setup = World::setup(binary).env("OPENAI_BASE_URL", &model.url());
        Self { connected: Connected::to(ALL_FIVE, setup).await, newest_user: 1 }
    }
}

impl Assistant for Muster {
    type Conversation = Person;

    async fn start(&mut self) -> Duration {
        self.connected.serve().await
    }

    fn pid(&self) -> u32 {
        self.connected.world.pid()
    }

    async fn conversation(&mut self) -> Person {
        let Connected { world, chats: [telegram, ..] } = &self.connected;
        self.newest_user += 1;
        world.owner().pair(telegram, self.newest_user).await
    }

    async fn ask(&self, person: &Person, text: &str) -> String {
        person.ask(text).await.text
    }

    async fn stop(&mut self) {
        self.connected.check_platforms().await;
        self.connected.world.stop().await;
    }
}
