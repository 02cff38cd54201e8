//! Passing a person's words on.

use muster_domain::tasks::{self, Status, TaskFilter};
use muster_domain::{Actor, Db, Error, PageRequest, Result, TaskId, agents, chats, people};
use schemars::JsonSchema;
use serde::Deserialize;

use super::schema::Reference;
use super::{Action, Report, Tool};

/// Passes a message to a task's agent, which changes course accordingly, or to another person.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SendMessage {
    /// A task's number, the name of an agent that is on one task, or a person's username.
    to: Reference,
    content: String,
}

impl Tool for SendMessage {
    const NAME: &str = "send_message";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let (to, actor) = (self.to.text(), &caller.actor);
            let id = match (to.parse(), people::named(&tx, actor, &to).await?) {
                (Ok(id), _) => id,
                (Err(_), Some(person)) => {
                    chats::pass_to_person(&tx, actor, person.id, &self.content).await?;
                    let output = "Sent. If they answer, it does not come to you.";
                    return Ok(Report::success(format!("Wrote to {}", person.username), output));
                }
                (Err(_), None) => task_of_agent(&tx, actor, &to).await?,
            };
            let task = tasks::steer(&tx, actor, id, &self.content).await?;
            caller.attach(&tx, None, id).await?;
            Ok(Report::success(format!("Wrote to the agent of {}", task.label()), format!("Passed on to #{id}.")))
        })
    }
}

async fn task_of_agent(db: &Db, actor: &Actor, name: &str) -> Result<TaskId> {
    let agent = agents::list(db, actor).await?.into_iter().find(|agent| agent.name.eq_ignore_ascii_case(name.trim()));
    let agent = agent.ok_or_else(|| Error::NotFound("There is no task, agent or person of that name.".into()))?;
    let mut ids = Vec::new();
    for status in Status::UNDER_WAY {
        let filter = TaskFilter { agent: Some(agent.id), status: Some(status), ..TaskFilter::default() };
        ids.extend(tasks::list(db, actor, &filter, &PageRequest::first(5)).await?.items.iter().map(|task| task.id));
    }
    match ids[..] {
        [only] => Ok(only),
        [] => Err(Error::Conflict(format!("{} is on no task, and would not read it. Create one for it.", agent.name))),
        _ => {
            let numbers: Vec<_> = ids.iter().map(|id| format!("#{id}")).collect();
            Err(Error::Conflict(format!("{} is on {}. Name one of them.", agent.name, numbers.join(", "))))
        }
    }
}
