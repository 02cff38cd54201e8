//! Signal, through the HTTP daemon of signal-cli. A message's id is the time at which it was sent.

mod events;
mod rpc;
mod settings;

use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use muster_domain::chats::{Attachment, Origin};
use serde_json::{Value, json};
pub(crate) use settings::KIT;

use crate::backoff::keep_connected;
use crate::connection::Connection;
use crate::fault::Fault;
use crate::http::{Http, text};
use crate::messenger::{File, Messenger, Part, Tag};
use crate::render::Capacity;

struct Signal {
    http: Http,
    /// The bot's number.
    account: String,
}

#[async_trait]
impl Messenger for Signal {
    fn capacity(&self) -> Capacity {
        Capacity::SIGNAL
    }

    async fn introduce(&self) -> Result<String, Fault> {
        self.call("version", json!({})).await.map(|_| self.account.clone())
    }

    async fn listen(&self, connection: &Connection) {
        keep_connected(&connection.status, || self.follow_events(connection)).await;
    }

    async fn send(&self, to: &Origin, part: Part<'_>) -> Result<String, Fault> {
        self.send_message(addressed(to, content(part))).await
    }

    async fn edit(&self, to: &Origin, id: &str, part: Part<'_>) -> Result<String, Fault> {
        let mut edit = addressed(to, content(part));
        edit["editTimestamp"] = id.parse::<u64>().unwrap_or_default().into();
        self.send_message(edit).await
    }

    async fn send_file(&self, to: &Origin, file: &File, _: Tag) -> Result<Option<String>, Fault> {
        // Always as data, since the daemon would read anything else as a path on its machine.
        let name = file.name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
        let data = format!("data:{};filename={name};base64,{}", file.media_type, BASE64_STANDARD.encode(&file.bytes));
        self.send_message(addressed(to, json!({ "message": "", "attachments": [data] }))).await.map(Some)
    }

    async fn download(&self, from: &Origin, attachment: &Attachment) -> Result<Vec<u8>, Fault> {
        let place = if is_private(from) { "recipient" } else { "groupId" };
        let answer = self.call("getAttachment", json!({ "id": attachment.source, place: from.chat })).await?;
        BASE64_STANDARD.decode(text(&answer["data"])?).map_err(|_| Fault::Refused("signal-cli garbled it.".into()))
    }

    async fn show_typing(&self, to: &Origin, _: &str) -> Result<Duration, Fault> {
        self.call("sendTyping", addressed(to, json!({}))).await.map(|_| Duration::from_secs(12))
    }
}

fn content(part: Part<'_>) -> Value {
    match part.text.to_signal() {
        (message, styles) if styles.is_empty() => json!({ "message": message }),
        (message, styles) => json!({ "message": message, "textStyle": styles }),
    }
}

fn addressed(to: &Origin, mut parameters: Value) -> Value {
    if is_private(to) {
        parameters["recipient"] = json!([to.chat]);
    } else {
        parameters["groupId"] = to.chat.as_str().into();
    }
    parameters
}

fn is_private(origin: &Origin) -> bool {
    origin.chat == origin.sender
}
