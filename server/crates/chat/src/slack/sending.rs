use muster_domain::chats::Origin;
use reqwest::Method;
use serde_json::{Value, json};

use super::{FILE_DOMAINS, Slack, message_id};
use crate::fault::Fault;
use crate::http::{FILE_LIMIT, text};
use crate::messenger::{File, Part};

impl Slack {
    pub(super) async fn post_message(&self, to: &Origin, part: Part<'_>) -> Result<String, Fault> {
        let mut message = content(&to.chat, part);
        // For a preview Slack would fetch the address, which a model may have filled with what it has read.
        (message["unfurl_links"], message["unfurl_media"], message["mrkdwn"]) =
            (false.into(), false.into(), false.into());
        if let Some(thread) = &to.thread {
            message["thread_ts"] = thread.as_str().into();
        }
        let sent = match self.api.post("chat.postMessage", &message).await {
            // The command was typed in a direct chat that the bot is not in, so its own one with the person will do.
            Err(Fault::Refused(cause)) if cause.contains("channel_not_found") && to.chat.starts_with('D') => {
                message["channel"] = to.sender.as_str().into();
                self.api.post("chat.postMessage", &message).await
            }
            sent => sent,
        }?;
        Ok(message_id(&text(&sent["channel"])?, &text(&sent["ts"])?))
    }

    pub(super) async fn update_message(&self, id: &str, part: Part<'_>) -> Result<(), Fault> {
        let (channel, ts) = id.split_once(':').unwrap_or_default();
        let mut message = content(channel, part);
        message["ts"] = ts.into();
        self.api.post("chat.update", &message).await.map(drop)
    }

    pub(super) async fn upload(&self, to: &Origin, file: &File) -> Result<(), Fault> {
        let (http, length) = (&self.api.http, file.bytes.len().to_string());
        let ticket =
            self.api.post_form("files.getUploadURLExternal", &[("filename", &file.name), ("length", &length)]).await?;
        let request = http.request(Method::POST, http.trusted(&text(&ticket["upload_url"])?, &FILE_DOMAINS)?).await?;
        let request = request.header("content-type", "application/octet-stream").body(file.bytes.clone());
        let status = http.exchange(request.timeout(FILE_LIMIT)).await?.status;
        if !status.is_success() {
            return Err(Fault::Refused(format!("Slack did not take the file ({status}).")));
        }
        let mut share = json!({ "files": [{ "id": ticket["file_id"], "title": file.name }], "channel_id": to.chat });
        if let Some(thread) = &to.thread {
            share["thread_ts"] = thread.as_str().into();
        }
        self.api.post("files.completeUploadExternal", &share).await.map(drop)
    }
}

fn content(channel: &str, part: Part<'_>) -> Value {
    let mut message = json!({ "channel": channel, "text": part.text.to_slack_text() });
    // Buttons are blocks too. A card's footer says what to type instead.
    if part.plain {
        return message;
    }
    let buttons = part.buttons.iter().map(|button| {
        let label = json!({ "type": "plain_text", "text": button.label() });
        json!({ "type": "button", "text": label, "action_id": button.label(), "value": button.command() })
    });
    let actions =
        (!part.buttons.is_empty()).then(|| json!({ "type": "actions", "elements": buttons.collect::<Value>() }));
    message["blocks"] = [part.text.to_slack_block()].into_iter().chain(actions).collect();
    message
}
