//! The concierge answers a conversation's messages, one at a time and in order.

use std::sync::Arc;
use std::time::Duration;

use muster_domain::agents::{self, Role};
use muster_domain::chats::{self, Conversation, Converse, literal};
use muster_domain::jobs::{self, Change, Lease, Outcome, Setback};
use muster_domain::runs::{self, NewRun, Subject, Transcript};
use muster_domain::{PersonId, Tx, freeze, people};

use crate::halt::{Halt, LONGEST_WAIT_FOR_ROOM};
use crate::roles::Part;
use crate::runner::{Runner, Setting};
use crate::tool_servers::Asking;
use crate::{Crew, tools};

pub(crate) async fn converse(crew: Arc<Crew>, job: Converse, lease: Lease) -> Result<Outcome, Setback> {
    let conversation = chats::conversation(lease.db(), job.0).await?;
    // The account was unpaired in the meantime.
    let Some(person) = conversation.person_id else { return Ok(Outcome::Done) };
    let (text, outcome) = match answer_all(&crew, &lease, &conversation, person).await {
        Ok(()) => return Ok(Outcome::Done),
        Err(Halt::Setback(setback)) => return Err(setback),
        Err(Halt::Draining) => return Ok(Outcome::Snooze(Duration::ZERO)),
        Err(Halt::Room) => return Ok(Outcome::Park(Change::Room, Some(LONGEST_WAIT_FOR_ROOM))),
        Err(Halt::Until(change, at_most, reason)) => {
            let kept =
                "Your message is saved, and I will answer it as soon as I can. `/help` lists what works meanwhile.";
            (format!("I cannot answer now. {}\n\n{kept}", literal(&reason)), Outcome::Park(change, at_most))
        }
        Err(other) => {
            let next = "I am starting afresh. `/tasks` shows what was created; please say again what is still to do.";
            (format!("I could not finish that. {}\n\n{next}", literal(&other.into_reason())), Outcome::Done)
        }
    };
    let tell = async move |tx: Tx| {
        if outcome == Outcome::Done {
            runs::close(&tx, Subject::Chat(conversation.id, person)).await?;
            // For the messages behind this one.
            jobs::enqueue(&tx, &job).await?;
        }
        chats::say_unless_just_said(&tx, &conversation, text).await
    };
    lease.write(tell).await?;
    Ok(outcome)
}

async fn answer_all(crew: &Crew, lease: &Lease, conversation: &Conversation, person: PersonId) -> Result<(), Halt> {
    let (id, db) = (conversation.id, lease.db());
    let (frozen, open) = tokio::try_join!(freeze::current(db), runs::resume(db, Subject::Chat(id, person)))?;
    if let Some(freeze) = frozen {
        return Err(Halt::Until(Change::Go, None, freeze.reason()));
    }
    let runner = |transcript| Runner::new(crew, lease, Setting::Chat(conversation), transcript);
    let mut open = open.map(runner);
    loop {
        if let Some(runner) = &mut open {
            runner.run().await?;
        }
        if !chats::waits(db, id).await? {
            return Ok(());
        }
        match &mut open {
            // The person may have asked for a fresh start in the meantime.
            Some(runner) if !runner.transcript.is_closed(db).await? => {
                runner.prompt(async move |tx| chats::take_waiting(&tx, id).await).await?;
            }
            _ => open = Some(runner(start(crew, lease, conversation, person).await?)),
        }
    }
}

async fn start(crew: &Crew, lease: &Lease, conversation: &Conversation, person: PersonId) -> Result<Transcript, Halt> {
    let (id, name) = (conversation.id, people::actor(lease.db(), person).await?.name().to_owned());
    let part = Part::own(lease.db(), agents::holding(lease.db(), Role::Concierge).await?).await?;
    let system = crew.roles.concierge(&part, &name, conversation).await;
    // Starting afresh cannot help with this.
    let system = system.map_err(|halt| Halt::Setback(Setback::new(halt.into_reason())))?;
    let tools = part.tools(lease.db(), tools::for_concierge(&part.role), Asking::Impossible).await?;
    let begin = async move |tx: Tx| {
        let prompt = chats::take_waiting(&tx, id).await?.unwrap_or_default();
        runs::start(&tx, NewRun { subject: Subject::Chat(id, person), agent: part.agent, system, tools, prompt }).await
    };
    Ok(lease.write(begin).await?)
}
