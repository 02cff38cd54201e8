//! What Muster promises on every chat platform, through the built binary and a strict fake of each.

#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod approvals;
mod connections;
mod conversation;
mod delivery;
mod files;
mod groups;
mod office;
mod together;
mod webhooks;
mod whatsapp;

/// Makes a module of tests, one for each mode that is named, of a function that takes a mode.
macro_rules! in_modes {
    ($test:ident: $($name:ident = $mode:ident),+) => {
        mod $test {
            $(
                #[tokio::test]
                async fn $name() {
                    super::$test(muster_testkit::Mode::$mode).await;
                }
            )+
        }
    };
}

/// For what does not depend on how events arrive.
macro_rules! on_each_platform {
    ($test:ident) => {
        crate::in_modes!($test: telegram = TelegramPolling, slack = SlackEvents, whatsapp = WhatsApp,
            discord = DiscordGateway, signal = SignalOneAccount);
    };
}

macro_rules! in_each_mode {
    ($test:ident) => {
        crate::in_modes!($test: telegram_polling = TelegramPolling, telegram_webhook = TelegramWebhook,
            slack_events = SlackEvents, slack_socket = SlackSocket, whatsapp = WhatsApp,
            discord_gateway = DiscordGateway, discord_webhook = DiscordWebhook,
            signal_one_account = SignalOneAccount, signal_many_accounts = SignalManyAccounts);
    };
}

use {in_each_mode, in_modes, on_each_platform};
