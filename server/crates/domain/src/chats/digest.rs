//! What waits for the end of a person's quiet hours, or for their daily digest.

use std::collections::BTreeMap;

use chrono::Utc;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use serde::{Deserialize, Serialize};

use super::MessageState::{Dropped, Postponed, Queued};
use super::message::{self, ActiveModel, Column, Entity};
use super::{ChatMessage, Conversation, Form, Notice, conversation, outbox, preferences, say};
use crate::jobs::{self, Change, Job, Lane, Outcome};
use crate::{PersonId, Result, Tx};

/// Sends what has been postponed for a person, once its time has come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Digest(pub PersonId);

impl Job for Digest {
    const KIND: &str = "digest";
    const MAX_FAILURES: i32 = 330;

    fn lane(&self) -> Lane {
        Lane::Errands
    }

    async fn give_up(&self, _: &Tx, cause: &str) -> Result<()> {
        tracing::error!(person = %self.0, cause, "postponed messages wait for the next one");
        Ok(())
    }
}

impl Digest {
    pub async fn run(self, tx: &Tx) -> Result<Outcome> {
        let (wishes, now) = (preferences::of(tx, self.0).await?, Utc::now());
        let due = |message: &ChatMessage| wishes.due(message.created_at, message.form == Form::Card);
        let own = conversation::of_person(self.0).select_only().column(conversation::Column::Id).into_query();
        let postponed =
            Entity::find().filter(Column::ConversationId.in_subquery(own)).filter(Column::State.eq(Postponed));
        let (mut ready, mut next) = (BTreeMap::<_, Vec<_>>::new(), None);
        for message in postponed.order_by_asc(Column::Id).all(tx.db()).await? {
            // After an outage, its time may have come and gone.
            match wishes.due(due(&message).max(now), true) {
                later if later > now => next = Some(next.map_or(later, |next| later.min(next))),
                _ => ready.entry(message.conversation_id).or_default().push(message),
            }
        }
        for (to, messages) in ready {
            release(tx, &conversation(tx, to).await?, messages).await?;
        }
        Ok(next.map_or(Outcome::Done, |next| Outcome::Park(Change::Settings, (next - now).to_std().ok())))
    }
}

/// [`say`], but not in its reader's quiet hours, nor before their digest.
pub(super) async fn say_when_welcome(tx: &Tx, to: &Conversation, notice: Notice) -> Result<()> {
    let (Some(person), now) = (to.person_id, Utc::now()) else { return Ok(()) };
    if preferences::of(tx, person).await?.due(now, notice.form == Form::Card) <= now {
        return say(tx, to, notice).await;
    }
    message::add(tx, to, notice, ActiveModel::in_state(Postponed)).await?;
    jobs::enqueue(tx, &Digest(person)).await
}

/// One-line news becomes one list. What still asks for something, or has more to read, is sent as it is.
async fn release(tx: &Tx, to: &Conversation, messages: Vec<ChatMessage>) -> Result<()> {
    let lines: Vec<_> = messages.iter().map(line).collect();
    let is_list = lines.iter().flatten().count() > 1;
    for (message, line) in messages.iter().zip(&lines) {
        let state = if is_list && line.is_some() { Dropped } else { Queued };
        message::change(tx, message.id, ActiveModel::in_state(state)).await?;
    }
    if !is_list {
        return outbox::deliver(tx, to).await;
    }
    let list: String = lines.into_iter().flatten().map(|line| format!("- {line}\n")).collect();
    say(tx, to, format!("**While you were away**\n\n{list}").into()).await
}

fn line(message: &ChatMessage) -> Option<String> {
    let heading = message.text.lines().next().unwrap_or_default();
    if message.form == Form::Card || message.artifact.is_some() {
        None
    } else if message.revision > 0 {
        // A card that was settled before it was sent. The footer's link ends it, and only a footer can have one.
        Some(format!("{heading} {}", message.footer.rsplit_once(" [").map_or(&*message.footer, |(outcome, _)| outcome)))
    } else {
        (heading == message.text.trim_end()).then(|| heading.into())
    }
}
