//! Where news goes. What was asked for in a chat is answered there, at any hour. All else goes to the chat that the
//! person has chosen, when they want it.

use super::{Conversation, Notice, Platform, conversation, digest, groups, literal, preferences, quoted, say};
use crate::artifacts::Artifact;
use crate::input::Field;
use crate::tasks::{self, Task};
use crate::{Actor, ConversationId, Db, Error, PersonId, Result, Right, TaskId, Tx, WorkspaceId, people};

const PASSED_ON: Field = Field { name: "content", label: "message", max_chars: 10_000 };

/// For news that the dashboard shows anyway, and so does not repeat in its chat.
pub(crate) async fn report(tx: &Tx, task: &Task, notice: Notice) -> Result<()> {
    if task.origin_id.is_some() || chosen_app(tx, task.owner_id).await?.is_some() {
        tell_owner(tx, task, notice).await?;
    }
    Ok(())
}

/// For what a task's owner must hear.
pub(crate) async fn tell_owner(tx: &Tx, task: &Task, notice: Notice) -> Result<()> {
    match origin_of(tx, task).await? {
        Some(origin) => say(tx, &origin, notice.about(task.id)).await,
        None => tell_person(tx, task.owner_id, notice.about(task.id)).await,
    }
}

/// Says it only if the task was asked for in a group.
pub(crate) async fn tell_group(tx: &Tx, task: &Task, notice: Notice) -> Result<()> {
    match origin_of(tx, task).await?.filter(|origin| origin.group_id.is_some()) {
        Some(group) => say(tx, &group, notice.about(task.id)).await,
        None => Ok(()),
    }
}

/// Says it in the person's chosen chat, or else in the dashboard.
pub(crate) async fn tell_person(tx: &Tx, person: PersonId, notice: Notice) -> Result<()> {
    match chosen_app(tx, person).await? {
        Some(chosen) => digest::say_when_welcome(tx, &chosen, notice).await,
        None => say(tx, &conversation::in_dashboard(tx, person).await?, notice).await,
    }
}

/// Says it in the conversation that asked, if there is one, unless the person may no longer hear of the workspace.
pub(crate) async fn tell_about(
    tx: &Tx,
    person: PersonId,
    workspace: WorkspaceId,
    origin: Option<ConversationId>,
    notice: Notice,
) -> Result<()> {
    if !people::actors_in(tx, workspace).await?.iter().any(|member| member.person() == person) {
        return Ok(());
    }
    match if_still_theirs(tx, origin, person, workspace).await? {
        Some(origin) => say(tx, &origin, notice).await,
        None => tell_person(tx, person, notice).await,
    }
}

/// Passes words from the person whom the actor serves to another, whom they may see. No reply comes back by it.
pub async fn pass_to_person(tx: &Tx, actor: &Actor, to: PersonId, words: &str) -> Result<()> {
    actor.require(Right::Work)?;
    let (from, words) = (people::get(tx, actor.person()).await?, PASSED_ON.required(words)?);
    let text = format!(
        "From {}, by way of {}:\n\n{}",
        literal(&from.username),
        literal(actor.name()),
        quoted(&words, usize::MAX)
    );
    tell_person(tx, to, text.into()).await
}

/// Sends its newest version as a file: into the conversation, or else to whoever follows the task.
pub async fn send_artifact(
    tx: &Tx,
    artifact: &Artifact,
    conversation: Option<ConversationId>,
    task: Option<TaskId>,
) -> Result<()> {
    let notice = Notice {
        text: format!("The file **{}** is among the artifacts.", literal(&artifact.path)),
        footer: format!("[Open it](/artifacts/{})", artifact.id),
        artifact: Some((artifact.id, artifact.version)),
        ..Notice::default()
    };
    match (conversation, task) {
        (Some(id), _) => say(tx, &super::conversation(tx, id).await?, notice).await,
        (None, Some(id)) => tell_owner(tx, &tasks::get(tx, id).await?, notice).await,
        (None, None) => Err(Error::Conflict("There is nobody to send it to.".into())),
    }
}

/// Where the task was asked for, unless that is no longer its owner's conversation, or no longer may hear of it.
pub(super) async fn origin_of(db: &Db, task: &Task) -> Result<Option<Conversation>> {
    if_still_theirs(db, task.origin_id, task.owner_id, task.workspace_id).await
}

async fn if_still_theirs(
    db: &Db,
    origin: Option<ConversationId>,
    person: PersonId,
    workspace: WorkspaceId,
) -> Result<Option<Conversation>> {
    let Some(id) = origin else { return Ok(None) };
    let origin = super::conversation(db, id).await?;
    let may_hear = match origin.group_id {
        Some(group) => groups::get(db, group).await?.workspaces.contains(&workspace),
        None => true,
    };
    Ok((may_hear && origin.person_id == Some(person)).then_some(origin))
}

/// Always a private chat. Without a choice, or with one that they have unpaired, it is the one that they began last.
pub(super) async fn chosen_app(db: &Db, person: PersonId) -> Result<Option<Conversation>> {
    let Some(newest) = conversation::newest_private(db, person, &Platform::APPS).await? else { return Ok(None) };
    Ok(match preferences::of(db, person).await?.chat {
        Some(Platform::Dashboard) => None,
        Some(app) if app != newest.platform => conversation::newest_private(db, person, &[app]).await?.or(Some(newest)),
        _ => Some(newest),
    })
}
