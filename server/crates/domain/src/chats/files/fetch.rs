//! A message with attachments is acknowledged at once, and acted on when they have been fetched.

use sea_orm::ActiveModelTrait;
use sea_orm::ActiveValue::Set;
use serde::{Deserialize, Serialize};

use super::record::ActiveModel;
use crate::chats::MessageState::{Fetching, Read, Waiting};
use crate::chats::replies::{self, Manner};
use crate::chats::{
    ChatMessage, Conversation, Converse, Notice, Platform, actor_in, conversation, literal, message, obey, say,
};
use crate::input::abridge;
use crate::jobs::{self, Job, Lane};
use crate::{Actor, ChatFileId, ConversationId, Db, Json, Result, Tx, workspaces};

/// In base64 that is 5 MB, the most that Anthropic's API takes.
const MAX_PICTURE_BYTES: usize = 3_750_000;
const NAME_CHARS: usize = 150;

/// Fetches the attachments of a conversation's messages, oldest first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fetch(pub Platform, pub ConversationId);

/// What has come of an attachment.
#[derive(Clone, Debug)]
pub enum Fetched {
    File {
        name: Option<String>,
        bytes: Vec<u8>,
    },
    /// The words of a voice note.
    Heard(String),
    /// Why not, as a sentence for its sender.
    Failed(String),
}

impl Job for Fetch {
    const KIND: &str = "fetch";
    /// A few seconds, since a person is waiting, and so are the messages behind this one.
    const MAX_FAILURES: i32 = 4;

    fn lane(&self) -> Lane {
        self.0.lane()
    }

    async fn give_up(&self, tx: &Tx, cause: &str) -> Result<()> {
        let Some(stuck) = next_to_fetch(tx, self.1).await? else { return Ok(()) };
        let failure = format!("I could not take that in. Please send it again in a while. {cause}");
        take_fetched(tx, &stuck, vec![Fetched::Failed(failure)]).await?;
        jobs::enqueue(tx, self).await
    }
}

pub async fn next_to_fetch(db: &Db, conversation: ConversationId) -> Result<Option<ChatMessage>> {
    message::oldest(db, conversation, &[Fetching]).await
}

/// Tells the sender what has come of each attachment, and acts on their message. If more has joined it since
/// it was read, it is left to be fetched again.
pub async fn take_fetched(tx: &Tx, read: &ChatMessage, fetched: Vec<Fetched>) -> Result<()> {
    let (id, sent) = (read.id, message::get(tx, read.id).await?);
    let from = conversation(tx, sent.conversation_id).await?;
    let Some(person) = from.person_id.filter(|_| sent.state == Fetching && sent.revision == read.revision) else {
        return Ok(());
    };
    let actor = actor_in(tx, &from, person).await?;
    let (mut words, mut manner) = (sent.text.clone(), Manner::Typed);
    let (mut files, mut notes, mut remarks) = (Vec::new(), Vec::new(), Vec::new());
    for one in fetched {
        match one {
            Fetched::File { name, bytes } => files.push(store(tx, &sent, name, bytes).await?),
            Fetched::Heard(heard) => {
                remarks.push(format!("I heard: “{heard}”"));
                (words, manner) = (format!("{words}\n\n{heard}").trim().replace('\0', ""), Manner::Spoken);
            }
            Fetched::Failed(why) => {
                notes.push("[An attachment did not arrive, and they have been told so.]".into());
                remarks.push(why);
            }
        }
    }
    let has_anything = !words.is_empty() || !files.is_empty();
    let asked = Notice { task: sent.task_id, approval: sent.approval_id, ..words.into() };
    let command = replies::understand(tx, &actor, &asked, manner).await?.filter(|_| has_anything);
    if !command.as_ref().is_some_and(|command| command.has_words_for_an_agent()) {
        for (id, name) in &files {
            let saved = save_where_plain(tx, &actor, &from, *id).await?;
            notes.push(format!(
                "[Attachment {id}: {name}. {}]",
                saved.as_deref().unwrap_or("It is in no workspace yet.")
            ));
            remarks.extend(saved);
        }
    }
    if !remarks.is_empty() {
        say(tx, &from, remarks.iter().map(|remark| literal(remark)).collect::<Vec<_>>().join("\n\n").into()).await?;
    }
    let state = if has_anything && command.is_none() { Waiting } else { Read };
    let text = Set(format!("{}\n\n{}", asked.text, notes.join("\n")).trim().into());
    message::change(tx, id, message::ActiveModel { text, ..message::ActiveModel::in_state(state) }).await?;
    if let Some(command) = command {
        obey::obey(tx, &actor, &from, command, &files.iter().map(|(id, _)| *id).collect::<Vec<_>>()).await?;
    }
    // Also for the messages that have waited behind it.
    if crate::chats::waits(tx, from.id).await? { jobs::enqueue(tx, &Converse(from.id)).await } else { Ok(()) }
}

async fn store(tx: &Tx, sent: &ChatMessage, name: Option<String>, bytes: Vec<u8>) -> Result<(ChatFileId, String)> {
    // Photos have no name, and their ending is what makes them images among the artifacts.
    let unnamed = || format!("file.{}", infer::get(&bytes).map_or("bin", |kind| kind.extension()));
    let name = name.filter(|name| !name.trim().is_empty()).unwrap_or_else(unnamed);
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, " ");
    // The ending tells what kind of artifact it is, so that is what stays of a long name.
    let name = match name.rsplit_once('.') {
        Some((stem, ending)) => format!("{}.{}", abridge(stem, NAME_CHARS), abridge(ending, NAME_CHARS)),
        None => abridge(&name, NAME_CHARS),
    };
    let row = ActiveModel {
        message_id: Set(sent.id),
        conversation_id: Set(sent.conversation_id),
        name: Set(name.clone()),
        picture_type: Set(picture_type(&bytes).map(Into::into)),
        artifact: Set(Json(None)),
        bytes: Set(bytes),
        ..Default::default()
    };
    Ok((row.insert(tx.db()).await?.id, name))
}

/// Saves it if there is only one workspace that it could be for, and says so. A guess might show it to the wrong team.
async fn save_where_plain(tx: &Tx, actor: &Actor, from: &Conversation, id: ChatFileId) -> Result<Option<String>> {
    let save = async {
        let only = workspaces::only(tx, actor).await?;
        let artifact = super::save(tx, actor, from.id, id, only.id, None).await?;
        Ok(format!("Saved as the artifact {} in {}.", artifact.path, only.name))
    };
    match tx.attempt(save).await? {
        Ok(remark) => Ok(Some(remark)),
        Err(refusal) if refusal.is_refusal() => Ok(None),
        Err(fault) => Err(fault),
    }
}

/// By its first bytes, since model servers refuse a picture that is not what it is called.
fn picture_type(bytes: &[u8]) -> Option<&'static str> {
    let found = infer::get(bytes).filter(|_| bytes.len() <= MAX_PICTURE_BYTES)?.mime_type();
    ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&found).then_some(found)
}
