use super::Chat;
use crate::{Discord, Signal, Slack, Telegram, WhatsApp};

/// A platform, and the way in which its events reach the bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    TelegramPolling,
    TelegramWebhook,
    SlackEvents,
    SlackSocket,
    WhatsApp,
    /// Everything comes over the Gateway.
    DiscordGateway,
    /// Messages come over the Gateway, and interactions by webhook.
    DiscordWebhook,
    /// A daemon that was started with `-a`.
    SignalOneAccount,
    /// A daemon that was started without, and serves another account too.
    SignalManyAccounts,
}

impl Mode {
    pub async fn start(self) -> Chat {
        match self {
            Self::TelegramPolling | Self::TelegramWebhook => Chat::clone(&*Telegram::start_in(self).await),
            Self::SlackEvents | Self::SlackSocket => Chat::clone(&*Slack::start(self).await),
            Self::WhatsApp => Chat::clone(&*WhatsApp::start().await),
            Self::DiscordGateway | Self::DiscordWebhook => Chat::clone(&*Discord::start(self).await),
            Self::SignalOneAccount | Self::SignalManyAccounts => Chat::clone(&*Signal::start(self).await),
        }
    }

    /// As in the path of its webhook.
    pub fn platform(self) -> &'static str {
        match self {
            Self::TelegramPolling | Self::TelegramWebhook => "telegram",
            Self::SlackEvents | Self::SlackSocket => "slack",
            Self::WhatsApp => "whatsapp",
            Self::DiscordGateway | Self::DiscordWebhook => "discord",
            Self::SignalOneAccount | Self::SignalManyAccounts => "signal",
        }
    }

    pub fn has_groups(self) -> bool {
        self != Self::WhatsApp
    }

    /// In a group.
    pub fn has_threads(self) -> bool {
        self.has_groups() && self.platform() != "signal"
    }

    pub fn has_buttons(self) -> bool {
        self.platform() != "signal"
    }

    /// Of the bot's own messages.
    pub fn has_edits(self) -> bool {
        self != Self::WhatsApp
    }
}
