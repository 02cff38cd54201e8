//! The concierge answers a conversation's messages, one at a time and in order.

use std::sync::Arc;

use muster_domain::agents::{self, Role};
use muster_domain::chats::{self, Conversation, Converse, literal};
use muster_domain::jobs::{self, Lease, Outcome, Setback};
use muster_domain::runs::{self, NewRun, Step, Subject, Transcript};
use muster_domain::{PersonId, Tx, people};

use crate::halt::Halt;
use crate::runner::{Runner, Setting};
use crate::{Crew, roles, tools};

pub(crate) async fn converse(crew: Arc<Crew>, job: Converse, lease: Lease) -> Result<Outcome, Setback> {
    let conversation = chats::conversation(lease.db(), job.0).await?;
    // The account was unpaired in the meantime.
    let Some(person) = conversation.person_id else { return Ok(Outcome::Done) };
    let (reason, outcome, afresh) = match answer_all(&crew, &lease, &conversation, person).await {
        Ok(()) => return Ok(Outcome::Done),
        Err(Halt::Setback(setback)) => return Err(setback),
        Err(Halt::Model(reason)) => {
            let kept = "Your message is saved, and I will answer it once that is mended.";
            (format!("I cannot answer now. {}\n\n{kept}", literal(&reason)), Outcome::Park, false)
        }
        Err(Halt::ContextFull(reason) | Halt::Person(reason)) => {
            let next = "I am starting afresh. /tasks shows what was created; please say again what is still to do.";
            (format!("I could not finish that. {}\n\n{next}", literal(&reason)), Outcome::Done, true)
        }
    };
    let tell = async move |tx: Tx| {
        if afresh {
            runs::close(&tx, Subject::Chat(conversation.id, person)).await?;
            // For the messages behind this one.
            jobs::enqueue(&tx, &job).await?;
        }
        chats::say(&tx, &conversation, reason.into()).await
    };
    lease.write(tell).await?;
    Ok(outcome)
}

async fn answer_all(crew: &Crew, lease: &Lease, conversation: &Conversation, person: PersonId) -> Result<(), Halt> {
    let id = conversation.id;
    let begin = || {
        let conversation = conversation.clone();
        lease.write(async move |tx| {
            let prompt = chats::take_waiting(&tx, id).await?.unwrap_or_default();
            start(&tx, &conversation, person, prompt).await
        })
    };
    let transcript = match runs::resume(lease.db(), Subject::Chat(id, person)).await? {
        Some(transcript) => transcript,
        None if chats::waits(lease.db(), id).await? => begin().await?,
        None => return Ok(()),
    };
    let mut runner = Runner { crew, lease, setting: Setting::Chat(conversation), transcript };
    loop {
        match (runner.run().await, runner.transcript.steps()) {
            // Nothing has been done about this message yet, so it can safely begin a new run.
            (Err(Halt::ContextFull(_)), [_, .., Step::Prompt { text }]) => {
                let (conversation, prompt) = (conversation.clone(), text.clone());
                let restart = async move |tx: Tx| {
                    let note =
                        "Our conversation no longer fits in the model's context, so I go on from your last message.";
                    chats::say(&tx, &conversation, note.to_owned().into()).await?;
                    start(&tx, &conversation, person, prompt).await
                };
                runner.transcript = lease.write(restart).await?;
            }
            (Err(halt), _) => return Err(halt),
            (Ok(_), _) if !chats::waits(lease.db(), id).await? => return Ok(()),
            // The person has asked for a fresh start in the meantime.
            (Ok(_), _) if runner.transcript.is_closed(lease.db()).await? => runner.transcript = begin().await?,
            (Ok(_), _) => runner.prompt(async move |tx| chats::take_waiting(&tx, id).await).await?,
        }
    }
}

async fn start(
    tx: &Tx,
    conversation: &Conversation,
    person: PersonId,
    prompt: String,
) -> muster_domain::Result<Transcript> {
    let run = NewRun {
        subject: Subject::Chat(conversation.id, person),
        agent: agents::holding(tx, Role::Concierge).await?,
        person,
        system: roles::concierge(people::actor(tx, person).await?.name(), conversation.platform),
        tools: tools::for_concierge(),
        prompt,
    };
    runs::start(tx, run).await
}
