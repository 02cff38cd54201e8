//! The HTTP daemon of signal-cli, with `--receive-mode=manual`: messages wait until someone subscribes.

mod events;
mod rpc;
mod stream;

use std::collections::HashMap;
use std::sync::LazyLock;

use axum::Router;
use axum::routing::get;
use chrono::Utc;

pub use rpc::read;

use crate::chat::is_a_chat;
use crate::{Chat, Mode};

/// A message's id is the millisecond at which it was sent.
static EPOCH: LazyLock<i64> = LazyLock::new(|| Utc::now().timestamp_millis());

const OWN_UUID: &str = "0b0b0b0b-0000-4000-8000-00000000b070";
/// The other account of a daemon that has many.
const OTHER_ACCOUNT: &str = "+15559990000";

/// People with an even number keep their phone number to themselves.
pub struct Signal {
    chat: Chat,
}

is_a_chat!(Signal);

#[derive(Default)]
struct Daemon {
    has_many_accounts: bool,
    subscribers: stream::Subscribers,
    /// The message that each edit was of, since either can be the target of the next.
    revisions: HashMap<i64, i64>,
}

impl Signal {
    pub const ACCOUNT: &str = "+15550783881";

    pub async fn start(mode: Mode) -> Self {
        let daemon = Daemon { has_many_accounts: mode == Mode::SignalManyAccounts, ..Daemon::default() };
        let routes = Router::new().route("/api/v1/events", get(stream::subscribe));
        Self { chat: Chat::start(mode, daemon, routes).await.0 }
    }
}

fn timestamp(id: i64) -> i64 {
    *EPOCH + id
}

fn read_timestamp(timestamp: i64) -> i64 {
    timestamp - *EPOCH
}

fn uuid(user: i64) -> String {
    format!("5e1f5e1f-0000-4000-8000-{user:012}")
}

fn number(user: i64) -> Option<String> {
    (user % 2 == 1).then(|| format!("+1555{user:07}"))
}

fn read_recipient(recipient: &str) -> Option<i64> {
    recipient.strip_prefix("5e1f5e1f-0000-4000-8000-").or(recipient.strip_prefix("+1555"))?.parse().ok()
}

/// Base64, with the characters that upset URLs and paths.
fn group_id(chat: i64) -> String {
    format!("Gr/up+{:036}0=", -chat)
}

fn read_group_id(id: &str) -> Option<i64> {
    id.strip_prefix("Gr/up+")?.strip_suffix("0=")?.parse().ok().map(|group: i64| -group)
}
