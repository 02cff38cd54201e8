//! Fetches what people attach, and has their voice notes transcribed.

use chrono::{TimeDelta, Utc};
use muster_domain::chats::files::{self, Fetch, Fetched};
use muster_domain::chats::{self, Attachment, Origin};
use muster_domain::jobs::{Change, Lease, Outcome, Setback};

use crate::Chats;
use crate::fault::Fault;
use crate::messenger::{MAX_FILE_BYTES, Messenger};
use crate::status::Direction;

/// Of one message. It bounds what is held in memory.
const MAX_ATTACHMENTS: usize = 10;
/// An album's items come as messages of their own, in quick succession.
const ALBUM_TIME: TimeDelta = TimeDelta::seconds(1);
const NO_TRANSCRIBER: &str = "I cannot listen to voice notes yet, so please type it. An admin can set up transcription \
    in Settings.";

pub(crate) async fn fetch(chats: Chats, Fetch(platform, id): Fetch, lease: Lease) -> Result<Outcome, Setback> {
    let Some(connection) = chats.connection(platform) else { return Ok(Outcome::Park(Change::Settings, None)) };
    let from = chats::conversation(lease.db(), id).await?.origin();
    while let Some(message) = files::next_to_fetch(lease.db(), id).await? {
        let gathering = message.created_at + ALBUM_TIME - Utc::now();
        if let (Some(_album), Ok(wait)) = (&message.external_id, gathering.to_std()) {
            return Ok(Outcome::Snooze(wait));
        }
        let mut fetched = Vec::new();
        for attachment in message.attachments.iter().take(MAX_ATTACHMENTS) {
            let what = attachment.name.as_deref().filter(|_| !attachment.is_voice).unwrap_or("that");
            fetched.push(match take(&chats, &*connection.messenger, &from, attachment).await {
                Ok(taken) => taken,
                Err(Fault::TooLarge) => Fetched::Failed(format!(
                    "Sorry, {what} is too large for me. I can take up to {} MB.",
                    MAX_FILE_BYTES >> 20
                )),
                Err(fault @ (Fault::Passing(_) | Fault::Limited { .. })) => {
                    return Err(Setback { cause: fault.to_string(), retry_after: fault.retry_after() });
                }
                Err(fault) => Fetched::Failed(format!("Sorry, I could not take {what} in. {fault}")),
            });
        }
        if message.attachments.len() > MAX_ATTACHMENTS {
            fetched.push(Fetched::Failed(format!(
                "I took the first {MAX_ATTACHMENTS} files. Please send the rest again."
            )));
        }
        lease.write(async move |tx| files::take_fetched(&tx, &message, fetched).await).await?;
        lease.advanced();
    }
    Ok(Outcome::Done)
}

async fn take(
    chats: &Chats,
    messenger: &dyn Messenger,
    from: &Origin,
    attachment: &Attachment,
) -> Result<Fetched, Fault> {
    let transcriber = chats.transcriber().filter(|_| attachment.is_voice);
    if attachment.is_voice && transcriber.is_none() {
        return Ok(Fetched::Failed(NO_TRANSCRIBER.into()));
    }
    if attachment.size.is_some_and(|size| size > MAX_FILE_BYTES as u64) {
        return Err(Fault::TooLarge);
    }
    let bytes = messenger.download(from, attachment).await?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Fault::TooLarge);
    }
    let Some((transcriber, status)) = transcriber else {
        return Ok(Fetched::File { name: attachment.name.clone(), bytes });
    };
    let heard = transcriber.transcribe(bytes, attachment.media_type.as_deref()).await;
    match &heard {
        Ok(_) => status.works(Direction::Sending),
        Err(Fault::Refused(cause)) => status.note_error(cause.clone()),
        Err(fault) => status.fails(Direction::Sending, fault.to_string()),
    }
    Ok(match heard?.trim() {
        "" => Fetched::Failed("I heard no words in that.".into()),
        words => Fetched::Heard(words.into()),
    })
}
