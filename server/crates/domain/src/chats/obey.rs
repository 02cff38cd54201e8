//! Each command is one call of the operation that the dashboard uses too, and a reply.

use super::{Command, Conversation, Converse, Notice, cards, files, groups, literal, preferences, reports, say};
use crate::agents::Role;
use crate::approvals::{self, ApprovalKind, ApprovalStatus, Decision};
use crate::money::{Dollars, caps};
use crate::runs::{self, Subject};
use crate::tasks::{self, NewTask, Stage, Task};
use crate::{Actor, ApprovalId, ChatFileId, Error, Result, TaskId, Tx, freeze, jobs, people, workspaces};

/// `attached` goes to the task that the command's words go to.
pub(super) async fn obey(
    tx: &Tx,
    actor: &Actor,
    conversation: &Conversation,
    command: Command,
    attached: &[ChatFileId],
) -> Result<()> {
    let has_words = command.has_words_for_an_agent();
    let deed = async {
        let reply = carry_out(tx, actor, conversation, command).await?;
        if let Some(task) = reply.task.filter(|_| has_words) {
            files::give_to_task(tx, actor, conversation.id, attached, task).await?;
        }
        Ok(reply)
    };
    say(tx, conversation, refusal_or(tx, Box::pin(deed)).await?).await
}

/// If the deed is refused, it is undone and the reason is the reply.
pub(super) async fn refusal_or(tx: &Tx, deed: impl Future<Output = Result<Notice>>) -> Result<Notice> {
    tx.attempt(deed).await?.or_else(told)
}

pub(super) fn told(error: Error) -> Result<Notice> {
    if error.is_refusal() { Ok(literal(&error.to_string()).into()) } else { Err(error) }
}

impl Command {
    pub(super) fn has_words_for_an_agent(&self) -> bool {
        use Command::{Answer, FollowUp, Reject, Retry, Task, Tell};
        matches!(self, Task(_) | Tell(..) | FollowUp(..) | Answer(..) | Reject(_, Some(_)) | Retry(_, Some(_)))
    }
}

async fn carry_out(tx: &Tx, actor: &Actor, conversation: &Conversation, command: Command) -> Result<Notice> {
    let (origin, spell) = (Some(conversation.id), |words: &str| conversation.platform.spell(words));
    let about = |before: &str, task: Task, after: &str| {
        Notice::from(spell(&format!("{before} **{}**{after}", literal(&task.label())))).about(task.id)
    };
    let approving = Decision { approve: true, ..Decision::default() };
    Ok(match command {
        Command::Approve(id) => decide(tx, actor, id, approving).await?,
        Command::ApproveAlways(id) => decide(tx, actor, id, Decision { always: true, ..approving }).await?,
        Command::Reject(id, comment) => decide(tx, actor, id, Decision { comment, ..Decision::default() }).await?,
        Command::Answer(id, answer) => {
            let task = approvals::answer(tx, actor, id, answer).await?.task_id;
            Notice::from(format!("Answered. #{task} goes on.")).about(task)
        }
        Command::Task(text) => about("Created", start_task(tx, actor, conversation, &text).await?, "."),
        Command::Diff(id) => reports::diff(tx, actor, id).await?,
        Command::Tell(id, words) => {
            let effect = effect_of_words(tx, actor, id).await?;
            about("Passed on to the agent of", tasks::steer(tx, actor, id, &words).await?, &effect)
        }
        Command::FollowUp(id, words) => {
            let effect = effect_of_words(tx, actor, id).await?;
            match tasks::follow_up(tx, actor, id, &words, origin).await? {
                same if same.id == id => about("Passed on to the agent of", same, &effect),
                next => about("Created", next, &format!(", which follows #{id}.")),
            }
        }
        Command::Pause(id) => {
            about("Paused", tasks::pause(tx, actor, id).await?, &format!(". `/retry {id}` has it go on."))
        }
        Command::Retry(id, words) => {
            about("Taking up", tasks::retry(tx, actor, id, words.as_deref()).await?, " again.")
        }
        Command::Raise(id, amount) => raise(tx, actor, id, amount).await?,
        Command::Stop(id) => about("Cancelled", tasks::cancel(tx, actor, id).await?, "."),
        Command::Revert(id) => {
            let revert = tasks::revert(tx, actor, id, origin).await?;
            about("Created", revert, ". It is checked and approved like any other change.")
        }
        Command::Freeze => {
            freeze::begin(tx, actor).await?;
            spell("All agents are frozen. `/resume` lets them go on.").into()
        }
        Command::Resume => freeze::lift(tx, actor).await.map(|_| "The agents go on.".into())?,
        Command::Budget => reports::budget(tx, actor, conversation).await?.into(),
        Command::Status => reports::status(tx, actor).await?.into(),
        Command::Tasks => reports::newest_tasks(tx, actor).await?.into(),
        Command::New => {
            runs::close(tx, Subject::Chat(conversation.id, actor.person())).await?;
            jobs::wake(tx, &Converse(conversation.id)).await?;
            "We start afresh. Your tasks go on.".into()
        }
        Command::Here | Command::Quiet(_) | Command::Digest(_) if conversation.group_id.is_some() => {
            "Send me that in a private chat.".into()
        }
        Command::Here => preferences::choose(tx, actor, conversation.platform).await?.describe().into(),
        Command::Quiet(words) => preferences::set_quiet_hours(tx, actor, &words).await?.describe().into(),
        Command::Digest(words) => preferences::set_digest(tx, actor, &words).await?.describe().into(),
        Command::Link(name) => link(tx, actor, conversation, &name, true).await?,
        Command::Unlink(name) => link(tx, actor, conversation, &name, false).await?,
        Command::Help => spell(&reports::help()).into(),
        Command::Unknown => spell(&format!("I do not know that command.\n\n{}", reports::help())).into(),
        Command::Misspelled(name) => spell(&format!("Write it as `{}`.", reports::usage(name))).into(),
        Command::Remark(remark) => remark.into(),
        Command::Pair(_) => "Send that to the bot, from the chat account that you want to link.".into(),
    })
}

/// Ends a sentence, and says what writing to the task is about to do, such as withdraw an approval.
async fn effect_of_words(tx: &Tx, actor: &Actor, id: TaskId) -> Result<String> {
    let steering = tasks::steering(tx, actor, &[tasks::seen_by(tx, actor, id).await?]).await?.pop();
    Ok(steering.map_or(".".into(), |(_, steering)| format!(". {}", literal(&steering.effect))))
}

/// Given a task's number, it shows the card that waits instead: nobody should decide what they may not have seen.
async fn decide(tx: &Tx, actor: &Actor, id: ApprovalId, decision: Decision) -> Result<Notice> {
    if let Some(task) = tasks::find(tx, actor, TaskId(id.0)).await? {
        return match approvals::pending_for(tx, &[task.id]).await?.first() {
            Some(waiting) => approvals::card(tx, waiting).await,
            None => Ok(format!("#{id} is a task, and no approval waits for it.").into()),
        };
    }
    let approval = approvals::decide(tx, actor, id, decision).await?;
    let task = approval.task_id;
    let reply = match (approval.kind, approval.status, approval.comment) {
        (ApprovalKind::Merge, ApprovalStatus::Approved, _) if tasks::get(tx, task).await?.stage == Stage::Merge => {
            format!("Approved. Merging #{task}.")
        }
        (ApprovalKind::Merge | ApprovalKind::Plan, ApprovalStatus::Approved, _) => {
            format!("Approved. #{task} goes on.")
        }
        (ApprovalKind::Merge | ApprovalKind::Plan, _, Some(_)) => {
            format!("Rejected. #{task} goes back to its agent with your comment.")
        }
        (ApprovalKind::Merge | ApprovalKind::Plan, _, None) => format!("Rejected. Nothing of #{task} was merged."),
        (ApprovalKind::Question, ..) => format!("#{task} goes on without an answer."),
        (ApprovalKind::Action, status, _) => format!("The request is {status}, and #{task} goes on."),
        (ApprovalKind::Tool, status, _) => format!("The call is {status}, and #{task} goes on."),
        (_, status, _) => format!("The command is {status}, and #{task} goes on."),
    };
    Ok(Notice::from(reply).about(task))
}

/// The text starts with a workspace and a colon, unless there is only one to choose from.
async fn start_task(tx: &Tx, actor: &Actor, conversation: &Conversation, text: &str) -> Result<Task> {
    let (name, rest) = text.split_once(':').unwrap_or_default();
    let (workspace, request) = match workspaces::named(tx, actor, name).await {
        Ok(named) => (named.id, rest),
        Err(_) => match workspaces::only(tx, actor).await {
            Err(Error::Invalid { field, message }) => {
                return Err(Error::invalid(field, format!("{message} Put it first, with a colon after it.")));
            }
            only => (only?.id, text),
        },
    };
    let new =
        NewTask { role: Some(Role::Coder.to_string()), origin: Some(conversation.id), ..NewTask::asking(request) };
    tasks::create(tx, actor, workspace, new).await
}

async fn raise(tx: &Tx, actor: &Actor, id: TaskId, amount: Option<String>) -> Result<Notice> {
    let dollars = |amount: String| {
        let number = amount.trim_matches(['$', ' ']).parse();
        Dollars::entered("amount", number.map_err(|_| Error::invalid("amount", "Give it in dollars, such as 12.50."))?)
    };
    let (task, raised) = caps::raise_for(tx, actor, id, amount.map(dollars).transpose()?).await?;
    cards::spend_raise(tx, id).await?;
    let next = if task.over_budget { format!("#{id} goes on if that is enough.") } else { String::new() };
    Ok(Notice::from(literal(&format!("Raised {raised}. {next}"))).about(id))
}

/// An admin is one over the whole installation, so this takes the person's rights as they are outside the group.
async fn link(tx: &Tx, actor: &Actor, conversation: &Conversation, name: &str, linked: bool) -> Result<Notice> {
    let Some(id) = conversation.group_id else { return Ok("Send me that in the group.".into()) };
    let admin = people::actor(tx, actor.person()).await?;
    admin.require(crate::Right::Administer)?;
    // The usual refusal would list every workspace to the group.
    let workspace = workspaces::named(tx, &admin, name).await.map_err(|error| match error.is_refusal() {
        true => Error::NotFound("There is no workspace of that name, or more than one. Use its slug.".into()),
        false => error,
    })?;
    let others = groups::get(tx, id).await?.workspaces.0.into_iter().filter(|&other| other != workspace.id);
    groups::link(tx, &admin, id, &others.chain(linked.then_some(workspace.id)).collect::<Vec<_>>(), None).await?;
    let effect = if linked { "Everyone here can now read what I say about" } else { "I no longer speak here of" };
    Ok(format!("{effect} {}.", literal(&workspace.name)).into())
}
