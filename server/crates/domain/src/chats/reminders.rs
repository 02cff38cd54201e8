//! What stays unanswered gets a reminder, and then goes to one more approver after another. Nothing expires.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{Form, MessageState, Notice, Platform, cards, conversation, digest, message, routing};
use crate::jobs::{self, Job, Lane, Outcome};
use crate::tasks::{self, Status, Task};
use crate::{Actor, Db, Result, Right, TaskId, Tx, approvals, people};

/// Until the reminder, and between the steps after it.
const PATIENCE: TimeDelta = TimeDelta::hours(4);

/// The next step for what a task waits for: an approval, an answer, or someone to unblock it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Remind {
    ThoseAsked(TaskId),
    SomeoneElse(TaskId),
}

impl Job for Remind {
    const KIND: &str = "remind";
    const MAX_FAILURES: i32 = 20;

    fn lane(&self) -> Lane {
        Lane::Errands
    }

    async fn give_up(&self, _: &Tx, cause: &str) -> Result<()> {
        tracing::error!(reminder = ?self, cause, "a reminder was not sent");
        Ok(())
    }
}

impl Remind {
    pub async fn run(self, tx: &Tx) -> Result<Outcome> {
        let (Self::ThoseAsked(id) | Self::SomeoneElse(id)) = self;
        jobs::forget(tx, &self).await?;
        let task = tasks::get(tx, id).await?;
        let Some((card, deciders)) = open_matter(tx, &task).await? else { return Ok(Outcome::Done) };
        let led = |lead: &str| Notice { text: format!("{lead} {}", card.text), ..card.clone() }.about(id);
        let mut shown = message::of_task(tx, id, Form::Card).await?;
        shown.retain(|card| card.state != MessageState::Dropped);
        let asked = conversation::by_ids(tx, shown.iter().map(|card| card.conversation_id).collect::<Vec<_>>()).await?;
        let was_asked = |person: &Actor| asked.iter().any(|there| there.person_id == Some(person.person()));
        if let Self::ThoseAsked(_) = self {
            let origin = routing::origin_of(tx, &task).await?.map(|origin| origin.id);
            for there in asked.iter().filter(|there| there.platform != Platform::Dashboard) {
                let has_arrived =
                    shown.iter().any(|card| card.conversation_id == there.id && card.state == MessageState::Sent);
                let may_hear = Some(there.id) == origin
                    || (there.group_id.is_none()
                        && deciders.iter().any(|person| Some(person.person()) == there.person_id));
                if has_arrived && may_hear {
                    digest::say_when_welcome(tx, there, led("Still waiting:")).await?;
                }
            }
        } else {
            let others =
                deciders.iter().filter(|person| person.may(Right::Approve) && person.person() != task.owner_id);
            let Some(next) = easiest_to_reach(tx, others.filter(|person| !was_asked(person)).collect()).await? else {
                return Ok(Outcome::Done);
            };
            routing::tell_person(tx, next.person(), led("Nobody has answered this, so I am asking you:")).await?;
        }
        jobs::enqueue_after(tx, &Self::SomeoneElse(id), PATIENCE).await.map(|()| Outcome::Done)
    }

    pub(crate) async fn later(tx: &Tx, task: TaskId) -> Result<()> {
        jobs::enqueue_after(tx, &Self::ThoseAsked(task), PATIENCE).await
    }

    pub(super) async fn forget(tx: &Tx, task: TaskId) -> Result<()> {
        jobs::forget(tx, &Self::ThoseAsked(task)).await?;
        jobs::forget(tx, &Self::SomeoneElse(task)).await
    }
}

/// The card for what the task waits for, and who could settle that.
async fn open_matter(db: &Db, task: &Task) -> Result<Option<(Notice, Vec<Actor>)>> {
    if let Some(approval) = approvals::pending_for(db, &[task.id]).await?.pop() {
        return Ok(Some((approvals::card(db, &approval).await?, approvals::deciders(db, task, &approval).await?)));
    }
    if task.status != Status::Blocked || task.paused {
        return Ok(None);
    }
    Ok(Some((cards::blocked(db, task, "").await?, people::actors_in(db, task.workspace_id).await?)))
}

/// The first who has a chat app, or else the first.
async fn easiest_to_reach<'a>(db: &Db, people: Vec<&'a Actor>) -> Result<Option<&'a Actor>> {
    for person in &people {
        if routing::chosen_app(db, person.person()).await?.is_some() {
            return Ok(Some(person));
        }
    }
    Ok(people.first().copied())
}
