//! Muster with the fakes of some chat platforms.

use std::time::Duration;

use futures::future::join_all;
use muster_testkit::world::Setup;
use muster_testkit::{Chat, Mode, World};

/// Where there is a choice, Muster holds a connection open, which costs more while idle than a webhook.
pub(super) const ALL_FIVE: [Mode; 5] =
    [Mode::TelegramPolling, Mode::SlackSocket, Mode::WhatsApp, Mode::DiscordGateway, Mode::SignalOneAccount];

pub(super) struct Connected<const N: usize> {
    pub(super) world: World,
    /// In the order of their modes.
    pub(super) chats: [Chat; N],
}

impl<const N: usize> Connected<N> {
    /// The server is not yet running.
    pub(super) async fn to(modes: [Mode; N], setup: Setup) -> Self {
        let chats = join_all(modes.map(Mode::start)).await;
        let world = chats.iter().fold(setup.without_telegram(), Setup::chat).stopped().await;
        Self { world, chats: chats.try_into().unwrap_or_else(|_| unreachable!("a chat for each mode")) }
    }

    /// Returns how long the server took to be ready, but also waits until it listens on each platform.
    pub(super) async fn serve(&mut self) -> Duration {
        join_all(self.chats.iter().map(Chat::await_disconnected)).await;
        let ready = self.world.serve().await;
        join_all(self.chats.iter().map(Chat::await_connected)).await;
        ready
    }

    /// Panics unless Muster hears and answers on each platform.
    pub(super) async fn check_platforms(&self) {
        join_all(self.chats.iter().map(|chat| self.world.owner().pair(chat, 1))).await;
    }
}
