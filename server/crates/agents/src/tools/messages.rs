//! Writing to agents and people.

use muster_domain::agents::presence;
use muster_domain::messages::{self, Draft, Kind, Message, To};
use muster_domain::tasks::{self, Status, TaskFilter};
use muster_domain::{Actor, Db, Error, MessageId, PageRequest, Result, TaskId, Tx, WorkspaceId, agents, chats, people};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::schema::{Reference, choice, given, optional_number};
use super::{Action, Caller, Report, Tool};

pub(super) const STOPPED: &str = "Not delivered: agents have answered each other for too long, and a person has been told. Send no more on this. \
    From outside, you can write again after ten quiet minutes, or once you have created, claimed or handed in a task.";

/// Writes to an agent or a person.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SendMessage {
    /// A name, a role, or a task's number for its agent. A reply needs none.
    to: Option<Reference>,
    content: String,
    subject: Option<String>,
    /// request, response, notification or direct
    r#type: Option<String>,
    /// low, medium, high or urgent
    priority: Option<String>,
    reply_to: Option<Reference>,
    metadata: Option<Map<String, Value>>,
    workspace: Option<Reference>,
}

impl Tool for SendMessage {
    const NAME: &str = "send_message";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let to = given(self.to.map(|to| to.text()));
            if let Some(to) = &to
                && let Some(report) = pass_on(&tx, &caller, to, &self.content).await?
            {
                return Ok(report);
            }
            let draft = Draft {
                to: to.map_or(To::Back, To::One),
                content: self.content,
                subject: self.subject,
                kind: choice("type", self.r#type)?,
                priority: choice("priority", self.priority)?.unwrap_or_default(),
                metadata: self.metadata.unwrap_or_default(),
                reply_to: optional_number("reply_to", self.reply_to)?.map(MessageId),
                ..Draft::default()
            };
            let workspace = match draft.reply_to.filter(|_| self.workspace.is_none()) {
                Some(replied) => messages::seen_by(&tx, &caller.actor, replied).await?.workspace_id,
                None => caller.workspace(&tx, self.workspace).await?,
            };
            send(&tx, &caller, workspace, draft).await
        })
    }
}

/// Writes to all agents, or to all of one role.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BroadcastMessage {
    content: String,
    role: Option<String>,
    subject: Option<String>,
    r#type: Option<String>,
    priority: Option<String>,
    metadata: Option<Map<String, Value>>,
    workspace: Option<Reference>,
}

impl Tool for BroadcastMessage {
    const NAME: &str = "broadcast_message";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let draft = Draft {
                to: given(self.role).map_or(To::Everyone, To::Role),
                content: self.content,
                subject: self.subject,
                kind: choice("type", self.r#type)?,
                priority: choice("priority", self.priority)?.unwrap_or_default(),
                metadata: self.metadata.unwrap_or_default(),
                ..Draft::default()
            };
            send(&tx, &caller, caller.workspace(&tx, self.workspace).await?, draft).await
        })
    }
}

pub(super) async fn send(tx: &Tx, caller: &Caller, workspace: WorkspaceId, draft: Draft) -> Result<Report> {
    let draft = Draft { task: caller.task, origin: caller.origin.as_ref().map(|(id, _)| *id), ..draft };
    let Message { id, address, kind, stopped, .. } = messages::send(tx, &caller.actor, workspace, draft).await?;
    if stopped {
        return Ok(Report::failure(format!("Was kept from writing to {address}"), STOPPED));
    }
    let mut output = format!("Sent to {address} as message {id}.");
    if kind == Kind::Request && presence::is_offline(tx, &caller.actor, workspace, &address).await? {
        output += " It is offline, and will read it only if it comes back.";
    }
    Ok(Report::success(format!("Wrote to {address}"), output))
}

/// A person's words for a task change its course, as an agent's never do. The concierge passes on a person's.
async fn pass_on(tx: &Tx, caller: &Caller, to: &str, words: &str) -> Result<Option<Report>> {
    let actor = &caller.actor;
    let task = match (to.parse(), &caller.origin) {
        (Ok(id), origin) if origin.is_some() || actor.agent().is_none() => Some(id),
        (_, None) => None,
        (_, Some(_)) => match people::named(tx, actor, to).await? {
            Some(person) => {
                chats::pass_to_person(tx, actor, person.id, words).await?;
                let output = "Sent. If they answer, it does not come to you.";
                return Ok(Some(Report::success(format!("Wrote to {}", person.username), output)));
            }
            None => only_task_of(tx, actor, to).await?,
        },
    };
    let Some(id) = task else { return Ok(None) };
    let task = tasks::steer(tx, actor, id, words).await?;
    caller.attach(tx, None, id).await?;
    Ok(Some(Report::success(format!("Wrote to the agent of {}", task.label()), format!("Passed on to #{id}."))))
}

/// With several, the person has to say which they mean.
async fn only_task_of(db: &Db, actor: &Actor, name: &str) -> Result<Option<TaskId>> {
    let agents = agents::list(db, actor).await?;
    let Some(agent) = agents.iter().find(|agent| agent.name.eq_ignore_ascii_case(name.trim())) else { return Ok(None) };
    let mut ids = Vec::new();
    for status in Status::UNDER_WAY {
        let filter = TaskFilter { agent: Some(agent.id), status: Some(status), ..TaskFilter::default() };
        ids.extend(tasks::list(db, actor, &filter, &PageRequest::first(5)).await?.items.iter().map(|task| task.id));
    }
    if ids.len() > 1 {
        let numbers: Vec<_> = ids.iter().map(|id| format!("#{id}")).collect();
        return Err(Error::Conflict(format!("{} is on {}. Name one of them.", agent.name, numbers.join(", "))));
    }
    Ok(ids.pop())
}
