//! The daemon's stream of events. It offers nothing twice, so what has been read is kept until it is stored.

use std::time::Duration;

use futures::{StreamExt, stream};
use muster_domain::chats::{Address, Attachment, InGroup, Incoming, Origin, Platform};
use serde_json::Value;
use sse_stream::SseStream;
use tokio::time::timeout;

use super::{Signal, rpc};
use crate::backoff::persist;
use crate::connection::Connection;
use crate::fault::Fault;
use crate::mention;
use crate::messenger::Messenger;
use crate::status::Direction;

/// The daemon sends a sign of life every 15 seconds.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
/// Stands in the text for each mention.
const MENTION: char = '\u{fffc}';
/// How a text of over 2,000 bytes is attached to its own start.
const LONG_TEXT: &str = "text/x-signal-plain";

impl Signal {
    pub(super) async fn follow_events(&self, connection: &Connection) -> Result<(), Fault> {
        let mut url = self.http.url(["api", "v1", "events"]);
        url.query_pairs_mut().append_pair("account", &self.account);
        let response = self.http.stream(url).await?;
        rpc::check_host(response.status())?;
        if !response.status().is_success() {
            return Err(Fault::Passing(format!("signal-cli answered {}. Check SIGNAL_ACCOUNT.", response.status())));
        }
        connection.status.works(Direction::Receiving);
        let chunks = stream::unfold(response, async |mut response| {
            let chunk = timeout(SILENCE_LIMIT, response.chunk()).await.ok()?.transpose()?;
            Some((chunk, response))
        });
        let mut events = std::pin::pin!(SseStream::from_bytes_stream(chunks));
        while let Some(Ok(event)) = events.next().await {
            let event: Value = serde_json::from_str(&event.data.unwrap_or_default()).unwrap_or_default();
            let is_own = event.get("account").is_none_or(|account| *account == *self.account);
            if let Some(incoming) = self.incoming(&event["envelope"]).filter(|_| is_own) {
                let incoming = self.with_whole_text(incoming).await;
                let store = || async { Ok(connection.receive(incoming.clone(), "").await?) };
                persist(&connection.status, Direction::Receiving, store).await;
            }
        }
        Err(Fault::Passing("signal-cli hung up.".into()))
    }

    /// If the rest cannot be had now, it stays an attachment, and its sender hears what becomes of that.
    async fn with_whole_text(&self, mut incoming: Incoming) -> Incoming {
        let is_whole = |file: &Attachment| file.media_type.as_deref() == Some(LONG_TEXT);
        if let Some(place) = incoming.attachments.iter().position(is_whole).filter(|_| !incoming.is_chatter())
            && let Ok(whole) = self.download(&incoming.origin, &incoming.attachments[place]).await
        {
            incoming.attachments.remove(place);
            incoming.text = String::from_utf8_lossy(&whole).replace(MENTION, "");
        }
        incoming
    }

    /// `None` for edits, reactions, receipts, the bot's own messages and all else that nobody said.
    fn incoming(&self, envelope: &Value) -> Option<Incoming> {
        let (message, string) = (envelope.get("dataMessage")?, |field: &Value| field.as_str().map(String::from));
        let files = message["attachments"].as_array().into_iter().flatten();
        let attachments = files.filter_map(|file| {
            let (name, media_type) = (string(&file["filename"]), string(&file["contentType"]));
            // Older daemons do not mark voice notes.
            let is_audio = media_type.as_ref().is_some_and(|kind| kind.starts_with("audio/"));
            let is_voice = file["isVoiceNote"].as_bool().unwrap_or(is_audio);
            Some(Attachment { source: string(&file["id"])?, name, media_type, size: file["size"].as_u64(), is_voice })
        });
        let attachments: Vec<_> = attachments.collect();
        let has_content =
            !attachments.is_empty() || ["sticker", "contacts"].iter().any(|&kind| message.get(kind).is_some());
        let words = message["message"].as_str().or(has_content.then_some(""))?;
        let (sender, time) = (string(&envelope["sourceUuid"])?, message["timestamp"].as_u64()?);
        if envelope["sourceNumber"] == *self.account {
            return None;
        }
        let (text, mentioned) = self.spell_mentions(words, &message["mentions"]);
        let answers_bot = ["authorNumber", "author"].iter().any(|&field| message["quote"][field] == *self.account);
        let (group, addressed) = (&message["groupInfo"], mentioned || answers_bot);
        let chat = string(&group["groupId"]);
        let (key, in_group) = (format!("signal:{sender}:{time}"), chat.is_some());
        let origin =
            Origin { platform: Platform::Signal, chat: chat.unwrap_or_else(|| sender.clone()), sender, thread: None };
        Some(Incoming {
            sender_name: string(&envelope["sourceName"]).or(string(&envelope["sourceNumber"])),
            group: in_group.then(|| InGroup { name: string(&group["groupName"]), address: Address::bot_if(addressed) }),
            reply_to: message["quote"]["id"].as_u64().filter(|_| answers_bot).map(|id| id.to_string()),
            attachments,
            ..Incoming::new(origin, key, text)
        })
    }

    /// Names those who are mentioned, but for the bot. Also says whether that is among them.
    fn spell_mentions(&self, words: &str, mentions: &Value) -> (String, bool) {
        let mut mentions: Vec<_> = mentions.as_array().into_iter().flatten().collect();
        mentions.sort_by_key(|mention| mention["start"].as_u64());
        let is_bot = |mention: &Value| mention["number"] == *self.account;
        let mut pieces = words.split(MENTION);
        let first = pieces.next().unwrap_or_default().to_owned();
        let text = pieces.enumerate().fold(first, |before, (place, after)| match mentions.get(place) {
            Some(mention) if is_bot(mention) => mention::cut_out(&before, after),
            Some(mention) => {
                format!("{before} @{}{after}", mention["name"].as_str().unwrap_or("someone")).replace("  @", " @")
            }
            None => format!("{before}{MENTION}{after}"),
        });
        (text, mentions.into_iter().any(is_bot))
    }
}
